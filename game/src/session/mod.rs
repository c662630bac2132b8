//! Where races come from. While its screen is open, each kind of session writes the [`Stage`].
//!
//! [`Stage`]: crate::stage::Stage

mod backdrop;
mod driver;
pub mod evening;
pub mod ghost;
pub mod lesson;
mod local_race;
pub mod offline;
#[cfg(test)]
mod offline_tests;
pub mod online;
#[cfg(test)]
mod outage_tests;
pub mod racer;
pub mod rejoin;
pub mod setup;
pub mod summary;
pub mod takeover;
#[cfg(test)]
mod tap_tests;
pub mod thread;
mod unfinished_laps;
pub mod viewer;
pub mod watch;

use bevy::prelude::*;

pub use summary::{Summary, held_medal};

use crate::navigation::{OnClose, Screen, is_open, remove};
use crate::step::Step;

pub fn plugin(app: &mut App) {
    app.add_plugins(backdrop::plugin)
        .add_systems(
            Update,
            (
                backdrop::stage_backdrop,
                (offline::pause_when_away, offline::stage_offline)
                    .chain()
                    .run_if(is_open(Screen::OfflineRace)),
                online::stage_online.run_if(is_open(Screen::Room)),
                watch::stage_watch.run_if(is_open(Screen::Watch)),
                viewer::stage_replay.run_if(is_open(Screen::Viewer)),
            )
                .chain()
                .in_set(Step::Session),
        )
        .add_systems(
            OnClose(Screen::OfflineRace),
            (offline::keep_last_laps, remove::<offline::Offline>).chain(),
        )
        .add_systems(
            OnClose(Screen::Room),
            (online::keep_last_laps, remove::<online::Online>).chain(),
        )
        .add_systems(OnClose(Screen::Watch), remove::<watch::Watch>)
        .add_systems(OnClose(Screen::Viewer), remove::<viewer::Viewer>);
}
