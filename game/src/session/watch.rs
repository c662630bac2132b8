//! Watching a room. The netcode buffers confirmed frames, and the view draws a curve through them.

use std::convert::Infallible;
use std::time::{Duration, Instant};

use bevy::prelude::*;
use slipframe_netcode::league::KnownLeagues;
use slipframe_netcode::stop_overwriting;
use slipframe_rollback::{
    ConnectError, MatchResult, PathChoice, Phase, Playback, Recording, ServerAddress, Spectator,
};
use slipframe_rules::RaceFrameRules;
use slipframe_signaling::RoomCode;

use super::summary::{Summary, is_scored};
use super::thread::{Connection, Report, SessionThread};
use crate::motion::Clip;
use crate::notices::Notices;
use crate::process::Process;
use crate::stage::{Audience, RunId, Stage, View};
use crate::words;

/// A bigger leap than this is the spectator catching up, which is a cut and not a movement.
const CUT_FRAMES: u32 = 120;

#[derive(Clone)]
pub struct WatchPlan {
    pub server: ServerAddress,
    pub room: RoomCode,
    pub recording: Recording,
    pub path: PathChoice,
    pub known_leagues: KnownLeagues,
}

#[derive(Clone)]
pub struct WatchSnapshot {
    phase: Phase,
    error: Option<ConnectError>,
    playback: Option<Playback<RaceFrameRules>>,
}

impl Connection for Spectator<RaceFrameRules> {
    type Command = Infallible;
    type Snapshot = WatchSnapshot;

    fn obey(&mut self, command: Infallible) {
        match command {}
    }

    fn tick(&mut self, now: Instant) {
        Spectator::tick(self, now);
    }

    fn snapshot(&self) -> WatchSnapshot {
        WatchSnapshot {
            phase: self.phase(),
            error: self.error().cloned(),
            playback: self.playback(),
        }
    }

    fn take_result(&mut self) -> Option<MatchResult<RaceFrameRules>> {
        Spectator::take_result(self)
    }

    fn leave(&mut self) {
        Spectator::leave(self);
    }

    fn is_closed(&self) -> bool {
        self.phase() == Phase::Closed
    }
}

#[derive(Resource)]
pub struct Watch {
    pub plan: WatchPlan,
    pub phase: Phase,
    pub error: Option<ConnectError>,
    pub view: View,
    pub score: [u32; 2],
    pub summary: Option<Summary>,
    /// How long the picture has been waiting for frames.
    pub starved_s: f32,
    thread: SessionThread<Spectator<RaceFrameRules>>,
    /// The race on the stage, and its number.
    showing: Option<(u32, Stage)>,
}

impl Watch {
    pub fn start(plan: WatchPlan, process: &Process) -> Self {
        let spectator = slipframe_netcode::league::watch(
            plan.path,
            &plan.server,
            plan.room.clone(),
            plan.recording.clone(),
            plan.known_leagues.clone(),
        );
        Self {
            plan,
            thread: SessionThread::start(spectator, process),
            phase: Phase::Connecting,
            error: None,
            view: View::Both,
            score: [0; 2],
            summary: None,
            starved_s: 0.0,
            showing: None,
        }
    }

    pub fn try_again(&self, process: &Process) -> Self {
        let mut plan = self.plan.clone();
        if self.has_race() {
            stop_overwriting(&mut plan.recording);
        }
        Self::start(plan, process)
    }

    pub fn has_race(&self) -> bool {
        self.showing.is_some()
    }
}

pub fn stage_watch(
    mut watch: ResMut<Watch>,
    mut stage: ResMut<Stage>,
    mut notices: ResMut<Notices>,
    process: Res<Process>,
    time: Res<Time>,
) {
    let watch = &mut *watch;
    let Report { snapshot, age, results } = watch.thread.report();
    watch.phase = snapshot.phase;
    if let (None, Some(error)) = (&watch.error, snapshot.error) {
        error!("{error}");
        watch.error = Some(error);
        process.set_failed(watch.summary.is_none() && results.is_empty());
    }

    if let Some(playback) = snapshot.playback {
        let same_race = watch.showing.as_ref().filter(|(number, _)| *number == playback.number);
        if same_race.is_none() {
            info!("watching race {} from frame {}", playback.number + 1, playback.frame);
            watch.summary = None;
        }
        let unbroken = same_race
            .filter(|(_, shown)| shown.state().frame().abs_diff(playback.frame) < CUT_FRAMES);
        let run = unbroken.map_or_else(RunId::fresh, |(_, shown)| shown.run);
        watch.starved_s = playback.overrun.as_secs_f32();
        let clip = Clip::new(
            playback.states,
            f64::from(playback.frame) + f64::from(playback.fraction),
            watch.starved_s,
        );
        let clip = clip.later(if watch.phase == Phase::Playing { age } else { Duration::ZERO });
        watch.showing =
            Some((playback.number, Stage::new(run, &playback.game, &playback.players, clip)));
    }
    for result in results {
        result
            .outcome
            .winner()
            .filter(|_| is_scored(&result))
            .inspect(|seat| watch.score[*seat] += 1);
        watch.summary = Some(Summary::new(result));
    }
    // After a quick rematch, the result comes with the next race already on the stage.
    if watch.phase == Phase::Playing
        && !process.exits_after_race
        && let Some(Summary { result, .. }) = watch.summary.take()
        && let Some(seat) = result.outcome.winner()
    {
        let name = words::name(&result.replay.players()[seat]);
        notices.tell(message!("watch-last-winner", name));
    }
    if let Some((_, shown)) = &watch.showing {
        *stage = Stage { view: watch.view, audience: Audience::Spectator, ..shown.clone() };
        if let Some(summary) = &mut watch.summary {
            summary.linger(&mut stage, time.delta_secs());
        }
    }
}
