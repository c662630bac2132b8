//! Two connected players, from their greeting through any number of matches to their farewell.

mod game_messages;
mod host_setup;
mod lobby;
pub(crate) mod messages;
mod parting;
mod playing;
mod readiness;
mod record_swap;
mod rejoining;
mod scores;
mod seed;
mod server_probe;
pub(crate) mod timing;
mod witness;

pub use game_messages::MAX_GAME_MESSAGE_BYTES;
pub use lobby::{LobbyView, MAX_CHOICE_BYTES};

pub(crate) use host_setup::Offer;
pub(crate) use lobby::LobbyMemory;
pub(crate) use playing::Finished;
pub(crate) use record_swap::{MAX_WAITING_MATCHES, Records};
pub(crate) use scores::Scores;

use crate::error::ConnectError;
use crate::game::Game;
use crate::link::{Body, Datagram, Farewell, Link, RoundTrip};
use crate::network_record::Event;
use crate::path::Path;
use crate::settings::PeerSettings;
use crate::timeline::{Driver, Inputs, OUTAGE_LIMIT, Parameters};
use crate::transport::{Command, Remote, ServerNews, Transfer, Transport};
use game_messages::GameMessages;
use lobby::{Agreed, Lobby};
use messages::Message;
use parting::Closing;
use playing::{LastWords, Outputs, PeeredMatch};
use rand::rngs::StdRng;
use record_swap::RecordSwap;
use server_probe::ServerProbe;
use std::time::{Duration, Instant};
use witness::Witness;

/// After this much silence, the transport is asked for a new connection.
const BROKEN_AFTER: Duration = Duration::from_secs(1);
/// Enough round trips to choose an input delay by.
const SAMPLES_NEEDED: u32 = 8;
/// Once the wait for a direct path is over. Under loss TCP delivers in bursts, of one sample each.
const FEWEST_SAMPLES: u32 = 2;
/// How long a first match waits for a direct path, so that its input delay suits that path.
const DIRECT_PATH_WAIT: Duration = Duration::from_millis(1200);
/// How long it waits for the queue that connecting leaves on a narrow link.
const QUEUE_WAIT: Duration = Duration::from_secs(12);

pub(crate) struct Session<G: Game> {
    pub link: Link,
    pub lobby: Lobby<G>,
    pub playing: Option<PeeredMatch<G>>,
    pub game_messages: GameMessages,
    pub outputs: Outputs<G>,
    pub transfer: Option<Transfer>,
    pub witness: Witness,
    pub record_swap: RecordSwap,
    /// The server is inside one player's program, so the way to it shows nothing of the other's link.
    pub is_server_a_players: bool,
    server_probe: ServerProbe,
    /// The number of a receipt to ask the server for.
    due_probe: Option<u32>,
    connected_at: Instant,
    /// When a long message last moved, or else when we connected.
    data_flowed_at: Instant,
    /// When we sent the newest datagram that the other peer had before its farewell.
    link_worked_at: Instant,
    /// [`Self::is_deserted`] at the last update.
    pub deserted: bool,
    reported_broken: bool,
    reported_crowded: bool,
    reported_playing: bool,
    /// Our last words on the previous match, repeated because the other peer may still need them.
    last_words: LastWords,
    /// Of that match, in case the other peer has crashed before its end.
    last_inputs: Option<Inputs<G>>,
    leaving_since: Option<Instant>,
    their_farewell: Option<Farewell>,
    closing: Option<Closing>,
}

impl<G: Game> Session<G> {
    pub fn new(
        now: Instant,
        seat: usize,
        settings: &PeerSettings,
        scores: Scores,
        random: StdRng,
    ) -> Self {
        Self {
            link: Link::new(now, settings.conditions),
            lobby: Lobby::new(seat, settings, scores, random),
            playing: None,
            game_messages: GameMessages::default(),
            outputs: Outputs::default(),
            transfer: None,
            witness: Witness::default(),
            record_swap: RecordSwap::default(),
            is_server_a_players: false,
            server_probe: ServerProbe::default(),
            due_probe: None,
            connected_at: now,
            data_flowed_at: now,
            link_worked_at: now,
            deserted: false,
            reported_broken: false,
            reported_crowded: false,
            reported_playing: false,
            last_words: LastWords::default(),
            last_inputs: None,
            leaving_since: None,
            their_farewell: None,
            closing: None,
        }
    }

    pub fn greet(&mut self, now: Instant, offer: &Offer<G>) {
        let greeted = self.lobby.greet(offer);
        self.fail_on(now, greeted);
    }

    /// Whether a match is being played, or is about to be.
    pub fn is_match_fixed(&self) -> bool {
        self.playing.is_some() || self.lobby.is_starting()
    }

    /// A new connection has taken the old one's place, and messages may have been lost.
    pub fn reconnected(&mut self) {
        self.lobby.outbox.send_all_again();
        self.game_messages.send_all_again();
        self.record_swap.send_all_again();
        self.transfer = None;
        self.count_reconnect();
    }

    pub fn count_reconnect(&mut self) {
        if let Some(playing) = &mut self.playing {
            playing.timeline.stats.reconnects += 1;
        }
    }

    pub fn set_path(&mut self, now: Instant, path: Path) {
        tracing::info!("path: {path}");
        if self.link.path == path {
            return;
        }
        self.link.change_path(now, path);
        if self.playing.is_none() {
            self.link.measure_afresh();
        }
    }

    pub fn set_transfer(&mut self, now: Instant, transfer: Transfer) {
        self.data_flowed_at = now;
        self.transfer = Some(transfer).filter(|transfer| transfer.percent < 100);
        if self.transfer.is_none() && self.playing.is_none() {
            self.link.measure_afresh();
        }
    }

    pub fn hear_from_server(&mut self, now: Instant, news: ServerNews) {
        self.witness.hear(now, news);
        self.record_server_news(now, news);
        // One of us has a new connection, which the farewell did not travel on.
        if let (Some(closing), ServerNews::Reached | ServerNews::OtherCame) =
            (&mut self.closing, news)
        {
            (closing.is_due, self.witness.has_receipt) = (true, false);
        }
    }

    fn record_server_news(&mut self, now: Instant, news: ServerNews) {
        let events = match news {
            ServerNews::Receipt(number) => {
                self.server_probe.hear(now, number).map(|ms| Event::ServerEcho(Some(ms))).collect()
            }
            ServerNews::Lost if self.server_probe.forget_unanswered() => {
                vec![Event::ServerEcho(None)]
            }
            ServerNews::OtherLeft { .. } => vec![Event::RivalLeftServer],
            _ => return,
        };
        if let Some(playing) = &mut self.playing {
            playing.timeline.record.set_time(now);
            events.into_iter().for_each(|event| playing.timeline.record.add(event));
        }
    }

    pub fn is_broken(&self, now: Instant) -> bool {
        self.link.silence(now) > BROKEN_AFTER + self.link.round_trip().mean
    }

    /// `unix_s` is the date of `now`, for the replay of a match that the message begins.
    pub fn receive_message(&mut self, now: Instant, unix_s: i64, bytes: &[u8]) {
        let (is_closing, is_rejoining) = (self.is_closing(), self.is_rejoining());
        let received = match (postcard::from_bytes(bytes), &mut self.playing) {
            (Ok(message @ (Message::Records { .. } | Message::RecordsReceipt { .. })), _) => {
                self.record_swap.receive(&message, self.lobby.matches_started)
            }
            _ if is_closing => Ok(()),
            (Err(_), _) => Err(ConnectError::bad_peer("a lobby message that cannot be read")),
            (Ok(Message::Rejoin { match_number, proof, request }), playing) => {
                playing.iter_mut().for_each(|playing| playing.timeline.record.set_time(now));
                self.answer_rejoin(match_number, proof, request);
                Ok(())
            }
            (Ok(Message::Rejoined(answer, counts)), _) => {
                self.take_rejoin_answer(now, &answer, counts)
            }
            // They come again after the answer, which says how they are numbered.
            (Ok(Message::Game { .. } | Message::Receipt { .. }), _) if is_rejoining => Ok(()),
            (Ok(Message::State { match_number, frame, state }), Some(playing))
                if match_number == playing.number() =>
            {
                playing.receive_host_state(frame, state)
            }
            (Ok(Message::Start(_) | Message::State { .. }), Some(_)) => Ok(()),
            (Ok(Message::Game { number, bytes }), _) => self.game_messages.receive(number, bytes),
            (Ok(Message::Receipt { arrived, read }), _) => {
                self.game_messages.receive_receipt(arrived, read)
            }
            (Ok(message), _) => self.lobby.receive(message, unix_s).map(|agreed| {
                if let Some(agreed) = agreed {
                    self.begin_match(now, agreed);
                }
            }),
        };
        self.fail_on(now, received);
    }

    pub fn receive_datagram(&mut self, now: Instant, bytes: &[u8]) {
        if self.is_rejoining() {
            // Its inputs and numbers follow on from the crashed program's.
            if matches!(
                postcard::from_bytes(bytes),
                Ok(Datagram { body: Body::Farewell { .. }, .. })
            ) {
                self.fail(now, ConnectError::TooLateToRejoin);
            }
            return;
        }
        let body = match self.link.receive(now, bytes) {
            Ok(Some(body)) => body,
            Err(_) if self.lobby.is_open() => {
                return self.fail(now, ConnectError::bad_peer("a datagram that cannot be read"));
            }
            // Until the greeting, it may just be another version's.
            Err(_) | Ok(None) => return,
        };
        match body {
            Body::Farewell { farewell, .. } => drop(self.their_farewell.get_or_insert(farewell)),
            _ if self.their_farewell.is_none() => self.link_worked_at = self.link.delivered_sent_at,
            _ => {}
        }
        if let Some(playing) = &mut self.playing {
            let received = playing.receive(now, &body, &self.link);
            self.fail_on(now, received);
        }
    }

    /// The round trip, once it has been measured often enough to judge by. That of the server's path
    /// counts only after [`DIRECT_PATH_WAIT`].
    pub fn measured_round_trip(&self, now: Instant) -> Option<RoundTrip> {
        let needed = match self.link.path {
            _ if !self.link.is_settled(now) && now - self.connected_at < QUEUE_WAIT => return None,
            _ if now - self.connected_at >= DIRECT_PATH_WAIT => FEWEST_SAMPLES,
            Path::Server => return None,
            _ => SAMPLES_NEEDED,
        };
        Some(*self.link.round_trip()).filter(|trip| trip.samples >= needed)
    }

    pub fn update(
        &mut self,
        now: Instant,
        settings: &PeerSettings,
        driver: &mut impl Driver<G>,
        controls: impl FnMut(&G, usize, &G::State) -> G::Input,
    ) {
        if self.closing.is_some() {
            return self.decide_match_if_due(now);
        }
        let is_deserted = self.is_deserted(now);
        if !std::mem::replace(&mut self.deserted, is_deserted) && is_deserted {
            tracing::info!("the server saw the other player leave");
        }
        let they_are_to_blame = !(self.is_broken(now) && self.witness.is_out_of_reach());
        if self.playing.is_some() && !self.lobby.is_open() {
            // After a crash it opens in mid-match.
            let updated = self.lobby.update(now, settings, None);
            self.fail_on(now, updated);
        }
        self.sample_link(now);
        if let Some(playing) = &mut self.playing {
            let updated = playing.update(
                now,
                they_are_to_blame,
                &self.link,
                &mut self.outputs,
                driver,
                controls,
            );
            if let Some((frame, state)) = playing.take_state_for_guest() {
                let match_number = playing.number();
                self.lobby.outbox.send(&Message::State { match_number, frame, state: &state });
            }
            let reports = self.outputs.desync_reports.iter();
            for report in
                reports.filter(|it| it.replay_bytes + it.records.len() <= record_swap::MAX_BYTES)
            {
                self.record_swap.add_desync_report(report.bytes(playing.timeline.replay().bytes()));
            }
            self.fail_on(now, updated);
            return self.end_match_if_due(now);
        }
        let is_stuck = !self.lobby.is_open() || self.link.silence(now) > OUTAGE_LIMIT;
        if self.their_farewell.is_some() {
            self.close(now, Farewell::Quit, Some(ConnectError::OpponentLeft));
        } else if is_stuck && now - self.data_flowed_at > OUTAGE_LIMIT {
            self.fail(now, ConnectError::LinkLost);
        } else {
            let round_trip = self.measured_round_trip(now);
            let updated = self.lobby.update(now, settings, round_trip.as_ref());
            self.fail_on(now, updated);
        }
    }

    fn sample_link(&mut self, now: Instant) {
        let Some(PeeredMatch { timeline, .. }) =
            self.playing.as_mut().filter(|it| !it.is_rejoining())
        else {
            return;
        };
        let sample = timeline.record.tick(now, || self.link.take_sample());
        timeline.record.set_path(self.link.path);
        timeline.stats.path = self.link.path;
        let has_server =
            self.witness.exists && !self.witness.is_out_of_reach() && !self.is_server_a_players;
        self.due_probe =
            sample.filter(|_| has_server).and_then(|it| self.server_probe.watch(now, it));
    }

    fn begin_match(&mut self, now: Instant, agreed: Agreed<G>) {
        let Parameters { number, seat, input_delay, max_rollback, .. } = agreed.parameters;
        tracing::info!(
            "match {} starts: seat {seat}, input delay {input_delay}, rollback window {max_rollback}",
            number + 1
        );
        // What it has counted so far is of the lobby.
        self.link.take_sample();
        self.playing = Some(PeeredMatch::new(now, agreed));
    }

    pub fn stop_waiting(&mut self, now: Instant) {
        if self.playing.is_some() && self.is_deserted(now) {
            self.close(now, Farewell::GaveUp, Some(ConnectError::LinkLost));
        }
    }

    pub fn resign(&mut self) {
        if let Some(playing) = &mut self.playing {
            playing.timeline.resign();
        }
    }

    fn fail_on(&mut self, now: Instant, result: Result<(), ConnectError>) {
        if let Err(error) = result {
            self.fail(now, error);
        }
    }

    pub fn transmit(&mut self, now: Instant, transport: &mut dyn Transport) {
        let playing = self.playing.is_some();
        if std::mem::replace(&mut self.reported_playing, playing) != playing {
            transport.send(Command::Playing(playing));
        }
        if let Some(number) = self.due_probe.take() {
            transport.send(Command::AskForReceipt(number));
        }
        self.send_farewell_if_due(now, transport);
        let in_play = self.playing.as_ref().filter(|_| self.closing.is_none());
        let unsent = in_play.and_then(|playing| playing.unsent(&self.link));
        self.link.is_playing = unsent.is_some();
        if !self.is_rejoining() && self.link.take_turn(now, unsent) {
            let bodies = self.farewell_bodies().unwrap_or_else(|| match &mut self.playing {
                Some(playing) => playing.next_bodies(now),
                None => vec![
                    self.last_words.batches.first().cloned().map_or(Body::Probe, Body::Playing),
                ],
            });
            bodies.into_iter().for_each(|body| self.link.send(now, body));
        }
        while let Some(datagram) = self.link.poll_transmit(now) {
            transport.send(Command::Datagram(Remote::Player, datagram));
        }
        // Held back behind a long one, so that only the last of several setups follows it.
        while !self.transfer.is_some_and(|transfer| transfer.sending)
            && let Some(message) = self.lobby.outbox.poll_transmit()
        {
            transport.send(Command::Message(Remote::Player, message));
        }
        while self.lobby.is_open()
            && !self.is_rejoining()
            && let Some(message) = self.game_messages.poll_transmit()
        {
            transport.send(Command::Message(Remote::Player, message));
        }
        self.send_records(now, transport);
        let crowded = self.link.is_crowded(now);
        if std::mem::replace(&mut self.reported_crowded, crowded) != crowded {
            transport.send(Command::Crowded(crowded));
        }
        let broken = self.is_broken(now);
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

    fn send_records(&mut self, now: Instant, transport: &mut dyn Transport) {
        let is_closing = self.is_closing();
        let is_match_near = self.is_match_fixed() || (!is_closing && self.lobby.are_both_ready());
        let swap = &mut self.record_swap;
        let receipt = swap.poll_receipt();
        let pieces =
            std::iter::from_fn(
                || if is_match_near { None } else { swap.poll_piece(now, is_closing) },
            );
        for message in receipt.into_iter().chain(pieces) {
            transport.send(Command::Message(Remote::Player, message));
        }
    }
}
