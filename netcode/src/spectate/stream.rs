//! One race as a spectator receives it: checked and saved as it arrives, and played a little later.

use super::playback::{Playback, PlaybackClock, WatchStats};
use crate::race::FRAME;
use crate::replay::ReplayFile;
use crate::{FRAMES_PER_SECOND, Game, RaceResult, Recording, Replay, ReplayError};
use std::collections::VecDeque;
use std::time::Instant;

/// More than playback ever lags.
const STATES_KEPT: usize = 128;

pub(super) struct Stream<G: Game> {
    pub number: u32,
    /// The bytes so far, until they hold the whole header.
    first_bytes: Vec<u8>,
    replay: Option<Replay<G>>,
    recording: Recording,
    file: ReplayFile,
    /// How many frames have been simulated and checked.
    frames: u32,
    /// Ends with the state at `frames`.
    states: VecDeque<G::State>,
    began_at: Instant,
    /// The host's own frame, and when it said so.
    live: (u32, Instant),
    clock: Option<PlaybackClock>,
    pub stats: WatchStats,
    pub reported: bool,
}

impl<G: Game> Stream<G> {
    pub fn new(now: Instant, number: u32, recording: Recording) -> Self {
        Self {
            number,
            first_bytes: Vec::new(),
            replay: None,
            recording,
            file: ReplayFile::default(),
            frames: 0,
            states: VecDeque::new(),
            began_at: now,
            live: (0, now),
            clock: None,
            stats: WatchStats::default(),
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
            (self.first_bytes, self.file) = (Vec::new(), ReplayFile::create(&self.recording));
            self.replay = Some(replay);
        }
        self.simulate()
    }

    fn simulate(&mut self) -> Result<(), ReplayError> {
        let Some(replay) = &self.replay else { return Ok(()) };
        self.file.catch_up(replay.bytes());
        while self.frames < replay.frames() {
            // An adopted state can arrive just after the frame that it replaces.
            let before =
                replay.adopted_at(self.frames).unwrap_or(self.states[self.states.len() - 1]);
            let state = replay.state_after(self.frames, &before);
            replay.check(self.frames + 1, &state)?;
            self.frames += 1;
            self.states.push_back(state);
            if self.states.len() > STATES_KEPT {
                self.states.pop_front();
            }
        }
        Ok(())
    }

    pub fn is_complete(&self) -> bool {
        self.replay.as_ref().is_some_and(|replay| replay.stated_outcome().is_some())
    }

    pub fn play_until(&mut self, now: Instant) {
        let is_complete = self.is_complete();
        let live = f64::from(self.live.0) + (now - self.live.1).div_duration_f64(FRAME);
        let is_live = self.frames > 0 && self.live.0 < self.frames + 2 * FRAMES_PER_SECOND;
        if self.clock.is_none() && (is_live || is_complete) {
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
            && self.clock.as_ref().is_some_and(|clock| clock.position >= f64::from(self.frames))
    }

    pub fn playback(&self) -> Option<Playback<G>> {
        let replay = self.replay.as_ref()?;
        let position =
            self.clock.as_ref().map_or(f64::from(self.frames), |clock| clock.position.max(0.0));
        let frame = position as u32;
        let state = |frame: u32| {
            let age = self.frames.saturating_sub(frame) as usize;
            self.states[(self.states.len() - 1).saturating_sub(age)]
        };
        Some(Playback {
            number: self.number,
            game: replay.game().clone(),
            players: replay.players().clone(),
            frame,
            fraction: position.fract() as f32,
            states: [frame.saturating_sub(1), frame, frame + 1, frame + 2].map(state),
            overrun: self.clock.as_ref().map(|clock| clock.overrun).unwrap_or_default(),
        })
    }

    /// The result so far, once. A race that was cut off is abandoned.
    pub fn report(&mut self) -> Result<Option<RaceResult<G>>, ReplayError> {
        let Some(replay) = self.replay.as_ref().filter(|_| !self.reported) else { return Ok(None) };
        self.reported = true;
        let mut result = replay.verify()?;
        result.replay_path.clone_from(&self.file.path);
        result.notes.append(&mut self.file.warnings);
        Ok(Some(result))
    }
}
