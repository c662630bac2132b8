//! What the guest has said that it is ready for. A start may cross with its taking that back.

use super::messages::{Proposal, Start, Wishes};
use crate::timeline::OUTAGE_LIMIT;
use std::time::Instant;

#[derive(Default)]
pub(super) struct Readiness {
    said: Vec<Said>,
}

struct Said {
    ready_for: Proposal,
    choice: Vec<u8>,
    taken_back_at: Option<Instant>,
}

impl Readiness {
    /// Notes wishes that replace the last.
    pub fn note(&mut self, now: Instant, wishes: &Wishes) {
        if let Some(last) = self.said.last_mut() {
            last.taken_back_at.get_or_insert(now);
        }
        self.said.extend(wishes.ready_for.map(|ready_for| Said {
            ready_for,
            choice: wishes.choice.clone(),
            taken_back_at: None,
        }));
    }

    /// An honest start can be as late as an outage is long, and no later.
    pub fn forget_old(&mut self, now: Instant) {
        self.said.retain(|said| said.taken_back_at.is_none_or(|at| now - at <= OUTAGE_LIMIT));
    }

    pub fn allows(&self, start: &Start) -> bool {
        self.said.iter().any(|Said { ready_for, choice, .. }| {
            (ready_for.match_number, ready_for.revision) == (start.match_number, start.revision)
                && ready_for.timing.allows(start.timing, start.input_delay)
                && *choice == start.guest_choice
        })
    }
}
