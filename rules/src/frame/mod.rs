//! One frame, top down. Each step has a file of its own.
//!
//! A step either treats each car alone, or reads both before it writes either. That is what keeps
//! the seats equal.

pub(crate) mod barrier;
mod boost;
mod contact;
pub(crate) mod ground;
pub(crate) mod handling;
mod impact;
pub(crate) mod laps;
mod referee;
mod respawn;
mod weapon;

use crate::FRAMES_PER_SECOND;
use crate::car::{Car, PlayerStatus};
use crate::input::QuantizedInput;
use crate::rules::RaceFrameRules;
use crate::state::{RacePhase, RaceState};

/// Cars move in half frames, so that even head-on at top speed they meet before they cross.
const SUBSTEPS: i32 = 2;
const SUBSTEPS_PER_SECOND: i32 = SUBSTEPS * FRAMES_PER_SECOND as i32;

pub(crate) fn advance(rules: &RaceFrameRules, state: &mut RaceState, inputs: [QuantizedInput; 2]) {
    state.frame += 1;
    if state.phase() == RacePhase::Racing {
        race(rules, state, inputs);
    } else {
        referee::count_down(state);
    }
    referee::decide(state, inputs.map(QuantizedInput::resigns));
}

fn race(rules: &RaceFrameRules, state: &mut RaceState, inputs: [QuantizedInput; 2]) {
    let RaceFrameRules {
        track,
        tuning,
        options,
    } = rules;
    state.contact_quiet_frames = state.contact_quiet_frames.saturating_sub(1);
    boost::feel_slipstream(&mut state.cars, track, tuning);

    for (car, input) in state.cars.iter_mut().zip(inputs) {
        let input = controls(car, input);
        car.impact_quiet_frames = car.impact_quiet_frames.saturating_sub(1);
        car.stun_frames = car.stun_frames.saturating_sub(1);
        respawn::when_asked_or_stuck(car, input, track, tuning);
        boost::charge_and_burn(car, input, tuning);
        handling::drive(car, input, tuning);
        if options.weapons {
            weapon::wind_up_and_fire(car, input, tuning);
        }
    }

    let starts = state.cars.each_ref().map(|car| car.position);
    for _ in 0..SUBSTEPS {
        for car in &mut state.cars {
            car.heading = car.heading.turned(car.spin / SUBSTEPS_PER_SECOND);
            barrier::slide(car, car.velocity / SUBSTEPS_PER_SECOND, track, tuning);
        }
        contact::resolve(state, track, tuning);
        if options.weapons {
            weapon::fly_and_hit(&mut state.cars, track, tuning);
        }
    }

    let finishes = [0, 1].map(|seat| {
        let car = &mut state.cars[seat];
        ground::survey(car, track);
        laps::watch_direction(car, track, tuning);
        laps::time(car, starts[seat], state.clock_frames, rules)
    });
    state.clock_frames += 1;
    referee::flag(state, finishes);
}

/// A car that has finished ignores its player and pulls up.
fn controls(car: &Car, input: QuantizedInput) -> QuantizedInput {
    match car.status() {
        PlayerStatus::Racing => input,
        _ => QuantizedInput::default().with_handbrake(true),
    }
}
