//! One match as a spectator receives it: checked as it arrives, and played a little later.

use super::playback::{Playback, PlaybackClock, WatchStats};
use crate::game::{FRAME, FRAMES_PER_SECOND, Game};
use crate::replay::{Replay, ReplayError};
use crate::storage::PendingSave;
use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// More than playback ever lags.
const STATES_KEPT: usize = 128;
/// A latecomer catches up over several ticks, so that none of them takes long.
const MAX_FRAMES_A_TICK: u32 = 600;
const BACKLOG_WAIT: Duration = Duration::from_secs(3);

pub(super) struct Stream<G: Game> {
    pub number: u32,
    /// The bytes so far, until they hold the whole header.
    first_bytes: Vec<u8>,
    pub replay: Option<Replay<G>>,
    /// How many frames have been simulated and checked.
    frames: u32,
    /// Ends with the state at `frames`.
    states: VecDeque<Arc<G::State>>,
    ended: Option<(u32, Arc<G::State>)>,
    began_at: Instant,
    /// The host's own frame, and when it said so.
    live: (u32, Instant),
    clock: Option<PlaybackClock>,
    pub stats: WatchStats,
    /// Once its file is closed.
    pub save: Option<PendingSave>,
    pub reported: bool,
}

impl<G: Game> Stream<G> {
    pub fn new(now: Instant, number: u32) -> Self {
        Self {
            number,
            first_bytes: Vec::new(),
            replay: None,
            frames: 0,
            states: VecDeque::new(),
            ended: None,
            began_at: now,
            live: (0, now),
            clock: None,
            stats: WatchStats::default(),
            save: None,
            reported: false,
        }
    }

    pub fn bytes_held(&self) -> u32 {
        self.replay.as_ref().map_or(&self.first_bytes[..], Replay::bytes).len() as u32
    }

    /// Takes the part of a piece that comes next, if it has one.
    pub fn receive(
        &mut self,
        now: Instant,
        live_frame: u32,
        offset: u32,
        bytes: &[u8],
    ) -> Result<(), ReplayError> {
        if live_frame > self.live.0 {
            self.live = (live_frame, now);
        }
        let new = self.bytes_held().checked_sub(offset).and_then(|held| bytes.get(held as usize..));
        let Some(new) = new.filter(|new| !new.is_empty()) else { return Ok(()) };
        if let Some(replay) = &mut self.replay {
            replay.extend(new)?;
        } else {
            self.first_bytes.extend_from_slice(new);
            let Some(replay) = Replay::from_first_bytes(&self.first_bytes)? else { return Ok(()) };
            self.states.push_back(replay.first_state());
            (self.first_bytes, self.replay) = (Vec::new(), Some(replay));
        }
        Ok(())
    }

    /// Simulates and checks some more of the frames that have arrived.
    pub fn simulate(&mut self) -> Result<(), ReplayError> {
        let Some(replay) = &self.replay else { return Ok(()) };
        replay.check_adopted()?;
        let last = replay.frames().min(self.frames + MAX_FRAMES_A_TICK);
        loop {
            let newest = self.states.back_mut().expect("the first state comes with the replay");
            // An adopted state can arrive just after the frame that it replaces.
            if let Some(adopted) = replay.adopted_at(self.frames) {
                (*newest, self.ended) = (adopted, None);
            }
            if self.ended.is_none() && replay.game().outcome(newest).is_some() {
                self.ended = Some((self.frames, newest.clone()));
            }
            if self.frames == last {
                break;
            }
            if let Some((ended, _)) = self.ended {
                replay.check_overrun(ended, self.frames + 1)?;
            }
            let state = replay.state_after(self.frames, newest);
            replay.check(self.frames + 1, &state)?;
            self.frames += 1;
            self.states.push_back(state);
            if self.states.len() > STATES_KEPT {
                self.states.pop_front();
            }
        }
        self.last_state().map_or(Ok(()), |(frames, state)| replay.check_stated(frames, &state))
    }

    /// The frame on which the game ended, or else the last one, and its state. `None` while there
    /// are frames left to simulate.
    pub fn last_state(&self) -> Option<(u32, Arc<G::State>)> {
        let newest = self.states.back().filter(|_| self.is_all_simulated())?;
        self.ended.clone().or_else(|| Some((self.frames, newest.clone())))
    }

    pub fn is_complete(&self) -> bool {
        self.replay.as_ref().is_some_and(Replay::is_complete)
    }

    fn is_all_simulated(&self) -> bool {
        self.replay.as_ref().is_some_and(|replay| replay.frames() == self.frames)
    }

    pub fn play_until(&mut self, now: Instant) {
        let is_complete = self.is_complete() && self.is_all_simulated();
        let live = f64::from(self.live.0) + (now - self.live.1).div_duration_f64(FRAME);
        // The rest of a backlog may be about to come, and playback would then have to jump.
        let seconds_behind = if now - self.began_at < BACKLOG_WAIT { 1 } else { 2 };
        let is_live =
            self.frames > 0 && self.live.0 < self.frames + seconds_behind * FRAMES_PER_SECOND;
        if self.clock.is_none() && (is_live || is_complete) && self.is_all_simulated() {
            self.clock = Some(PlaybackClock::new(now, self.frames, live));
            self.stats.catch_up_ms = (now - self.began_at).as_millis() as u32;
        }
        let Some(clock) = &mut self.clock else { return };
        let elapsed = clock.run_until(now, self.frames, live, is_complete);
        if !is_complete {
            self.stats.played_frames += elapsed;
            self.stats.held_frames += if clock.overrun.is_zero() { 0.0 } else { elapsed };
            let behind = FRAME.mul_f64((live - clock.position).max(0.0));
            self.stats.max_behind_ms = self.stats.max_behind_ms.max(behind.as_millis() as u32);
        }
    }

    pub fn has_played_out(&self) -> bool {
        self.is_complete()
            && self.is_all_simulated()
            && self.clock.as_ref().is_some_and(|clock| clock.position >= f64::from(self.frames))
    }

    pub fn playback(&self) -> Option<Playback<G>> {
        let replay = self.replay.as_ref()?;
        let position =
            self.clock.as_ref().map_or(f64::from(self.frames), |clock| clock.position.max(0.0));
        let frame = position as u32;
        let state = |frame: u32| {
            let age = self.frames.saturating_sub(frame) as usize;
            &*self.states[(self.states.len() - 1).saturating_sub(age)]
        };
        Some(Playback {
            number: self.number,
            game: replay.game().clone(),
            players: replay.players().clone(),
            frame,
            fraction: position.fract() as f32,
            // Unoptimised, an array's `map` holds many copies of a large state on the stack.
            states: [
                state(frame.saturating_sub(1)).clone(),
                state(frame).clone(),
                state(frame + 1).clone(),
                state(frame + 2).clone(),
            ],
            overrun: self.clock.as_ref().map(|clock| clock.overrun).unwrap_or_default(),
        })
    }
}
