//! Seeking in a replay.

use super::Replay;
use crate::game::Game;
use crate::state_bytes::StateBytes;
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
        let (mut frames_per_keyframe, mut keyframes) = (FRAMES_PER_KEYFRAME, Vec::new());
        let mut bytes = 0;
        for (frame, state) in (0..).zip(self.shared_states()) {
            if frame % frames_per_keyframe != 0 {
                continue;
            }
            bytes += state.state_bytes().len();
            keyframes.push(state);
            // A state's size is not known until it is reached, so keyframes are thinned as they come.
            while bytes > MAX_KEYFRAME_BYTES && keyframes.len() > 1 {
                keyframes = keyframes.into_iter().step_by(2).collect();
                bytes = keyframes.iter().map(|state| state.state_bytes().len()).sum();
                frames_per_keyframe *= 2;
            }
        }
        SeekableReplay { frames_per_keyframe, keyframes, replay: self.clone() }
    }
}

impl<G: Game> SeekableReplay<G> {
    /// The state after `frame` frames, or the last state if there are fewer.
    pub fn state_at(&self, frame: u32) -> G::State {
        let frame = frame.min(self.replay.frames());
        let keyframe = frame / self.frames_per_keyframe;
        let first = self.keyframes[keyframe as usize].clone();
        let frames = keyframe * self.frames_per_keyframe..frame;
        let state = frames.fold(first, |state, at| self.replay.state_after(at, &state));
        G::State::clone(&state)
    }

    /// The state after `frame + 1` frames, given the one after `frame`. Playing on this way costs
    /// one frame each time. `None` at the end.
    pub fn next_state(&self, frame: u32, state: &G::State) -> Option<G::State> {
        let next = (frame < self.replay.frames()).then(|| self.replay.state_after(frame, state))?;
        Some(G::State::clone(&next))
    }

    /// The replay that it was made from.
    pub fn replay(&self) -> &Replay<G> {
        &self.replay
    }
}
