//! One WebSocket, from its admission to its close frame.

use std::future::pending;
use std::num::NonZeroU32;
use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, Instant};

use governor::{DefaultDirectRateLimiter, Quota};
use matchbox_protocol::PeerId;
use tokio::io;
use tokio::time::{sleep, timeout};
use tokio_tungstenite::tungstenite::Message;
use tracing::info;
use uuid::Uuid;

use super::Node;
use super::address::Source;
use super::closing::Closing;
use super::http::{Entrance, MAX_REQUEST_TIME, Upgrade};
use super::outbox::{Item, Outbox, outbox};
use super::reader::Reader;
use super::relay_rate::RelayRate;
use super::request::{self, Decoded};
use super::room::{Client, Delivery};
use super::route::Route;
use super::udp::ClientUdp;
use super::writer::Writer;
use crate::protocol::{Limit, Notice, Relayed, Request, Role};
use crate::seal::DatagramSeal;

const BURST_SECONDS: NonZeroU32 = NonZeroU32::new(5).unwrap();
/// How long a client has to read its close frame.
const LINGER: Duration = Duration::from_secs(5);
/// How often to look whether a silent player has gained an opponent.
const OPPONENT_CHECK: Duration = Duration::from_millis(500);
/// How often to look whether a client has caught up with its reading.
const CATCH_UP_CHECK: Duration = Duration::from_millis(50);

struct Session<'a> {
    node: &'a Node,
    id: PeerId,
    route: &'a Route,
    outbox: Outbox,
    /// In the future while the server has paused reading.
    silent_since: Mutex<Instant>,
    /// For the WebSocket's packets and the datagrams together.
    relay_rate: Mutex<RelayRate>,
}

pub async fn run(node: &Node, upgrade: Upgrade) {
    let Upgrade { mut stream, read_ahead, address, entrance } = upgrade;
    let (incoming, outgoing) = stream.split();
    let (mut writer, mut opener, mut datagrams) = (Writer::new(outgoing), None, None);
    if let Entrance::Sealed(hello, udp_address) = &entrance {
        let (seal, answer) = node.key.answer(hello, &udp_address.before(&[]));
        writer.begin_sealing(&answer, seal.sealer);
        (opener, datagrams) = (Some(seal.opener), seal.datagrams);
    }
    let max_bytes = node.settings.limits.max_message_bytes;
    let mut reader = Reader::new(incoming, read_ahead, opener, max_bytes).await;
    let route = match entrance {
        Entrance::Plain(route) => route,
        Entrance::Sealed(..) => read_sealed_route(node, &mut reader, &mut writer).await,
    };

    let id = PeerId(Uuid::new_v4());
    let (room, (cause, outbox)) = match route {
        Ok(route) => {
            let ways = (&mut reader, &mut writer, datagrams);
            let ending = attend(node, id, &route, address.into(), ways).await;
            match route {
                // In a home, the code is the invitation's secret.
                Route::Room(code, _) if node.settings.only_room.is_none() => {
                    (Some(code.to_string()), ending)
                }
                _ => (None, ending),
            }
        }
        Err(cause) => (None, (cause, None)),
    };
    node.metrics.count_closing(&cause);
    // Text fields are quoted and escaped, so a client cannot forge a line of the log.
    let (reason, detail) = (cause.label(), cause.to_string());
    info!(%id, %address, room, reason, detail, "closed");
    // Whether or not the client hears it, the connection is over.
    let _ = timeout(LINGER, close(cause, outbox, &mut reader, &mut writer)).await;
}

/// A sealed connection's first message is what a plain one's URL would have been.
async fn read_sealed_route(
    node: &Node,
    reader: &mut Reader<'_>,
    writer: &mut Writer<'_>,
) -> Result<Route, Closing> {
    let exchange = async {
        writer.flush().await.map_err(|_| Closing::Lost)?;
        reader.next().await
    };
    let patience = MAX_REQUEST_TIME.min(node.settings.limits.idle());
    let first = timeout(patience, exchange).await.map_err(|_| Closing::Lost)??;
    let uri = first.to_text().ok().and_then(|text| text.parse().ok());
    let uri =
        uri.ok_or_else(|| Closing::bad_request("the first message must be a path and query"))?;
    match (Route::parse(&uri), &node.settings.only_room) {
        (route, None) => route,
        (Ok(Route::Room(code, query)), Some(only)) if code.is_in_constant_time(only) => {
            Ok(Route::Room(code, query))
        }
        _ => Err(Closing::NotInvited),
    }
}

/// Returns why the connection ends, and the messages that it has still to send.
async fn attend(
    node: &Node,
    id: PeerId,
    route: &Route,
    source: Source,
    (reader, writer, datagrams): (&mut Reader<'_>, &mut Writer<'_>, Option<DatagramSeal>),
) -> (Closing, Option<Outbox>) {
    let (limits, now) = (&node.settings.limits, Instant::now());
    let (outbox, closed) = outbox(limits.max_queued_bytes);
    let ice = node.settings.turn.ice_servers(node.stun_port, id);
    let udp = datagrams.filter(|_| route.role().is_some()).map(|seal| node.udp.add(seal));
    let sender = udp.as_ref().map(|udp| udp.sender.clone());
    let client = Client { id, source, outbox: outbox.clone(), udp: sender };
    if let Err(refusal) = node.hub.admit(client, route, ice) {
        return (refusal, None);
    }
    node.metrics.admitted.inc();
    let relay_rate = Mutex::new(RelayRate::new(limits.max_relay_bytes_per_second, now));
    let session = Session { node, id, route, outbox, silent_since: Mutex::new(now), relay_rate };
    // Reading comes before the silence, in case it was the server that stalled.
    let cause = tokio::select! {
        biased;
        Ok(cause) = closed => cause,
        cause = session.write(writer) => cause,
        cause = session.read(reader) => cause,
        cause = session.read_datagrams(udp) => cause,
        cause = session.await_silence() => cause,
        cause = session.renew_credentials() => cause,
    };
    let silence = if matches!(cause, Closing::Limit(Limit::Idle(_))) {
        session.silence()
    } else {
        Duration::ZERO
    };
    node.hub.leave(route, id, &cause, silence);
    (cause, Some(session.outbox))
}

async fn close(
    cause: Closing,
    outbox: Option<Outbox>,
    reader: &mut Reader<'_>,
    writer: &mut Writer<'_>,
) -> io::Result<()> {
    let frame = match cause {
        Closing::Lost => return Ok(()),
        Closing::Goodbye(echo) => return writer.close(echo).await,
        _ => cause.frame(),
    };
    while let Some(outbox) = &outbox {
        writer.fill(outbox);
        if writer.is_empty() {
            break;
        }
        writer.flush().await?;
    }
    if let Closing::Limit(limit) = cause {
        writer.tell_if_sealed(&Notice::Limit(limit));
    }
    writer.close(frame).await?;
    // Dropping a socket with unread bytes resets it, and the reason could be lost.
    reader.drain().await
}

impl Session<'_> {
    async fn write(&self, writer: &mut Writer<'_>) -> Closing {
        let limits = &self.node.settings.limits;
        loop {
            self.node.metrics.count_dropped("stale", writer.fill(&self.outbox));
            if writer.is_empty() {
                self.outbox.filled().await;
                continue;
            }
            match timeout(limits.idle(), writer.flush()).await {
                Ok(Ok(())) => {}
                // Reading fails too, once it has passed on the client's last messages.
                Ok(Err(_)) => return pending().await,
                Err(_) => return Closing::Limit(Limit::Idle(limits.idle_seconds.get())),
            }
        }
    }

    async fn read(&self, reader: &mut Reader<'_>) -> Closing {
        let limits = &self.node.settings.limits;
        let rate = limits.max_messages_per_second;
        let quota = Quota::per_second(rate).allow_burst(rate.saturating_mul(BURST_SECONDS));
        let allowance = DefaultDirectRateLimiter::direct(quota);
        loop {
            let received = reader.next().await;
            let now = Instant::now();
            *self.silent_since() = now;
            let handled = match received {
                Ok(Message::Binary(bytes)) if self.route.role().is_some() => {
                    let pause = self.relay_rate().charge(bytes.len(), now);
                    self.receive_packet(&bytes, now, pause).await
                }
                _ if allowance.check().is_err() => {
                    Err(Closing::Limit(Limit::MessageRate(rate.get())))
                }
                received => received.and_then(|message| self.receive(message)),
            };
            if let Err(cause) = handled {
                return cause;
            }
        }
    }

    async fn read_datagrams(&self, udp: Option<ClientUdp>) -> Closing {
        let Some(mut udp) = udp else { return pending().await };
        loop {
            let (payload, now) = (udp.receive().await, Instant::now());
            // Not if the client hears nothing: that is an outage, which its opponent must be told of.
            if udp.is_in_use(now) {
                let mut silent_since = self.silent_since();
                *silent_since = now.max(*silent_since);
            }
            if let Err(cause) = self.receive_datagram(&payload, now) {
                return cause;
            }
        }
    }

    fn receive_datagram(&self, bytes: &[u8], now: Instant) -> Result<(), Closing> {
        let packet = request::decode_packet(bytes)?;
        if packet.reliable {
            return Err(Closing::bad_request("a reliable packet needs the WebSocket"));
        } else if !self.relay_rate().debt(now).is_zero() {
            self.node.metrics.count_dropped("too_fast", 1);
            return Ok(());
        }
        self.relay_rate().charge(bytes.len(), now);
        self.relay(packet, bytes.len(), now)
    }

    fn relay(&self, packet: Relayed, length: usize, now: Instant) -> Result<(), Closing> {
        let Self { node, id, route, .. } = *self;
        if node.settings.limits.no_relay {
            node.metrics.count_dropped("relay_off", 1);
            return Ok(());
        }
        let find_udp = || node.hub.in_room(route, |room| room.udp_sender(id, packet.peer))?;
        let is_sent = !packet.reliable
            && find_udp()
                .is_some_and(|udp| udp.send(now, &Relayed { peer: id, ..packet }.encode()));
        let delivery = match is_sent {
            true => Some(Ok(Delivery::Queued)),
            false => node.hub.in_room(route, |room| room.relay(id, packet, now)),
        };
        node.metrics.count_relayed(delivery.unwrap_or(Ok(Delivery::NoReceiver))?, length);
        Ok(())
    }

    fn receive(&self, message: Message) -> Result<(), Closing> {
        match message {
            Message::Text(text) => self.receive_text(&text),
            Message::Ping(payload) => {
                self.outbox.push(Item::Pong(payload.to_vec()), None);
                Ok(())
            }
            Message::Binary(_) => Err(Closing::bad_request("messages must be JSON text")),
            _ => Ok(()),
        }
    }

    fn receive_text(&self, text: &str) -> Result<(), Closing> {
        let Self { node, id, route, .. } = *self;
        let max_bytes = node.settings.limits.max_message_bytes;
        match request::decode(text, id, max_bytes)? {
            Decoded::KeepAlive => {}
            Decoded::Signal { receiver, text } => {
                let passed = node.hub.in_room(route, |room| room.signal(id, receiver, text));
                if passed.transpose()? == Some(Delivery::Queued) {
                    node.metrics.signals.inc();
                }
            }
            Decoded::Request(_) if route.role().is_none() => {
                return Err(Closing::bad_request(
                    "that request needs a role and a ticket in a room",
                ));
            }
            Decoded::Request(Request::Playing(playing)) => {
                node.hub.in_room(route, |room| room.set_playing(id, playing));
            }
        }
        Ok(())
    }

    /// Passes the packet on, and returns when the next may be read.
    async fn receive_packet(
        &self,
        bytes: &[u8],
        now: Instant,
        pause: Duration,
    ) -> Result<(), Closing> {
        let packet = request::decode_packet(bytes)?;
        self.relay(packet, bytes.len(), now)?;
        if !pause.is_zero() {
            self.node.metrics.relay_pauses.inc();
            *self.silent_since() = now + pause;
            sleep(pause).await;
        }
        if packet.reliable {
            self.outbox.expect_answer();
            // Otherwise it could fill its own queue with acknowledgements, and have their sender
            // closed. This wait is the client's own doing, so it counts as silence.
            while self.outbox.is_far_behind() {
                sleep(CATCH_UP_CHECK).await;
            }
        }
        Ok(())
    }

    /// Wakes once a limit rather than once a message, which keeps timers off the relay's path.
    async fn await_silence(&self) -> Closing {
        let limits = &self.node.settings.limits;
        let (idle, race_idle) = (limits.idle(), limits.race_idle());
        let is_player = matches!(self.route.role(), Some(Role::Play | Role::Join));
        let is_witnessed = is_player && race_idle < idle;
        loop {
            let silence = self.silence();
            let wait = if silence >= idle {
                return Closing::Limit(Limit::Idle(limits.idle_seconds.get()));
            } else if !is_witnessed {
                idle - silence
            } else if silence < race_idle {
                race_idle - silence
            } else if self.has_opponent() {
                return Closing::Limit(Limit::Idle(limits.race_idle_seconds.get()));
            } else {
                OPPONENT_CHECK
            };
            sleep(wait).await;
        }
    }

    /// Never ends the connection.
    async fn renew_credentials(&self) -> Closing {
        let turn = &self.node.settings.turn;
        while self.route.role().is_some()
            && let Some(period) = turn.renewal_period()
        {
            sleep(period).await;
            self.outbox.send(&Notice::Ice(turn.ice_servers(self.node.stun_port, self.id)));
        }
        pending().await
    }

    fn has_opponent(&self) -> bool {
        self.node.hub.in_room(self.route, |room| room.is_full(Instant::now())) == Some(true)
    }

    fn silence(&self) -> Duration {
        Instant::now().saturating_duration_since(*self.silent_since())
    }

    fn relay_rate(&self) -> MutexGuard<'_, RelayRate> {
        self.relay_rate.lock().expect("nothing panics under this lock")
    }

    fn silent_since(&self) -> MutexGuard<'_, Instant> {
        self.silent_since.lock().expect("nothing panics under this lock")
    }
}
