//! Plays a replay's inputs again, and holds the file's claims against what comes out.

use super::format::{StatedResult, short_checksum};
use super::{MatchResult, Replay, ReplayError};
use crate::game::{self, FRAMES_PER_SECOND, Game, Outcome};
use slipframe_message::{Message, message};
use std::sync::Arc;

/// A peer that is out of step can miss the end, and play on until it hears of the desync or the
/// other's inputs run out. Those frames reach its desync report, or come before an adopted state.
const MAX_FRAMES_AFTER_END: u32 = 5 * FRAMES_PER_SECOND;

impl<G: Game> Replay<G> {
    /// Recomputes the result from the inputs, and fails if the file's checksums or result differ.
    pub fn verify(&self) -> Result<MatchResult<G>, ReplayError> {
        let (frames, state) = self.referee()?;
        Ok(self.clone().into_result(frames, &state))
    }

    /// The first state and then the state after each frame, unchecked.
    pub fn states(&self) -> impl Iterator<Item = G::State> + '_ {
        self.shared_states().map(|state| G::State::clone(&state))
    }

    pub(crate) fn shared_states(&self) -> impl Iterator<Item = Arc<G::State>> + '_ {
        let first = (0, self.first_state());
        let next = |(frame, state): &(u32, Arc<G::State>)| {
            (*frame < self.frames()).then(|| (frame + 1, self.state_after(*frame, state)))
        };
        std::iter::successors(Some(first), next).map(|(_, state)| state)
    }

    pub(crate) fn first_state(&self) -> Arc<G::State> {
        self.adopted_at(0).unwrap_or_else(|| game::start(&self.game))
    }

    /// The frame at which the host's state was adopted, and that state.
    pub(crate) fn adopted(&self) -> Option<(u32, Arc<G::State>)> {
        self.adopted.clone()
    }

    pub(crate) fn adopted_at(&self, frame: u32) -> Option<Arc<G::State>> {
        self.adopted().filter(|(adopted_at, _)| *adopted_at == frame).map(|(_, state)| state)
    }

    /// The state at `frame + 1`, from the one at `frame`.
    pub(crate) fn state_after(&self, frame: u32, state: &G::State) -> Arc<G::State> {
        self.adopted_at(frame + 1)
            .unwrap_or_else(|| game::advance(&self.game, state, self.inputs[frame as usize]))
    }

    /// Refuses a state in which the game has failed, or that lacks the checksum recorded for its frame.
    pub(crate) fn check(&self, frame: u32, state: &G::State) -> Result<(), ReplayError> {
        if let Some(cause) = game::failure(&self.game, state) {
            return Err(ReplayError::GameFailed { frame, cause });
        }
        match self.checksums.binary_search_by_key(&frame, |(frame, _)| *frame) {
            Ok(at) if self.checksums[at].1 != short_checksum(G::checksum(state)) => {
                Err(ReplayError::ChecksumDiffers { frame })
            }
            _ => Ok(()),
        }
    }

    /// Refuses an adopted state that no desync could have put where it is.
    pub(crate) fn check_adopted(&self) -> Result<(), ReplayError> {
        let Some((frame, state)) = &self.adopted else { return Ok(()) };
        let cause = match self.game.frames_played(state) {
            Some(played) if played != *frame => {
                message!("replay-state-of-other-frame", "it is a state of frame {played}", played)
            }
            _ if *frame == 0 => message!("replay-state-before-play", "no frame had been played"),
            _ => return Ok(()),
        };
        Err(ReplayError::MisplacedState { frame: *frame, cause })
    }

    /// Refuses a `frame` that is further past the game's end than a desync explains.
    pub(crate) fn check_overrun(&self, ended: u32, frame: u32) -> Result<(), ReplayError> {
        if frame > ended + MAX_FRAMES_AFTER_END {
            return Err(ReplayError::InputsAfterEnd { ended, frames: self.frames() });
        }
        Ok(())
    }

    /// The frame on which the game ends, or else the last one, and its state.
    pub(super) fn recompute(&self) -> Result<(u32, Arc<G::State>), ReplayError> {
        // An ending before an adopted state is one that the host did not see.
        let earliest_end = self.adopted().map_or(0, |(frame, _)| frame);
        let (mut frame, mut state, mut missed_end) = (0, self.first_state(), None);
        self.check(frame, &state)?;
        while frame < self.frames() {
            if self.game.outcome(&state).is_some() {
                if frame >= earliest_end {
                    break;
                }
                missed_end.get_or_insert(frame);
            }
            if let Some(ended) = missed_end.filter(|_| frame < earliest_end) {
                self.check_overrun(ended, frame + 1)?;
            }
            state = self.state_after(frame, &state);
            frame += 1;
            self.check(frame, &state)?;
        }
        Ok((frame, state))
    }

    pub(super) fn result_at(&self, frames: u32, state: &G::State) -> StatedResult {
        StatedResult {
            outcome: self.game.outcome(state).unwrap_or(Outcome::Abandoned),
            frames,
            checksum: G::checksum(state),
        }
    }

    /// As [`recompute`](Self::recompute), unless the file claims something else.
    pub(crate) fn referee(&self) -> Result<(u32, Arc<G::State>), ReplayError> {
        self.check_adopted()?;
        let (frames, state) = self.recompute()?;
        self.check_stated(frames, &state).map(|()| (frames, state))
    }

    /// Holds the file's length and stated result against a match that ended at `state`.
    pub(crate) fn check_stated(&self, frames: u32, state: &G::State) -> Result<(), ReplayError> {
        self.check_adopted()?;
        let computed = self.result_at(frames, state);
        if let Some(stated) = self.stated.filter(|stated| *stated != computed) {
            let (stated, computed) = (describe(stated), describe(computed));
            return Err(ReplayError::ResultDiffers { stated, computed });
        }
        // A recording is closed on the very frame on which its game ends.
        if self.is_complete() && frames < self.frames() {
            return Err(ReplayError::InputsAfterEnd { ended: frames, frames: self.frames() });
        }
        self.check_overrun(frames, self.frames())
    }

    /// With no end record, only a checksum vouches for the last frames, and nothing for a result.
    fn vouches_for(&self, frames: u32, state: &G::State) -> bool {
        let is_checked = self.checksums.last().is_some_and(|(frame, _)| *frame == frames);
        self.is_complete() || (is_checked && self.game.outcome(state).is_none())
    }

    pub(crate) fn into_result(self, frames: u32, state: &G::State) -> MatchResult<G> {
        let is_vouched_for = self.vouches_for(frames, state);
        let cut_short = [
            (!self.is_complete())
                .then(|| message!("result-cut-short", "The recording was cut short.")),
            (!is_vouched_for).then(|| {
                message!(
                    "result-no-ending",
                    "Unverified: the file does not say how the match ended."
                )
            }),
            (frames < self.frames()).then(|| {
                message!(
                    "result-frames-after-end",
                    "Its last {frames} frames come after the end, and do not count.",
                    frames = self.frames() - frames
                )
            }),
        ];
        let adopted = self.adopted().map(|(frame, _)| {
            message!(
                "result-adopted-state",
                "Unverified: after a desync, play went on from the host's state at frame {frame}.",
                frame
            )
        });
        let taken_over = self.taken_over_at.map(|frame| {
            message!(
                "result-taken-over",
                "It was taken over from a replay at frame {frame}, so it sets no record.",
                frame
            )
        });
        let failure = game::failure(&self.game, state).map(|cause| {
            message!(
                "result-game-failed",
                "The game failed: {cause}.",
                cause = Message::quoting(cause)
            )
        });
        MatchResult {
            outcome: self.result_at(frames, state).outcome,
            frames,
            state: state.clone(),
            verified: is_vouched_for && self.adopted.is_none(),
            replay: self,
            replay_path: None,
            network_record: None,
            desync_reports: Vec::new(),
            notes: cut_short.into_iter().chain([adopted, taken_over, failure]).flatten().collect(),
            stats: None,
        }
    }
}

fn describe(StatedResult { outcome, frames, checksum }: StatedResult) -> Message {
    let outcome = match outcome {
        Outcome::Finished { winner: Some(seat) } => {
            message!("replay-outcome-won", "finished, won by seat {seat}", seat)
        }
        Outcome::Finished { winner: None } => {
            message!("replay-outcome-drawn", "finished, with no winner")
        }
        Outcome::Forfeit { winner } => {
            message!("replay-outcome-forfeit", "forfeit, won by seat {seat}", seat = winner)
        }
        Outcome::Abandoned => message!("replay-outcome-abandoned", "abandoned, with no winner"),
    };
    message!(
        "replay-stated-result",
        "{outcome}, after {frames} frames with checksum {checksum}",
        outcome,
        frames,
        checksum = format!("{checksum:016x}")
    )
}
