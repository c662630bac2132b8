//! How long a match waits for the other peer: in one outage, and in all.

use crate::game::{FRAME, Game};
use crate::timeline::{OUTAGE_LIMIT, Timeline};
use std::time::{Duration, Instant};

/// A player who has been held up for this long in all may leave without losing.
const MAY_LEAVE_AFTER: Duration = Duration::from_secs(60);
/// Held up for this long in all, a match ends by itself.
const HOLD_UP_LIMIT: Duration = Duration::from_secs(600);

pub(super) struct TimeLimits {
    /// When the agreed frame last moved. A peer that talks but does not play runs out of time too.
    pub progressed_at: Instant,
    /// The time that the other peer has cost this match.
    held_up: Duration,
}

impl TimeLimits {
    pub fn new(now: Instant) -> Self {
        Self { progressed_at: now, held_up: Duration::ZERO }
    }

    /// Counts time against the other peer, less the frames that were played together in it.
    pub fn charge(&mut self, time: Duration, frames_together: u32) {
        self.held_up = (self.held_up + time).saturating_sub(FRAME * frames_together);
    }

    pub fn time_left<G: Game>(&self, now: Instant, timeline: &Timeline<G>) -> Duration {
        // Each frame that is not agreed holds a state, so a peer must not agree to just a few.
        let unagreed = FRAME * (timeline.ledger().confirmed() - timeline.ledger().agreed);
        let outage_left = OUTAGE_LIMIT.saturating_sub(unagreed.max(now - self.progressed_at));
        outage_left.min(HOLD_UP_LIMIT.saturating_sub(self.held_up))
    }

    pub fn may_be_left(&self) -> bool {
        self.held_up >= MAY_LEAVE_AFTER
    }
}
