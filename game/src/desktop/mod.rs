//! The computer's own devices. A game with no window, as in the tests, has none of these.

mod awake;
mod gamepads;
mod graphics_device;

use bevy::prelude::*;

pub use graphics_device::GraphicsFailure;

use crate::sound;

pub fn plugin(app: &mut App) {
    app.add_plugins((awake::plugin, gamepads::plugin, graphics_device::plugin))
        .add_systems(Startup, sound::play_on_default_device);
}
