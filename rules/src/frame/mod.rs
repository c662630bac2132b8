//! One frame, top down. Each step has a file of its own.
//!
//! A step either treats each car alone, or reads both before it writes either. That is what keeps
//! the seats equal.

mod apart;
pub(crate) mod barrier;
mod boost;
pub(crate) mod catch_up;
mod contact;
pub(crate) mod footing;
pub(crate) mod ground;
pub(crate) mod handling;
mod impact;
pub(crate) mod laps;
mod obstacle;
mod points;
mod referee;
mod regroup;
mod respawn;
mod weapon;

use bytemuck::Zeroable;

use self::footing::Footing;
use crate::FRAMES_PER_SECOND;
use crate::car::{Car, PlayerStatus};
use crate::input::QuantizedInput;
use crate::math::Fixed;
use crate::mode::RaceMode;
use crate::rules::RaceFrameRules;
use crate::state::{RacePhase, RaceState};
use crate::track::Track;

impl RaceFrameRules {
    /// Frame 0: both cars at rest on the grid, side by side.
    pub fn initial_state(&self) -> RaceState {
        let mut slots = self.track.grid();
        if self.options.swap_grid {
            slots.reverse();
        }
        let cars = slots.map(|slot| {
            let mut car = Car::zeroed();
            ground::park(&mut car, &self.track, -Track::GRID_GATES_BACK, slot);
            car
        });
        RaceState {
            rules_version: self.version.into(),
            cars,
            countdown_frames: self.tuning.countdown_frames,
            time_limit_frames: self.tuning.time_limit_frames,
            ..RaceState::zeroed()
        }
    }

    /// The only way that a race changes. A race that is over comes back unchanged.
    ///
    /// The state must come from these rules, or have passed [`Self::validate_state`].
    #[must_use]
    pub fn advance_one_frame(&self, state: &RaceState, inputs: [QuantizedInput; 2]) -> RaceState {
        let mut next = *state;
        if !next.is_over() {
            advance(self, &mut next, inputs);
        }
        next
    }
}

fn advance(rules: &RaceFrameRules, state: &mut RaceState, inputs: [QuantizedInput; 2]) {
    state.frame += 1;
    apart::decide(rules, state, inputs);
    if state.phase() == RacePhase::Racing {
        race(rules, state, inputs);
    } else {
        referee::count_down(state);
    }
    referee::decide(state, inputs.map(QuantizedInput::resigns));
}

fn race(rules: &RaceFrameRules, state: &mut RaceState, inputs: [QuantizedInput; 2]) {
    let RaceFrameRules { track, tuning, options, vehicles, .. } = rules;
    state.contact_quiet_frames = state.contact_quiet_frames.saturating_sub(1);
    let together = !state.is_apart();
    boost::feel_slipstream(&mut state.cars, together, track, tuning);
    if options.mode == RaceMode::CatchUp {
        catch_up::feel_tow(rules, state, together);
    }

    let patches_before = state.cars.each_ref().map(|car| car.patch(track));
    for ((car, input), vehicle) in state.cars.iter_mut().zip(inputs).zip(&**vehicles) {
        let input = controls(car, input, track);
        car.impact_quiet_frames = car.impact_quiet_frames.saturating_sub(1);
        car.stun_frames = car.stun_frames.saturating_sub(1);
        respawn::when_asked_or_stuck(car, input, track, tuning);
        boost::charge_and_burn(car, input, &vehicle.tuning);
        handling::drive(car, input, Footing::under(car, track, vehicle), &vehicle.tuning);
        if options.weapons {
            weapon::wind_up_and_fire(car, input, tuning);
        }
    }

    let starts = [state.cars[0].position, state.cars[1].position];
    for car in &mut state.cars {
        car.heading = car.heading.turned(car.spin.per_frame());
    }
    // Half steps round differently, so cars that are apart never take them.
    let steps = if together { contact::steps_needed(&state.cars) } else { 1 };
    for _ in 0..steps {
        for car in &mut state.cars {
            car.position += car.velocity / (steps * FRAMES_PER_SECOND as i32);
        }
        if together {
            contact::resolve(state, rules);
        }
    }

    let mut finishes = [None; 2];
    for (seat, car) in state.cars.iter_mut().enumerate() {
        obstacle::resolve(car, track, tuning);
        barrier::resolve(car, starts[seat], track, tuning);
        ground::survey(car, track);
        boost::count_pad(car, patches_before[seat], track);
        laps::watch_direction(car, track, tuning);
        if !rules.is_duel() {
            finishes[seat] = laps::time(car, starts[seat], state.clock_frames, rules);
        }
    }
    if options.weapons {
        weapon::fly_and_hit(&mut state.cars, together, track, tuning);
    }
    state.clock_frames += 1;
    referee::flag(state, finishes);
    if rules.is_duel() && together {
        points::contest(rules, state);
    }
}

/// A car that has finished ignores its player, and pulls up along the road.
fn controls(car: &Car, input: QuantizedInput, track: &Track) -> QuantizedInput {
    if car.status() == PlayerStatus::Racing {
        return input;
    }
    let road = track.gate(track.wrap(car.place.progress + 3)).forward();
    QuantizedInput::default()
        .with_steer(road.cross(car.heading).times(20) as i8)
        .with_brake(car.velocity.dot(car.heading) > Fixed::int(3))
}
