//! The table of endings: the one place that decides a match which the peers could not settle.

use crate::game::Game;
use crate::link::Farewell;
use crate::timeline::Timeline;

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
    /// A third desync, or a failure of the game after the second.
    OutOfStep,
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

/// Ends the frames where the table says. Gives false if the match is abandoned.
///
/// The other peer is known to hold `acknowledged` of our inputs.
pub(super) fn cut_short<G: Game>(
    timeline: &mut Timeline<G>,
    acknowledged: u32,
    parting: &Parting,
) -> bool {
    let (seat, in_hand) = (timeline.parameters().seat, timeline.inputs().complete_count());
    let held_by_both = in_hand.min(acknowledged);
    let finish = if is_decided_within(timeline, held_by_both) {
        Finish::Acknowledged
    } else if is_decided_within(timeline, in_hand) {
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
            timeline.resimulate(trusted);
            return false;
        }
    };
    timeline.resimulate(in_hand);
    timeline.end_with_resignation(leaver);
    true
}

/// The last frames were never compared, so they are made again from the inputs.
fn is_decided_within<G: Game>(timeline: &mut Timeline<G>, frames: u32) -> bool {
    timeline.resimulate(frames);
    let ledger = timeline.ledger();
    ledger.has_ended() || timeline.parameters().game.is_decided(ledger.state())
}
