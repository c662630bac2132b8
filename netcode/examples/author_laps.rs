//! Searches for a fast lap of built-in tracks, and writes each to `assets/authors`:
//! `cargo run --release -p slipframe-netcode --no-default-features --example author_laps [TRACK]...`
//!
//! The hard bot's lap is cut into stages. A run tries every control through a stage, and of the
//! runs that arrive alike, only the soonest goes on. None may touch a barrier or an obstacle.

use std::collections::BTreeMap;
use std::error::Error;

use slipframe_netcode::racing::time_trial::empty_seat;
use slipframe_rollback::{LocalMatch, Recording};
use slipframe_rules::{
    Bot, BotLevel, CarChoice, CarModel, QuantizedInput, RaceFrameRules, RaceOptions, RaceState,
    Track, Tuning,
};

/// The bot's time through a stage. A player can change the controls this often.
const STAGE_FRAMES: u32 = 11;
const RUNS_KEPT: usize = 900;
/// What a full tank of boost is worth.
const TANK_FRAMES: f32 = 36.0;
/// A run this far behind the best is dropped.
const SLACK_FRAMES: f32 = 75.0;

#[derive(Clone)]
struct Run {
    state: RaceState,
    /// The input through each stage, and for how many frames.
    held: Vec<(QuantizedInput, u32)>,
    /// In frames. Lower is better.
    cost: f32,
}

struct Stage {
    /// The gate at which it ends, or past the last for the finish.
    end: usize,
    bot_speed: f32,
}

fn step(rules: &RaceFrameRules, state: &RaceState, input: QuantizedInput) -> RaceState {
    rules.advance_one_frame(state, [input, empty_seat(state)])
}

/// The gate behind the car, which is 0 on the grid and past the last after the finish.
fn reached(rules: &RaceFrameRules, state: &RaceState) -> usize {
    let (car, gates) = (state.car(0), rules.track().gates().len());
    match car.finish_ms() {
        Some(_) => gates,
        None if car.sector() == 0 && car.gate() > gates / 2 => 0,
        None => car.gate(),
    }
}

fn bot_lap(rules: &RaceFrameRules) -> (u32, Vec<Stage>) {
    let (mut bot, mut state) = (Bot::new(rules, 0, BotLevel::Hard, 0), rules.initial_state());
    let mut stages: Vec<Stage> = Vec::new();
    loop {
        state = step(rules, &state, bot.drive(&state));
        let (end, car) = (reached(rules, &state), state.car(0));
        let is_due = state.frame().is_multiple_of(STAGE_FRAMES) || car.finish_ms().is_some();
        if is_due && end > stages.last().map_or(0, |stage| stage.end) {
            stages.push(Stage { end, bot_speed: car.speed().to_num() });
        }
        if let Some(time_ms) = car.finish_ms() {
            return (time_ms, stages);
        }
    }
}

fn controls(state: &RaceState) -> impl Iterator<Item = QuantizedInput> {
    let (idle, charge) = (QuantizedInput::default(), state.car(0).boost_charge().to_num::<f32>());
    let throttle = idle.with_throttle(true);
    let can_boost = charge > if state.car(0).is_boosting() { 0.0 } else { 0.15 };
    let pedals = [throttle, throttle.with_handbrake(true), idle.with_brake(true)];
    let pedals = pedals.into_iter().chain(can_boost.then_some(throttle.with_boost(true)));
    pedals.flat_map(|pedal| [-7, -3, 0, 3, 7].map(|steer| pedal.with_steer(steer)))
}

/// The state at the stage's end, unless the car hits something or dawdles.
fn drive(
    rules: &RaceFrameRules,
    mut state: RaceState,
    input: QuantizedInput,
    stage: &Stage,
) -> Option<RaceState> {
    for _ in 0..8 * STAGE_FRAMES {
        if reached(rules, &state) >= stage.end {
            let is_quick = state.car(0).speed().to_num::<f32>() > stage.bot_speed * 0.8;
            return is_quick.then_some(state);
        }
        state = step(rules, &state, input);
        if state.car(0).events().impacts > 0 {
            break;
        }
    }
    None
}

/// Which runs count as alike, by speed first, and this one's cost.
fn rate(rules: &RaceFrameRules, state: &RaceState, stage: &Stage) -> ([i32; 5], f32) {
    let (car, gates) = (state.car(0), rules.track().gates());
    let gate = &gates[stage.end % gates.len()];
    let [ahead_x, ahead_y] = gate.forward().to_num::<f32>();
    let along_road = |[x, y]: [f32; 2]| (x * ahead_x + y * ahead_y, y * ahead_x - x * ahead_y);
    let (past, aside) = along_road((car.position() - gate.centre()).to_num());
    let (forward, sideways) = along_road(car.velocity().to_num());
    let (speed, slip) = (car.speed().to_num::<f32>(), car.slip().to_num::<f32>());
    let spin = car.spin().to_num::<f32>();
    let kind = [speed / 2.0, aside / 1.5, sideways.atan2(forward) / 0.1, slip / 4.0, spin / 0.8];
    let boost = car.boost_charge().to_num::<f32>() * TANK_FRAMES;
    let cost = state.frame() as f32 - 60.0 * past / speed - boost - speed * 0.5;
    (kind.map(|value| value.round() as i32), cost)
}

fn advance(rules: &RaceFrameRules, runs: &[Run], stage: &Stage) -> Vec<Run> {
    let mut best: BTreeMap<_, (f32, _, _, _)> = BTreeMap::new();
    for run in runs {
        for input in controls(&run.state) {
            let Some(state) = drive(rules, run.state, input, stage) else { continue };
            let (kind, cost) = rate(rules, &state, stage);
            if best.get(&kind).is_none_or(|(least, ..)| cost < *least) {
                best.insert(kind, (cost, state, input, run));
            }
        }
    }
    let mut arrivals: Vec<_> = best.into_iter().collect();
    arrivals.sort_by(|(_, one), (_, other)| one.0.total_cmp(&other.0));
    let limit = arrivals.first().map_or(0.0, |(_, (cost, ..))| cost + SLACK_FRAMES);
    arrivals.retain(|(_, (cost, ..))| *cost < limit);
    // Each speed and lane gets its share, or runs that will miss the next corner would crowd out
    // those that have braked for it.
    let mut seen = BTreeMap::new();
    arrivals.sort_by_cached_key(|([speed, lane, ..], _)| {
        *seen.entry((*speed, lane.div_euclid(2))).and_modify(|rank| *rank += 1).or_insert(0)
    });
    let extend = |(_, (cost, state, input, run)): (_, (f32, RaceState, _, &Run))| {
        let held = [&run.held[..], &[(input, state.frame() - run.state.frame())]].concat();
        Run { state, held, cost }
    };
    arrivals.into_iter().take(RUNS_KEPT).map(extend).collect()
}

fn search(rules: &RaceFrameRules, stages: &[Stage]) -> Option<Vec<QuantizedInput>> {
    let (idle, grid) = (QuantizedInput::default(), rules.initial_state());
    let state = (0..grid.countdown_frames()).fold(grid, |state, _| step(rules, &state, idle));
    let start = Run { state, held: vec![(idle, state.frame())], cost: 0.0 };
    let runs = stages.iter().fold(vec![start], |runs, stage| advance(rules, &runs, stage));
    let best =
        runs.into_iter().min_by_key(|run| (run.state.car(0).finish_ms(), run.cost as i32))?;
    let frames = |(input, frames)| std::iter::repeat_n(input, frames as usize);
    Some(best.held.into_iter().flat_map(frames).collect())
}

fn write_author_lap(name: &str) -> Result<(), Box<dyn Error>> {
    let track = Track::built_in(name).ok_or(format!("{name:?} is not a built-in track"))?;
    let options = RaceOptions { laps: 1, ..RaceOptions::default() };
    let rules = RaceFrameRules::new(track, Tuning::standard(), options)?;
    let laps = CarModel::ALL.iter().map(|model| {
        let rules = rules.clone().with_cars([CarChoice::new(*model, 0); 2]);
        (bot_lap(&rules), rules)
    });
    let ((bot_ms, stages), rules) = laps.min_by_key(|((ms, _), _)| *ms).ok_or("there is no car")?;
    let mut inputs = search(&rules, &stages).ok_or(format!("no run finished {name}"))?.into_iter();

    let model = rules.cars()[0].model;
    let mut race = LocalMatch::new(rules, ["Author", "Nobody"].map(String::from), &Recording::Off);
    while !race.is_over() {
        race.advance([inputs.next().unwrap_or_default(), empty_seat(race.state())]);
    }
    let result = race.finish();
    let time_ms = result.state.car(0).finish_ms().ok_or("the lap did not play back")?;
    let path = format!("{}/../assets/authors/{name}.slip", env!("CARGO_MANIFEST_DIR"));
    std::fs::write(path, result.replay.bytes())?;
    let share = f64::from(time_ms) / f64::from(bot_ms) * 100.0;
    println!("{name}: {time_ms} ms in the {model}, {share:.1}% of the hard bot's {bot_ms}");
    Ok(())
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut names: Vec<_> = std::env::args().skip(1).collect();
    if names.is_empty() {
        names.extend(Track::built_in_names().map(String::from));
    }
    names.iter().try_for_each(|name| write_author_lap(name))
}
