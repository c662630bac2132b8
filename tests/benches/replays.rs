//! A replay's size, and how fast it verifies and seeks. Prints a table for `docs/performance.md`.

use slipframe_rollback::{LocalMatch, Recording, Replay};
use slipframe_rules::{
    Bot, BotLevel, FRAMES_PER_SECOND, MAX_LAPS, RaceFrameRules, RaceOptions, Track, Tuning,
};
use std::hint::black_box;
use std::time::{Duration, Instant};

fn main() {
    let tracks = Track::built_in_names().filter_map(Track::built_in);
    let longest = tracks.max_by_key(Track::length_mm).unwrap();
    let options = RaceOptions { laps: MAX_LAPS, weapons: true, ..RaceOptions::default() };
    let rules = RaceFrameRules::new(longest, Tuning::standard(), options).unwrap();
    let [empty, short, hour] = [0, 180, 3600].map(|seconds| two_bots(&rules, seconds));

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

fn two_bots(rules: &RaceFrameRules, seconds: u32) -> Replay<RaceFrameRules> {
    let mut bots = [0, 1].map(|seat| Bot::new(rules, seat, BotLevel::Hard, 1));
    let mut race = LocalMatch::new(rules.clone(), ["A", "B"].map(String::from), &Recording::Off);
    for _ in 0..seconds * FRAMES_PER_SECOND {
        assert!(!race.is_over(), "the race is too short for this benchmark");
        race.advance(bots.each_mut().map(|bot| bot.drive(race.state())));
    }
    race.finish().replay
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
