//! The input delay, the rollback window and what an outage does: what each player wishes, and what
//! follows from both.

use crate::error::ConnectError;
use crate::game::{Game, can_play_apart};
use crate::link::RoundTrip;
use crate::settings::PeerSettings;
use crate::timeline::{MAX_AUTO_DELAY, MAX_INPUT_DELAY, MAX_ROLLBACK, auto_delay};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Timing {
    /// `None` leaves it to the round trip.
    pub input_delay: Option<u8>,
    pub max_rollback: u8,
    pub play_apart: bool,
}

impl Timing {
    pub fn wished_in(settings: &PeerSettings) -> Self {
        let input_delay = settings.input_delay.chosen();
        let max_rollback = settings.max_rollback.min(MAX_ROLLBACK);
        Self { input_delay, max_rollback, play_apart: settings.play_apart }
    }

    /// A chosen delay beats `auto`. The longer delay, the narrower window and waiting win.
    pub fn with(self, other: Self) -> Self {
        Self {
            input_delay: self.input_delay.max(other.input_delay),
            max_rollback: self.max_rollback.min(other.max_rollback),
            play_apart: self.play_apart && other.play_apart,
        }
    }

    pub fn plays_apart(self, game: &impl Game) -> bool {
        self.play_apart && self.max_rollback > 0 && can_play_apart(game)
    }

    pub fn delay_at(self, round_trip: &RoundTrip) -> u8 {
        let RoundTrip { mean, deviation, .. } = *round_trip;
        self.input_delay.unwrap_or_else(|| auto_delay(mean, deviation, self.max_rollback))
    }

    /// Whether a match with this timing and delay is what was agreed.
    pub fn allows(self, timing: Self, input_delay: u8) -> bool {
        timing == self
            && self.input_delay.map_or(input_delay <= MAX_AUTO_DELAY, |own| own == input_delay)
    }

    pub fn check_ranges(self) -> Result<(), ConnectError> {
        if self.input_delay > Some(MAX_INPUT_DELAY) || self.max_rollback > MAX_ROLLBACK {
            return Err(ConnectError::bad_peer(
                "an input delay or rollback window that is out of range",
            ));
        }
        Ok(())
    }
}
