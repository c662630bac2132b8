//! Racing another player: a netcode peer, ticked in the background, and what it has come to.

use std::sync::Arc;
use std::time::{Duration, Instant};

use bevy::prelude::*;
use slipframe_netcode::racing::RaceFlags;
use slipframe_netcode::{
    ConnectError, LobbyView, Meeting, NetStats, Peer, PeerSettings, Phase, RaceResult, RaceView,
    ServerAddress,
};
use slipframe_rules::{Bot, QuantizedInput, RaceFrameRules};
use slipframe_signaling::Server;

use super::background::{Background, Connection};
use super::driver::BevyDriver;
use super::viewer::Viewer;
use super::{Process, Summary};
use crate::controls::Controls;
use crate::motion::{Clip, Playhead};
use crate::screens::Notices;
use crate::stage::{Audience, Stage, Take, View};
use crate::storage::Records;
use crate::words;

/// How far back a clip reaches. A window that draws less often than this has nothing to smooth.
const CLIP_FRAMES: u32 = 16;

/// All that it takes to join a room, kept so that the player can try again.
#[derive(Clone)]
pub struct Plan {
    pub server: ServerAddress,
    pub meeting: Meeting,
    pub rules: RaceFrameRules,
    pub settings: PeerSettings,
    /// The server that this window runs for its own network, if it does.
    pub hosted: Option<Arc<Server>>,
    /// Skips the lobby, as the command line does.
    pub starts_ready: bool,
    /// Has a bot drive.
    pub bot: Option<RaceFlags>,
}

/// A peer with its driver and its hands on the wheel.
pub struct Racer {
    pub peer: Peer<RaceFrameRules>,
    pub input: QuantizedInput,
    /// Makes the bot for a race, if a bot drives.
    hire_bot: Option<Box<dyn Fn(&RaceFrameRules, usize) -> Bot + Send>>,
    bot: Option<Bot>,
    driver: BevyDriver,
    playhead: Playhead,
    names: [String; 2],
    /// The race as it last was, which outlasts the peer's own view of it.
    latest: Option<(RaceView<RaceFrameRules>, Clip)>,
}

impl Racer {
    pub fn new(peer: Peer<RaceFrameRules>) -> Self {
        Self {
            peer,
            input: default(),
            hire_bot: None,
            bot: None,
            driver: default(),
            playhead: default(),
            names: default(),
            latest: None,
        }
    }

    pub fn driven_by(
        mut self,
        hire_bot: impl Fn(&RaceFrameRules, usize) -> Bot + Send + 'static,
    ) -> Self {
        self.hire_bot = Some(Box::new(hire_bot));
        self
    }

    pub fn tick(&mut self, now: Instant) {
        self.peer.tick(now, &mut self.driver, |rules, seat, state| match &self.hire_bot {
            Some(hire) => self.bot.get_or_insert_with(|| hire(rules, seat)).drive(state),
            None => self.input,
        });
        if let Some(lobby) = self.peer.lobby() {
            self.names = lobby.names;
        }
        let Some(race) = self.peer.race() else {
            self.bot = None;
            return;
        };
        self.playhead.follow(now, race.state.frame(), race.fraction);
        let earlier = race.state.frame().saturating_sub(CLIP_FRAMES)..race.state.frame();
        let earlier = earlier.filter_map(|frame| self.peer.recent_state(frame).copied());
        let clip = self.playhead.clip(earlier.chain([race.state]));
        self.latest = Some((race, clip));
    }

    pub fn latest(&self) -> Option<&(RaceView<RaceFrameRules>, Clip)> {
        self.latest.as_ref()
    }
}

pub struct Link {
    pub racer: Racer,
    result: Option<RaceResult<RaceFrameRules>>,
    process: Process,
    /// Kept alive until the goodbye has gone out.
    _hosted: Option<Arc<Server>>,
}

impl Connection for Link {
    fn tick(&mut self, now: Instant) {
        self.racer.tick(now);
        if let Some(result) = self.racer.peer.take_result() {
            self.process.report(&result);
            self.result = Some(result);
        }
    }

    fn leave(&mut self) {
        self.racer.peer.leave();
    }

    fn is_closed(&self) -> bool {
        self.racer.peer.phase() == Phase::Closed
    }
}

/// The peer as it was at the start of this frame, so that the stage and the screen agree.
#[derive(Clone)]
pub struct Status {
    pub phase: Phase,
    pub lobby: Option<LobbyView<RaceFrameRules>>,
    pub error: Option<ConnectError>,
    /// While the link is silent, the time left before the race ends.
    pub outage: Option<Duration>,
    pub stats: NetStats,
}

impl Status {
    fn of(peer: &Peer<RaceFrameRules>) -> Self {
        let outage = peer.race().and_then(|race| race.outage);
        Self {
            phase: peer.phase(),
            lobby: peer.lobby(),
            error: peer.error().cloned(),
            outage,
            stats: peer.stats(),
        }
    }
}

#[derive(Resource)]
pub struct Online {
    pub status: Status,
    pub plan: Plan,
    pub link: Background<Link>,
    pub seat: usize,
    pub score: [u32; 2],
    /// The last race, until the player moves on from its results.
    pub summary: Option<Summary>,
    /// The race menu is open, so the keys steer that and not the car.
    pub in_menu: bool,
    /// The number of the race on the stage.
    take: Option<(u32, Take)>,
}

impl Online {
    pub fn start(plan: Plan, process: &Process) -> Self {
        let peer = Peer::connect(
            &plan.server,
            plan.meeting.clone(),
            plan.rules.clone(),
            plan.settings.clone(),
        );
        Self::over(peer, plan, process)
    }

    pub fn over(peer: Peer<RaceFrameRules>, plan: Plan, process: &Process) -> Self {
        let status = Status::of(&peer);
        let mut racer = Racer::new(peer);
        if let Some(flags) = plan.bot.clone() {
            racer = racer.driven_by(move |rules, seat| flags.bot(rules, seat));
        }
        let link =
            Link { racer, result: None, process: process.clone(), _hosted: plan.hosted.clone() };
        process.set_failed(false);
        Self {
            link: Background::start(link, process),
            status,
            plan,
            seat: 0,
            score: [0; 2],
            summary: None,
            in_menu: false,
            take: None,
        }
    }

    pub fn has_raced(&self) -> bool {
        self.take.is_some()
    }

    /// Whether to say ready without being asked: for the first race of a command, and for a bot.
    pub fn readies_itself(&self) -> bool {
        match self.plan.bot {
            Some(_) => self.summary.as_ref().is_none_or(Summary::is_due),
            None => self.plan.starts_ready && !self.has_raced(),
        }
    }
}

/// Whether the host's choices are the same. The grid changes sides by itself.
pub fn is_same_race(one: &RaceFrameRules, other: &RaceFrameRules) -> bool {
    let choices = |rules: &RaceFrameRules| {
        (rules.track().hash(), rules.options().laps, rules.options().weapons)
    };
    choices(one) == choices(other)
}

pub fn stage_online(
    mut commands: Commands,
    mut online: ResMut<Online>,
    mut stage: ResMut<Stage>,
    mut records: ResMut<Records>,
    mut notices: ResMut<Notices>,
    controls: Res<Controls>,
    time: Res<Time>,
) {
    let online = &mut *online;
    let mut link = online.link.lock();
    link.racer.input = if online.in_menu { default() } else { controls.alone };
    // The frame is drawn for this very moment, not for the thread's last tick.
    link.tick(Instant::now());
    let before = std::mem::replace(&mut online.status, Status::of(&link.racer.peer));
    let (result, racing) = (link.result.take(), online.status.phase == Phase::Racing);
    let (latest, names) = (link.racer.latest.clone(), link.racer.names.clone());
    drop(link);

    if let Some(lobby) = &online.status.lobby
        && before.lobby.is_none_or(|before| !is_same_race(&before.game, &lobby.game))
    {
        debug!(
            "lobby: {:?}, {}",
            lobby.game.track().name(),
            words::count(lobby.game.options().laps, "lap")
        );
    }

    if let Some((race, _)) = &latest
        && online.take.is_none_or(|(number, _)| number != race.number)
    {
        info!(
            "race {} starts on {:?}, in seat {}",
            race.number + 1,
            race.game.track().name(),
            race.seat
        );
        (online.take, online.seat) = (Some((race.number, Take::fresh())), race.seat);
        (online.summary, online.in_menu) = (None, false);
        commands.remove_resource::<Viewer>();
    }
    if let Some(result) = result {
        result.outcome.winner().inspect(|seat| online.score[*seat] += 1);
        let mut summary = Summary::new(result);
        if online.plan.bot.is_none() {
            notices.or_report(records.enter_laps(&mut summary, online.seat..online.seat + 1));
        }
        online.summary = Some(summary);
    }
    if let (Some((race, clip)), Some((_, take))) = (latest, online.take)
        && (racing || online.summary.is_some())
    {
        *stage = Stage {
            confirmed: race.confirmed,
            view: View::Seat(race.seat),
            audience: Audience::Driver,
            ..Stage::new(take, &race.game, &names, clip)
        };
        if let Some(summary) = &mut online.summary {
            summary.linger(&mut stage, time.delta_secs());
        }
    }
}
