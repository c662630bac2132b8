//! A replay's size, and how fast it verifies and seeks. Prints a table for `docs/performance.md`.

mod bots;

use slipframe_rollback::Replay;
use slipframe_rules::{MAX_LAPS, RaceFrameRules, RaceOptions, Track, Tuning};
use std::hint::black_box;
use std::time::{Duration, Instant};

fn main() {
    let tracks = Track::built_in_names().filter_map(Track::built_in);
    let longest = tracks.max_by_key(Track::length_mm).unwrap();
    let options = RaceOptions { laps: MAX_LAPS, weapons: true, ..RaceOptions::default() };
    let rules = RaceFrameRules::new(longest, Tuning::standard(), options).unwrap();
    let [empty, short, hour] = [0, 180, 3600].map(|seconds| bots::race_for(&rules, seconds));

    let verify = fastest_of(9, || {
        drop(black_box(
            Replay::<RaceFrameRules>::from_bytes(short.bytes()).unwrap().verify().unwrap(),
        ))
    });
    let load = fastest_of(3, || drop(black_box(hour.seekable())));
    let seekable = hour.seekable();
    // 61 shares no factor with the keyframe spacing, so every distance from a keyframe is tried.
    let seek = (0..=hour.frames()).step_by(61).map(|frame| {
        fastest_of(3, || {
            black_box(seekable.state_at(frame));
        })
    });

    println!("| figure, on {} | value |\n| --- | --- |", rules.track().name());
    println!(
        "| three minutes of inputs and checksums | {:.1} kB |",
        (short.bytes().len() - empty.bytes().len()) as f64 / 1000.0
    );
    println!("| header, with the track | {:.1} kB |", empty.bytes().len() as f64 / 1000.0);
    println!(
        "| reading and verifying those three minutes | {:.0} times real time |",
        180.0 / verify.as_secs_f64()
    );
    println!("| preparing an hour's replay for seeking | {} ms |", load.as_millis());
    println!("| slowest seek in it | {} µs |", seek.max().unwrap().as_micros());
}

/// The fastest run is the one that other work disturbed least.
fn fastest_of(runs: usize, work: impl Fn()) -> Duration {
    let time = |_| {
        let started = Instant::now();
        work();
        started.elapsed()
    };
    (0..runs).map(time).min().unwrap()
}
