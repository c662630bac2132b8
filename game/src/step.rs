//! The order of the game's systems within a frame.

use bevy::prelude::*;

/// The parts of a frame, in order.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    Input,
    Session,
    Scene,
    Hud,
    Screens,
    Notices,
    Present,
}

pub fn plugin(app: &mut App) {
    use Step::*;
    app.configure_sets(Update, (Input, Session, Scene, Hud, Screens, Notices, Present).chain());
}
