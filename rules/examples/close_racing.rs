//! Measures duels and catch-up with bots, in coupes, on every built-in track:
//! `cargo run --release -p slipframe-rules --example close_racing [SEEDS]`.

use slipframe_rules::BotLevel::{self, Easy, Hard, Medium};
use slipframe_rules::{
    Bot, DuelPeriod, QuantizedInput, RaceFrameRules, RaceMode, RaceOptions, RaceState, Track,
    Tuning,
};

/// Plays every track with every seed. `meddle` sees each frame, and may change seat 0's input.
fn races(
    (mode, levels, seeds): (RaceMode, [BotLevel; 2], u64),
    mut meddle: impl FnMut(&RaceFrameRules, &RaceState, &mut QuantizedInput),
) -> Vec<(RaceFrameRules, RaceState)> {
    let tracks = Track::built_in_names().filter_map(Track::built_in);
    let play = |(track, seed): (Track, u64)| {
        // A duel keeps to the usual grid, so that a seat's advantage would show.
        let swap_grid = mode != RaceMode::Duel && seed % 2 == 1;
        let options = RaceOptions { mode, swap_grid, ..RaceOptions::default() };
        let rules = RaceFrameRules::new(track, Tuning::standard(), options).unwrap();
        let mut bots = [0, 1].map(|seat| Bot::new(&rules, seat, levels[seat], seed));
        let mut state = rules.initial_state();
        while !state.is_over() {
            let mut inputs = bots.each_mut().map(|bot| bot.drive(&state));
            meddle(&rules, &state, &mut inputs[0]);
            state = rules.advance_one_frame(&state, inputs);
        }
        (rules, state)
    };
    tracks.flat_map(|track| (0..seeds).map(move |seed| (track.clone(), seed))).map(play).collect()
}

fn percent(part: usize, whole: usize) -> String {
    let tenths = (part * 1000 + whole / 2) / whole;
    format!("{}.{}%", tenths / 10, tenths % 10)
}

fn won_by_seat_0(ends: &[(RaceFrameRules, RaceState)]) -> String {
    let wins = ends.iter().filter(|(_, end)| end.winner() == Some(0)).count();
    format!("{} of {}", percent(wins, ends.len()), ends.len())
}

fn print_duels(levels: [BotLevel; 2], seeds: u64) {
    let ends = races((RaceMode::Duel, levels, seeds), |_, _, _| {});
    let mut seconds = Vec::from_iter(ends.iter().map(|(_, end)| end.clock_ms() / 1000));
    seconds.sort_unstable();
    let duels = || ends.iter().filter_map(|(rules, end)| rules.duel(end));
    println!(
        "duel, {levels:?}: seat 0 wins {}; {} to {} s, median {}; {} points in all; {} go the full time",
        won_by_seat_0(&ends),
        seconds[0],
        seconds[seconds.len() - 1],
        seconds[seconds.len() / 2],
        duels().map(|duel| duel.rounds()).sum::<u32>(),
        percent(duels().filter(|it| it.period() == DuelPeriod::SuddenDeath).count(), ends.len()),
    );
}

fn print_closeness(mode: RaceMode, level: BotLevel, seeds: u64) {
    let (mut close, mut frames) = (0, 0);
    let ends = races((mode, [level, Hard], seeds), |rules, state, _| {
        (close, frames) = (close + usize::from(rules.lead_mm(state).abs() < 40_000), frames + 1);
    });
    let (wins, close) = (won_by_seat_0(&ends), percent(close, frames));
    println!("{mode}, {level} against hard: wins {wins}; within 40 m on {close} of frames");
}

/// Seat 0 lifts to stay `behind_m` back, until `left_m` of the race remain.
fn print_hanging_back(behind_m: i64, left_m: usize, seeds: u64) {
    let ends = races((RaceMode::CatchUp, [Hard; 2], seeds), |rules, state, input| {
        let (car, track) = (state.car(0), rules.track());
        let gates_left = track.gates().len() - car.gate();
        let lap_left_m = gates_left * track.length_mm() as usize / track.gates().len() / 1000;
        let is_last_lap = car.laps_done() + 1 == u32::from(rules.options().laps);
        let goes_for_it = is_last_lap && lap_left_m <= left_m;
        if !goes_for_it
            && rules.lead_mm(state) > -behind_m * 1000
            && car.speed().to_num::<i32>() > 12
        {
            *input = input.with_throttle(false).with_boost(false);
        }
    });
    println!(
        "hard, {behind_m} m back on purpose until {left_m} m to go: wins {}",
        won_by_seat_0(&ends)
    );
}

fn main() {
    let seeds =
        std::env::args().nth(1).map_or(40, |it| it.parse().expect("give a number of seeds"));
    for levels in [[Hard, Hard], [Medium, Hard], [Easy, Hard]] {
        print_duels(levels, seeds);
    }
    print_closeness(RaceMode::Race, Medium, seeds);
    print_closeness(RaceMode::CatchUp, Medium, seeds);
    print_closeness(RaceMode::CatchUp, Easy, seeds);
    for behind_m in [10, 20, 40] {
        for left_m in [150, 400, 700] {
            print_hanging_back(behind_m, left_m, seeds);
        }
    }
}
