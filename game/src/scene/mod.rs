//! The race as seen from above. One unit is one metre.

mod camera;
mod car_art;
mod cars;
mod ground;
mod landscape;
mod particles;
mod road;
mod scenery;
mod shapes;
mod skids;

use bevy::prelude::*;
use bevy::sprite_render::AlphaMode2d;

pub use camera::{Eye, Eyes};
pub use cars::Poses;

use crate::app::Step;
use crate::cues::{Cue, give_cues};

pub fn plugin(app: &mut App) {
    app.add_message::<Cue>()
        .init_resource::<Paint>()
        .init_resource::<Poses>()
        .init_resource::<Eyes>()
        .init_resource::<ground::Ground>()
        .add_systems(Startup, (camera::spawn_cameras, cars::spawn_cars, particles::spawn_sheets))
        .add_systems(
            Update,
            (
                give_cues,
                cars::pose_cars,
                camera::aim_cameras,
                ground::lay_ground,
                cars::place_cars,
                skids::leave_skid_marks,
                particles::draw_particles,
            )
                .chain()
                .in_set(Step::Scene),
        );
}

/// What lies over what, on one level of the track. A bridge has all of these again, higher up.
#[derive(Clone, Copy)]
enum Layer {
    Scenery,
    Road,
    Skids,
    Smoke,
    Ghost,
    Car,
    Sparks,
}

/// The ground, and as many bridges over it as a track can have.
const LEVELS: u8 = 4;

impl Layer {
    fn z(self, level: u8) -> f32 {
        f32::from(level) * 10.0 + f32::from(self as u8)
    }
}

/// The one material: meshes bring their own colours.
#[derive(Resource)]
struct Paint(Handle<ColorMaterial>);

impl FromWorld for Paint {
    fn from_world(world: &mut World) -> Self {
        Self(world.add_asset(ColorMaterial { alpha_mode: AlphaMode2d::Blend, ..default() }))
    }
}

impl Paint {
    fn on(&self, mesh: Handle<Mesh>, z: f32) -> impl Bundle {
        (Mesh2d(mesh), MeshMaterial2d(self.0.clone()), Transform::from_xyz(0.0, 0.0, z))
    }
}

/// The sun is in the north-west: this is where a shadow falls for each metre of height.
const SHADOW_PER_M: Vec2 = vec2(0.3, -0.36);
const SHADOW: Color = Color::srgba(0.02, 0.04, 0.1, 0.42);

fn shown_if(visible: bool) -> Visibility {
    if visible { Visibility::Inherited } else { Visibility::Hidden }
}
