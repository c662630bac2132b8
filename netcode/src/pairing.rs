//! Two connected players, from their greeting through any number of races to their farewell.

use crate::link::{Body, Farewell, Link, Progress};
use crate::lobby::{Lobby, Message, SAMPLES_NEEDED};
use crate::race::{OUTAGE_LIMIT, Parting, Race, Terms};
use crate::transport::{Command, Party, Transport};
use crate::{ConnectError, Driver, Game, PeerSettings, RaceResult};
use std::time::{Duration, Instant};

/// After this much silence, the transport is asked for a new connection.
const BROKEN_AFTER: Duration = Duration::from_secs(1);
/// How long a resignation or a farewell may take to be acknowledged.
const PARTING_LIMIT: Duration = Duration::from_millis(1500);

pub(crate) struct Pairing<G: Game> {
    pub link: Link,
    pub lobby: Lobby<G>,
    pub race: Option<Race<G>>,
    /// A race that has just ended, and its number.
    pub finished: Option<(u32, RaceResult<G>)>,
    pub deserted: bool,
    pub relayed: bool,
    connected_at: Instant,
    reported_broken: bool,
    /// Our last word on the previous race, repeated because the other peer may still need it.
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

impl<G: Game> Pairing<G> {
    pub fn new(now: Instant, seat: usize, settings: &PeerSettings) -> Self {
        Self {
            link: Link::new(now, settings.conditions),
            lobby: Lobby::new(seat, &settings.name),
            race: None,
            finished: None,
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

    /// A new connection has taken the old one's place.
    pub fn reconnected(&mut self) {
        self.lobby.send_all_again();
        if let Some(race) = &mut self.race {
            race.stats.reconnects += 1;
        }
    }

    pub fn receive_message(&mut self, now: Instant, bytes: &[u8], settings: &mut PeerSettings) {
        if self.closing.is_some() {
            return;
        }
        let received = match (postcard::from_bytes(bytes), &mut self.race) {
            (Err(_), _) => Err(ConnectError::bad_peer("a lobby message that cannot be read")),
            (Ok(Message::State { race: number, frame, state }), Some(race)) => {
                race.receive_host_state(number, frame, state).map(|()| None)
            }
            (Ok(Message::Start { .. }), Some(_)) => Ok(None),
            (Ok(message), _) => self.lobby.receive(message),
        };
        match received {
            Ok(terms) => self.start_race(now, terms, settings),
            Err(error) => self.fail(now, error),
        }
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
        if let Some(Err(error)) =
            self.race.as_mut().map(|race| race.receive(now, &body, &self.link))
        {
            self.fail(now, error);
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
        settings: &mut PeerSettings,
        driver: &mut impl Driver<G>,
        controls: impl FnMut(&G, usize, &G::State) -> G::Input,
    ) {
        if self.closing.is_some() {
            return;
        }
        if let Some(race) = &mut self.race {
            race.stats.relayed = self.relayed;
            return match race.update(now, &mut self.lobby, driver, controls) {
                Ok(()) => self.end_race_if_due(now),
                Err(error) => self.fail(now, error),
            };
        }
        let never_greeted = !self.lobby.is_open() && now - self.connected_at > OUTAGE_LIMIT;
        if self.their_farewell.is_some() {
            self.close(now, Farewell::Quit, Some(ConnectError::OpponentLeft));
        } else if self.link.silence(now) > OUTAGE_LIMIT || never_greeted {
            self.fail(now, ConnectError::LinkLost);
        } else {
            let terms = self.lobby.update(settings, self.link.round_trip());
            self.start_race(now, terms, settings);
        }
    }

    fn start_race(&mut self, now: Instant, terms: Option<Terms<G>>, settings: &mut PeerSettings) {
        let Some(terms) = terms else { return };
        let Terms { seat, input_delay, max_rollback, .. } = terms;
        tracing::info!(
            "race {} starts: seat {seat}, input delay {input_delay}, rollback window {max_rollback}",
            terms.number + 1
        );
        self.race = Some(Race::new(now, terms, &settings.recording.take_turn()));
    }

    fn end_race_if_due(&mut self, now: Instant) {
        let Some(race) = &self.race else { return };
        if race.is_settled() {
            return self.finish_race(None, None);
        }
        let (parting, error) = match self.their_farewell {
            Some(Farewell::Quit) => (Parting::TheyLeft, Some(ConnectError::OpponentLeft)),
            Some(Farewell::GaveUp) => (Parting::Lost, Some(ConnectError::LinkLost)),
            None if self.leaving_since.is_some_and(|at| now - at > PARTING_LIMIT) => {
                (Parting::WeLeft, None)
            }
            None if !race.time_left(now).is_zero() => return,
            None if self.deserted => (Parting::TheyLeft, Some(ConnectError::OpponentLeft)),
            None => (Parting::Lost, Some(ConnectError::LinkLost)),
        };
        self.finish_race(Some(parting), error.as_ref());
        let farewell = if parting == Parting::WeLeft { Farewell::Quit } else { Farewell::GaveUp };
        self.close(now, farewell, error);
    }

    fn finish_race(&mut self, parting: Option<Parting>, cause: Option<&ConnectError>) {
        let Some(mut race) = self.race.take() else { return };
        self.last_progress = Some(race.progress());
        let mut result = race.finish(parting, &self.link);
        result.notes.extend(cause.map(ToString::to_string));
        self.finished = Some((race.number(), result));
    }

    pub fn resign(&mut self) {
        if let Some(race) = &mut self.race {
            race.resign();
        }
    }

    /// Resigns any race, and says farewell once that is over.
    pub fn leave(&mut self, now: Instant) {
        self.resign();
        self.leaving_since.get_or_insert(now);
        if self.race.is_none() {
            self.close(now, Farewell::Quit, None);
        }
    }

    pub fn fail(&mut self, now: Instant, error: ConnectError) {
        self.finish_race(Some(Parting::Broken), Some(&error));
        self.close(now, Farewell::GaveUp, Some(error));
    }

    fn close(&mut self, now: Instant, farewell: Farewell, error: Option<ConnectError>) {
        // A farewell could overtake our greeting, and the other side would never learn the cause.
        let farewell =
            Some(farewell).filter(|_| !matches!(error, Some(ConnectError::VersionsDiffer { .. })));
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
        if self.link.is_due(now, self.race.as_ref().and_then(Race::unsent_inputs)) {
            let farewell = self.closing.as_ref().and_then(|closing| closing.farewell);
            let body = match (&mut self.race, farewell) {
                (Some(race), _) => race.next_body(now),
                (None, Some(farewell)) => Body::Farewell(farewell, self.last_progress.clone()),
                (None, None) => self.last_progress.clone().map_or(Body::Probe, Body::Racing),
            };
            self.link.send(now, body);
        }
        while let Some(datagram) = self.link.poll_transmit(now) {
            transport.send(Command::Datagram(Party::Player, datagram));
        }
        while let Some(message) = self.lobby.poll_transmit() {
            transport.send(Command::Message(Party::Player, message));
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
