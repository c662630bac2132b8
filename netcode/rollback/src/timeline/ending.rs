//! The table of endings: the one place that decides a match which the peers could not settle.

use super::{Match, Outputs};
use crate::game::{FRAME, Game, Outcome};
use crate::link::{Farewell, Link};
use crate::replay::{NetStats, Recorded};
use std::time::{Duration, Instant};

/// How long a match, lobby or spectator waits for a silent link.
pub(crate) const OUTAGE_LIMIT: Duration = Duration::from_secs(30);
/// A player who has been held up for this long in all may leave without losing.
const MAY_LEAVE_AFTER: Duration = Duration::from_secs(60);
/// Held up for this long in all, a match ends by itself.
const HOLD_UP_LIMIT: Duration = Duration::from_secs(600);

/// What the session knows once it has said farewell and waited for the answer.
pub(crate) struct Parting {
    pub ours: Farewell,
    /// Only if it came with all their inputs.
    pub theirs: Option<Farewell>,
    /// There is a server, and we cannot show that we were within its reach all along.
    pub lost_the_server: bool,
    /// They left the server just as the match lost them, and said nothing.
    pub deserted: bool,
    pub fault: Option<Fault>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Fault {
    /// They sent what the protocol forbids.
    Forbidden,
    ThirdDesync,
}

/// The game's own decision, in frames for which we hold both inputs.
#[derive(Clone, Copy, PartialEq)]
enum Finish {
    None,
    /// The other peer may never have had our inputs for it.
    Unacknowledged,
    Acknowledged,
}

enum Verdict {
    FinishStands,
    WeWinByForfeit,
    TheyWinByForfeit,
    Abandoned,
}

/// The first row that fits decides. Two honest peers never name different winners, though one may
/// name none.
fn judge(finish: Finish, parting: &Parting) -> Verdict {
    use Farewell::{GaveUp, Quit};
    let Parting { ours, theirs, lost_the_server, deserted, fault } = *parting;
    // For all we know they have been given the win, because we left.
    let is_cut_off = lost_the_server && theirs != Some(Quit) && fault.is_none();
    match (finish, ours, theirs) {
        (Finish::Unacknowledged, ..) if is_cut_off => Verdict::Abandoned,
        (Finish::Unacknowledged | Finish::Acknowledged, ..) => Verdict::FinishStands,
        (_, GaveUp, _) if deserted || fault == Some(Fault::Forbidden) => Verdict::WeWinByForfeit,
        _ if fault.is_some() => Verdict::Abandoned,
        (_, GaveUp, Some(Quit)) => Verdict::WeWinByForfeit,
        // Without their answer they may hold a finish that we do not, and it may be ours.
        (_, Quit, Some(GaveUp)) => Verdict::TheyWinByForfeit,
        _ => Verdict::Abandoned,
    }
}

/// A match that is over.
pub(crate) struct Finished<G: Game> {
    pub number: u32,
    pub recorded: Recorded<G>,
    pub stats: NetStats,
    /// Why it was cut short.
    pub note: Option<String>,
}

impl<G: Game> Match<G> {
    /// Whether the game has ended, and both peers have the same last state.
    pub fn is_settled(&self) -> bool {
        self.ledger.has_ended()
            && self.ledger.agreed == self.ledger.confirmed()
            && self.repaired_at.is_none()
    }

    pub fn time_left(&self, now: Instant) -> Duration {
        // Each frame that is not agreed holds a state, so a peer must not agree to just a few.
        let unagreed = FRAME * (self.ledger.confirmed() - self.ledger.agreed);
        let outage_left = OUTAGE_LIMIT.saturating_sub(unagreed.max(now - self.progressed_at));
        outage_left.min(HOLD_UP_LIMIT.saturating_sub(self.held_up))
    }

    pub fn may_be_left(&self) -> bool {
        self.held_up >= MAY_LEAVE_AFTER
    }

    /// Ends the frames where the table says. Gives false if the match is abandoned.
    pub fn cut_short(&mut self, parting: &Parting) -> bool {
        let (seat, in_hand) = (self.parameters.seat, self.inputs.complete_count());
        let held_by_both = in_hand.min(self.inputs.acknowledged);
        let finish = if self.is_decided_within(held_by_both) {
            Finish::Acknowledged
        } else if self.is_decided_within(in_hand) {
            Finish::Unacknowledged
        } else {
            Finish::None
        };
        let leaver = match judge(finish, parting) {
            Verdict::FinishStands if parting.ours == Farewell::Quit => seat,
            Verdict::FinishStands if parting.lost_the_server && parting.theirs.is_none() => seat,
            Verdict::FinishStands | Verdict::WeWinByForfeit => 1 - seat,
            Verdict::TheyWinByForfeit => seat,
            Verdict::Abandoned => {
                let trusted = if parting.fault.is_some() { 0 } else { held_by_both };
                self.ledger.resimulate(&self.inputs, trusted);
                return false;
            }
        };
        self.ledger.resimulate(&self.inputs, in_hand);
        if !self.ledger.has_ended() {
            self.inputs.end_with_resignation(self.ledger.confirmed(), leaver);
            self.ledger.simulate_frame(&self.inputs);
        }
        true
    }

    /// The last frames were never compared, so they are made again from the inputs.
    fn is_decided_within(&mut self, frames: u32) -> bool {
        self.ledger.resimulate(&self.inputs, frames);
        self.ledger.has_ended() || self.parameters.game.is_decided(self.ledger.state())
    }

    /// Ends the match and its replay.
    pub fn finish(mut self, note: Option<String>, link: &Link, outputs: &mut Outputs<G>) {
        let (number, mut stats) = (self.number(), self.stats(link));
        // The prediction may have played on past what turned out to be the last frame.
        let played_past = FRAME * self.frames_timed.saturating_sub(self.ledger.confirmed());
        stats.seconds = (stats.seconds - played_past.as_secs_f64()).max(0.0);
        outputs.confirmed.append(&mut self.ledger.newly_confirmed);
        let recorded = self.ledger.finish(&self.inputs);
        outputs.finished = Some(Finished { number, recorded, stats, note });
    }

    pub fn outcome(&self) -> Option<Outcome> {
        self.parameters.game.outcome(self.ledger.state())
    }

    /// A match that went on from the host's state proves no win.
    pub fn verified_winner(&self) -> Option<usize> {
        self.outcome().filter(|_| !self.ledger.has_adopted())?.winner()
    }
}
