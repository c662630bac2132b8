//! What a program may read of a match in progress.

use super::coming::ComingInputs;
use super::prediction::is_guessed_alone;
use crate::game::{Game, by_seat};
use std::time::Duration;

/// A shorter silence is not shown as an outage.
pub(crate) const OUTAGE_SHOWN_AFTER: Duration = Duration::from_secs(1);

/// A match as a screen shows it.
#[derive(Clone)]
#[non_exhaustive]
pub struct MatchView<G: Game> {
    /// How many matches these two players have had before this one.
    pub number: u32,
    /// The game as set up for this match.
    pub game: G,
    /// This player's seat.
    pub seat: usize,
    /// Frames between reading an input and its taking effect.
    pub input_delay: u8,
    /// Whether it plays on through an outage, rather than wait.
    pub play_apart: bool,
    /// If it goes on from an [`Opening`](crate::Opening), how many frames that has.
    pub taken_over_at: Option<u32>,
    /// How many frames have been simulated.
    pub frame: u32,
    /// How near the next frame is, from 0 to 1. It starts again from 0 in a stall, too.
    pub fraction: f32,
    /// The newest state, which may rest on a prediction.
    pub state: G::State,
    /// The newest frame that no rollback can change.
    pub confirmed_frame: u32,
    /// The state at `confirmed_frame`.
    pub confirmed: G::State,
    /// False once play has gone on from the host's state, after a desync.
    pub verified: bool,
    /// While the link is silent, the time left before the match ends.
    pub outage: Option<Duration>,
    /// Whether the server has seen the other player go, so that
    /// [`Peer::stop_waiting`](crate::Peer::stop_waiting) would not lose the match.
    pub deserted: bool,
    pub(super) coming: ComingInputs<G>,
}

impl<G: Game> MatchView<G> {
    /// Both players' inputs, by seat, that are expected to follow the state at `frame`, which is
    /// [`Self::frame`] or later. The other player's is a guess, unless it has already come.
    ///
    /// `controls` is asked only if this player's input for that frame has yet to be read.
    pub fn coming_inputs(&self, frame: u32, controls: impl FnOnce() -> G::Input) -> [G::Input; 2] {
        let ahead = frame.saturating_sub(self.frame);
        by_seat(self.seat, self.coming.own(&self.game, ahead, controls), self.coming.theirs(ahead))
    }

    /// The state that the match will predict after `state`, the one at `frame`, from the
    /// [coming inputs](Self::coming_inputs).
    ///
    /// A frame is played once it is due, so a picture that only follows the match shows each key a
    /// frame late. One that looks ahead does not:
    ///
    /// ```
    /// # use slipframe_rollback::{Game, MatchView};
    /// /// The picture lies between these two states, at `view.fraction`.
    /// fn states_to_draw<G: Game>(view: &MatchView<G>, held_now: G::Input) -> [G::State; 2] {
    ///     [view.state.clone(), view.look_ahead(view.frame, &view.state, || held_now)]
    /// }
    /// ```
    pub fn look_ahead(
        &self,
        frame: u32,
        state: &G::State,
        controls: impl FnOnce() -> G::Input,
    ) -> G::State {
        let inputs = self.coming_inputs(frame, controls);
        let own = inputs[self.seat];
        match self.coming.apart_after {
            Some(their_count) if is_guessed_alone(&self.game, frame, own, their_count) => {
                self.game.advance_apart(state, self.seat, own)
            }
            _ => self.game.advance(state, inputs),
        }
    }
}
