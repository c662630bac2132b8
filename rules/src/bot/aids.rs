//! Driving aids. They only change a player's input, so the rules and the netcode know nothing of them.

use serde::{Deserialize, Serialize};

use super::driver::{lock_needed, mood, steer};
use super::passage;
use super::stand_in::gate_to_aim_at;
use crate::car::{Car, PlayerStatus};
use crate::frame::footing::speed_for_bends;
use crate::input::QuantizedInput;
use crate::math::Fixed;
use crate::rules::RaceFrameRules;
use crate::state::RaceState;

/// Over a corner's speed, it lifts. This much further over, in m/s, it brakes.
const BRAKING_MARGIN: Fixed = Fixed::ONE;
/// The share of full lock that is the player's, either side of what would keep the car's place across
/// the road. With all of it, a player who reacts late swings from one barrier to the other.
const FREE_LOCK: Fixed = Fixed::lit("0.4");
/// In metres, on top of a bot's.
const EDGE_MARGIN: Fixed = Fixed::lit("1.5");

/// Which aids a player has turned on. Each works without the others.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Aids {
    /// Accelerates, unless the player brakes.
    pub throttle: bool,
    /// Slows down in time for corners.
    pub braking: bool,
    /// Follows bends, and keeps clear of edges and obstacles. The player still chooses the line.
    pub steering: bool,
}

/// Applies one player's [`Aids`].
#[derive(Clone, Copy, Debug)]
pub struct Assistant {
    /// They may change at any time.
    pub aids: Aids,
    seed: u64,
    /// What it gave last.
    held: QuantizedInput,
}

impl Assistant {
    /// Each `seed` steers a little differently, or a league would take two players' laps for copies.
    pub fn new(aids: Aids, seed: u64) -> Self {
        Self { aids, seed, held: QuantizedInput::default() }
    }

    /// The input for the car in `seat`, whose player gives `own`.
    pub fn assist(
        &mut self,
        rules: &RaceFrameRules,
        state: &RaceState,
        seat: usize,
        own: QuantizedInput,
    ) -> QuantizedInput {
        self.held = self.decide(rules, state, seat, own);
        self.held
    }

    fn decide(
        &self,
        rules: &RaceFrameRules,
        state: &RaceState,
        seat: usize,
        own: QuantizedInput,
    ) -> QuantizedInput {
        let (car, mut input) = (state.car(seat), own);
        // A player who backs up is getting out of trouble, and knows best.
        let is_reversing = own.brake() && car.velocity.dot(car.heading) <= Fixed::ZERO;
        if car.status() != PlayerStatus::Racing || is_reversing {
            return own;
        }
        if self.aids.throttle && !own.brake() {
            input = input.with_throttle(true);
        }
        if self.aids.braking {
            let limit =
                speed_for_bends(&rules.track, &rules.vehicles[seat], car.gate(), car.position);
            input = input
                .with_throttle(input.throttle() && car.speed() < limit)
                .with_brake(input.brake() || car.speed() > limit + BRAKING_MARGIN);
        }
        if self.aids.steering {
            input = input.with_steer(steer_within_the_road(
                rules,
                seat,
                car,
                [own, self.held],
                mood(self.seed, car, 0),
            ));
        }
        input
    }
}

fn steer_within_the_road(
    rules: &RaceFrameRules,
    seat: usize,
    car: &Car,
    [own, held]: [QuantizedInput; 2],
    mood: Fixed,
) -> i8 {
    let gate = gate_to_aim_at(&rules.track, car);
    let (right, left) = passage::narrowed(passage::lane_limits(gate), EDGE_MARGIN + mood / 2);
    let wanted = Fixed::ratio(own.steer().into(), QuantizedInput::MAX_STEER.into());
    let aim = |offset| gate.point_at(offset) - car.position;
    let lock = |aim| lock_needed(rules, seat, car, aim);
    // Lock is positive to the right.
    let [to_right, to_left] = [right, left].map(|offset| lock(aim(offset)));
    let in_lane = lock(aim(rules.track.gates()[car.gate()].offset(car.position) + mood / 2));
    let gentle = wanted.clamp(in_lane - FREE_LOCK, in_lane + FREE_LOCK);
    let allowed = gentle.clamp(to_left.min(to_right), to_left.max(to_right));
    // Where that lock leads, to see whether anything is in the way.
    let span = to_right - to_left;
    let share =
        if span.abs() > Fixed::ratio(1, 100) { (allowed - to_left) / span } else { Fixed::HALF };
    let course = aim(left + (right - left) * share);
    match passage::swerve(&rules.track, car, course) {
        clear if clear != course => steer(lock(clear), held),
        _ if allowed == wanted => own.steer(),
        _ => steer(allowed, held),
    }
}
