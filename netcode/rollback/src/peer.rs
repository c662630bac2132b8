//! One player's end of an online game: the type that a program holds and ticks.

use crate::encoding::to_bytes;
use crate::error::{ConnectError, SendError};
use crate::game::Game;
use crate::game_checks::check_game;
use crate::interrupted::{Interrupted, Preface};
use crate::link::{Conditions, Load};
use crate::peered::{
    Finished, LobbyMemory, LobbyView, MAX_CHOICE_BYTES, MAX_WAITING_MATCHES, Offer, Records,
    Scores, Session,
};
use crate::phase::Phase;
use crate::replay::{MatchId, MatchResult, NetStats, Opening, ReplayError};
use crate::saving::Saver;
use crate::settings::PeerSettings;
use crate::spectate::Broadcast;
use crate::storage::{PendingSave, WallClock};
use crate::timeline::{ConfirmedFrame, Driver, InputDelay, Journal, MatchView};
use crate::transport::{
    Command, Event, LimitedTransport, MemoryTransport, Remote, Transfer, Transport,
};
use rand::{SeedableRng, rngs::StdRng};
use serde::{Deserialize, Serialize};
use std::collections::VecDeque;
use std::time::{Duration, Instant};

/// Two seconds' worth. The first may have come by TCP, which is slow under loss.
const SAMPLES_TO_DECLINE: u32 = 40;

/// What a peer keeps in a match's journal.
#[derive(Serialize, Deserialize)]
pub(crate) struct PeerMemory {
    pub lobby: LobbyMemory,
    pub quick_limit: Option<Duration>,
    earlier_matches: u32,
    allow_spectators: bool,
}

/// A match that is over, and whose records the other player may yet send.
struct SavedMatch {
    number: u32,
    id: MatchId,
    their_seat: usize,
    files: PendingSave,
}

/// One player's end: lobby, matches, recording, recovery and the broadcast to spectators.
///
/// Nothing happens except in [`tick`](Self::tick), which takes the time as an argument and waits
/// for neither the network nor the disk.
///
/// ```
/// use slipframe_rollback::{Game, Peer, Phase, PlainDriver};
/// use std::time::{Duration, Instant};
///
/// fn play_once<G: Game>(mut peer: Peer<G>, keys: impl Fn() -> G::Input, draw: impl Fn(&G::State)) {
///     let mut driver = PlainDriver::default();
///     while peer.phase() != Phase::Closed {
///         peer.set_ready(true);
///         peer.tick(Instant::now(), &mut driver, |_game, _seat, _state| keys());
///         if let Some(view) = peer.current_match() {
///             draw(&view.state);
///         }
///         if let Some(result) = peer.take_result() {
///             println!("{}", result.outcome);
///             peer.leave();
///         }
///         std::thread::sleep(Duration::from_millis(2));
///     }
/// }
/// ```
pub struct Peer<G: Game> {
    transport: LimitedTransport,
    saver: Saver,
    /// The transport's way back to this opponent.
    ticket: Vec<u8>,
    /// Until the first tick, the match that is to be rejoined.
    interrupted: Option<(LobbyMemory, Journal<G>, Vec<Vec<u8>>)>,
    is_server_a_players: bool,
    wall_clock: WallClock,
    random: StdRng,
    offer: Offer<G>,
    settings: PeerSettings,
    /// In quick match, the longest round trip to accept.
    quick_limit: Option<Duration>,
    /// The phase while there is no session.
    phase: Phase,
    session: Option<Session<G>>,
    /// The transport has yet to obey [`Command::NextOpponent`], so its news is of the last one.
    is_changing_opponent: bool,
    transport_has_stopped: bool,
    scores: Scores,
    /// Matches against earlier opponents. Spectators count through them all.
    earlier_matches: u32,
    broadcast: Broadcast,
    results: VecDeque<(Finished<G>, PendingSave)>,
    saved_matches: VecDeque<SavedMatch>,
    /// What the game had yet to read when the session closed.
    last_messages: VecDeque<Vec<u8>>,
    error: Option<ConnectError>,
    /// Why the game that was set since the last tick cannot be offered.
    unfit: Option<ConnectError>,
    resigning: bool,
    stops_waiting: bool,
    leaving: bool,
}

impl<G: Game> Peer<G> {
    /// A host and a guest joined in memory, for tests. They run on any clock that you give
    /// [`tick`](Self::tick), and their link has a real one's limits, but only the faults in their
    /// settings.
    pub fn pair(game: G, [host, guest]: [PeerSettings; 2]) -> [Self; 2] {
        let [host_end, guest_end] = MemoryTransport::pair();
        [Self::over(host_end, game.clone(), host), Self::over(guest_end, game, guest)]
    }

    /// Plays over any transport. `game` is played if this peer turns out to be host.
    ///
    /// A game that cannot be played online closes the peer at once, with [`ConnectError::UnfitGame`].
    pub fn over(transport: impl Transport + 'static, game: G, settings: PeerSettings) -> Self {
        let mut peer = Self {
            transport: LimitedTransport::new(transport),
            saver: Saver::new(&settings),
            ticket: Vec::new(),
            interrupted: None,
            is_server_a_players: false,
            wall_clock: WallClock::read(),
            random: settings.random_seed.map_or_else(StdRng::from_os_rng, StdRng::seed_from_u64),
            offer: Offer { game, opening: None },
            settings,
            quick_limit: None,
            phase: Phase::Connecting,
            session: None,
            is_changing_opponent: false,
            transport_has_stopped: false,
            scores: Scores::of_new_room(),
            earlier_matches: 0,
            broadcast: Broadcast::default(),
            results: VecDeque::new(),
            saved_matches: VecDeque::new(),
            last_messages: VecDeque::new(),
            error: None,
            unfit: None,
            resigning: false,
            stops_waiting: false,
            leaving: false,
        };
        match check_game(&peer.offer.game) {
            Ok(_) => peer.allow_spectators(peer.settings.allow_spectators),
            Err(cause) => peer.close(Some(ConnectError::UnfitGame { cause })),
        }
        peer
    }

    /// Goes on with a match after a crash, over a transport that was made from its
    /// [ticket](Interrupted::ticket). The frames that it has missed are played with the default input.
    ///
    /// It is in [`Phase::Playing`] from its first tick, and shows an [outage](MatchView::outage) until
    /// the other player has answered. Confirmed frames are offered again from the last agreed one.
    pub fn rejoin_over(
        transport: impl Transport + 'static,
        interrupted: Interrupted<G>,
        mut settings: PeerSettings,
    ) -> Self {
        let (game, memory) = (interrupted.game().clone(), interrupted.peer_memory());
        let reports = interrupted.desync_reports();
        let Interrupted { file, preface, journal, .. } = interrupted;
        settings.allow_spectators &= memory.as_ref().is_some_and(|memory| memory.allow_spectators);
        settings.rejoin_note = preface.note;
        let mut peer = Self::over(transport, game, settings);
        let Some(PeerMemory { lobby, quick_limit, earlier_matches, .. }) = memory else {
            peer.close(Some(ConnectError::TooLateToRejoin));
            return peer;
        };
        peer.saver.writer.take_over(file);
        (peer.ticket, peer.interrupted) = (journal.ticket.clone(), Some((lobby, journal, reports)));
        Self { quick_limit, earlier_matches, ..peer }
    }

    #[cfg(feature = "webrtc")]
    pub(crate) fn with_server_in_a_game(self, is_server_a_players: bool) -> Self {
        Self { is_server_a_players, ..self }
    }

    #[cfg(any(test, feature = "webrtc"))]
    pub(crate) fn with_quick_limit(self, quick_limit: Option<Duration>) -> Self {
        Self { quick_limit, ..self }
    }

    #[cfg(test)]
    pub(crate) fn pretend_sleep(&mut self, slept: Duration) {
        self.wall_clock.pretend_sleep(slept);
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
        self.tick_with_confirmed(now, driver, controls, drop);
    }

    /// As [`tick`](Self::tick), and offers `confirmed` each frame that this tick confirms: in
    /// order, and exactly once whatever rollbacks and repairs there are.
    ///
    /// The result has the last word. A repair corrects states that were already offered, and a
    /// match that is cut short can end before the last frames that were.
    pub fn tick_with_confirmed(
        &mut self,
        now: Instant,
        driver: &mut impl Driver<G>,
        controls: impl FnMut(&G, usize, &G::State) -> G::Input,
        confirmed: impl FnMut(ConfirmedFrame<G>),
    ) {
        let slept = self.wall_clock.take_sleep();
        if let Some((lobby, journal, reports)) = self.interrupted.take() {
            let (time, random) =
                ((now, self.wall_clock.unix_ms_at(now)), StdRng::from_rng(&mut self.random));
            let session =
                Session::after_crash(time, lobby, (journal, reports), &self.settings, random);
            self.offer = session.lobby.offered().unwrap_or(&self.offer).clone();
            self.session.insert(session).is_server_a_players = self.is_server_a_players;
        }
        while self.phase != Phase::Closed
            && let Some(event) = self.transport.poll(now)
        {
            self.handle(now, event);
        }
        if self.phase == Phase::Closed {
            return;
        }
        self.obey_the_program(now);
        self.judge_quick_match(now);
        if let Some(session) = &mut self.session {
            session.playing.iter_mut().for_each(|playing| playing.note_sleep(slept));
            session.update(now, &self.settings, driver, controls);
            // The match's own datagram goes out before anything for the spectators.
            session.transmit(now, &mut self.transport);
            session.outputs.confirmed.drain(..).for_each(confirmed);
        }
        self.save_and_publish(now);
        self.save_rivals_records();
        self.serve_spectators(now);
        self.close_if_done(now);
    }

    fn handle(&mut self, now: Instant, event: Event) {
        match (event, &mut self.session) {
            (Event::Waiting, _) => {
                (self.phase, self.is_changing_opponent) = (Phase::Waiting, false)
            }
            (Event::Calling, _) => {
                (self.phase, self.is_changing_opponent) = (Phase::Connecting, false)
            }
            (Event::Connected { remote: Remote::Player, .. }, _) if self.is_changing_opponent => {}
            (Event::Connected { remote: Remote::Player, hosting }, None) => {
                let (seat, random) = (usize::from(!hosting), StdRng::from_rng(&mut self.random));
                let session = Session::new(now, seat, &self.settings, self.scores.clone(), random);
                let session = self.session.insert(session);
                session.is_server_a_players = self.is_server_a_players;
                // Before reading their greeting, so that both learn of it if the versions differ.
                if self.quick_limit.is_none() {
                    session.greet(now, &self.offer);
                }
            }
            (Event::Connected { remote: Remote::Player, .. }, Some(session)) => {
                session.reconnected()
            }
            (Event::Message(Remote::Player, bytes), Some(session)) => {
                session.receive_message(now, self.wall_clock.unix_ms_at(now) / 1000, &bytes)
            }
            (Event::Datagram(Remote::Player, bytes), Some(session)) => {
                session.receive_datagram(now, &bytes)
            }
            (Event::Path(path), Some(session)) => session.set_path(now, path),
            (Event::Rerouted, Some(session)) => session.count_reconnect(),
            (Event::Transfer(transfer), Some(session)) => session.set_transfer(now, transfer),
            (Event::Server(news), Some(session)) => session.hear_from_server(now, news),
            (Event::Ticket(ticket), _) => self.ticket = ticket,
            // Our own new server keeps no seat, so anybody may come before the other player.
            (Event::Newcomer, Some(session))
                if session.is_rejoining() && self.is_server_a_players => {}
            // The other player no longer knows us.
            (Event::Newcomer, Some(session)) if session.is_rejoining() => {
                session.fail(now, ConnectError::TooLateToRejoin)
            }
            (Event::Newcomer, Some(session)) => {
                session.witness.see_newcomer();
                // Most likely it is the same player, whose program has been started again.
                let is_idle = session.playing.is_none() && !session.is_closing();
                if is_idle && session.is_broken(now) && !self.leaving {
                    self.wait_for_another();
                }
            }
            (Event::Failed(error), Some(session)) => {
                self.transport_has_stopped = true;
                session.fail(now, error);
            }
            (Event::Failed(error), None) => self.close(Some(error)),
            (event, _) => self.broadcast.handle(now, event),
        }
    }

    /// Acts on what was asked between ticks, when there was no time to act at.
    fn obey_the_program(&mut self, now: Instant) {
        let resigning = std::mem::take(&mut self.resigning);
        let stops_waiting = std::mem::take(&mut self.stops_waiting);
        let Some(session) = &mut self.session else { return };
        if let Some(error) = self.unfit.take() {
            session.fail(now, error);
        } else if self.leaving {
            session.leave(now);
        } else if stops_waiting {
            session.stop_waiting(now);
        } else if resigning {
            session.resign();
        }
    }

    /// In quick match, the greeting says that the round trip is short enough.
    fn judge_quick_match(&mut self, now: Instant) {
        if let Some(session) = &mut self.session
            && let Some(limit) = self.quick_limit
            && let Some(round_trip) = session.measured_round_trip(now)
            && !session.lobby.has_greeted()
            && !session.is_closing()
        {
            if round_trip.mean <= limit {
                session.greet(now, &self.offer)
            } else if round_trip.samples >= SAMPLES_TO_DECLINE {
                session.leave(now)
            }
        }
    }

    /// Hands what is new of the match to the disk and to the spectators.
    fn save_and_publish(&mut self, now: Instant) {
        let Some(Session { outputs, playing, lobby, .. }) = &mut self.session else { return };
        let finished = outputs.finished.take();
        let (number, replay, live_frame) = match (&finished, playing) {
            (Some(Finished { number, recorded, network_record, .. }), _) => {
                self.saver.writer.catch_up(recorded.replay.bytes(), network_record, Vec::new());
                (*number, &recorded.replay, recorded.replay.frames())
            }
            (None, Some(playing)) => {
                let preface = || {
                    let memory = to_bytes(&PeerMemory {
                        lobby: lobby.memory().expect("a match has begun"),
                        quick_limit: self.quick_limit,
                        earlier_matches: self.earlier_matches,
                        allow_spectators: self.settings.allow_spectators,
                    });
                    Preface { memory, note: self.settings.rejoin_note.clone() }
                };
                let moment = playing.moment(now, self.wall_clock.unix_ms_at(now));
                self.saver.save(now, &playing.timeline, moment, &self.ticket, preface);
                (playing.number(), playing.timeline.replay(), playing.timeline.frame())
            }
            (None, None) => return,
        };
        self.broadcast.publish(self.earlier_matches + number, replay.bytes(), live_frame);
        outputs.desync_reports.drain(..).for_each(|report| self.saver.writer.save_report(report));
        if let Some(finished) = finished {
            let (files, id) = (self.saver.close_files(), finished.recorded.replay.match_id());
            let their_seat = 1 - finished.seat;
            self.saved_matches.truncate(MAX_WAITING_MATCHES - 1);
            self.saved_matches.push_front(SavedMatch {
                number,
                id,
                their_seat,
                files: files.clone(),
            });
            self.results.push_back((finished, files));
        }
    }

    /// Those of a match that is not yet over here wait until it is.
    fn save_rivals_records(&mut self) {
        let Some(Session { record_swap, playing, .. }) = &mut self.session else { return };
        let is_over =
            |(number, _): &mut (u32, _)| playing.as_ref().is_none_or(|it| it.number() != *number);
        while let Some((number, bytes)) = record_swap.arrived.pop_front_if(is_over) {
            if let Some(saved) = self.saved_matches.iter().find(|saved| saved.number == number) {
                let Records { network_record, desync_reports } =
                    Records::accept(&bytes, saved.id, saved.their_seat);
                self.saver.writer.save_from_rival(
                    saved.files.clone(),
                    network_record,
                    desync_reports,
                );
            }
        }
    }

    fn serve_spectators(&mut self, now: Instant) {
        let mut load = Load::default();
        if let Some(session) = &mut self.session {
            load = session.link.load(now, session.playing.is_some());
            session.lobby.set_spectators(self.broadcast.spectators());
        }
        self.broadcast.transmit(now, load, &mut self.transport);
    }

    fn close_if_done(&mut self, now: Instant) {
        match &self.session {
            None if !self.leaving => return,
            Some(session) if !session.has_closed(now) => return,
            Some(session) if self.outlives(session) => return self.wait_for_another(),
            _ => {}
        }
        if self.broadcast.wind_down(now) {
            self.close(self.session.as_ref().and_then(Session::error).cloned());
        }
    }

    /// Whether to wait for another opponent, now that this session is over.
    fn outlives(&self, session: &Session<G>) -> bool {
        use ConnectError::{LinkLost, OpponentLeft};
        let never_met = !session.lobby.has_met();
        let guest_has_gone =
            session.lobby.seat == 0 && matches!(session.error(), Some(OpponentLeft | LinkLost));
        match self.quick_limit {
            _ if self.leaving || self.transport_has_stopped => false,
            // Either side declined the other.
            Some(_) => never_met,
            None => {
                guest_has_gone && (self.settings.keep_room || (never_met && session.witness.exists))
            }
        }
    }

    fn wait_for_another(&mut self) {
        tracing::info!("the other player has gone or was declined; waiting for another");
        if let Some(session) = self.session.take() {
            self.earlier_matches += session.lobby.matches_started;
            self.last_messages = session.game_messages.unread;
            self.scores = session.lobby.into_scores();
        }
        self.saved_matches.clear();
        (self.phase, self.is_changing_opponent) = (Phase::Waiting, true);
        self.transport.send(Command::NextOpponent);
    }

    fn close(&mut self, error: Option<ConnectError>) {
        if let Some(session) = self.session.take() {
            self.last_messages = session.game_messages.unread;
        }
        (self.phase, self.error) = (Phase::Closed, error);
        self.transport.send(Command::Close);
    }

    /// How far things have come.
    pub fn phase(&self) -> Phase {
        match &self.session {
            None => self.phase,
            Some(session) if session.playing.is_some() => Phase::Playing,
            Some(session) if session.lobby.is_open() => Phase::Lobby,
            Some(_) => Phase::Connecting,
        }
    }

    /// Why the peer closed, unless it was asked to.
    pub fn error(&self) -> Option<&ConnectError> {
        self.error.as_ref()
    }

    /// The lobby, from the greeting on, during matches too.
    pub fn lobby(&self) -> Option<LobbyView<G>> {
        let session = self.session.as_ref()?;
        session.lobby.view(session.link.round_trip(), session.link.path)
    }

    /// A long message on its way to or from the other player, such as a large setup.
    pub fn transfer(&self) -> Option<Transfer> {
        self.session.as_ref()?.transfer
    }

    /// The match in progress.
    pub fn current_match(&self) -> Option<MatchView<G>> {
        let session = self.session.as_ref()?;
        Some(session.playing.as_ref()?.view(&session.link, session.deserted))
    }

    /// This player's seat in the match in progress, and both names by seat.
    pub fn seating(&self) -> Option<(usize, &[String; 2])> {
        let timeline = &self.session.as_ref()?.playing.as_ref()?.timeline;
        Some((timeline.parameters().seat, timeline.replay().players()))
    }

    /// The state at one of the last 120 frames, as it is now predicted to have been.
    pub fn recent_state(&self, frame: u32) -> Option<&G::State> {
        self.session.as_ref()?.playing.as_ref()?.timeline.recent_state(frame)
    }

    /// The figures of the match in progress, or zeros between matches.
    pub fn stats(&self) -> NetStats {
        let of_match = |session: &Session<G>| Some(session.playing.as_ref()?.stats(&session.link));
        self.session.as_ref().and_then(of_match).unwrap_or_default()
    }

    /// The result of a match that has ended, once. It waits for that match's files to be written.
    pub fn take_result(&mut self) -> Option<MatchResult<G>> {
        let (Finished { recorded, stats, note, .. }, save) = self.results.pop_front()?;
        let mut result = recorded.into_result();
        result.stats = Some(stats);
        save.wait().add_to(&mut result);
        result.notes.extend(note);
        Some(result)
    }

    /// In the lobby, says whether to play. It is cleared when a match starts, when the host changes
    /// the game, and when the other player changes the input delay, the rollback window or whether
    /// to play apart.
    pub fn set_ready(&mut self, ready: bool) {
        if let Some(session) = self.session.as_mut().filter(|session| !session.is_match_fixed()) {
            session.lobby.ready = ready;
        }
    }

    /// As host and between matches, chooses what to play.
    pub fn set_game(&mut self, game: G) {
        self.set_offer(Offer { game, opening: None });
    }

    /// As [`set_game`](Self::set_game), for matches that go on from `opening` with the host in `seat`.
    /// They keep the opening's game as it is, add nothing to the score, and start 3 s after both
    /// players are ready. An opening can be up to half an hour long.
    pub fn set_opening(&mut self, opening: Opening<G>, seat: usize) -> Result<(), ReplayError> {
        opening.check_for_online()?;
        self.set_offer(Offer {
            game: opening.game().clone(),
            opening: Some((opening, seat.min(1))),
        });
        Ok(())
    }

    fn set_offer(&mut self, offer: Offer<G>) {
        match &mut self.session {
            Some(session) if session.is_match_fixed() => return,
            Some(session) => self.unfit = session.lobby.offer(&offer).err(),
            None => {}
        }
        self.offer = offer;
    }

    /// Changes [`PeerSettings::rejoin_note`] for the next match.
    pub fn set_rejoin_note(&mut self, note: Vec<u8>) {
        self.settings.rejoin_note = note;
    }

    /// Makes this player's own choice, such as a character, for the next match and those after it.
    /// [`Game::for_match`] gets both players'. It can be up to [`MAX_CHOICE_BYTES`] long.
    pub fn set_choice(&mut self, choice: &[u8]) -> Result<(), SendError> {
        SendError::check_length(choice, MAX_CHOICE_BYTES)?;
        self.settings.choice = choice.to_vec();
        Ok(())
    }

    /// Sends the other player a message of the game's own, from the lobby on. It arrives once and
    /// in order, and is no part of a match or its replay.
    ///
    /// It can be up to [`MAX_GAME_MESSAGE_BYTES`](crate::MAX_GAME_MESSAGE_BYTES) long, and 64 can
    /// wait for the other player to [take](Self::take_message) them.
    pub fn send_message(&mut self, message: &[u8]) -> Result<(), SendError> {
        match &mut self.session {
            Some(session) if session.lobby.is_open() && !session.is_closing() => {
                session.game_messages.send(message)
            }
            _ => Err(SendError::NotConnected),
        }
    }

    /// The other player's next message, even if they have since left. It can be any bytes.
    pub fn take_message(&mut self) -> Option<Vec<u8>> {
        match &mut self.session {
            Some(session) => session.game_messages.take(),
            None => self.last_messages.pop_front(),
        }
    }

    /// Chooses the input delay for the next match.
    pub fn set_input_delay(&mut self, input_delay: InputDelay) {
        self.settings.input_delay = input_delay;
    }

    /// Changes [`PeerSettings::play_apart`] for the next match.
    pub fn set_play_apart(&mut self, play_apart: bool) {
        self.settings.play_apart = play_apart;
    }

    /// Changes the link conditioner, at once.
    pub fn set_conditions(&mut self, conditions: Conditions) {
        self.settings.conditions = conditions;
        if let Some(session) = &mut self.session {
            session.link.set_conditions(conditions);
        }
    }

    /// As host, lets others watch, or sends them away.
    pub fn allow_spectators(&mut self, allow: bool) {
        self.settings.allow_spectators = allow;
        self.transport.send(Command::AdmitSpectators(allow));
    }

    /// Changes [`PeerSettings::keep_room`].
    pub fn keep_room(&mut self, keep: bool) {
        self.settings.keep_room = keep;
    }

    /// Gives up the match in progress, and stays for the next.
    pub fn resign(&mut self) {
        self.resigning = true;
    }

    /// If the other player has [deserted](MatchView::deserted), ends the match as if its time had
    /// run out. Unlike [`leave`](Self::leave), it keeps a room that is to be kept.
    pub fn stop_waiting(&mut self) {
        self.stops_waiting = true;
    }

    /// Gives up any match and says farewell. Go on ticking until [`Phase::Closed`].
    pub fn leave(&mut self) {
        self.leaving = true;
    }
}

impl<G: Game> Interrupted<G> {
    /// `None` if the match was not a [`Peer`]'s.
    pub(crate) fn peer_memory(&self) -> Option<PeerMemory> {
        postcard::from_bytes(&self.preface.memory).ok().filter(|_| !self.is_refereed())
    }
}
