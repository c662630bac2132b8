//! `peer` and `watch`: the commands that join a room.

use crate::fault::corrupt;
use crate::outing::Outing;
use crate::output::Report;
use crate::ranked::{self, KeyFlag};
use crate::usual_recording;
use anyhow::Result;
use slipframe_netcode::racing::{RaceFlags, track_file};
use slipframe_netcode::{
    Meeting, PathChoice, Peer, PeerSettings, Phase, PlainDriver, PlayerFlags, PlayerToken,
    RecordFlags, Recording, RoomCode, ServerAddress,
};
use slipframe_rules::{Bot, RaceState};
use slipframe_tracks::refuse_own_input;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

#[derive(clap::Args)]
pub struct PeerArgs {
    /// The signaling server: host, host:port, or a ws:// or wss:// URL
    #[arg(long, value_name = "URL")]
    server: ServerAddress,
    /// The room's code. The first to arrive is the host
    #[arg(long, value_name = "CODE", required_unless_present_any = ["quick", "ranked"])]
    room: Option<RoomCode>,
    /// Fail if nobody is in the room, instead of opening it
    #[arg(long, requires = "room")]
    join: bool,
    /// Race the next stranger in the quick-match queue, by default through the server
    #[arg(long, conflicts_with = "room")]
    quick: bool,
    /// In quick match, decline a partner whose round trip is longer
    #[arg(long, value_name = "MS", default_value_t = 300, conflicts_with = "room")]
    max_rtt: u32,
    /// Race for a rating, on a track of the league's choosing: with --room, against a friend
    #[arg(long, conflicts_with_all = ["quick", "join", "keep_room", "latency", "jitter", "loss"])]
    ranked: bool,
    #[command(flatten)]
    key: KeyFlag,
    /// Races to play. The report is of the last
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    races: u32,
    /// As host, wait for another guest when one leaves after a race, too
    #[arg(long, conflicts_with = "quick")]
    keep_room: bool,
    /// Corrupt this peer's state at a frame, to see the desync reported and repaired
    #[arg(long, value_name = "FRAME", value_parser = clap::value_parser!(u32).range(1..))]
    inject_desync: Vec<u32>,
    #[command(flatten)]
    race: RaceFlags,
    #[command(flatten)]
    player: PlayerFlags,
}

#[derive(clap::Args)]
pub struct WatchArgs {
    /// The signaling server: host, host:port, or a ws:// or wss:// URL
    #[arg(long, value_name = "URL")]
    server: ServerAddress,
    /// The room's code
    #[arg(long, value_name = "CODE")]
    room: RoomCode,
    /// Stop after this many races, and not when the host leaves
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    races: Option<u32>,
    /// `auto` and `server` watch through the server. `direct` shows the host your address, and
    /// needs a host who chose it too
    #[arg(long, value_name = "auto|direct|server", default_value = "auto")]
    path: PathChoice,
    #[command(flatten)]
    record: RecordFlags,
}

pub fn peer(args: &PeerArgs) -> Result<Report> {
    let mut settings = PeerSettings::default();
    (settings.name, settings.recording) = ("Bot".to_owned(), usual_recording());
    let meeting = match args.room.clone() {
        Some(room) if args.join => Meeting::Join(room),
        Some(room) => Meeting::Room(room),
        None => Meeting::Quick { max_rtt_ms: args.max_rtt },
    };
    refuse_own_input(args.player.record.record.as_deref(), [track_file(&args.race.track)])?;
    let (rules, mut settings) = (args.race.rules()?, args.player.apply(settings)?);
    let mut outing = Outing::begin(Some(args.races))?;
    let own_seat = Arc::new(AtomicUsize::new(0));
    let (faulty_frames, faulty_seat) = (args.inject_desync.clone(), Arc::clone(&own_seat));
    let mut driver = PlainDriver::with_fault(move |rules, state: &mut RaceState| {
        if faulty_frames.contains(&state.frame()) {
            corrupt(rules, state, faulty_seat.load(Ordering::Relaxed));
        }
    });
    if args.ranked {
        let race = (&args.race, &settings);
        let (name, record) = (args.player.name.as_deref(), &args.player.record);
        return Ok(match args.key.sign_up(&args.server, name, record)? {
            Ok((league, _)) => ranked::races(&league, args.room.as_ref(), race, driver, outing),
            Err(error) => Report::failure(error),
        });
    }

    // Apart from the game's, so that a bot never holds the token that a window comes back for.
    let tokens = Recording::default_folder().map(|replays| replays.with_file_name("bot-tokens"));
    settings.token = tokens.map(|folder| PlayerToken::kept_in(&folder));
    let mut peer = Peer::connect(&args.server, meeting, rules, settings);
    peer.set_choice(&args.race.car().unwrap_or_default().to_bytes())?;
    let (mut bot, mut most_spectators, mut score) = (None::<Bot>, 0, [0; 2]);
    let mut tenths_received = None;

    while outing.goes_on(peer.phase()) {
        if outing.should_leave() {
            peer.leave();
        }
        peer.set_ready(!outing.should_leave());
        peer.keep_room(args.keep_room || (outing.races == 0 && peer.phase() != Phase::Racing));
        let input_delay = peer.stats().input_delay.into();
        peer.tick(Instant::now(), &mut driver, |rules, seat, state| {
            own_seat.store(seat, Ordering::Relaxed);
            bot.get_or_insert_with(|| args.race.bot(rules, seat).with_delay(input_delay))
                .drive(state)
        });
        if let Some(lobby) = peer.lobby() {
            (most_spectators, score) = (lobby.spectators.max(most_spectators), lobby.score);
        }
        if let Some(transfer) = peer.transfer().filter(|transfer| !transfer.sending)
            && tenths_received.replace(transfer.percent / 10) != Some(transfer.percent / 10)
        {
            tracing::info!("receiving the setup: {}%", transfer.percent);
        }
        if let Some(result) = peer.take_result() {
            outing.add(result);
            bot = None;
        }
    }
    Ok(outing.report(peer.error()).with("spectators", most_spectators).with("score", score))
}

pub fn watch(args: &WatchArgs) -> Result<Report> {
    let recording = args.record.recording(usual_recording())?;
    let mut outing = Outing::begin(args.races)?;
    let mut spectator =
        slipframe_league_client::watch(args.path, &args.server, args.room.clone(), recording);
    while outing.goes_on(spectator.phase()) {
        if outing.should_leave() {
            spectator.leave();
        }
        spectator.tick(Instant::now());
        while !outing.has_had_enough()
            && let Some(result) = spectator.take_result()
        {
            outing.add(result);
        }
    }
    Ok(outing.report(spectator.error()).with("playback", spectator.stats()))
}
