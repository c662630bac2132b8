//! The input delay, the rollback window and what an outage does: what each player wishes, and what
//! follows from both.

use crate::error::ConnectError;
use crate::game::{FRAME, Game, can_play_apart};
use crate::link::RoundTrip;
use crate::settings::{InputDelay, PeerSettings};
use crate::timeline::{MAX_INPUT_DELAY, MAX_ROLLBACK};
use serde::{Deserialize, Serialize};
use std::time::Duration;

/// `auto` adds a frame of delay past each of these round trips. Up to the second, that keeps a
/// rollback's correction to about a pixel: see the trade-off in `docs/performance.md`.
const AUTO_STEPS: [Duration; 2] = [Duration::from_millis(120), Duration::from_millis(170)];
/// Only a window that is too narrow for the link gets this many.
const MAX_AUTO_DELAY: u8 = 4;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Timing {
    /// `None` leaves it to the round trip.
    pub input_delay: Option<u8>,
    pub max_rollback: u8,
    pub play_apart: bool,
}

impl Timing {
    pub fn wished_in(settings: &PeerSettings) -> Self {
        let input_delay = match settings.input_delay {
            InputDelay::Auto => None,
            InputDelay::Frames(frames) => Some(frames.min(MAX_INPUT_DELAY)),
        };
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
        let for_smoothness = AUTO_STEPS.iter().filter(|step| round_trip.mean > **step).count();
        let one_way = (round_trip.mean / 2 + round_trip.deviation).div_duration_f32(FRAME);
        let against_stalls = (one_way.ceil() as u8).saturating_sub(self.max_rollback);
        self.input_delay.unwrap_or(against_stalls.clamp(for_smoothness as u8, MAX_AUTO_DELAY))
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
