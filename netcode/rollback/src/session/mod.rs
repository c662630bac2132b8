//! Two connected players, from their greeting through any number of matches to their farewell.

mod game_messages;
mod lobby;
pub(crate) mod messages;
mod readiness;
mod seed;

pub use game_messages::MAX_GAME_MESSAGE_BYTES;
pub use lobby::{LobbyView, MAX_CHOICE_BYTES};

use crate::error::ConnectError;
use crate::game::Game;
use crate::link::{Body, Farewell, Link, Progress};
use crate::online_match::{Departures, Driver, Ending, Match, OUTAGE_LIMIT, Outputs, Parameters};
use crate::settings::PeerSettings;
use crate::transport::{Command, Remote, Transport};
use game_messages::GameMessages;
use lobby::{Lobby, SAMPLES_NEEDED};
use messages::Message;
use rand::rngs::StdRng;
use std::time::{Duration, Instant};

/// After this much silence, the transport is asked for a new connection.
const BROKEN_AFTER: Duration = Duration::from_secs(1);
/// How long a resignation or a farewell may take to be acknowledged.
const PARTING_LIMIT: Duration = Duration::from_millis(1500);

pub(crate) struct Session<G: Game> {
    pub link: Link,
    pub lobby: Lobby<G>,
    pub playing: Option<Match<G>>,
    pub game_messages: GameMessages,
    pub outputs: Outputs<G>,
    pub deserted: bool,
    pub relayed: bool,
    connected_at: Instant,
    reported_broken: bool,
    /// Our last word on the previous match, repeated because the other peer may still need it.
    last_progress: Option<Progress>,
    leaving_since: Option<Instant>,
    their_farewell: Option<Farewell>,
    closing: Option<Closing>,
}

struct Closing {
    since: Instant,
    farewell: Option<Farewell>,
    sent_through_server: bool,
    error: Option<ConnectError>,
}

impl<G: Game> Session<G> {
    pub fn new(now: Instant, seat: usize, settings: &PeerSettings, random: StdRng) -> Self {
        Self {
            link: Link::new(now, settings.conditions),
            lobby: Lobby::new(seat, &settings.name, random),
            playing: None,
            game_messages: GameMessages::default(),
            outputs: Outputs::default(),
            deserted: false,
            relayed: false,
            connected_at: now,
            reported_broken: false,
            last_progress: None,
            leaving_since: None,
            their_farewell: None,
            closing: None,
        }
    }

    pub fn greet(&mut self, now: Instant, game: &G) {
        let greeted = self.lobby.greet(game);
        self.fail_on(now, greeted);
    }

    /// Whether a match is being played, or is about to be.
    pub fn is_match_fixed(&self) -> bool {
        self.playing.is_some() || self.lobby.is_starting()
    }

    /// A new connection has taken the old one's place.
    pub fn reconnected(&mut self) {
        self.lobby.outbox.send_all_again();
        self.game_messages.send_all_again();
        if let Some(playing) = &mut self.playing {
            playing.stats.reconnects += 1;
        }
    }

    /// `unix_s` is the date of `now`, for the replay of a match that the message begins.
    pub fn receive_message(&mut self, now: Instant, unix_s: i64, bytes: &[u8]) {
        if self.closing.is_some() {
            return;
        }
        let received = match (postcard::from_bytes(bytes), &mut self.playing) {
            (Err(_), _) => Err(ConnectError::bad_peer("a lobby message that cannot be read")),
            (Ok(Message::State { match_number, frame, state }), Some(playing)) => {
                playing.receive_host_state(match_number, frame, state)
            }
            (Ok(Message::Start(_)), Some(_)) => Ok(()),
            (Ok(Message::Game { number, bytes }), _) => self.game_messages.receive(number, bytes),
            (Ok(Message::Receipt { arrived, read }), _) => {
                self.game_messages.receive_receipt(arrived, read)
            }
            (Ok(message), _) => self.lobby.receive(message).map(|begun| {
                if let Some(parameters) = begun {
                    self.begin_match(now, unix_s, parameters);
                }
            }),
        };
        self.fail_on(now, received);
    }

    pub fn receive_datagram(&mut self, now: Instant, bytes: &[u8]) {
        let body = match self.link.receive(now, bytes) {
            Ok(Some(body)) => body,
            Err(_) if self.lobby.is_open() => {
                return self.fail(now, ConnectError::bad_peer("a datagram that cannot be read"));
            }
            // Until the greeting, it may just be another version's.
            Err(_) | Ok(None) => return,
        };
        if let Body::Farewell(farewell, _) = body {
            self.their_farewell.get_or_insert(farewell);
        }
        if let Some(playing) = &mut self.playing {
            let received = playing.receive(now, &body, &self.link);
            self.fail_on(now, received);
        }
    }

    /// The round trip, once it has been measured often enough to judge by.
    pub fn measured_round_trip(&self) -> Option<Duration> {
        let round_trip = self.link.round_trip();
        (round_trip.samples >= SAMPLES_NEEDED).then_some(round_trip.mean)
    }

    pub fn update(
        &mut self,
        now: Instant,
        settings: &PeerSettings,
        driver: &mut impl Driver<G>,
        controls: impl FnMut(&G, usize, &G::State) -> G::Input,
    ) {
        if self.closing.is_some() {
            return;
        }
        if let Some(playing) = &mut self.playing {
            playing.stats.relayed = self.relayed;
            let updated = playing.update(now, &mut self.outputs, driver, controls);
            if let Some((frame, state)) = playing.state_for_guest.take() {
                let match_number = playing.number();
                self.lobby.outbox.send(&Message::State { match_number, frame, state: &state });
            }
            self.fail_on(now, updated);
            return self.end_match_if_due(now);
        }
        let never_greeted = !self.lobby.is_open() && now - self.connected_at > OUTAGE_LIMIT;
        if self.their_farewell.is_some() {
            self.close(now, Farewell::Quit, Some(ConnectError::OpponentLeft));
        } else if self.link.silence(now) > OUTAGE_LIMIT || never_greeted {
            self.fail(now, ConnectError::LinkLost);
        } else {
            let updated = self.lobby.update(now, settings, self.link.round_trip());
            self.fail_on(now, updated);
        }
    }

    fn begin_match(&mut self, now: Instant, unix_s: i64, parameters: Parameters<G>) {
        let Parameters { number, seat, input_delay, max_rollback, .. } = parameters;
        tracing::info!(
            "match {} starts: seat {seat}, input delay {input_delay}, rollback window {max_rollback}",
            number + 1
        );
        self.playing = Some(Match::new(now, unix_s, parameters));
    }

    fn end_match_if_due(&mut self, now: Instant) {
        let departures = Departures {
            their_farewell: self.their_farewell,
            we_are_gone: self.has_waited_to_leave(now),
            deserted: self.deserted,
        };
        let ending = self.playing.as_ref().and_then(|playing| playing.ending(now, &departures));
        let Some(ending) = ending else { return };
        let (farewell, error) = match ending {
            Ending::Settled => return self.finish_match(ending, None),
            Ending::WeLeft => (Farewell::Quit, None),
            Ending::TheyLeft => (Farewell::GaveUp, Some(ConnectError::OpponentLeft)),
            Ending::Lost | Ending::Broken => (Farewell::GaveUp, Some(ConnectError::LinkLost)),
        };
        self.finish_match(ending, error.clone());
        self.close(now, farewell, error);
    }

    fn finish_match(&mut self, ending: Ending, cause: Option<ConnectError>) {
        let Some(playing) = self.playing.take() else { return };
        self.last_progress = Some(playing.progress());
        playing.finish(ending, cause, &self.link, &mut self.outputs);
    }

    pub fn resign(&mut self) {
        if let Some(playing) = &mut self.playing {
            playing.resign();
        }
    }

    /// Resigns any match, and says farewell once that is over and the game's messages have arrived.
    pub fn leave(&mut self, now: Instant) {
        self.resign();
        self.lobby.ready = false;
        self.leaving_since.get_or_insert(now);
        // A match that is starting has begun for the guest, so it is resigned like any other.
        let is_done = self.game_messages.are_delivered() && !self.lobby.is_starting();
        let cannot_wait = self.their_farewell.is_some() || self.has_waited_to_leave(now);
        if self.playing.is_none() && (is_done || cannot_wait) {
            self.close(now, Farewell::Quit, None);
        }
    }

    fn has_waited_to_leave(&self, now: Instant) -> bool {
        self.leaving_since.is_some_and(|since| now - since > PARTING_LIMIT)
    }

    pub fn fail(&mut self, now: Instant, error: ConnectError) {
        self.finish_match(Ending::Broken, Some(error.clone()));
        self.close(now, Farewell::GaveUp, Some(error));
    }

    fn fail_on(&mut self, now: Instant, result: Result<(), ConnectError>) {
        if let Err(error) = result {
            self.fail(now, error);
        }
    }

    fn close(&mut self, now: Instant, farewell: Farewell, error: Option<ConnectError>) {
        let farewell = match error {
            // It could overtake the message from which the other side learns the same cause.
            Some(ConnectError::VersionsDiffer { .. } | ConnectError::MatchRefused { .. }) => None,
            _ => Some(farewell),
        };
        self.closing.get_or_insert(Closing {
            since: now,
            farewell,
            sent_through_server: false,
            error,
        });
    }

    pub fn is_closing(&self) -> bool {
        self.closing.is_some()
    }

    /// Whether the farewell has been heard, or has had its time.
    pub fn has_closed(&self, now: Instant) -> bool {
        self.closing.as_ref().is_some_and(|closing| {
            let heard =
                self.their_farewell.is_some() || self.link.has_delivered_since(closing.since);
            (heard && closing.sent_through_server) || now - closing.since > PARTING_LIMIT
        })
    }

    pub fn error(&self) -> Option<&ConnectError> {
        self.closing.as_ref()?.error.as_ref()
    }

    pub fn transmit(&mut self, now: Instant, transport: &mut dyn Transport) {
        if let Some(Closing {
            farewell: Some(farewell), sent_through_server: sent @ false, ..
        }) = &mut self.closing
        {
            let body = Body::Farewell(*farewell, self.last_progress.clone());
            self.link.send(now, body.clone());
            transport.send(Command::Farewell(self.link.wrap(now, body)));
            *sent = true;
        }
        if self.link.is_due(now, self.playing.as_ref().and_then(Match::unsent_inputs)) {
            let farewell = self.closing.as_ref().and_then(|closing| closing.farewell);
            let bodies = match (&mut self.playing, farewell) {
                (Some(playing), _) => playing.next_bodies(now),
                (None, Some(farewell)) => {
                    vec![Body::Farewell(farewell, self.last_progress.clone())]
                }
                (None, None) => vec![self.last_progress.clone().map_or(Body::Probe, Body::Playing)],
            };
            bodies.into_iter().for_each(|body| self.link.send(now, body));
        }
        while let Some(datagram) = self.link.poll_transmit(now) {
            transport.send(Command::Datagram(Remote::Player, datagram));
        }
        while let Some(message) = self.lobby.outbox.poll_transmit() {
            transport.send(Command::Message(Remote::Player, message));
        }
        while self.lobby.is_open()
            && let Some(message) = self.game_messages.poll_transmit()
        {
            transport.send(Command::Message(Remote::Player, message));
        }
        let broken = self.link.silence(now) > BROKEN_AFTER + self.link.round_trip().mean;
        if std::mem::replace(&mut self.reported_broken, broken) != broken {
            match broken {
                true => tracing::warn!(
                    "the link is silent; reconnecting for up to {} s",
                    OUTAGE_LIMIT.as_secs()
                ),
                false => tracing::info!("the link is back"),
            }
            transport.send(Command::Broken(broken));
        }
    }
}
