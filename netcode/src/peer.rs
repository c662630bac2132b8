//! One player's end of an online game: the type that a program holds and ticks.

use crate::connect::{Destination, WebRtcTransport};
use crate::lobby::{Message, PROTOCOL_VERSION};
use crate::pairing::Pairing;
use crate::spectate::Broadcast;
use crate::transport::{Command, Event, MemoryTransport, Party, Transport};
use crate::{
    Conditions, ConnectError, Driver, Game, InputDelay, LobbyView, NetStats, PeerSettings,
    RaceResult, RaceView, RoomCode, ServerAddress,
};
use std::collections::VecDeque;
use std::time::{Duration, Instant};

/// How to find the other player.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Meeting {
    /// In this room. The first to arrive is the host.
    Room(RoomCode),
    /// In this room, which must already have a player.
    Join(RoomCode),
    /// The next stranger with the same version.
    Quick {
        /// Decline a partner whose round trip is longer, and wait for another.
        max_rtt_ms: u32,
    },
}

/// How far a [`Peer`] or a [`Spectator`](crate::Spectator) has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// Reaching the server, or the other player.
    Connecting,
    /// Nobody else is there yet.
    Waiting,
    /// Connected, before or between races.
    Lobby,
    /// In a race.
    Racing,
    /// Done for good.
    Closed,
}

/// One player's end: lobby, races, recording, recovery and the broadcast to spectators.
///
/// Nothing happens except in [`tick`](Self::tick), which takes the time as an argument.
pub struct Peer<G: Game> {
    transport: Box<dyn Transport>,
    game: G,
    settings: PeerSettings,
    /// In quick match, the longest round trip to accept.
    quick_limit: Option<Duration>,
    /// The phase while there is no pairing.
    phase: Phase,
    pairing: Option<Pairing<G>>,
    broadcast: Broadcast,
    results: VecDeque<RaceResult<G>>,
    error: Option<ConnectError>,
    resigning: bool,
    leaving: bool,
}

impl<G: Game> Peer<G> {
    /// Starts to connect, in the background. `game` is played if this peer turns out to be host.
    pub fn connect(
        server: &ServerAddress,
        meeting: Meeting,
        game: G,
        settings: PeerSettings,
    ) -> Self {
        let (destination, quick_limit) = match meeting {
            Meeting::Room(room) => (Destination::Play(room), None),
            Meeting::Join(room) => (Destination::Join(room), None),
            Meeting::Quick { max_rtt_ms } => {
                let name: String =
                    G::NAME.chars().filter(char::is_ascii_alphanumeric).take(16).collect();
                let version = format!("{name}-{PROTOCOL_VERSION}-{}", G::VERSION);
                (Destination::Quick { version }, Some(Duration::from_millis(max_rtt_ms.into())))
            }
        };
        let transport = WebRtcTransport::open(server.clone(), destination);
        Self { quick_limit, ..Self::over(transport, game, settings) }
    }

    /// A host and a guest joined in memory, for tests. They run on any clock that you give
    /// [`tick`](Self::tick), and their link has only the faults in their settings.
    pub fn pair(game: G, [host, guest]: [PeerSettings; 2]) -> [Self; 2] {
        let [host_end, guest_end] = MemoryTransport::pair();
        [Self::over(host_end, game.clone(), host), Self::over(guest_end, game, guest)]
    }

    pub(crate) fn over(
        mut transport: impl Transport + 'static,
        game: G,
        settings: PeerSettings,
    ) -> Self {
        transport.send(Command::AdmitSpectators(settings.allow_spectators));
        Self {
            transport: Box::new(transport),
            game,
            settings,
            quick_limit: None,
            phase: Phase::Connecting,
            pairing: None,
            broadcast: Broadcast::default(),
            results: VecDeque::new(),
            error: None,
            resigning: false,
            leaving: false,
        }
    }

    /// Does all that is due at `now`. Call it every millisecond or two.
    ///
    /// `controls` is asked once a frame for the local input, given the game, the local seat and
    /// the newest state.
    pub fn tick(
        &mut self,
        now: Instant,
        driver: &mut impl Driver<G>,
        controls: impl FnMut(&G, usize, &G::State) -> G::Input,
    ) {
        while self.phase != Phase::Closed
            && let Some(event) = self.transport.poll()
        {
            self.handle(now, event);
        }
        if self.phase == Phase::Closed {
            return;
        }
        let resigning = std::mem::take(&mut self.resigning);
        if let Some(pairing) = &mut self.pairing {
            if self.leaving {
                pairing.leave(now);
            } else if resigning {
                pairing.resign();
            }
            // In quick match, the greeting says that the round trip is short enough.
            if let Some((limit, round_trip)) = self.quick_limit.zip(pairing.measured_round_trip())
                && !pairing.lobby.has_greeted()
                && !pairing.is_closing()
            {
                if round_trip > limit {
                    pairing.leave(now)
                } else {
                    pairing.lobby.greet(&self.game)
                }
            }
            pairing.update(now, &mut self.settings, driver, controls);
            // The race's own datagram goes out before anything for the spectators.
            pairing.transmit(now, &mut *self.transport);
        }
        self.serve_spectators(now);
        self.close_if_done(now);
    }

    fn handle(&mut self, now: Instant, event: Event) {
        match (event, &mut self.pairing) {
            (Event::Waiting, _) => self.phase = Phase::Waiting,
            (Event::Calling, _) => self.phase = Phase::Connecting,
            (Event::Connected { party: Party::Player, hosting }, None) => {
                let pairing =
                    self.pairing.insert(Pairing::new(now, usize::from(!hosting), &self.settings));
                // Before reading their greeting, so that both learn of it if the versions differ.
                if self.quick_limit.is_none() {
                    pairing.lobby.greet(&self.game);
                }
            }
            (Event::Connected { party: Party::Player, .. }, Some(pairing)) => pairing.reconnected(),
            (Event::Message(Party::Player, bytes), Some(pairing)) => {
                pairing.receive_message(now, &bytes, &mut self.settings)
            }
            (Event::Datagram(Party::Player, bytes), Some(pairing)) => {
                pairing.receive_datagram(now, &bytes)
            }
            (Event::Relayed(relayed), Some(pairing)) => pairing.relayed = relayed,
            (Event::Deserted(deserted), Some(pairing)) => pairing.deserted = deserted,
            (Event::Failed(error), Some(pairing)) => {
                // The transport has stopped, so there is no queue to go back to.
                self.quick_limit = None;
                pairing.fail(now, error);
            }
            (Event::Failed(error), None) => self.close(Some(error)),
            (event, _) => self.broadcast.handle(now, event),
        }
    }

    fn serve_spectators(&mut self, now: Instant) {
        let mut struggling = false;
        if let Some(pairing) = &mut self.pairing {
            if let Some((number, result)) = pairing.finished.take() {
                self.broadcast.publish(number, result.replay.bytes(), result.frames);
                self.results.push_back(result);
            }
            if let Some(race) = &pairing.race {
                self.broadcast.publish(race.number(), race.replay().bytes(), race.frame());
                struggling = pairing.link.is_struggling(now);
            }
            let (lobby, watching) = (&mut pairing.lobby, self.broadcast.spectators());
            if lobby.seat == 0 && lobby.has_greeted() && lobby.spectators != watching {
                lobby.spectators = watching;
                lobby.send(&Message::Spectators(watching));
            }
        }
        self.broadcast.transmit(now, struggling, &mut *self.transport);
    }

    fn close_if_done(&mut self, now: Instant) {
        match &self.pairing {
            None if !self.leaving => return,
            Some(pairing) if !pairing.has_closed(now) => return,
            // In quick match, a pairing that either side declined leads back to the queue.
            Some(pairing)
                if self.quick_limit.is_some() && !self.leaving && !pairing.lobby.is_open() =>
            {
                tracing::info!("the pairing was declined; waiting for another player");
                (self.pairing, self.phase) = (None, Phase::Waiting);
                return self.transport.send(Command::NextPartner);
            }
            _ => {}
        }
        if self.broadcast.wind_down(now) {
            self.close(self.pairing.as_ref().and_then(Pairing::error).cloned());
        }
    }

    fn close(&mut self, error: Option<ConnectError>) {
        (self.phase, self.pairing, self.error) = (Phase::Closed, None, error);
        self.transport.send(Command::Close);
    }

    /// How far things have come.
    pub fn phase(&self) -> Phase {
        match &self.pairing {
            None => self.phase,
            Some(pairing) if pairing.race.is_some() => Phase::Racing,
            Some(pairing) if pairing.lobby.is_open() => Phase::Lobby,
            Some(_) => Phase::Connecting,
        }
    }

    /// Why the peer closed, unless it was asked to.
    pub fn error(&self) -> Option<&ConnectError> {
        self.error.as_ref()
    }

    /// The lobby, from the greeting on, during races too.
    pub fn lobby(&self) -> Option<LobbyView<G>> {
        let pairing = self.pairing.as_ref()?;
        pairing.lobby.view(pairing.link.round_trip())
    }

    /// The race in progress.
    pub fn race(&self) -> Option<RaceView<G>> {
        let pairing = self.pairing.as_ref()?;
        Some(pairing.race.as_ref()?.view(&pairing.link))
    }

    /// The state at one of the last 120 frames, as it is now predicted to have been.
    pub fn recent_state(&self, frame: u32) -> Option<&G::State> {
        self.pairing.as_ref()?.race.as_ref()?.recent_state(frame)
    }

    /// The figures of the race in progress, or zeros between races.
    pub fn stats(&self) -> NetStats {
        let stats = self
            .pairing
            .as_ref()
            .and_then(|pairing| Some(pairing.race.as_ref()?.stats(&pairing.link)));
        stats.unwrap_or_default()
    }

    /// The result of a race that has ended, once.
    pub fn take_result(&mut self) -> Option<RaceResult<G>> {
        self.results.pop_front()
    }

    /// In the lobby, says whether to race. It is cleared when a race starts or the host changes
    /// the game.
    pub fn set_ready(&mut self, ready: bool) {
        if let Some(pairing) = self.pairing.as_mut().filter(|pairing| pairing.race.is_none()) {
            pairing.lobby.ready = ready;
        }
    }

    /// As host and between races, chooses what to play.
    pub fn set_game(&mut self, game: G) {
        match &mut self.pairing {
            Some(pairing) if pairing.race.is_some() => return,
            Some(pairing) => pairing.lobby.offer(&game),
            None => {}
        }
        self.game = game;
    }

    /// Chooses the input delay for the next race.
    pub fn set_input_delay(&mut self, input_delay: InputDelay) {
        self.settings.input_delay = input_delay;
    }

    /// Changes the link conditioner, at once.
    pub fn set_conditions(&mut self, conditions: Conditions) {
        self.settings.conditions = conditions;
        if let Some(pairing) = &mut self.pairing {
            pairing.link.set_conditions(conditions);
        }
    }

    /// As host, lets others watch, or sends them away.
    pub fn allow_spectators(&mut self, allow: bool) {
        self.transport.send(Command::AdmitSpectators(allow));
    }

    /// Gives up the race in progress, and stays for the next.
    pub fn resign(&mut self) {
        self.resigning = true;
    }

    /// Gives up any race and says farewell. Go on ticking until [`Phase::Closed`].
    pub fn leave(&mut self) {
        self.leaving = true;
    }
}
