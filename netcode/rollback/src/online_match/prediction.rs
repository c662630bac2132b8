//! The predicted timeline: runs ggrs through a driver, and keeps the states that come out.

use super::driver::Driver;
use super::ggrs_socket::{RemoteFeed, open_session};
use super::inputs::Inputs;
use super::parameters::{MAX_ROLLBACK, Parameters};
use crate::game::{Game, share};
use std::collections::VecDeque;
use std::sync::Arc;

/// The deepest rollback, and as much again for a view to interpolate through.
const STATES_KEPT: usize = 2 * MAX_ROLLBACK as usize;

pub(super) struct Prediction<G: Game> {
    /// `None` until the driver has been given a session.
    feed: Option<RemoteFeed>,
    /// The match's frame that is the session's frame 0.
    session_start: u32,
    /// How many frames have been simulated.
    pub frame: u32,
    /// Ends with the state at `frame`.
    states: VecDeque<Arc<G::State>>,
    simulated: Vec<G::State>,
}

impl<G: Game> Prediction<G> {
    pub fn starting_at(frame: u32, state: Arc<G::State>) -> Self {
        Self {
            feed: None,
            session_start: frame,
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
            driver.start(&parameters.game, session, *state);
            feed
        });
        // ggrs gets no input before its frame, so a peer that is ahead cannot fill its queue.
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
