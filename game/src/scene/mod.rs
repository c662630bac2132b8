//! The race as seen from above. One unit is one metre.

mod art;
mod camera;
pub mod car_art;
mod cars;
mod circuit;
mod clearance;
mod drawing;
mod drawing_board;
mod ground;
mod options;
mod palette;
mod particles;
mod places;
mod point_line;
mod poses;
mod resolution;
mod shapes;
mod skids;
mod solids;

use bevy::prelude::*;

pub use camera::{CameraView, CameraViews};
pub use circuit::Sketch;
pub use drawing_board::DrawingBoard;
pub use options::ViewOptions;
pub use palette::{DIRT, ICE, Palette};
pub use poses::Poses;
pub use shapes::Shapes;

use crate::cues::{Cue, give_cues};
use crate::navigation::Screen;
use crate::step::Step;

pub fn plugin(app: &mut App) {
    app.add_message::<Cue>()
        .init_resource::<drawing::Paint>()
        .init_resource::<ViewOptions>()
        .init_resource::<Poses>()
        .init_resource::<CameraViews>()
        .init_resource::<ground::Ground>()
        .init_resource::<camera::Reduced>()
        .add_plugins(drawing_board::plugin)
        .add_systems(Startup, (resolution::spawn_picture, point_line::spawn_line))
        .add_systems(
            Update,
            (camera::smooth_edges, resolution::choose_resolution)
                .before(camera::aim_cameras)
                .in_set(Step::Scene),
        )
        .add_systems(Startup, (camera::spawn_cameras, cars::spawn_cars, particles::spawn_sheets))
        .add_systems(
            Update,
            (
                give_cues,
                poses::pose_cars,
                camera::aim_cameras,
                ground::lay_ground,
                cars::dress_cars,
                cars::place_cars,
                point_line::place_line,
                skids::leave_skid_marks,
                particles::draw_particles,
            )
                .chain()
                .run_if(not(in_state(Screen::Editor)))
                .in_set(Step::Scene),
        );
}
