//! A match with both players on this machine.

use crate::replay::{FRAMES_PER_CHECK, MAX_FRAMES, Recorder};
use crate::{Game, RaceResult, Recording};

/// Advances a game with no network, and records it.
pub struct LocalRace<G: Game> {
    state: G::State,
    unrecorded: Vec<[G::Input; 2]>,
    recorder: Recorder<G>,
}

impl<G: Game> LocalRace<G> {
    /// Starts at the game's first state.
    pub fn new(game: G, names: [String; 2], recording: &Recording) -> Self {
        Self {
            state: game.start(),
            unrecorded: Vec::new(),
            recorder: Recorder::new(game, names, recording),
        }
    }

    /// Plays one frame, unless the match is over.
    pub fn advance(&mut self, inputs: [G::Input; 2]) {
        if self.is_over() {
            return;
        }
        self.state = self.recorder.replay().game().advance(&self.state, inputs);
        self.unrecorded.push(inputs);
        if self.unrecorded.len() == FRAMES_PER_CHECK as usize {
            self.record();
        }
    }

    /// The present state.
    pub fn state(&self) -> &G::State {
        &self.state
    }

    /// How many frames have been played.
    pub fn frame(&self) -> u32 {
        self.recorder.replay().frames() + self.unrecorded.len() as u32
    }

    /// Whether the game has ended, or has reached the six hours that a replay can hold.
    pub fn is_over(&self) -> bool {
        self.recorder.replay().game().outcome(&self.state).is_some() || self.frame() == MAX_FRAMES
    }

    /// Closes the replay. A match that was not over is abandoned.
    pub fn finish(mut self) -> RaceResult<G> {
        self.record();
        self.recorder.finish(self.state)
    }

    fn record(&mut self) {
        self.recorder.record_frames(&self.unrecorded, Some(&self.state));
        self.unrecorded.clear();
    }
}
