//! Measures the window's side of the game. `docs/window.md` has the figures and the commands.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, ensure};
use clap::{Parser, Subcommand};
use cpu_time::{ProcessTime, ThreadTime};
use slipframe::measure::{self, Jumps, percentile};
use slipframe_netcode::racing::RaceFlags;
use slipframe_rules::{FRAMES_PER_SECOND, RaceFrameRules, RaceOptions, Track, Tuning};

#[derive(Parser)]
struct Cli {
    #[command(subcommand)]
    what: Option<What>,
    /// Cargo passes this
    #[arg(long, global = true, hide = true)]
    bench: bool,
}

#[derive(Subcommand)]
enum What {
    /// On-screen jumps with and without smoothing (the default)
    Smoothing,
    /// Time in the game's own systems
    Frames {
        #[arg(long, default_value_t = 60)]
        seconds: u64,
        #[command(flatten)]
        race: RaceFlags,
    },
    /// Time a frame while a point is dragged in the editor
    Drag(RaceFlags),
    /// From a key event to the presented frame, offline and online. Needs a display
    Latency {
        #[arg(long, default_value_t = 100)]
        presses: usize,
        /// One race alone: offline, or online with an input delay of so many frames
        #[arg(long, value_name = "offline|FRAMES")]
        only: Option<String>,
        /// Draw only the cars and the HUD, to spare a software renderer
        #[arg(long)]
        bare: bool,
    },
    /// A real window's memory over twenty online races. Needs Linux and a display
    Memory,
}

fn main() -> anyhow::Result<()> {
    match Cli::parse().what.unwrap_or(What::Smoothing) {
        What::Smoothing => smoothing(),
        What::Frames { seconds, race } => frames(&race, Duration::from_secs(seconds)),
        What::Latency { presses, only: Some(race), bare } => latency(&race, presses, bare),
        What::Latency { only: None, .. } => every_latency(),
        What::Drag(race) => drag(race.rules()?.track()),
        What::Memory => memory(),
    }
}

fn smoothing() -> anyhow::Result<()> {
    for rtt_ms in [150, 250] {
        let mut jumps = Jumps::default();
        let forwards = Track::built_in_names().filter(|name| !name.ends_with("reversed"));
        for track in forwards.filter_map(Track::built_in) {
            let rules = RaceFrameRules::new(track, Tuning::standard(), RaceOptions::default())?;
            (0..3).for_each(|seed| measure::jumps(&rules, rtt_ms, seed, &mut jumps));
        }
        println!("{rtt_ms} ms: {} frames, {} contacts", jumps.frames, jumps.contacts);
        for (name, figure) in [("jump", &jumps.jumps), ("slide", &jumps.slides)] {
            let [smoothed, raw] = figure.worst().map(|metres| metres * 100.0);
            println!(
                "  99th percentile {name}: {raw:.2} cm raw, {smoothed:.2} cm smoothed, ratio {:.2}",
                smoothed / raw
            );
        }
    }
    Ok(())
}

fn frames(race: &RaceFlags, duration: Duration) -> anyhow::Result<()> {
    let times = measure::frame_times(race, duration, || ThreadTime::now().as_duration())?;
    ensure!(!times.busy.is_empty(), "the race did not start");
    println!("{} frames", times.busy.len());
    print_times(&times.busy, &times.elapsed);
    Ok(())
}

fn drag(track: &Track) -> anyhow::Result<()> {
    const FRAMES: u32 = 600;
    for zoom in [1.0, 4.0, 16.0] {
        let times = measure::drag_times(track, zoom, FRAMES, || ProcessTime::now().as_duration())?;
        ensure!(times.new_roads > 0, "the drag gave no road");
        println!("zoom {zoom}: {} of {FRAMES} frames showed a new road", times.new_roads);
        print_times(&times.busy, &times.elapsed);
    }
    Ok(())
}

fn print_times(busy: &[f32], elapsed: &[f32]) {
    for (name, times) in [("processor time", busy), ("elapsed time", elapsed)] {
        let [median, p99, worst] = [0.5, 0.99, 1.0].map(|share| percentile(times, share));
        let mean = mean(times);
        println!(
            "  {name}, ms: mean {mean:.2}, median {median:.2}, 99th percentile {p99:.2}, worst {worst:.2}"
        );
    }
}

/// Each race gets a process, since a process can open only one window.
fn every_latency() -> anyhow::Result<()> {
    for race in ["offline", "0", "1", "2"] {
        let mut again = Command::new(std::env::current_exe()?);
        ensure!(again.args(std::env::args_os().skip(1)).args(["--only", race]).status()?.success());
    }
    Ok(())
}

fn latency(race: &str, presses: usize, bare: bool) -> anyhow::Result<()> {
    const FRAME_MS: f32 = 1000.0 / FRAMES_PER_SECOND as f32;
    let delay = (race != "offline").then(|| race.parse()).transpose()?;
    let measured = measure::latencies(delay, presses, bare)?;
    let times = &measured.key_to_picture;
    ensure!(!times.is_empty(), "the car never answered");
    let [median, p95] = [0.5, 0.95].map(|share| percentile(times, share));
    let [beyond, p95_beyond] =
        [mean(times), p95].map(|ms| ms / FRAME_MS - f32::from(delay.unwrap_or(0)));
    println!(
        "{}: mean {:.1} ms, median {median:.1}, 95th percentile {p95:.1}; \
         frames beyond the input delay: mean {beyond:.2}, 95th percentile {p95_beyond:.2}; \
         drawn at {:.1} Hz",
        delay.map_or("offline".to_owned(), |frames| format!("online, input delay {frames}")),
        mean(times),
        1000.0 / mean(&measured.frame_periods),
    );
    Ok(())
}

fn mean(samples: &[f32]) -> f32 {
    samples.iter().sum::<f32>() / samples.len() as f32
}

fn memory() -> anyhow::Result<()> {
    let home = tempfile::tempdir()?;
    let mut game = Command::new(env!("CARGO_BIN_EXE_slipframe"))
        .args(
            "demo --bot --json --laps 1 --weapons --latency 100 --window 480x270 --max-fps 10"
                .split(' '),
        )
        .envs([("XDG_CONFIG_HOME", home.path()), ("XDG_DATA_HOME", home.path())])
        .stdout(Stdio::piped())
        .spawn()?;
    let results = BufReader::new(game.stdout.take().context("the output is piped")?).lines();
    for (race, _) in (1..=20).zip(results) {
        let status = std::fs::read_to_string(format!("/proc/{}/status", game.id()))?;
        let resident = status
            .lines()
            .find_map(|line| line.strip_prefix("VmRSS:"))
            .context("the game has gone")?;
        println!("after race {race}: {}", resident.trim());
    }
    // A polite signal, so that the demo closes its second window too.
    Command::new("kill").arg(game.id().to_string()).status()?;
    game.wait()?;
    Ok(())
}
