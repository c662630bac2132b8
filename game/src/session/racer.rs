//! A player's end of an online room, as its thread runs it.

use std::sync::Arc;
use std::time::Instant;

use slipframe_netcode::{
    Conditions, ConnectError, InputDelay, LobbyView, NetStats, Peer, Phase, RaceResult, RaceView,
    Transfer,
};
use slipframe_rules::{Bot, QuantizedInput, RaceFrameRules};
use slipframe_signaling::Server;

use super::driver::BevyDriver;
use super::thread::Connection;
use crate::motion::{Clip, Playhead};

/// How far back a clip reaches. A window that draws less often than this has nothing to smooth.
const CLIP_FRAMES: u32 = 16;

pub enum RoomCommand {
    /// Holds the controls so, until the next one.
    Drive(QuantizedInput),
    SetReady(bool),
    SetRules(Box<RaceFrameRules>),
    SetInputDelay(InputDelay),
    SetConditions(Conditions),
    AllowSpectators(bool),
    Resign,
    StopWaiting,
}

#[derive(Clone)]
pub struct RoomSnapshot {
    pub phase: Phase,
    pub lobby: Option<LobbyView<RaceFrameRules>>,
    pub error: Option<ConnectError>,
    pub stats: NetStats,
    pub transfer: Option<Transfer>,
    /// The race in progress, or the last moment of the one before.
    pub race: Option<Arc<RaceSnapshot>>,
}

pub struct RaceSnapshot {
    /// How many races this room has had before this one, against any opponent.
    pub number: u32,
    pub view: RaceView<RaceFrameRules>,
    pub names: [String; 2],
    pub clip: Clip,
}

/// A peer with its driver, and whoever works its controls.
pub struct Racer {
    peer: Peer<RaceFrameRules>,
    input: QuantizedInput,
    /// Makes the bot for a race, if a bot drives.
    make_bot: Option<Box<dyn Fn(&RaceFrameRules, usize) -> Bot + Send>>,
    bot: Option<Bot>,
    driver: BevyDriver,
    playhead: Playhead,
    race: Option<Arc<RaceSnapshot>>,
    races_over: u32,
    /// Kept alive until the goodbye has gone out.
    _hosted: Option<Arc<Server>>,
}

impl Racer {
    pub fn new(peer: Peer<RaceFrameRules>, hosted: Option<Arc<Server>>) -> Self {
        Self {
            peer,
            input: QuantizedInput::default(),
            make_bot: None,
            bot: None,
            driver: BevyDriver::default(),
            playhead: Playhead::default(),
            race: None,
            races_over: 0,
            _hosted: hosted,
        }
    }

    pub fn driven_by(
        mut self,
        make_bot: impl Fn(&RaceFrameRules, usize) -> Bot + Send + 'static,
    ) -> Self {
        self.make_bot = Some(Box::new(make_bot));
        self
    }
}

impl Connection for Racer {
    type Command = RoomCommand;
    type Snapshot = RoomSnapshot;

    fn obey(&mut self, command: RoomCommand) {
        match command {
            RoomCommand::Drive(input) => self.input = input,
            RoomCommand::SetReady(ready) => self.peer.set_ready(ready),
            RoomCommand::SetRules(rules) => self.peer.set_game(*rules),
            RoomCommand::SetInputDelay(delay) => self.peer.set_input_delay(delay),
            RoomCommand::SetConditions(conditions) => self.peer.set_conditions(conditions),
            RoomCommand::AllowSpectators(allow) => self.peer.allow_spectators(allow),
            RoomCommand::Resign => self.peer.resign(),
            RoomCommand::StopWaiting => self.peer.stop_waiting(),
        }
    }

    fn tick(&mut self, now: Instant) {
        self.peer.tick(now, &mut self.driver, |rules, seat, state| match &self.make_bot {
            Some(make) => self.bot.get_or_insert_with(|| make(rules, seat)).drive(state),
            None => self.input,
        });
        let (Some(view), Some(lobby)) = (self.peer.race(), self.peer.lobby()) else {
            self.bot = None;
            self.races_over = self.race.as_ref().map_or(0, |race| race.number + 1);
            return;
        };
        let frame = view.state.frame();
        self.playhead.follow(now, frame, view.fraction);
        let earlier = (frame.saturating_sub(CLIP_FRAMES)..frame)
            .filter_map(|frame| self.peer.recent_state(frame).copied());
        let clip = self.playhead.clip(earlier.chain([view.state]));
        self.race = Some(Arc::new(RaceSnapshot {
            number: self.races_over,
            view,
            names: lobby.names,
            clip,
        }));
    }

    fn snapshot(&self) -> RoomSnapshot {
        RoomSnapshot {
            phase: self.peer.phase(),
            lobby: self.peer.lobby(),
            error: self.peer.error().cloned(),
            stats: self.peer.stats(),
            transfer: self.peer.transfer(),
            race: self.race.clone(),
        }
    }

    fn take_result(&mut self) -> Option<RaceResult<RaceFrameRules>> {
        self.peer.take_result()
    }

    fn leave(&mut self) {
        self.peer.leave();
    }

    fn is_closed(&self) -> bool {
        self.peer.phase() == Phase::Closed
    }
}
