//! Where races come from. While its screen is up, each kind of session writes the [`Stage`].
//!
//! [`Stage`]: crate::stage::Stage

mod backdrop;
mod background;
mod driver;
pub mod offline;
pub mod online;
mod summary;
pub mod viewer;
pub mod watch;

use bevy::prelude::*;

pub use background::Process;
pub use summary::Summary;

use crate::app::Step;

/// How long the finish stays on the screen before the results cover it.
const FINISH_LINGERS_S: f32 = 1.5;

pub fn plugin(app: &mut App) {
    app.add_plugins(backdrop::plugin).add_systems(
        Update,
        (
            backdrop::stage_backdrop,
            offline::stage_offline.run_if(resource_exists::<offline::Offline>),
            online::stage_online.run_if(resource_exists::<online::Online>),
            watch::stage_watch.run_if(resource_exists::<watch::Watch>),
            viewer::stage_replay.run_if(resource_exists::<viewer::Viewer>),
        )
            .chain()
            .in_set(Step::Session),
    );
}
