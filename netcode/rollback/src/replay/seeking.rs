//! Seeking in a replay.

use super::Replay;
use crate::game::Game;
use std::sync::Arc;

/// A seek simulates fewer frames than this, unless the keyframes would then take too much memory.
const FRAMES_PER_KEYFRAME: u32 = 128;
const MAX_KEYFRAME_BYTES: usize = 256 << 20;

/// A replay with states kept along the way, so that any frame is quick to reach.
#[derive(Clone)]
pub struct SeekableReplay<G: Game> {
    replay: Replay<G>,
    frames_per_keyframe: u32,
    keyframes: Vec<Arc<G::State>>,
}

impl<G: Game> Replay<G> {
    /// Plays the whole replay once, to prepare for seeking.
    pub fn seekable(&self) -> SeekableReplay<G> {
        let most_keyframes = (MAX_KEYFRAME_BYTES / size_of::<G::State>().max(1)).max(1) as u32;
        let frames_per_keyframe = self.frames().div_ceil(most_keyframes).max(FRAMES_PER_KEYFRAME);
        SeekableReplay {
            frames_per_keyframe,
            keyframes: self.shared_states().step_by(frames_per_keyframe as usize).collect(),
            replay: self.clone(),
        }
    }
}

impl<G: Game> SeekableReplay<G> {
    /// The state after `frame` frames, or the last state if there are fewer.
    pub fn state_at(&self, frame: u32) -> G::State {
        let frame = frame.min(self.replay.frames());
        let keyframe = frame / self.frames_per_keyframe;
        *(keyframe * self.frames_per_keyframe..frame)
            .fold(self.keyframes[keyframe as usize].clone(), |state, at| {
                self.replay.state_after(at, &state)
            })
    }

    /// The replay that it was made from.
    pub fn replay(&self) -> &Replay<G> {
        &self.replay
    }
}
