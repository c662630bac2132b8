//! What the UDP transport's packets say. It has no socket, so that it can be tested and fuzzed.
//!
//! The guest calls, and the host answers with a token for that address, which every later packet
//! must carry. The host sends nothing larger until it comes back, so a forged address cannot aim the
//! host at a stranger.
//!
//! A program that has crashed calls again in the same way, with a key that only the two have seen.

use super::reliable::{Receipt, Receiver, Segment, Sender};
use crate::encoding::encode;
use crate::error::ConnectError;
use crate::transport::{Command, Event, Remote};
use serde::{Deserialize, Serialize};
use slipframe_message::{Message, message};
use std::collections::VecDeque;
use std::net::SocketAddr;
use std::time::{Duration, Instant};

/// No shorter than the answer to it.
const CALL: [u8; 16] = *b"slipframe udp 1\n";
const CALL_INTERVAL: Duration = Duration::from_millis(100);
const CALL_LIMIT: Duration = Duration::from_secs(20);

type Token = [u8; 8];

#[derive(Serialize, Deserialize)]
enum Packet<'a> {
    Call([u8; 16]),
    Answer(Token),
    Full,
    Data(Token, #[serde(borrow)] Data<'a>),
    /// A call after a crash: the first token, and a number for the new program.
    CallAgain(Token, [u8; 8]),
}

#[derive(Serialize, Deserialize)]
enum Data<'a> {
    Datagram(&'a [u8]),
    Segment(#[serde(borrow)] Segment<'a>),
    Receipt(Receipt),
}

#[derive(Serialize, Deserialize)]
struct Ticket {
    is_host: bool,
    other: SocketAddr,
    key: Token,
}

#[derive(Default)]
pub(crate) struct Protocol {
    is_host: bool,
    /// It makes each caller's token.
    secret: [u8; 32],
    /// The first token, which a call after a crash must have.
    key: Option<Token>,
    /// After our own crash, the number that we call again with.
    run: Option<[u8; 8]>,
    /// The token that the other end has been offered after its crash, and where.
    offered: Option<(SocketAddr, Token)>,
    /// The guest has the address from the start.
    other: Option<SocketAddr>,
    token: Option<Token>,
    has_received_data: bool,
    has_failed: bool,
    /// When the guest first called, and when it last did.
    called_at: Option<(Instant, Instant)>,
    sender: Sender,
    receiver: Receiver,
    events: VecDeque<Event>,
    outbox: VecDeque<(SocketAddr, Vec<u8>)>,
}

impl Protocol {
    pub fn host(secret: [u8; 32]) -> Self {
        Self { is_host: true, secret, events: [Event::Waiting].into(), ..Self::default() }
    }

    pub fn guest(secret: [u8; 32], host: SocketAddr) -> Self {
        Self { secret, other: Some(host), ..Self::default() }
    }

    /// `None` if the ticket is another transport's.
    pub fn after_crash(secret: [u8; 32], ticket: &[u8]) -> Option<Self> {
        let Ticket { is_host, other, key } = postcard::from_bytes(ticket).ok()?;
        let run = Some(token_for(&secret, other, &[]));
        Some(Self { is_host, key: Some(key), run, ..Self::guest(secret, other) })
    }

    pub fn receive(&mut self, from: SocketAddr, bytes: &[u8]) {
        // Anybody can send to an open port, so what makes no sense is ignored.
        let (Ok(packet), false) = (postcard::from_bytes(bytes), self.has_failed) else { return };
        match packet {
            Packet::CallAgain(key, run) if Some(key) == self.key => {
                return self.answer_again(from, run);
            }
            Packet::Data(token, _) if self.offered.take_if(|it| *it == (from, token)).is_some() => {
                (self.sender, self.receiver) = Default::default();
                self.connect(from, token);
            }
            _ => {}
        }
        let from_stranger = self.other.is_some_and(|other| !is_same(other, from));
        let is_open = self.is_host && self.other.is_none();
        let token = self.token.or(is_open.then(|| token_for(&self.secret, from, &[])));
        match (packet, token) {
            (Packet::Call(CALL) | Packet::Data(..), _) if self.is_host && from_stranger => {
                self.queue(from, &Packet::Full);
            }
            _ if from_stranger => {}
            (Packet::Call(CALL), Some(token)) if self.is_host => {
                self.queue(from, &Packet::Answer(token));
            }
            (Packet::Answer(token), None) => self.connect(from, token),
            (Packet::Full, _) if !self.is_host && !self.has_received_data => {
                self.fail(ConnectError::RoomFull);
            }
            (Packet::Data(stated, data), Some(token)) if stated == token => {
                if self.other.is_none() {
                    self.connect(from, token);
                }
                self.receive_data(data);
            }
            _ => {}
        }
    }

    /// If both have crashed, the host answers and the guest does not.
    fn answer_again(&mut self, from: SocketAddr, run: [u8; 8]) {
        let token = token_for(&self.secret, from, &run);
        if self.token != Some(token) && (self.is_host || self.token.is_some()) {
            self.offered = Some((from, token));
            self.queue(from, &Packet::Answer(token));
        }
    }

    fn connect(&mut self, other: SocketAddr, token: Token) {
        (self.other, self.token) = (Some(other), Some(token));
        let ticket = Ticket { is_host: self.is_host, other, key: *self.key.get_or_insert(token) };
        self.events.push_back(Event::Connected { remote: Remote::Player, hosting: self.is_host });
        self.events.push_back(Event::Ticket(encode(&ticket).expect("a ticket is plain data")));
    }

    fn receive_data(&mut self, data: Data<'_>) {
        self.has_received_data = true;
        match data {
            Data::Datagram(bytes) => {
                self.events.push_back(Event::Datagram(Remote::Player, bytes.to_vec()));
            }
            Data::Receipt(receipt) => self.sender.receive(receipt),
            Data::Segment(segment) => match self.receiver.receive(&segment) {
                Ok((receipt, messages)) => {
                    let as_event = |message| Event::Message(Remote::Player, message);
                    self.events.extend(messages.into_iter().map(as_event));
                    self.queue_data(Data::Receipt(receipt));
                }
                Err(cause) => self.fail(ConnectError::bad_peer(cause)),
            },
        }
    }

    pub fn obey(&mut self, command: Command) {
        match command {
            Command::Message(Remote::Player, bytes) => {
                if let (Err(cause), false) = (self.sender.push(&bytes), self.has_failed) {
                    self.fail(ConnectError::Transport { cause: Message::quoting(cause) });
                }
            }
            Command::Datagram(Remote::Player, bytes) => self.queue_data(Data::Datagram(&bytes)),
            _ => {}
        }
    }

    pub fn run_timers(&mut self, now: Instant) {
        match (self.other, self.token) {
            (Some(host), None) if !self.has_failed => self.call(now, host),
            (Some(other), Some(token)) => {
                let packet = |segment| to_bytes(&Packet::Data(token, Data::Segment(segment)));
                self.outbox.extend(self.sender.due(now).map(|segment| (other, packet(segment))));
            }
            _ => {}
        }
    }

    fn call(&mut self, now: Instant, host: SocketAddr) {
        let first = self.called_at.map_or(now, |(first, _)| first);
        if now - first > CALL_LIMIT {
            let cause = message!(
                "connect-no-udp-host",
                "no host answers at {host}; check the address and its firewall",
                host = host.to_string()
            );
            self.fail(ConnectError::Transport { cause });
        } else if self.called_at.is_none_or(|(_, last)| now - last >= CALL_INTERVAL) {
            self.called_at = Some((first, now));
            let again = self.key.zip(self.run).map(|(key, run)| Packet::CallAgain(key, run));
            self.queue(host, &again.unwrap_or(Packet::Call(CALL)));
        }
    }

    fn fail(&mut self, error: ConnectError) {
        self.has_failed = true;
        self.events.push_back(Event::Failed(error));
    }

    fn queue_data(&mut self, data: Data<'_>) {
        if let Some((other, token)) = self.other.zip(self.token) {
            self.queue(other, &Packet::Data(token, data));
        }
    }

    fn queue(&mut self, to: SocketAddr, packet: &Packet<'_>) {
        self.outbox.push_back((to, to_bytes(packet)));
    }

    pub fn poll_event(&mut self) -> Option<Event> {
        self.events.pop_front()
    }

    pub fn poll_transmit(&mut self) -> Option<(SocketAddr, Vec<u8>)> {
        self.outbox.pop_front()
    }
}

fn token_for(secret: &[u8; 32], caller: SocketAddr, run: &[u8]) -> Token {
    let hash = blake3::keyed_hash(secret, &[caller.to_string().as_bytes(), run].concat());
    *hash.as_bytes().first_chunk().expect("the hash has 32 bytes")
}

fn to_bytes(packet: &Packet<'_>) -> Vec<u8> {
    encode(packet).expect("a packet is plain data")
}

/// An IPv6 socket shows an IPv4 address in another form.
fn is_same(one: SocketAddr, other: SocketAddr) -> bool {
    (one.ip().to_canonical(), one.port()) == (other.ip().to_canonical(), other.port())
}
