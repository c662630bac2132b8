//! Two clients, the server and the links between them, behind the library's `Transport`.

use crate::client::Client;
use crate::server::{Parcel, Request, Server, Socket};
use rand::{Rng, SeedableRng, rngs::StdRng};
use slipframe_rollback::transport::{Command, Event, Remote, Transport};
use std::collections::VecDeque;
use std::sync::{Arc, Mutex};
use std::time::Instant;

/// Simulated time.
pub type Ms = u64;

/// As the transport turns to the server.
const DIRECT_LATE_AFTER: Ms = 250;
const TCP_REPEATS_AFTER: Ms = 250;

/// Delivers in order, late by its latency.
pub struct Wire<T> {
    latency: Ms,
    items: VecDeque<(Ms, T)>,
}

impl<T> Wire<T> {
    fn new(latency: Ms) -> Self {
        Self { latency, items: VecDeque::new() }
    }

    pub fn push(&mut self, now: Ms, item: T) {
        self.items.push_back((now + self.latency, item));
    }

    pub fn pop(&mut self, now: Ms) -> Option<T> {
        self.items.pop_front_if(|(due, _)| *due <= now).map(|(_, item)| item)
    }

    fn peek(&self) -> Option<&T> {
        self.items.front().map(|(_, item)| item)
    }

    pub fn clear(&mut self) {
        self.items.clear();
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Links {
    pub direct_latency: Ms,
    /// By seat.
    pub server_latency: [Ms; 2],
    pub loss: f64,
    /// False as with `--no-relay`, where only farewells go through the server.
    pub relays: bool,
}

/// What goes from one process to another.
struct Letter {
    identity: u32,
    /// The receiver's, if the sender has heard of it.
    run: Option<u32>,
    senders_run: u32,
    bytes: Vec<u8>,
}

impl Letter {
    fn from(client: &Client, identity: u32, bytes: Vec<u8>) -> Self {
        Self { identity, run: client.partners_run, senders_run: client.run, bytes }
    }

    fn is_for(&self, client: &Client) -> bool {
        (self.identity, Some(self.senders_run)) == (client.identity, client.partners_run)
            && self.run.is_none_or(|run| run == client.run)
    }
}

pub struct Network {
    pub now: Ms,
    pub server: Server,
    /// `None` while no process has the seat.
    pub clients: [Option<Client>; 2],
    /// By sender.
    pub direct_cut_until: [Ms; 2],
    pub server_cut_until: [Ms; 2],
    pub suspended_until: [Ms; 2],
    links: Links,
    direct_worked_at: Ms,
    /// By sender.
    datagrams: [Wire<Letter>; 2],
    messages: [Wire<Letter>; 2],
    last_identity: u32,
    random: StdRng,
}

impl Network {
    pub fn new(links: Links, seed: u64) -> Self {
        let wires = || [(); 2].map(|()| Wire::new(links.direct_latency));
        Self {
            now: 0,
            server: Server::default(),
            clients: [None, None],
            direct_cut_until: [0; 2],
            server_cut_until: [0; 2],
            suspended_until: [0; 2],
            links,
            direct_worked_at: 0,
            datagrams: wires(),
            messages: wires(),
            last_identity: 0,
            random: StdRng::seed_from_u64(seed),
        }
    }

    /// After a crash, it has the `way_back` that the last one gave.
    pub fn start_client(&mut self, seat: usize, way_back: Option<&[u8]>) {
        self.last_identity += 1;
        let (run, fresh) = (self.last_identity, Client::default());
        self.clients[seat] =
            Some(match way_back.map(|it| slipframe_rollback::decode(it).unwrap()) {
                Some((ticket, identity, partner)) => Client {
                    seat,
                    run,
                    ticket,
                    identity,
                    partner: Some(partner),
                    is_playing: true,
                    ..fresh
                },
                None => Client { seat, run, ticket: run, identity: run, ..fresh },
            });
    }

    pub fn stop_client(&mut self, seat: usize, last_request: Request) {
        if let Some(id) = self.clients[seat].take().and_then(|client| client.socket) {
            self.server.sockets[id].up.push(self.now, last_request);
        }
    }

    pub fn is_running(&self, seat: usize) -> bool {
        self.clients[seat].is_some() && self.now >= self.suspended_until[seat]
    }

    pub fn step(&mut self, ms: Ms) {
        self.now += ms;
        let now = self.now;
        // On TCP, a loss holds up everything behind it.
        let is_reachable = self.server_cut_until.map(|until| now >= until);
        for until in &mut self.server_cut_until {
            if self.random.random_bool(self.links.loss / 10.0) {
                *until = (*until).max(now + TCP_REPEATS_AFTER);
            }
        }
        self.server.step(now, is_reachable);
        let direct_works =
            (0..2).all(|seat| self.is_running(seat) && now >= self.direct_cut_until[seat]);
        if direct_works {
            self.direct_worked_at = now;
        }
        let relay_works = self.links.relays
            && is_reachable == [true; 2]
            && self.clients.iter().flatten().filter(|client| client.can_relay()).count() == 2;
        for (seat, is_reachable) in is_reachable.into_iter().enumerate() {
            if self.is_running(seat) {
                self.step_client(seat, is_reachable, direct_works || relay_works);
            }
        }
    }

    fn step_client(&mut self, seat: usize, reaches_server: bool, gets_messages: bool) {
        let (now, server) = (self.now, &mut self.server);
        let client = self.clients[seat].as_mut().unwrap();
        if client.socket.is_none()
            && reaches_server
            && now >= server.down_until.max(client.retry_at)
        {
            let latency = self.links.server_latency[seat];
            let mut socket = Socket { seat, up: Wire::new(latency), down: Wire::new(latency) };
            socket.up.push(now + 2 * latency, Request::Join { ticket: client.ticket });
            (client.socket, client.pinged_at) = (Some(server.sockets.len()), now);
            server.sockets.push(socket);
        }
        while let Some(id) = client.socket.filter(|_| reaches_server)
            && let Some(notice) = server.sockets[id].down.pop(now)
        {
            client.hear(now, server, notice);
        }
        client.ping_if_due(now, server);
        client.events.extend(client.has_newcomer.then_some(Event::Newcomer));
        // A channel carries nothing until its two ends have heard of each other.
        let is_known = |letter: &Letter| client.partners_run >= Some(letter.senders_run);
        let mut arrived = Vec::new();
        while client.partner.is_some()
            && gets_messages
            && self.messages[1 - seat]
                .peek()
                .is_some_and(|it| it.identity != client.identity || is_known(it))
            && let Some(letter) = self.messages[1 - seat].pop(now)
        {
            arrived.extend(
                letter.is_for(client).then_some(Event::Message(Remote::Player, letter.bytes)),
            );
        }
        client.events.extend(arrived);
        while let Some(letter) = self.datagrams[1 - seat].pop(now) {
            if letter.is_for(client) && now >= self.direct_cut_until[1 - seat] {
                client.events.push_back(Event::Datagram(Remote::Player, letter.bytes));
            }
        }
    }

    fn obey(&mut self, seat: usize, command: Command) {
        let (now, server) = (self.now, &mut self.server);
        let Some(client) = &mut self.clients[seat] else { return };
        match (command, client.partner) {
            (Command::Message(_, bytes), Some(to)) => {
                self.messages[seat].push(now, Letter::from(client, to, bytes))
            }
            (Command::Datagram(_, bytes), Some(to)) => {
                let is_late = now - self.direct_worked_at > DIRECT_LATE_AFTER;
                if is_late && self.links.relays && client.can_relay() {
                    client.pass(
                        now,
                        server,
                        Parcel::Datagram { bytes: bytes.clone(), sent_at: now },
                    );
                }
                if !self.random.random_bool(self.links.loss) {
                    self.datagrams[seat].push(now, Letter::from(client, to, bytes));
                }
            }
            (Command::Farewell(bytes), _) => client.pass(now, server, Parcel::Farewell(bytes)),
            (Command::AskForReceipt(number), _) => {
                client.request(now, server, Request::Ping(Some(number)))
            }
            (Command::Playing(playing), _) => {
                client.is_playing = playing;
                client.request(now, server, Request::Playing(playing));
            }
            (Command::Broken(broken), _) => client.is_broken = broken,
            (Command::NextOpponent, _) => {
                self.last_identity += 1;
                (client.identity, client.partner) = (self.last_identity, None);
                (client.is_broken, client.has_newcomer) = (false, false);
                client.other = client.other.map(|(id, _)| (id, false));
                client.events.push_back(Event::Waiting);
                client.say_hello(now, server);
            }
            (Command::Close, _) => self.stop_client(seat, Request::Close),
            _ => {}
        }
    }
}

pub struct SimulatedTransport {
    pub network: Arc<Mutex<Network>>,
    pub seat: usize,
}

impl Transport for SimulatedTransport {
    fn poll(&mut self, _: Instant) -> Option<Event> {
        self.network.lock().unwrap().clients[self.seat].as_mut()?.events.pop_front()
    }

    fn send(&mut self, command: Command) {
        self.network.lock().unwrap().obey(self.seat, command);
    }
}
