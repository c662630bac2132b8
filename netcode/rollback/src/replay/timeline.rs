//! Seeking in a replay.

use super::Replay;
use crate::game::Game;
use std::sync::Arc;

/// A seek simulates fewer frames than this.
const FRAMES_PER_KEYFRAME: u32 = 128;

/// A replay with states kept along the way, so that any frame is quick to reach.
#[derive(Clone)]
pub struct Timeline<G: Game> {
    replay: Replay<G>,
    keyframes: Vec<Arc<G::State>>,
}

impl<G: Game> Replay<G> {
    /// Plays the whole replay once, to prepare for seeking.
    pub fn timeline(&self) -> Timeline<G> {
        Timeline {
            keyframes: self.shared_states().step_by(FRAMES_PER_KEYFRAME as usize).collect(),
            replay: self.clone(),
        }
    }
}

impl<G: Game> Timeline<G> {
    /// The state after `frame` frames, or the last state if there are fewer.
    pub fn state_at(&self, frame: u32) -> G::State {
        let frame = frame.min(self.replay.frames());
        let keyframe = frame / FRAMES_PER_KEYFRAME;
        *(keyframe * FRAMES_PER_KEYFRAME..frame)
            .fold(self.keyframes[keyframe as usize].clone(), |state, at| {
                self.replay.state_after(at, &state)
            })
    }

    /// The replay that it was made from.
    pub fn replay(&self) -> &Replay<G> {
        &self.replay
    }
}
