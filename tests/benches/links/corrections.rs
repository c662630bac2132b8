//! How far a car is moved when a guess turns out wrong. These races run in memory, so the figures
//! do not depend on the machine.

use crate::bot_race::BotRace;
use crate::print_header;
use slipframe_rules::{RaceState, Track};
use std::time::Duration;

const OUTAGE_RACES: u64 = 840;
const OUTAGE_LINKS: [(u32, u8); 2] = [(60, 0), (150, 1)];
const DELAY_RACES: u64 = 12;
const DELAY_RTTS_MS: [u32; 6] = [30, 60, 100, 150, 200, 300];
const START_FRAME: u32 = 180;
const MINUTE_FRAMES: u32 = 3600;

/// The built-in tracks in turn.
fn track(seed: u64) -> &'static str {
    let names: Vec<_> = Track::built_in_names().collect();
    names[seed as usize % names.len()]
}

/// Too long to end in an outage.
fn race(seed: u64, rtt_ms: u32, input_delay: u8) -> BotRace {
    BotRace::new(track(seed), 99, seed, rtt_ms, input_delay)
}

fn frames_of_three_laps(track: &str) -> u32 {
    let mut race = BotRace::new(track, 3, 0, 0, 0);
    race.run_until(|race| race.results[0].is_some());
    race.confirmed[0].len() as u32 - START_FRAME
}

/// How far `car` was from where `seat` saw it.
fn error_m(race: &mut BotRace, seat: usize, seen: &RaceState, car: usize) -> f64 {
    let frame = seen.frame() as usize;
    race.run_until(|race| race.confirmed[seat].len() > frame);
    let [x, y] = (race.confirmed[seat][frame].car(car).position() - seen.car(car).position())
        .to_num::<f64>();
    x.hypot(y)
}

fn percentile(values: &mut [f64], percent: f64) -> f64 {
    values.sort_by(f64::total_cmp);
    values[(values.len() as f64 * percent / 100.0).ceil() as usize - 1]
}

fn share_over(values: &[f64], limit: f64) -> f64 {
    100.0 * values.iter().filter(|value| **value > limit).count() as f64 / values.len() as f64
}

pub fn print_own_car_moved() {
    print_header(&[
        "round trip",
        "input delay",
        "tracks",
        "not moved at all",
        "after 4 s, 99th percentile",
        "after 20 s, over 2 m",
    ]);
    let lengths: Vec<_> = Track::built_in_names().map(frames_of_three_laps).collect();
    for (rtt_ms, input_delay) in OUTAGE_LINKS {
        // On all tracks and on bare roads, each after 4 s and after 20 s.
        let mut moved_m: [[Vec<f64>; 2]; 2] = Default::default();
        for seed in 0..OUTAGE_RACES {
            let mut race = race(seed, rtt_ms, input_delay);
            let length = lengths[seed as usize % lengths.len()];
            race.run_to_frame(START_FRAME + seed as u32 * length / OUTAGE_RACES as u32);
            race.cut([true; 2]);
            let seen = [4, 16].map(|more_s| {
                race.run_for(Duration::from_secs(more_s));
                [0, 1].map(|seat| race.seen_by(seat).unwrap())
            });
            race.cut([false; 2]);
            let track = Track::built_in(track(seed)).unwrap();
            let is_bare = track.patches().is_empty() && track.obstacles().is_empty();
            for (length, seen) in seen.iter().enumerate() {
                let errors_m = [0, 1].map(|seat| error_m(&mut race, seat, &seen[seat], seat));
                for group in &mut moved_m[..=usize::from(is_bare)] {
                    group[length].extend(errors_m);
                }
            }
        }
        for (tracks, [short, long]) in ["all", "bare road"].into_iter().zip(&mut moved_m) {
            println!(
                "| {rtt_ms} ms | {input_delay} | {tracks} | {:.0}% | {:.2} m | {:.1}% |",
                100.0 - share_over(short, 0.0),
                percentile(short, 99.0),
                share_over(long, 2.0)
            );
        }
    }
}

pub fn print_delay_trade_off() {
    print_header(&["round trip", "delay 0", "1", "2", "3", "4"]);
    for rtt_ms in DELAY_RTTS_MS {
        let cells: Vec<_> = (0..=4)
            .map(|input_delay| {
                let races = (0..DELAY_RACES).map(|seed| race(seed, rtt_ms, input_delay));
                let mut errors_m: Vec<_> = races.flat_map(errors_of_the_other_car).collect();
                format!("{:.1} cm", 100.0 * percentile(&mut errors_m, 99.0))
            })
            .collect();
        println!("| {rtt_ms} ms | {} |", cells.join(" | "));
    }
}

fn errors_of_the_other_car(mut race: BotRace) -> Vec<f64> {
    let seen: Vec<_> = (START_FRAME..START_FRAME + MINUTE_FRAMES)
        .map(|frame| {
            race.run_to_frame(frame);
            race.seen_by(0).unwrap()
        })
        .collect();
    seen.iter().map(|seen| error_m(&mut race, 0, seen, 1)).collect()
}
