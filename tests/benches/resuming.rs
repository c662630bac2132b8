//! Rejoining, taking over, and what the network record costs. Prints a table for `docs/performance.md`.
//! Each race is resigned once it has run long enough, and so is logged as not finished.

#[allow(dead_code, reason = "the other benchmarks use the rest")]
mod badlink;
mod bots;

use badlink::{Job, Run, SEEDS, SERVER, number, program, run_all};
use nix::time::{ClockId, clock_gettime};
use slipframe_netcode::racing::Takeover;
use slipframe_rollback::{
    FRAMES_PER_SECOND, InputDelay, LocalMatch, Peer, PeerSettings, PlainDriver, Recording, Replay,
};
use slipframe_rules::{QuantizedInput, RaceFrameRules, RaceOptions, Track, Tuning};
use std::path::Path;
use std::time::{Duration, Instant};

const RACE_S: u32 = 180;
const AWAY_S: u32 = 3;
const RACE: &str = "--track comet --laps 20 --weapons";
const CRASHES: [&str; 3] = ["host", "guest", "ranked player"];
const LINKS: [&str; 2] = ["--rtt 60 --jitter 5 --loss 1", "--rtt 300 --jitter 40 --loss 10"];

fn main() {
    println!("| figure | value |\n| --- | --- |");
    if !std::env::args().any(|word| word == "offline") {
        measure_races();
    }
    measure_offline();
}

fn measure_races() {
    let folder = tempfile::tempdir().unwrap();
    let home = |name: &str, seed: u32| folder.path().join(format!("{name}{seed}").replace(' ', ""));
    let crashes =
        CRASHES.iter().flat_map(|who| SEEDS.map(|seed| crash(who, &home(who, seed), seed)));
    let races = LINKS.iter().map(|link| whole_race(link, &home(link, 0)));
    let runs = run_all(&crashes.chain(races).collect::<Vec<_>>());

    for (who, runs) in CRASHES.iter().zip(runs.chunks(SEEDS.len())) {
        let seconds = SEEDS.map(|seed| seconds_to_drive_again(&home(who, seed)));
        let stalls = runs.iter().map(|run| survivors_stalls(run, who)).sum::<f64>();
        println!(
            "| a restarted {who} drives again after | {seconds:.2?} s; the other stalls {stalls} frames |"
        );
    }
    for link in LINKS {
        let bytes = ["a", "b"]
            .map(|name| home(link, 0).join(format!("{name}.net")).metadata().unwrap().len());
        println!(
            "| a record of three minutes, {link} | {:.1} kB |",
            bytes[0].max(bytes[1]) as f64 / 1000.0
        );
    }
}

fn measure_offline() {
    let folder = tempfile::tempdir().unwrap();
    for seconds in [RACE_S, 3600] {
        let replay = two_bots(seconds);
        let slowest = (0..9).map(|step| take_over(&replay, (replay.frames() - 1) / 8 * step)).max();
        println!(
            "| slowest start of a take-over in {seconds} s of replay | {:.1?} |",
            slowest.unwrap()
        );
    }
    let replay = two_bots(RACE_S);
    for (name, files) in [("no files", None), ("replay, record and journal", Some(folder.path()))] {
        let cost = (0..5).map(|_| cost_of_a_frame(&replay, files)).min().unwrap();
        println!("| a peer's CPU time for a frame, with {name} | {cost:.1?} |");
    }
}

/// The shell's first words for a bot, and then its command.
fn bot(home: &Path, name: &str, flags: &str) -> (String, String) {
    std::fs::create_dir_all(home).unwrap();
    let (home, lab) = (home.display(), program("slipframe-lab"));
    (
        format!("cd '{home}'; export HOME=$PWD; unset XDG_DATA_HOME XDG_CONFIG_HOME;"),
        format!(
            "{lab} peer --json --server {SERVER} --room BENCH --name {name} --record {name}.slip {flags}"
        ),
    )
}

fn crash(who: &str, home: &Path, seed: u32) -> Job {
    let is_ranked = who.starts_with("ranked");
    let peers = ["a", "b"].map(|name| {
        let flags = if is_ranked { format!("--ranked --key {name}.key") } else { RACE.to_owned() };
        let (first, bot) = bot(home, name, &flags);
        if (name == "a") != (who == "host") {
            return format!("{first} exec {bot}");
        }
        format!(
            "{first} {bot} 2> >(tee log >&2) & bot=$!; until grep -qs 'first frame' log; do sleep 0.1; done; \
            sleep {RACE_S}; kill -9 $bot; sleep {AWAY_S}; exec timeout 10 {bot}"
        )
    });
    let link = "--rtt 100 --server-rtt 100 --b-after waiting.for.a.player --limit 240";
    let mut job = Job::new(format!("{link} --seed {seed}"), peers);
    if is_ranked {
        let race = "--ranked-tracks comet --ranked-laps 5";
        job.server =
            format!("cd '{}'; exec {} {race}", home.display(), program("slipframe-league"));
    }
    job
}

fn whole_race(link: &str, home: &Path) -> Job {
    let peers = ["a", "b"].map(|name| {
        let (first, bot) = bot(home, name, RACE);
        format!("{first} exec timeout {} {bot}", RACE_S + 3)
    });
    Job::new(format!("{link} --limit 240"), peers)
}

/// The longest that a car had no controls held, less the time for which its program was dead.
fn seconds_to_drive_again(home: &Path) -> f64 {
    let replay = Replay::<RaceFrameRules>::load(&home.join("a.slip")).unwrap();
    replay.verify().unwrap();
    let late = &replay.inputs()[((RACE_S - 5) * FRAMES_PER_SECOND) as usize..];
    let is_driven = |input: QuantizedInput| input.throttle() || input.brake() || input.steer() != 0;
    let spells = (0..2).flat_map(|seat| late.split(move |pair| is_driven(pair[seat])));
    spells.map(<[_]>::len).max().unwrap() as f64 / f64::from(FRAMES_PER_SECOND) - f64::from(AWAY_S)
}

fn survivors_stalls(run: &Run, who_crashed: &str) -> f64 {
    number(&run.objects(if who_crashed == "host" { "b" } else { "a" })[0], "stalled_frames")
}

fn two_bots(seconds: u32) -> Replay<RaceFrameRules> {
    let options = RaceOptions { laps: 99, weapons: true, ..RaceOptions::default() };
    let track = Track::built_in("comet").unwrap();
    bots::race_for(&RaceFrameRules::new(track, Tuning::standard(), options).unwrap(), seconds)
}

/// From the key to the first new frame.
fn take_over(replay: &Replay<RaceFrameRules>, frame: u32) -> Duration {
    let (folder, started) = (tempfile::tempdir().unwrap(), Instant::now());
    let takeover = Takeover::new(replay, frame).unwrap();
    let recording = Recording::Folder(folder.path().to_owned());
    let mut race = LocalMatch::taking_over(&takeover.opening, Default::default(), &recording);
    race.advance([0, 1].map(|seat| takeover.recorded_driver(seat).drive(race.state()).unwrap()));
    started.elapsed()
}

/// Of all threads, for two peers that play a replay's inputs over 100 ms. The recorder is part of it.
fn cost_of_a_frame(replay: &Replay<RaceFrameRules>, files: Option<&Path>) -> Duration {
    let mut settings = PeerSettings::default();
    (settings.input_delay, settings.conditions.latency_ms) = (InputDelay::Frames(0), 50);
    settings.recording =
        files.map_or(Recording::Off, |folder| Recording::Folder(folder.to_owned()));
    settings.rejoin_folder = files.map(Path::to_owned);
    let cpu_time = || Duration::from(clock_gettime(ClockId::CLOCK_PROCESS_CPUTIME_ID).unwrap());
    let (started, mut now) = (cpu_time(), Instant::now());
    let mut peers = Peer::pair(replay.game().clone(), [settings.clone(), settings]);
    let mut drivers = <[PlainDriver<RaceFrameRules>; 2]>::default();
    let frames = replay.frames() - FRAMES_PER_SECOND;
    while peers[0].current_match().is_none_or(|view| view.frame < frames) {
        now += Duration::from_secs(1) / FRAMES_PER_SECOND;
        for (peer, driver) in peers.iter_mut().zip(&mut drivers) {
            peer.set_ready(true);
            peer.tick(now, driver, |_, seat, state| replay.inputs()[state.frame() as usize][seat]);
        }
    }
    drop(peers);
    (cpu_time() - started) / frames / 2
}
