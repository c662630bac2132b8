//! A whole game on the library: two bots pull on a rope.
//!
//! ```text
//! tug_of_war synctest
//! tug_of_war play SERVER ROOM REPLAY [--heavy] [--cheat]       over WebRTC
//! tug_of_war host|join ADDRESS:PORT REPLAY [--heavy] [--cheat]  over plain UDP
//! tug_of_war verify REPLAY... | info REPLAY | export REPLAY | diff REPORT REPORT | inspect REPLAY
//! ```
//!
//! If a player is killed, the same command takes them back into the match.

mod game;

use game::{Build, PULL, REST, Rope, TugOfWar};
use slipframe_rollback::transport::UdpTransport;
use slipframe_rollback::{
    ConfirmedFrame, Interrupted, Meeting, Peer, PeerSettings, Phase, PlainDriver, Recording,
    encode, replay_command, synctest,
};
use std::error::Error;
use std::io;
use std::net::UdpSocket;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, Instant};

const USAGE: &str = "usage: synctest | play SERVER ROOM REPLAY | host ADDRESS REPLAY | \
    join ADDRESS REPLAY | verify REPLAY | info REPLAY | export REPLAY | diff A B | inspect REPLAY";

/// Seat 0 paces itself, and seat 1 does not.
fn bot(seat: usize, rope: &Rope) -> u8 {
    if rope.frame % [30, 90][seat] < [20, 80][seat] { PULL } else { REST }
}

/// A folder for each player, as two may play on one machine.
fn journal_folder(replay: &str) -> PathBuf {
    format!("{replay}.unfinished").into()
}

fn interrupted(replay: &str) -> Option<Interrupted<TugOfWar>> {
    Interrupted::in_folder(&journal_folder(replay)).next()
}

fn over_udp(
    socket: UdpSocket,
    replay: &str,
    game: TugOfWar,
    connect: impl FnOnce(UdpSocket) -> io::Result<UdpTransport>,
) -> io::Result<Peer<TugOfWar>> {
    Ok(match interrupted(replay) {
        Some(it) => {
            Peer::rejoin_over(UdpTransport::rejoin(socket, it.ticket())?, it, settings(replay))
        }
        None => Peer::over(connect(socket)?, game, settings(replay)),
    })
}

fn settings(replay: &str) -> PeerSettings {
    let mut settings = PeerSettings::default();
    settings.recording = Recording::File { path: replay.into(), overwrite: false };
    settings.rejoin_folder = Some(journal_folder(replay));
    // So that there is something to roll back, even on one machine.
    settings.conditions.latency_ms = 100;
    settings
}

fn play(mut peer: Peer<TugOfWar>, flags: &[&str]) -> Result<(), Box<dyn Error>> {
    let build = if flags.contains(&"--heavy") { Build::Heavy } else { Build::Even };
    peer.set_choice(&encode(&build)?)?;
    let cheats = flags.contains(&"--cheat");
    let mut driver = PlainDriver::with_fault(move |_, rope: &mut Rope| {
        rope.offset -= if cheats && rope.frame == 50 { 500 } else { 0 };
    });
    let (mut result, mut pulls, mut has_greeted) = (None, [0; 2], false);
    while peer.phase() != Phase::Closed {
        peer.set_ready(result.is_none());
        // A count made from predicted frames would include each rollback's.
        let count_pulls = |confirmed: ConfirmedFrame<TugOfWar>| {
            (0..2).for_each(|seat| pulls[seat] += u32::from(confirmed.inputs[seat] == PULL));
        };
        peer.tick_with_confirmed(
            Instant::now(),
            &mut driver,
            |_, seat, rope| bot(seat, rope),
            count_pulls,
        );
        has_greeted = has_greeted || peer.send_message(b"Good luck!").is_ok();
        while let Some(message) = peer.take_message() {
            eprintln!("They say {:?}", String::from_utf8_lossy(&message));
        }
        if let Some(ended) = peer.take_result() {
            result = Some(ended);
            peer.leave();
        }
        std::thread::sleep(Duration::from_millis(2));
    }
    let result = result.ok_or_else(|| peer.error().map(ToString::to_string).unwrap_or_default())?;
    println!("{} after {} frames", result.outcome, result.frames);
    println!("{:?} pulled for {pulls:?} frames", result.replay.game().builds);
    eprintln!("{} rollbacks", result.stats.unwrap_or_default().rollbacks);
    Ok(())
}

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let game = TugOfWar::new(3000);
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["synctest"] => {
            let (frames, _) = synctest(&game, 7, 3600, |_, rope| [bot(0, rope), bot(1, rope)])?;
            println!("{frames} frames passed");
        }
        ["play", server, room, replay, ref flags @ ..] => {
            let (server, meeting) = (server.parse()?, Meeting::Room(room.parse()?));
            let peer = match interrupted(replay) {
                Some(it) => Peer::rejoin(it, settings(replay)),
                None => Peer::connect(&server, meeting, game, settings(replay)),
            };
            play(peer, flags)?;
        }
        ["host", address, replay, ref flags @ ..] => {
            play(over_udp(UdpSocket::bind(address)?, replay, game, UdpTransport::host)?, flags)?;
        }
        ["join", address, replay, ref flags @ ..] => {
            let (socket, address) = (UdpSocket::bind("0.0.0.0:0")?, address.parse()?);
            play(over_udp(socket, replay, game, |it| UdpTransport::join(it, address))?, flags)?;
        }
        ["verify" | "info" | "export" | "diff" | "inspect", ..] => {
            return Ok(replay_command::<TugOfWar>(&arguments));
        }
        _ => return Err(USAGE.into()),
    }
    Ok(ExitCode::SUCCESS)
}
