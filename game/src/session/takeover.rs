//! An offline race that goes on from a frame of a replay.

use slipframe_netcode::racing::{RecordedDriver, Takeover};
use slipframe_rules::BotLevel;

use super::local_race::Mode;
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
    pub(super) fn mode(&self) -> Mode {
        match self.seat {
            None => Mode::SplitScreen,
            Some(_) if self.takeover.is_solo => Mode::TimeTrial,
            Some(_) => Mode::Bot(BotLevel::Hard),
        }
    }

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
