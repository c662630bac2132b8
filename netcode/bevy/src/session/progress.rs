//! What passes between a session's source of frames and the plugin.

use crate::game::BevyGame;
use crate::setup::Setup;
use crate::view::Moment;
use slipframe_rollback::{FRAMES_PER_SECOND, Game, MatchResult};
use std::time::{Duration, Instant};

#[derive(Clone, Copy)]
pub(crate) struct Clock {
    pub now: Instant,
    /// Since the last tick, by a clock that the game can pause.
    pub elapsed: Duration,
}

/// Asks the player's world for the inputs of these seats. The others get the default.
pub(crate) type Controls<'a, G> = dyn FnMut(&[usize]) -> [<Setup<G> as Game>::Input; 2] + 'a;

/// What came of a tick.
pub(crate) struct Progress<G: BevyGame> {
    pub moment: Option<Moment<G>>,
    pub result: Option<MatchResult<Setup<G>>>,
}

impl<G: BevyGame> Default for Progress<G> {
    fn default() -> Self {
        Self { moment: None, result: None }
    }
}

/// Turns time into whole frames, and keeps the rest.
#[derive(Default)]
pub(super) struct FrameClock(f64);

impl FrameClock {
    pub fn frames_due(&mut self, elapsed: Duration) -> u32 {
        self.0 += elapsed.as_secs_f64() * f64::from(FRAMES_PER_SECOND);
        let frames = self.0 as u32;
        self.0 -= f64::from(frames);
        frames
    }
}
