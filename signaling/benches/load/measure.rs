//! The load, and what it costs a process.

use std::time::Duration;
use std::{fmt, fs, thread};

use matchbox_protocol::JsonPeerEvent;
use nix::time::clock_getcpuclockid;
use serde_json::json;

use crate::support::{Client, Node, Process};

const PING_ROUNDS: usize = 3;
const CANDIDATES: usize = 13;
const PAIRINGS_AT_ONCE: usize = 25;

pub fn resident_kib(process: &Process) -> f64 {
    let status = fs::read_to_string(format!("/proc/{}/status", process.pid())).unwrap();
    let line = status.lines().find(|line| line.starts_with("VmRSS:"));
    let kib = line.and_then(|line| line.split_whitespace().nth(1));
    kib.unwrap().parse().unwrap()
}

/// The process's own CPU time, user and system, which other load changes far less than wall time.
pub fn micros_each(process: &Process, count: usize, jobs: impl FnOnce()) -> f64 {
    let clock = clock_getcpuclockid(process.pid()).unwrap();
    let before = clock.now().unwrap();
    jobs();
    Duration::from(clock.now().unwrap() - before).as_secs_f64() * 1e6 / count as f64
}

pub struct WaitingCost {
    pub kib: f64,
    connect_micros: f64,
    ping_micros: f64,
}

pub fn cost_of_waiting(
    process: &Process,
    count: usize,
    dial: impl Fn(usize) -> Client,
) -> WaitingCost {
    let before = resident_kib(process);
    let mut clients = Vec::new();
    let connect_micros = micros_each(process, count, || clients.extend((0..count).map(dial)));
    let ping_micros = micros_each(process, count * PING_ROUNDS, || {
        for index in 0..count * PING_ROUNDS {
            assert_eq!(clients[index % count].round_trip(), []);
        }
    });
    WaitingCost {
        kib: (resident_kib(process) - before) / count as f64,
        connect_micros,
        ping_micros,
    }
}

impl fmt::Display for WaitingCost {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (kib, connect, ping) = (self.kib, self.connect_micros, self.ping_micros);
        write!(
            formatter,
            "{kib:.1} KiB each, {connect:.0} µs of CPU to connect, {ping:.1} µs a ping"
        )
    }
}

/// Pairs two clients in each of `count` rooms, takes them through a handshake and hands them to
/// `finish`. Several run at once, because a pairing on the stock server is mostly waiting.
pub fn pairings<T: Send>(node: &Node, count: usize, finish: fn((Client, Client)) -> T) -> Vec<T> {
    let share = |first: usize| -> Vec<T> {
        let rooms = (first..count).step_by(PAIRINGS_AT_ONCE);
        rooms.map(|room| finish(handshake(pair(node, room)))).collect()
    };
    thread::scope(|scope| {
        let workers: [_; PAIRINGS_AT_ONCE] =
            std::array::from_fn(|first| scope.spawn(move || share(first)));
        let shares = workers.map(|worker| worker.join().unwrap());
        shares.into_iter().flatten().collect()
    })
}

/// In plain matchbox, which both servers speak.
fn pair(node: &Node, room: usize) -> (Client, Client) {
    let target = format!("/room{room}?next=2");
    let mut host = node.dial(&target).assigned();
    // The stock server assigns an id before it has put the client in its room.
    host.round_trip();
    let guest = node.dial(&target).assigned();
    assert_eq!(host.event(), JsonPeerEvent::NewPeer(guest.id));
    (host, guest)
}

/// An offer, an answer and the candidates, each awaited by its receiver.
fn handshake((mut host, mut guest): (Client, Client)) -> (Client, Client) {
    let description = json!({"Offer": "a=fingerprint:sha-256 0123\r\n".repeat(30)});
    let candidate = json!({"IceCandidate": "c".repeat(180)});
    for turn in 0..2 + CANDIDATES {
        let data = if turn < 2 { &description } else { &candidate };
        let (sender, receiver) = match turn % 2 {
            0 => (&mut host, &mut guest),
            _ => (&mut guest, &mut host),
        };
        sender.signal(receiver.id, data.clone());
        assert!(matches!(receiver.event(), JsonPeerEvent::Signal { .. }));
    }
    (host, guest)
}
