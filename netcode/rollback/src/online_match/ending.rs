//! Decides when a match ends, and what its result is if the peers could not settle it.

use super::{Match, Outputs};
use crate::error::ConnectError;
use crate::game::{FRAME, Game};
use crate::link::{Farewell, Link};
use crate::replay::{NetStats, Recorded};
use std::time::{Duration, Instant};

/// How long a match, lobby or spectator waits for a silent link.
pub(crate) const OUTAGE_LIMIT: Duration = Duration::from_secs(30);

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Ending {
    /// The game has ended, and both peers have the same last state.
    Settled,
    TheyLeft,
    WeLeft,
    /// Nobody is to blame, or nobody can tell who is.
    Lost,
    /// What came after the last agreed frame cannot be trusted.
    Broken,
}

/// What the session knows of who has left.
pub(crate) struct Departures {
    pub their_farewell: Option<Farewell>,
    /// We resigned in order to leave, and will wait no longer for that to be settled.
    pub we_are_gone: bool,
    /// The server vouches that they have gone.
    pub deserted: bool,
}

/// A match that is over.
pub(crate) struct Finished<G: Game> {
    pub number: u32,
    pub recorded: Recorded<G>,
    pub stats: NetStats,
    pub cause: Option<ConnectError>,
}

impl<G: Game> Match<G> {
    /// How the match ends now, if it does. The first row that fits decides.
    pub fn ending(&self, now: Instant, departures: &Departures) -> Option<Ending> {
        match departures.their_farewell {
            _ if self.is_settled() => Some(Ending::Settled),
            Some(Farewell::Quit) => Some(Ending::TheyLeft),
            Some(Farewell::GaveUp) => Some(Ending::Lost),
            None if departures.we_are_gone => Some(Ending::WeLeft),
            None if !self.time_left(now).is_zero() => None,
            None if departures.deserted => Some(Ending::TheyLeft),
            None => Some(Ending::Lost),
        }
    }

    fn is_settled(&self) -> bool {
        self.ledger.has_ended()
            && self.ledger.agreed == self.ledger.confirmed()
            && self.repaired_at.is_none()
    }

    pub(super) fn time_left(&self, now: Instant) -> Duration {
        // Each frame that is not agreed holds a state, so a peer must not agree to just a few.
        let unagreed = FRAME * (self.ledger.confirmed() - self.ledger.agreed);
        OUTAGE_LIMIT.saturating_sub(unagreed.max(now - self.progressed_at))
    }

    /// Ends the match and its replay.
    pub fn finish(
        mut self,
        ending: Ending,
        cause: Option<ConnectError>,
        link: &Link,
        outputs: &mut Outputs<G>,
    ) {
        let (number, stats, seat) = (self.number(), self.stats(link), self.parameters.seat);
        let held_by_both = self.inputs.complete_count().min(self.inputs.acknowledged);
        match ending {
            Ending::Settled => {}
            Ending::TheyLeft => self.cut_short(self.inputs.complete_count(), Some(1 - seat)),
            // A win on inputs that the other peer may never have had could be claimed by both.
            Ending::WeLeft => self.cut_short(held_by_both, Some(seat)),
            Ending::Lost => self.cut_short(held_by_both, None),
            Ending::Broken => self.cut_short(0, None),
        }
        outputs.confirmed.append(&mut self.ledger.newly_confirmed);
        let recorded = self.ledger.finish(&self.inputs);
        outputs.finished = Some(Finished { number, recorded, stats, cause });
    }

    fn cut_short(&mut self, frames: u32, leaver: Option<usize>) {
        // These frames were never compared, so they are made again from the inputs.
        self.ledger.resimulate(&self.inputs, frames);
        if let Some(seat) = leaver.filter(|_| !self.ledger.has_ended()) {
            self.inputs.end_with_resignation(self.ledger.confirmed(), seat);
            self.ledger.simulate_frame(&self.inputs);
        }
    }
}
