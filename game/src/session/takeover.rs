//! An offline race that goes on from a frame of a replay.

use slipframe_netcode::racing::{RecordedDriver, Takeover};

use super::viewer::Viewer;
use crate::storage::Settings;

pub struct TakenOver {
    pub takeover: Takeover,
    /// The player's. `None` on a split screen.
    pub seat: Option<usize>,
    /// As it was left, to go back to.
    pub viewer: Viewer,
}

impl TakenOver {
    /// A car that follows its recording keeps its driver's name.
    pub(super) fn names(&self, settings: &Settings) -> [String; 2] {
        let mut names = self.viewer.replay().players().clone();
        match self.seat {
            Some(seat) => names[seat] = settings.player_name(),
            None => names = [settings.player_name(), settings.second_player_name()],
        }
        names
    }

    pub(super) fn rival(&self) -> Option<RecordedDriver> {
        self.seat.map(|seat| self.takeover.recorded_driver(1 - seat))
    }
}
