//! Sealed datagrams between a client and its server, beside their WebSocket. It has no socket.
//!
//! A client can write any sender's address on a datagram. So all that the server sends to a new
//! address is a challenge, which is no longer than the datagram that drew it, until the client has
//! sent that back. That is also how it follows a client whose address changes.

use std::net::SocketAddr;
use std::time::Instant;

use super::datagrams::DatagramSeal;
use crate::PathHealth;

/// The longest datagram. With its headers it fits the 1,280 bytes that every IPv6 path carries.
pub const MAX_UDP_BYTES: usize = 1200;
/// The token, the number, the byte of health and the tag.
const MAX_PAYLOAD_BYTES: usize = MAX_UDP_BYTES - 29;
/// In place of the byte of health, which is 0 or 1.
const CHALLENGE: u8 = 2;

type Challenge = [u8; 8];

/// Begins a client's datagram, so that the server knows whose keys to try. It is no secret.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Token([u8; 8]);

impl Token {
    /// STUN's first two bits are zero.
    const MARK: u8 = 0x80;

    pub(super) fn of(handshake_hash: &[u8; 32]) -> Self {
        let mut token: [u8; 8] = *handshake_hash.first_chunk().expect("it is longer");
        token[0] |= Self::MARK;
        Self(token)
    }

    /// `None` if the datagram is not a client's sealed one.
    pub fn at_start_of(datagram: &[u8]) -> Option<Self> {
        datagram.first_chunk().filter(|token| token[0] & Self::MARK != 0).copied().map(Self)
    }
}

/// One end of the path.
pub struct UdpPath {
    seal: DatagramSeal,
    health: PathHealth,
    /// For a server, the last address from which a challenge came back.
    their_address: Option<SocketAddr>,
    end: End,
}

enum End {
    Client { last_challenge: Option<Challenge>, has_moved: bool },
    Server { challenged: Option<(SocketAddr, Challenge)> },
}

impl UdpPath {
    /// A client's end.
    pub fn to_server(seal: DatagramSeal, server: SocketAddr) -> Self {
        let end = End::Client { last_challenge: None, has_moved: false };
        Self { seal, health: PathHealth::default(), their_address: Some(server), end }
    }

    /// A server's end.
    pub fn to_client(seal: DatagramSeal) -> Self {
        let end = End::Server { challenged: None };
        Self { seal, health: PathHealth::default(), their_address: None, end }
    }

    /// What the client's datagrams begin with.
    pub fn token(&self) -> Token {
        self.seal.token
    }

    /// Whether datagrams have lately gone both ways.
    pub fn is_in_use(&self, now: Instant) -> bool {
        self.health.is_in_use(now)
    }

    /// Whether, since the last call, the server has seen this client at a new address.
    pub fn take_has_moved(&mut self) -> bool {
        match &mut self.end {
            End::Client { has_moved, .. } => std::mem::take(has_moved),
            End::Server { .. } => false,
        }
    }

    /// Gives false if the WebSocket must carry `payload` too. While the path is dead a few payloads
    /// still go this way, to find out when it is back.
    #[must_use]
    pub fn send(
        &mut self,
        now: Instant,
        payload: &[u8],
        transmit: impl FnOnce(&[u8], SocketAddr),
    ) -> bool {
        let health = &self.health;
        let is_wanted = health.is_in_use(now) || health.hears_them(now) || health.needs_probe(now);
        is_wanted
            && payload.len() <= MAX_PAYLOAD_BYTES
            && self.send_with_health(now, payload, transmit).is_some()
            && self.health.is_trusted(now)
    }

    fn send_with_health(
        &mut self,
        now: Instant,
        payload: &[u8],
        transmit: impl FnOnce(&[u8], SocketAddr),
    ) -> Option<()> {
        let (to, plain) = (self.their_address?, self.health.wrap(now, payload));
        self.seal(&plain).map(|datagram| transmit(&datagram, to))
    }

    fn seal(&mut self, plain: &[u8]) -> Option<Vec<u8>> {
        match (&self.end, self.token()) {
            (End::Client { .. }, Token(token)) => self.seal.seal(&token, plain),
            (End::Server { .. }, _) => self.seal.seal(&[], plain),
        }
    }

    /// Gives the payload, which is empty for a mere sign of life. A datagram that the other end did
    /// not seal gives `None`, and is not answered.
    pub fn receive(
        &mut self,
        now: Instant,
        from: SocketAddr,
        datagram: &[u8],
        transmit: impl FnOnce(&[u8], SocketAddr),
    ) -> Option<Vec<u8>> {
        let plain = self.seal.open(match self.end {
            End::Client { .. } => datagram,
            End::Server { .. } => datagram.strip_prefix(&self.token().0)?,
        })?;
        let (&kind, payload) = plain.split_first()?;
        match &mut self.end {
            End::Client { last_challenge, has_moved } if kind == CHALLENGE => {
                let challenge = payload.try_into().ok()?;
                *has_moved |= last_challenge.replace(challenge).is_some_and(|it| it != challenge);
                transmit(&self.seal(&plain)?, self.their_address?);
                return Some(Vec::new());
            }
            End::Server { challenged } if kind == CHALLENGE => {
                if challenged.is_some_and(|(to, sent)| to == from && sent == payload) {
                    self.their_address = Some(from);
                }
                return Some(Vec::new());
            }
            End::Server { challenged } if self.their_address != Some(from) => {
                challenged.take_if(|(to, _)| *to != from);
                let (_, challenge) = *challenged.get_or_insert_with(|| (from, rand::random()));
                transmit(&self.seal(&[&[CHALLENGE], &challenge[..]].concat())?, from);
            }
            _ => {
                self.health.unwrap(now, &plain);
                // Signs of life are not answered, or two idle ends would never stop.
                if !payload.is_empty()
                    && (self.health.owes_answer() || self.health.needs_probe(now))
                {
                    self.send_with_health(now, &[], transmit);
                }
            }
        }
        Some(payload.to_vec())
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::seal::{Handshake, ServerKey};

    const SERVER: SocketAddr = address(1);
    const HOME: SocketAddr = address(2);
    const AWAY: SocketAddr = address(3);

    const fn address(port: u16) -> SocketAddr {
        SocketAddr::new(std::net::IpAddr::V4(std::net::Ipv4Addr::LOCALHOST), port)
    }

    type Sent = Vec<(Vec<u8>, SocketAddr)>;

    fn into(sent: &mut Sent) -> impl FnOnce(&[u8], SocketAddr) {
        |datagram, to| sent.push((datagram.to_vec(), to))
    }

    struct Ends {
        client: UdpPath,
        server: UdpPath,
        now: Instant,
    }

    impl Ends {
        fn new() -> Self {
            let (handshake, hello) = Handshake::begin();
            let (server, answer) = ServerKey::random().answer(&hello, &[]);
            let client = handshake.finish(&answer).unwrap().seal;
            Self {
                client: UdpPath::to_server(client.datagrams.unwrap(), SERVER),
                server: UdpPath::to_client(server.datagrams.unwrap()),
                now: Instant::now(),
            }
        }

        fn clients_datagram(&mut self, payload: &[u8]) -> Vec<u8> {
            let mut sent = Sent::new();
            self.client.send_with_health(self.now, payload, into(&mut sent));
            sent.remove(0).0
        }

        /// Both send every 20 ms, with the client at `at`. Gives whether each then needs no WebSocket.
        fn run(&mut self, ms: u32, at: SocketAddr, works: [bool; 2]) -> [bool; 2] {
            let mut trusts = [false; 2];
            for _ in 0..ms / 20 {
                self.now += Duration::from_millis(20);
                let (mut up, mut down) = (Sent::new(), Sent::new());
                trusts[0] = self.client.send(self.now, b"up", into(&mut up));
                trusts[1] = self.server.send(self.now, b"down", into(&mut down));
                while !up.is_empty() || !down.is_empty() {
                    for (datagram, _) in up.drain(..).filter(|_| works[0]) {
                        self.server.receive(self.now, at, &datagram, into(&mut down)).unwrap();
                    }
                    for (datagram, _) in down.drain(..).filter(|(_, to)| works[1] && *to == at) {
                        self.client.receive(self.now, SERVER, &datagram, into(&mut up)).unwrap();
                    }
                }
            }
            trusts
        }
    }

    #[test]
    fn the_websocket_takes_over_when_either_direction_dies_and_gives_way_again() {
        for works in [[false, false], [true, false], [false, true]] {
            let mut ends = Ends::new();
            assert_eq!(ends.run(2000, HOME, works), [false; 2]);
            assert_eq!(ends.run(1000, HOME, [true; 2]), [true; 2]);
            assert_eq!(ends.run(300, HOME, works), [false; 2]);
            assert_eq!(ends.run(60_000, HOME, works), [false; 2]);
            assert_eq!(ends.run(1000, HOME, [true; 2]), [true; 2]);
        }
    }

    #[test]
    fn a_client_that_moves_is_followed_and_knows_it() {
        let mut ends = Ends::new();
        ends.run(1000, HOME, [true; 2]);
        assert!(!ends.client.take_has_moved());
        assert_eq!(ends.run(60, AWAY, [true; 2]), [true; 2]);
        assert_eq!(ends.server.their_address, Some(AWAY));
        assert_eq!([(); 2].map(|()| ends.client.take_has_moved()), [true, false]);
    }

    #[test]
    fn an_address_that_has_not_answered_gets_no_more_than_came_from_it() {
        let mut ends = Ends::new();
        ends.run(1000, HOME, [true; 2]);
        for payload in [&b""[..], b"input"] {
            let (datagram, mut sent) = (ends.clients_datagram(payload), Sent::new());
            let taken = ends.server.receive(ends.now, AWAY, &datagram, into(&mut sent));
            assert_eq!(taken.as_deref(), Some(payload));
            assert!(sent.len() == 1 && sent[0].0.len() <= datagram.len());
        }
        let guess = ends.client.seal(&[CHALLENGE; 9]).unwrap();
        ends.server.receive(ends.now, AWAY, &guess, |_, _| panic!("a guess was answered"));
        assert!(ends.server.send(ends.now, &[0; 1000], |_, to| assert_eq!(to, HOME)));
    }

    #[test]
    fn a_datagram_that_is_changed_or_repeated_is_not_answered() {
        let mut ends = Ends::new();
        let [early, middle, late] = [b"1", b"2", b"3"].map(|it| ends.clients_datagram(it));
        let refuses = |ends: &mut Ends, datagram: &[u8]| {
            ends.server.receive(ends.now, AWAY, datagram, |_, _| panic!("answered")).is_none()
        };
        for at in 0..late.len() {
            let mut changed = late.clone();
            changed[at] ^= 1;
            assert!(refuses(&mut ends, &changed) && refuses(&mut ends, &late[..at]));
        }
        for datagram in [&late, &middle] {
            assert!(ends.server.receive(ends.now, HOME, datagram, |_, _| ()).is_some());
            assert!(refuses(&mut ends, datagram));
        }
        ends.run(3000, HOME, [true; 2]);
        assert!(refuses(&mut ends, &early));
    }

    #[test]
    fn a_payload_too_long_for_one_packet_is_left_to_the_websocket() {
        let mut ends = Ends::new();
        ends.run(1000, HOME, [true; 2]);
        let longest = |datagram: &[u8], _| assert_eq!(datagram.len(), MAX_UDP_BYTES);
        assert!(ends.client.send(ends.now, &[0; MAX_PAYLOAD_BYTES], longest));
        assert!(!ends.client.send(ends.now, &[0; MAX_PAYLOAD_BYTES + 1], |_, _| panic!()));
    }
}
