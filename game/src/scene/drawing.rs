//! What everything in the scene shares: its layers, its material and its light.

use bevy::prelude::*;
use bevy::sprite_render::AlphaMode2d;

/// What lies over what, on one level of the track. A bridge has all of these again, higher up.
#[derive(Clone, Copy)]
pub enum Layer {
    Scenery,
    Road,
    Skids,
    Shadows,
    Smoke,
    Ghost,
    Car,
    Sparks,
}

/// The ground, and as many bridges over it as a track can have.
pub const LEVELS: u8 = 4;

/// Bevy draws flat things in the order of their heights. These are too close for the camera to see.
pub const LAYER_M: f32 = 0.001;

impl Layer {
    pub fn z(self, level: u8) -> f32 {
        (f32::from(level) * 10.0 + f32::from(self as u8)) * LAYER_M
    }
}

/// A plain material: meshes bring their own colours. All share one, but for what fades.
#[derive(Resource)]
pub struct Paint {
    flat: Handle<ColorMaterial>,
    /// Hides what is behind it, whichever is drawn first.
    solid: Handle<ColorMaterial>,
}

pub fn plain_material() -> ColorMaterial {
    ColorMaterial { alpha_mode: AlphaMode2d::Blend, ..default() }
}

impl FromWorld for Paint {
    fn from_world(world: &mut World) -> Self {
        let solid = ColorMaterial { alpha_mode: AlphaMode2d::Opaque, ..default() };
        Self { flat: world.add_asset(plain_material()), solid: world.add_asset(solid) }
    }
}

impl Paint {
    pub fn on(&self, mesh: Handle<Mesh>, z: f32) -> impl Bundle {
        (Mesh2d(mesh), MeshMaterial2d(self.flat.clone()), Transform::from_xyz(0.0, 0.0, z))
    }

    pub fn on_solid(&self, mesh: Handle<Mesh>) -> impl Bundle {
        (Mesh2d(mesh), MeshMaterial2d(self.solid.clone()))
    }
}

/// The sun is in the north-west: this is where a shadow falls for each metre of height.
pub const SHADOW_PER_M: Vec2 = vec2(0.55, -0.42);
pub const SHADOW: Color = Color::srgba(0.02, 0.04, 0.1, 0.42);

pub fn shown_if(visible: bool) -> Visibility {
    if visible { Visibility::Inherited } else { Visibility::Hidden }
}
