//! What everything in the scene shares: its layers, its material and its light.

use bevy::prelude::*;
use bevy::sprite_render::AlphaMode2d;

/// What lies over what, on one level of the track. A bridge has all of these again, higher up.
#[derive(Clone, Copy)]
pub enum Layer {
    Scenery,
    Road,
    Skids,
    Smoke,
    Ghost,
    Car,
    Sparks,
}

/// The ground, and as many bridges over it as a track can have.
pub const LEVELS: u8 = 4;

impl Layer {
    pub fn z(self, level: u8) -> f32 {
        f32::from(level) * 10.0 + f32::from(self as u8)
    }
}

/// A plain material: meshes bring their own colours. All share one, but for what fades.
#[derive(Resource)]
pub struct Paint(Handle<ColorMaterial>);

pub fn plain_material() -> ColorMaterial {
    ColorMaterial { alpha_mode: AlphaMode2d::Blend, ..default() }
}

impl FromWorld for Paint {
    fn from_world(world: &mut World) -> Self {
        Self(world.add_asset(plain_material()))
    }
}

impl Paint {
    pub fn on(&self, mesh: Handle<Mesh>, z: f32) -> impl Bundle {
        (Mesh2d(mesh), MeshMaterial2d(self.0.clone()), Transform::from_xyz(0.0, 0.0, z))
    }
}

/// The sun is in the north-west: this is where a shadow falls for each metre of height.
pub const SHADOW_PER_M: Vec2 = vec2(0.3, -0.36);
pub const SHADOW: Color = Color::srgba(0.02, 0.04, 0.1, 0.42);

pub fn shown_if(visible: bool) -> Visibility {
    if visible { Visibility::Inherited } else { Visibility::Hidden }
}
