//! What the network overlay changes about the picture.

use bevy::prelude::*;

#[derive(Resource)]
pub struct ViewOptions {
    pub smoothing: bool,
    /// The overlay covers the left of the window, and wants confirmed places outlined.
    pub overlay_is_showing: bool,
}

impl Default for ViewOptions {
    fn default() -> Self {
        Self { smoothing: true, overlay_is_showing: false }
    }
}
