//! `bench`: what a frame and a rollback cost on this machine.

use std::hint::black_box;
use std::time::{Duration, Instant};

use serde_json::json;
use slipframe_netcode::racing::load_track;
use slipframe_rules::{
    Bot, BotLevel, FRAMES_PER_SECOND, MAX_LAPS, QuantizedInput, RaceFrameRules, RaceOptions,
    RaceState, Scale, Tuning,
};

use crate::output::{Report, progress_bar};

const ROLLBACK_FRAMES: usize = 30;
/// The race that is recorded, and then played over and over.
const RECORDED_FRAMES: usize = 7200;
/// The median round is reported, so that another program's burst of work does not count.
const ROUNDS: usize = 5;
/// Progress is shown between batches of this many jobs, while the clock is stopped.
const BATCH: usize = 5000;

#[derive(clap::Args)]
pub struct BenchArgs {
    /// A built-in track, or a track file
    #[arg(long, value_name = "NAME|FILE", default_value = "oval")]
    track: String,
    /// Resize the track by this factor
    #[arg(long, value_name = "X", default_value_t)]
    scale: Scale,
    /// How many frames to time
    #[arg(long, value_name = "N", default_value_t = 100_000)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=100_000_000))]
    frames: u32,
}

type Step = (RaceState, [QuantizedInput; 2]);

pub fn run(args: &BenchArgs) -> anyhow::Result<Report> {
    let options = RaceOptions { laps: MAX_LAPS, weapons: true, ..RaceOptions::default() };
    let rules =
        RaceFrameRules::new(load_track(&args.track, args.scale)?, Tuning::standard(), options)?;
    let race = record(&rules);
    let frames = args.frames as usize;

    let ns_per_frame = median_ns("Timing frames", frames, race.iter(), |(state, inputs)| {
        black_box(rules.advance_one_frame(black_box(state), *inputs));
    });
    let mut saves = [(rules.initial_state(), 0); ROLLBACK_FRAMES];
    let ns_per_rollback = median_ns(
        "Timing rollbacks",
        frames / ROLLBACK_FRAMES,
        race.chunks_exact(ROLLBACK_FRAMES),
        |steps| {
            let mut state = black_box(steps[0].0);
            for (save, &(_, inputs)) in saves.iter_mut().zip(steps) {
                state = rules.advance_one_frame(&state, inputs);
                *save = (state, state.checksum());
            }
            black_box(&saves);
        },
    );

    let (name, state_bytes) = (rules.track().name(), size_of::<RaceState>());
    let percent = ns_per_rollback as f64 * f64::from(FRAMES_PER_SECOND) / 1e7;
    let mut text = format!(
        "Two bots with weapons on {name}\n\
         A frame: {ns_per_frame} ns\n\
         A rollback of {ROLLBACK_FRAMES} frames, with saves and checksums: {ns_per_rollback} ns, {percent:.2}% of a frame\n\
         The state: {state_bytes} bytes"
    );
    if cfg!(debug_assertions) {
        text += "\nThis is a debug build. A release build is faster.";
    }
    let json = json!({
        "track": name,
        "frames": frames,
        "ns_per_frame": ns_per_frame,
        "ns_per_rollback": ns_per_rollback,
        "state_bytes": state_bytes,
    });
    Ok(Report::new(text, json))
}

/// The racing frames only: the countdown costs next to nothing, and the bots are not timed.
fn record(rules: &RaceFrameRules) -> Vec<Step> {
    let mut bots = [0, 1].map(|seat| Bot::new(rules, seat, BotLevel::Hard, 1));
    let mut state = rules.initial_state();
    let mut race = Vec::new();
    while race.len() < RECORDED_FRAMES && !state.is_over() {
        let inputs = bots.each_mut().map(|bot| bot.drive(&state));
        if state.countdown_frames() == 0 {
            race.push((state, inputs));
        }
        state = rules.advance_one_frame(&state, inputs);
    }
    race
}

/// The time of one job, over about `count` of them.
fn median_ns<T>(
    doing: &'static str,
    count: usize,
    jobs: impl Iterator<Item = T> + Clone,
    mut work: impl FnMut(T),
) -> u64 {
    let per_round = count.div_ceil(ROUNDS).max(1);
    let mut jobs = jobs.cycle();
    let progress = progress_bar(doing, (per_round * ROUNDS) as u64);
    let mut rounds = [(); ROUNDS].map(|()| {
        let mut spent = Duration::ZERO;
        for done in (0..per_round).step_by(BATCH) {
            let (batch, start) = (BATCH.min(per_round - done), Instant::now());
            jobs.by_ref().take(batch).for_each(&mut work);
            spent += start.elapsed();
            progress.inc(batch as u64);
        }
        (spent.as_nanos() / per_round as u128) as u64
    });
    rounds.sort_unstable();
    rounds[ROUNDS / 2]
}
