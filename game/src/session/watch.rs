//! Watching a room. The netcode buffers confirmed frames, and the view draws a curve through them.

use std::time::Instant;

use bevy::prelude::*;
use slipframe_netcode::{ConnectError, Phase, RaceResult, Recording, ServerAddress, Spectator};
use slipframe_rules::RaceFrameRules;
use slipframe_signaling::RoomCode;

use super::background::{Background, Connection};
use super::{Process, Summary};
use crate::motion::Clip;
use crate::stage::{Audience, Stage, Take, View};

/// A bigger leap than this is the spectator catching up, which is a cut and not a movement.
const CUT_FRAMES: u32 = 120;

#[derive(Clone)]
pub struct Ticket {
    pub server: ServerAddress,
    pub room: RoomCode,
    pub recording: Recording,
}

pub struct Feed {
    pub spectator: Spectator<RaceFrameRules>,
    result: Option<RaceResult<RaceFrameRules>>,
    process: Process,
}

impl Connection for Feed {
    fn tick(&mut self, now: Instant) {
        self.spectator.tick(now);
        if let Some(result) = self.spectator.take_result() {
            self.process.report(&result);
            self.result = Some(result);
        }
    }

    fn leave(&mut self) {
        self.spectator.leave();
    }

    fn is_closed(&self) -> bool {
        self.spectator.phase() == Phase::Closed
    }
}

#[derive(Resource)]
pub struct Watch {
    pub ticket: Ticket,
    pub feed: Background<Feed>,
    pub phase: Phase,
    pub error: Option<ConnectError>,
    pub view: View,
    pub score: [u32; 2],
    pub summary: Option<Summary>,
    /// How long the picture has been waiting for frames.
    pub starved_s: f32,
    /// The race on the stage, and its number.
    showing: Option<(u32, Stage)>,
}

impl Watch {
    pub fn start(ticket: Ticket, process: &Process) -> Self {
        let spectator =
            Spectator::connect(&ticket.server, ticket.room.clone(), ticket.recording.clone());
        let feed =
            Background::start(Feed { spectator, result: None, process: process.clone() }, process);
        process.set_failed(false);
        Self {
            ticket,
            feed,
            phase: Phase::Connecting,
            error: None,
            view: View::Both,
            score: [0; 2],
            summary: None,
            starved_s: 0.0,
            showing: None,
        }
    }

    pub fn has_race(&self) -> bool {
        self.showing.is_some()
    }
}

pub fn stage_watch(mut watch: ResMut<Watch>, mut stage: ResMut<Stage>, time: Res<Time>) {
    let watch = &mut *watch;
    let mut feed = watch.feed.lock();
    feed.tick(Instant::now());
    let (playback, result) = (feed.spectator.playback(), feed.result.take());
    watch.phase = feed.spectator.phase();
    if let (None, Some(error)) = (&watch.error, feed.spectator.error()) {
        error!("{error}");
        watch.error = Some(error.clone());
        feed.process.set_failed(watch.summary.is_none() && result.is_none());
    }
    drop(feed);

    if let Some(playback) = playback {
        let same_race = watch.showing.as_ref().filter(|(number, _)| *number == playback.number);
        if same_race.is_none() {
            info!("watching race {} from frame {}", playback.number + 1, playback.frame);
            watch.summary = None;
        }
        let unbroken = same_race
            .filter(|(_, shown)| shown.state().frame().abs_diff(playback.frame) < CUT_FRAMES);
        let take = unbroken.map_or_else(Take::fresh, |(_, shown)| shown.take);
        watch.starved_s = playback.overrun.as_secs_f32();
        let clip = Clip::new(
            playback.states,
            f64::from(playback.frame) + f64::from(playback.fraction),
            watch.starved_s,
        );
        watch.showing =
            Some((playback.number, Stage::new(take, &playback.game, &playback.players, clip)));
    }
    if let Some(result) = result {
        result.outcome.winner().inspect(|seat| watch.score[*seat] += 1);
        watch.summary = Some(Summary::new(result));
    }
    if let Some((_, shown)) = &watch.showing {
        *stage = Stage { view: watch.view, audience: Audience::Spectator, ..shown.clone() };
        if let Some(summary) = &mut watch.summary {
            summary.linger(&mut stage, time.delta_secs());
        }
    }
}
