//! The predicted frames: runs ggrs through a driver, and keeps the states that come out.
//!
//! ggrs queues only 128 inputs, so an outage is played apart from it, and ends with a new session.

use super::driver::Driver;
use super::ggrs_socket::{RemoteFeed, open_session};
use super::inputs::Inputs;
use super::parameters::{LATE_FRAMES, MAX_ROLLBACK, Parameters};
use crate::game::{self, Game, by_seat, is_marked_apart, share};
use std::collections::VecDeque;
use std::sync::Arc;

/// The deepest rollback, and as much again for a view to interpolate through.
const STATES_KEPT: usize = 2 * MAX_ROLLBACK as usize;

pub(super) struct Prediction<G: Game> {
    /// `None` until the driver has been given a session.
    feed: Option<RemoteFeed>,
    /// The confirmed frame that the prediction started from, which is the session's frame 0.
    session_start: u32,
    /// While playing apart, the frame that the prediction had reached when it was last made anew.
    revised_at: Option<u32>,
    /// How many frames have been simulated.
    pub frame: u32,
    /// Ends with the state at `frame`.
    states: VecDeque<Arc<G::State>>,
    simulated: Vec<G::State>,
}

/// While apart, whether `frame` is left to [`Game::advance_apart`]. Soon after their last input,
/// that one is the better guess, and it is ggrs's too.
pub(super) fn is_guessed_alone<G: Game>(
    game: &G,
    frame: u32,
    own: G::Input,
    their_count: u32,
) -> bool {
    frame >= their_count + LATE_FRAMES && is_marked_apart(game, own)
}

impl<G: Game> Prediction<G> {
    pub fn starting_at(frame: u32, state: Arc<G::State>) -> Self {
        Self {
            feed: None,
            session_start: frame,
            revised_at: None,
            frame,
            states: [state].into(),
            simulated: Vec::new(),
        }
    }

    /// Simulates one more frame, and gives how many earlier ones had to be simulated again.
    pub fn advance(
        &mut self,
        parameters: &Parameters<G>,
        inputs: &Inputs<G>,
        driver: &mut impl Driver<G>,
    ) -> u32 {
        let state = self.state().clone();
        let feed = self.feed.get_or_insert_with(|| {
            let (session, feed) = open_session(parameters.seat, parameters.max_rollback);
            driver.start(&parameters.game, session, G::State::clone(&state));
            feed
        });
        // ggrs gets no input before its frame, so a player who is ahead cannot fill its queue.
        let unfed = self.session_start + feed.frames_fed..inputs.remote_count().min(self.frame + 1);
        unfed.for_each(|frame| feed.feed(&inputs.remote()[frame as usize]));

        driver.advance(inputs.local()[self.frame as usize], &mut self.simulated);
        let depth =
            self.simulated.len().checked_sub(1).expect("a driver simulates at least the new frame");
        self.states.truncate(self.states.len() - depth);
        self.states.extend(self.simulated.iter().map(share));
        self.simulated.clear();
        self.states.drain(..self.states.len().saturating_sub(STATES_KEPT));
        self.frame += 1;
        depth as u32
    }

    pub fn is_apart(&self) -> bool {
        self.revised_at.is_some()
    }

    /// Simulates one more frame without ggrs.
    pub fn advance_apart(&mut self, parameters: &Parameters<G>, inputs: &Inputs<G>) {
        if !self.is_apart() {
            (self.session_start, self.feed) = (self.confirmed_frame(), None);
            self.revised_at = Some(self.frame);
        }
        let Parameters { ref game, seat, .. } = *parameters;
        let (frame, theirs) = (self.frame as usize, inputs.remote());
        let own = inputs.local()[frame];
        let next = if is_guessed_alone(game, self.frame, own, inputs.remote_count()) {
            game::advance_apart(game, self.state(), seat, own)
        } else {
            let theirs = theirs.get(frame).or(theirs.last()).copied().unwrap_or_default();
            game::advance(game, self.state(), by_seat(seat, own, theirs))
        };
        self.states.push_back(next);
        self.states.drain(..self.states.len().saturating_sub(STATES_KEPT));
        self.frame += 1;
    }

    /// Replaces a kept guess, or a view would see it run into the true states that follow.
    pub fn correct(&mut self, frame: u32, state: &Arc<G::State>) {
        let ago = (self.frame - frame) as usize;
        if let Some(kept) = self.states.iter_mut().rev().nth(ago) {
            *kept = state.clone();
        }
    }

    /// Whether `confirmed` is news. A long guess is revised less often, so that on average a frame
    /// costs no more than the deepest rollback.
    pub fn is_worth_revising(&self, confirmed: u32, is_last: bool) -> bool {
        let waited = self.revised_at.map_or(0, |at| self.frame - at);
        let is_cheap = self.frame - confirmed <= waited * u32::from(MAX_ROLLBACK);
        confirmed > self.session_start && (is_cheap || is_last)
    }

    /// Makes the frames since a confirmed one again, still apart.
    pub fn revise_apart(
        &mut self,
        parameters: &Parameters<G>,
        inputs: &Inputs<G>,
        frame: u32,
        state: Arc<G::State>,
    ) {
        let reached = self.frame.max(frame);
        self.go_back_to(frame, state);
        self.revised_at = Some(reached);
        while self.frame < reached {
            self.advance_apart(parameters, inputs);
        }
    }

    /// Starts again from a confirmed frame, but keeps the states before it for the view.
    pub fn go_back_to(&mut self, frame: u32, state: Arc<G::State>) {
        let mut earlier = std::mem::take(&mut self.states);
        let later = self.frame.checked_sub(frame).map_or(usize::MAX, |later| later as usize + 1);
        earlier.truncate(earlier.len().saturating_sub(later));
        *self = Self::starting_at(frame, state);
        earlier.append(&mut self.states);
        self.states = earlier;
    }

    /// The states up to this frame came from real inputs alone, and will not change.
    pub fn confirmed_frame(&self) -> u32 {
        self.session_start + self.feed.as_ref().map_or(0, |feed| feed.frames_fed)
    }

    pub fn state(&self) -> &Arc<G::State> {
        self.states.back().expect("the newest state is always kept")
    }

    pub fn state_at(&self, frame: u32) -> Option<&Arc<G::State>> {
        self.states.iter().rev().nth(self.frame.checked_sub(frame)? as usize)
    }
}
