//! Memory and CPU of the server under a bounded load on loopback, beside stock matchbox_server.
//!
//! `cargo bench -p slipframe-signaling [-- --stock PATH]`, or `-- --races N` for the relay alone.
//! Linux only. Fails if a target is missed.

mod measure;
mod races;
#[allow(dead_code, unused_imports, reason = "the tests use the rest")]
#[path = "../../tests/signaling/support/mod.rs"]
mod support;

use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use clap::{Parser, value_parser};

use measure::{cost_of_waiting, micros_each, pairings, resident_kib};
use support::{Cluster, Node, Process, wait_for};

const CONNECTIONS: usize = 10_000;
/// nginx needs two sockets for each.
const PROXIED_CONNECTIONS: usize = 5_000;
const PAIRINGS: usize = 1_000;
const ROUNDS: usize = 5;
const ROOMS: usize = 100_000;
const RACES: u32 = 300;
const MAX_KIB_A_CONNECTION: f64 = 32.0;
const MAX_KIB_A_WAITING_PLAYER: f64 = 16.0;
/// A leak of six bytes a room would exceed this.
const MAX_GROWTH_KIB: f64 = 512.0;
/// All the load comes from one address.
const FLAGS: &str = "--max-connections-per-address 20000 --max-joins-per-minute 10000000";

#[derive(Parser)]
struct Arguments {
    /// From `cargo install matchbox_server --version 0.15.0`
    #[arg(long, default_value = "matchbox_server")]
    stock: PathBuf,
    /// Measure only the relay, with this many races
    #[arg(long, value_parser = value_parser!(u32).range(1..=2000))]
    races: Option<u32>,
    /// Measure only the memory of players who wait
    #[arg(long, conflicts_with = "races")]
    waiting: bool,
    /// How long the relayed races last
    #[arg(long, default_value_t = 20, value_parser = value_parser!(u32).range(1..=120))]
    seconds: u32,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    // `cargo test --all-targets` runs benchmarks too, without the flag.
    if !arguments.bench {
        return ExitCode::SUCCESS;
    }
    let (stock, measures_all) = (&arguments.stock, arguments.races.is_none() && !arguments.waiting);
    if measures_all && let Err(error) = Command::new(stock).arg("--help").output() {
        eprintln!("cannot run {}: {error}", stock.display());
        eprintln!("Run `cargo install matchbox_server --version 0.15.0`, or give --stock PATH.");
        return ExitCode::from(2);
    }
    let files = arguments.races.map_or(CONNECTIONS as u64, |races| u64::from(4 * races)) * 5 / 4;
    if rlimit::increase_nofile_limit(files).unwrap() < files {
        eprintln!("this needs {files} open files: raise `ulimit -Hn`");
        return ExitCode::from(2);
    }

    let mut targets = Vec::new();
    if !arguments.waiting {
        let races = arguments.races.unwrap_or(RACES);
        let is_quick = races::delay_is_small(races, arguments.seconds, FLAGS);
        targets.push(("relayed packets under 5 ms at the 99th percentile", is_quick));
    }
    if arguments.races.is_none() {
        targets.push(("under 16 KiB a waiting player", waiting_players_are_small()));
    }
    if measures_all {
        targets.extend([
            ("at most 32 KiB a connection", connections_are_small(stock)),
            ("no more CPU a pairing than stock", pairing_is_cheap(stock)),
            ("level memory", memory_stays_level()),
        ]);
        report_nginx();
    }
    for (target, is_met) in &targets {
        println!("{}: {target}", if *is_met { "met" } else { "MISSED" });
    }
    ExitCode::from(u8::from(targets.iter().any(|(_, is_met)| !is_met)))
}

/// With its logging off, while ours logs as it does by default.
fn start_stock(program: &Path) -> Node {
    let free = TcpListener::bind("127.0.0.1:0").and_then(|free| free.local_addr());
    let address = free.unwrap();
    let mut command = Command::new(program);
    let process = Process::spawn(command.arg(address.to_string()).env("RUST_LOG", "off"));
    wait_for("matchbox_server", || TcpStream::connect(address).ok());
    Node { process, address }
}

/// Sealed, as the game's are. The comparisons with stock use its plain route.
fn waiting_players_are_small() -> bool {
    let node = Node::start(FLAGS);
    let enter = |room| node.enter(&format!("room{room}"), "play", "ticket");
    let waiting = cost_of_waiting(&node.process, CONNECTIONS, enter);
    println!("slipframe, {CONNECTIONS} sealed players waiting alone: {waiting}");
    waiting.kib < MAX_KIB_A_WAITING_PLAYER
}

fn connections_are_small(stock: &Path) -> bool {
    let measure = |name: &str, start: &dyn Fn() -> Node| {
        let node = start();
        let dial = |room| node.dial(&format!("/room{room}?next=2")).assigned();
        let waiting = cost_of_waiting(&node.process, CONNECTIONS, dial);
        println!("{name}, {CONNECTIONS} waiting alone: {waiting}");

        let node = start();
        let before = resident_kib(&node.process);
        let _held = pairings(&node, CONNECTIONS / 2, |pair| pair);
        let paired_kib = (resident_kib(&node.process) - before) / CONNECTIONS as f64;
        println!("{name}, {CONNECTIONS} after a handshake: {paired_kib:.1} KiB each");
        waiting.kib.max(paired_kib)
    };
    measure("stock", &|| start_stock(stock));
    measure("slipframe", &|| Node::start(FLAGS)) <= MAX_KIB_A_CONNECTION
}

/// The servers take turns, so that other load on the machine falls on both.
fn pairing_is_cheap(stock: &Path) -> bool {
    let mut servers =
        [("stock", start_stock(stock), Vec::new()), ("slipframe", Node::start(FLAGS), Vec::new())];
    for _ in 0..ROUNDS {
        for (_, node, costs) in &mut servers {
            costs.push(micros_each(&node.process, PAIRINGS, || {
                pairings(node, PAIRINGS, |(host, guest)| {
                    guest.say_goodbye();
                    host.say_goodbye();
                });
            }));
        }
    }
    let [stock, ours] = servers.map(|(name, _, mut costs)| {
        costs.sort_by(f64::total_cmp);
        let (least, median, most) = (costs[0], costs[ROUNDS / 2], costs[ROUNDS - 1]);
        println!("{name}: {median:.0} µs of CPU a pairing ({least:.0} to {most:.0})");
        median
    });
    ours <= stock
}

fn memory_stays_level() -> bool {
    let node = Node::start(FLAGS);
    let mut samples = Vec::new();
    for room in 1..=ROOMS {
        let code = format!("room{room}");
        if room % 10 == 0 {
            // Broken connections, which leave a reservation behind.
            drop(node.racing_pair(&code));
        } else {
            node.enter(&code, "play", "ticket").say_goodbye();
        }
        if room % (ROOMS / 10) == 0 {
            node.await_metric("rooms", 0);
            samples.push(resident_kib(&node.process));
        }
    }
    println!("slipframe, KiB after each tenth of {ROOMS} rooms: {samples:.0?}");
    samples[samples.len() - 1] - samples[0] <= MAX_GROWTH_KIB
}

fn report_nginx() {
    let cluster = Cluster::start(FLAGS);
    let dial = |room| cluster.dial(&format!("/{room}room")).assigned();
    let waiting = cost_of_waiting(&cluster.nginx, PROXIED_CONNECTIONS, dial);
    println!("nginx with TLS, {PROXIED_CONNECTIONS} waiting alone: {waiting}");
}
