//! Playing a replay.

use std::path::Path;

use bevy::prelude::*;
use slipframe_netcode::racing::time_trial::is_time_trial;
use slipframe_rollback::{Incident, Inspection, Replay, ReplayError, SeekableReplay};
use slipframe_rules::{QuantizedInput, RaceFrameRules};

use crate::motion::{Clip, FRAME_S};
use crate::stage::{Audience, RunId, Stage, View};

const SPEEDS: [f32; 6] = [0.25, 0.5, 1.0, 2.0, 4.0, 8.0];
const NORMAL_SPEED: usize = 2;

#[derive(Resource, Clone)]
pub struct Viewer {
    pub view: View,
    pub paused: bool,
    /// Asks for the next frame staged to be logged, after the player has moved about.
    pub announces: bool,
    pub incidents: Vec<Incident>,
    /// The menu of ways for two players to drive on is open.
    pub is_in_menu: bool,
    seekable: SeekableReplay<RaceFrameRules>,
    run: RunId,
    /// In frames.
    now: f64,
    speed: usize,
}

impl Viewer {
    pub fn new(replay: &Replay<RaceFrameRules>, seat: usize) -> Self {
        info!("playing a replay of {} frames", replay.frames());
        Self {
            view: View::Seat(seat),
            paused: false,
            announces: false,
            incidents: Vec::new(),
            is_in_menu: false,
            seekable: replay.seekable(),
            run: RunId::fresh(),
            now: 0.0,
            speed: NORMAL_SPEED,
        }
    }

    /// Opens a file, unless its inputs do not lead to the race that it claims.
    pub fn open(path: &Path) -> Result<Self, ReplayError> {
        Ok(Self::new(&Replay::load(path)?.verify()?.replay, 0).with_incidents_beside(Some(path)))
    }

    /// From the network records beside the replay's file. A replay plays without them too.
    pub fn with_incidents_beside(mut self, path: Option<&Path>) -> Self {
        match path.map(|path| Inspection::of(self.replay(), path)) {
            Some(Ok(inspection)) => self.incidents = inspection.incidents,
            Some(Err(error)) => warn!("{error}"),
            None => {}
        }
        self
    }

    pub fn replay(&self) -> &Replay<RaceFrameRules> {
        self.seekable.replay()
    }

    pub fn frame(&self) -> u32 {
        self.now.ceil() as u32
    }

    pub fn frames(&self) -> u32 {
        self.seekable.replay().frames()
    }

    pub fn speed(&self) -> f32 {
        SPEEDS[self.speed]
    }

    pub fn change_speed(&mut self, step: isize) {
        self.speed = self.speed.saturating_add_signed(step).min(SPEEDS.len() - 1);
    }

    /// The inputs that led to the frame on the screen.
    pub fn inputs(&self) -> [QuantizedInput; 2] {
        let index = self.frame().saturating_sub(1) as usize;
        self.seekable.replay().inputs().get(index).copied().unwrap_or_default()
    }

    pub fn toggle_pause(&mut self) {
        if self.paused && self.frame() == self.frames() {
            self.seek(0);
        }
        self.paused = !self.paused;
    }

    pub fn seek(&mut self, frame: i64) {
        let frame = frame.clamp(0, self.frames().into());
        let distance = frame.abs_diff(self.frame().into());
        if distance > 1 {
            self.run = RunId::fresh();
        }
        self.now = frame as f64;
    }

    pub fn step(&mut self, frames: i64) {
        self.paused = true;
        self.skip(frames);
    }

    pub fn skip(&mut self, frames: i64) {
        self.seek(i64::from(self.frame()) + frames);
    }
}

pub fn stage_replay(mut viewer: ResMut<Viewer>, mut stage: ResMut<Stage>, time: Res<Time>) {
    let speed = if viewer.paused { 0.0 } else { viewer.speed() };
    viewer.now =
        (viewer.now + f64::from(time.delta_secs() * speed / FRAME_S)).min(viewer.frames().into());
    viewer.paused |= viewer.frame() == viewer.frames();
    let announces = std::mem::take(&mut viewer.announces);
    let replay = viewer.seekable.replay();
    let solo = is_time_trial(replay);
    let clip = Clip::around(viewer.now, |frame| viewer.seekable.state_at(frame));
    if announces {
        debug!(
            "showing frame {}, checksum {:016x}, at speed {speed}",
            clip.state().frame(),
            clip.state().checksum()
        );
    }
    *stage = Stage {
        view: if solo { View::Seat(0) } else { viewer.view },
        audience: Audience::Spectator,
        solo,
        speed,
        ..Stage::new(viewer.run, replay.game(), replay.players(), clip)
    };
}
