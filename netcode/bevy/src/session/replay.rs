//! Playing a replay.

use super::progress::{Clock, FrameClock, Progress};
use crate::game::BevyGame;
use crate::setup::{Setup, Snapshot};
use crate::view::Moment;
use slipframe_rollback::{Replay, ReplayError, SeekableReplay};

const MAX_SPEED: f32 = 16.0;

/// The controls of a [`Session::replay`](crate::Session::replay).
pub struct ReplayPlayer<G: BevyGame> {
    replay: Replay<Setup<G>>,
    /// Made in the first tick, when the cosmetic resources are at hand.
    opened: Option<(SeekableReplay<Setup<G>>, Snapshot<G>)>,
    frame: u32,
    has_sought: bool,
    speed: f32,
    clock: FrameClock,
}

impl<G: BevyGame> ReplayPlayer<G> {
    pub(super) fn new(replay: Replay<Setup<G>>) -> Self {
        Self {
            replay,
            opened: None,
            frame: 0,
            has_sought: false,
            speed: 1.0,
            clock: FrameClock::default(),
        }
    }

    /// The replay, with its length and its players' names.
    pub fn replay(&self) -> &Replay<Setup<G>> {
        &self.replay
    }

    /// The frame that is shown.
    pub fn frame(&self) -> u32 {
        self.frame
    }

    /// Goes to any frame, with none of the effects on the way.
    pub fn seek(&mut self, frame: u32) {
        (self.frame, self.has_sought) = (frame.min(self.replay.frames()), true);
    }

    /// 1 at first.
    pub fn speed(&self) -> f32 {
        self.speed
    }

    /// From 0, which pauses it, to 16.
    pub fn set_speed(&mut self, speed: f32) {
        self.speed = if speed > 0.0 { speed.min(MAX_SPEED) } else { 0.0 };
    }

    pub(super) fn tick(&mut self, clock: Clock) -> Result<Progress<G>, ReplayError> {
        let (seekable, state) = match &mut self.opened {
            Some(opened) => opened,
            unopened => {
                self.replay.verify()?;
                let seekable = self.replay.seekable();
                let first = seekable.state_at(0);
                unopened.insert((seekable, first))
            }
        };
        let (is_jump, mut confirmed) = (std::mem::take(&mut self.has_sought), Vec::new());
        if is_jump {
            *state = seekable.state_at(self.frame);
        }
        confirmed.push(state.clone());
        for _ in
            0..if is_jump { 0 } else { self.clock.frames_due(clock.elapsed.mul_f32(self.speed)) }
        {
            let Some(next) = seekable.next_state(self.frame, state) else { break };
            (*state, self.frame) = (next, self.frame + 1);
            confirmed.push(state.clone());
        }
        let (setup, newest) = (self.replay.game().clone(), state.clone());
        let moment = Moment { match_number: 0, setup, newest, confirmed, is_jump };
        Ok(Progress { moment: Some(moment), result: None })
    }
}
