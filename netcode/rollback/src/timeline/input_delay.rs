//! The input delay, and how `auto` chooses one.

use crate::game::FRAME;
use std::time::Duration;
use std::{fmt, str::FromStr};

/// The longest input delay, in frames: enough for lockstep across the world.
pub const MAX_INPUT_DELAY: u8 = 30;
/// `auto` adds a frame of delay past each of these round trips. Up to the second, that keeps a
/// rollback's correction to about a pixel: see the trade-off in `docs/performance.md`.
const AUTO_STEPS: [Duration; 2] = [Duration::from_millis(120), Duration::from_millis(170)];
/// Only a window that is too narrow for the link gets this many.
pub(crate) const MAX_AUTO_DELAY: u8 = 4;

/// Frames between reading an input and its taking effect. Each one makes rollbacks a frame shallower.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum InputDelay {
    /// 0 to 2, chosen in the lobby from the round trip. Up to 4 if the window is too narrow for it.
    #[default]
    Auto,
    /// This many, up to [`MAX_INPUT_DELAY`].
    Frames(u8),
}

impl InputDelay {
    /// `None` leaves it to the round trip.
    pub(crate) fn chosen(self) -> Option<u8> {
        match self {
            Self::Auto => None,
            Self::Frames(frames) => Some(frames.min(MAX_INPUT_DELAY)),
        }
    }
}

pub(crate) fn auto_delay(round_trip: Duration, jitter: Duration, max_rollback: u8) -> u8 {
    let for_smoothness = AUTO_STEPS.iter().filter(|step| round_trip > **step).count();
    let one_way = (round_trip / 2 + jitter).div_duration_f32(FRAME);
    let against_stalls = (one_way.ceil() as u8).saturating_sub(max_rollback);
    against_stalls.clamp(for_smoothness as u8, MAX_AUTO_DELAY)
}

impl FromStr for InputDelay {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.parse() {
            Ok(frames) if frames <= MAX_INPUT_DELAY => Ok(Self::Frames(frames)),
            _ if text.eq_ignore_ascii_case("auto") => Ok(Self::Auto),
            _ => Err(format!(
                "the input delay is out of range: use auto, or 0 to {MAX_INPUT_DELAY} frames"
            )),
        }
    }
}

impl fmt::Display for InputDelay {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Auto => out.write_str("auto"),
            Self::Frames(frames) => frames.fmt(out),
        }
    }
}
