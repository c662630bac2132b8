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
mod poses;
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
        .add_plugins(drawing_board::plugin)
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
                skids::leave_skid_marks,
                particles::draw_particles,
            )
                .chain()
                .run_if(not(in_state(Screen::Editor)))
                .in_set(Step::Scene),
        );
}
