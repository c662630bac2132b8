//! From controls to velocity and spin.
//!
//! The wheel asks for a rate of turn, the body follows it with some lag, and the tyres pull the
//! velocity after the body as far as grip allows. A slide also turns the nose back towards the
//! velocity, so each steering angle has one slip angle at which it settles. That is why a drift
//! can be held and never becomes a spin.

use super::catch_up;
use super::footing::Footing;
use crate::car::Car;
use crate::input::QuantizedInput;
use crate::math::{Fixed, Vec2};
use crate::tuning::Tuning;

/// Below this speed the slip angle means little, and fades out.
const SLIP_FADE_SPEED: Fixed = Fixed::int(5);
/// Below this speed the brake pedal becomes reverse, and the throttle stops being a brake.
const CREEP_SPEED: Fixed = Fixed::HALF;

/// The car's velocity as its driver feels it.
struct Motion {
    speed: Fixed,
    forward: Fixed,
    leftward: Fixed,
    /// The sine of the angle from the nose to the velocity.
    slip: Fixed,
    footing: Footing,
}

pub(super) fn drive(car: &mut Car, input: QuantizedInput, footing: Footing, tuning: &Tuning) {
    let speed = car.speed();
    let leftward = car.slip();
    let motion = Motion {
        speed,
        forward: car.velocity.dot(car.heading),
        leftward,
        slip: leftward / speed.max(SLIP_FADE_SPEED),
        footing,
    };
    let wants_to_go = input.throttle() || car.is_boosting();
    car.accelerating = u8::from(wants_to_go && !input.brake() && !car.is_stunned());
    car.braking = u8::from(input.handbrake() || input.brake() && motion.forward > CREEP_SPEED);

    turn_wheel(car, input, tuning);
    break_away(car, input, &motion, tuning);
    turn_body(car, &motion, tuning);
    pull_tyres(car, &motion, tuning);
    work_pedals(car, input, &motion, tuning);
    car.velocity = car.velocity.limit(Car::MAX_SPEED);
}

/// The rate of turn that full lock asks for: a fixed circle when slow, a fixed force when fast.
pub(crate) fn full_lock_spin(speed: Fixed, surface_grip: Fixed, tuning: &Tuning) -> Fixed {
    let by_force = tuning.turn_acceleration * surface_grip / speed.max(Fixed::ONE);
    (speed / tuning.turn_radius).min(by_force)
}

/// The wheel takes time to turn, so that tapping a key steers gently.
fn turn_wheel(car: &mut Car, input: QuantizedInput, tuning: &Tuning) {
    let target = Fixed::ONE * i32::from(input.steer()) / i32::from(QuantizedInput::MAX_STEER);
    let is_returning = (target - car.steering).signum() * car.steering.signum() < 0;
    let rate = if is_returning { tuning.steer_return_rate } else { tuning.steer_rate };
    car.steering = car.steering.approach(target, rate.per_frame());
}

/// A drift starts on the handbrake or when the tyres are overloaded, and lasts while the driver
/// steers into it.
fn break_away(car: &mut Car, input: QuantizedInput, motion: &Motion, tuning: &Tuning) {
    let threshold = tuning.breakaway_speed * (Fixed::ONE - car.drift / 2);
    let is_overloaded = motion.leftward * car.steering.signum() > threshold;
    let drifts = motion.forward > tuning.drift_speed && (input.handbrake() || is_overloaded);
    car.drift = car.drift.approach(Fixed::int(drifts.into()), tuning.drift_rate.per_frame());
}

fn turn_body(car: &mut Car, motion: &Motion, tuning: &Tuning) {
    let rolling = if car.is_accelerating() && motion.forward > -tuning.pivot_speed {
        motion.forward.max(tuning.pivot_speed)
    } else {
        motion.forward
    };
    let full_lock =
        full_lock_spin(rolling.abs(), motion.footing.turn, tuning) + tuning.drift_spin * car.drift;
    let wanted =
        (tuning.self_alignment * motion.slip - car.steering * full_lock) * rolling.signum();
    let change = (wanted - car.spin) * tuning.spin_response.per_frame();
    car.spin = (car.spin + change).limit(Car::MAX_SPIN);
}

fn pull_tyres(car: &mut Car, motion: &Motion, tuning: &Tuning) {
    let slide = motion.leftward.abs();
    let load = if car.is_braking() { tuning.braking_grip } else { Fixed::ONE };
    let traction = motion.footing.grip * load;
    let mut force = (slide * tuning.tyre_stiffness).min(tuning.grip * traction);
    if car.drift > Fixed::ZERO {
        // In a drift the force grows with the angle, so that the wheel still chooses the line.
        let angle = motion.slip.abs().share_of(tuning.drift_slip);
        force = force.lerp(tuning.drift_grip * traction * angle, car.drift);
    }
    let pull = force.per_frame().min(slide);
    let carried = pull * motion.slip.abs() * tuning.slide_carry;
    let change = Vec2::new(carried * motion.forward.signum(), -pull * motion.leftward.signum());
    car.velocity += car.heading.rotate(change);
}

fn work_pedals(car: &mut Car, input: QuantizedInput, motion: &Motion, tuning: &Tuning) {
    let pace = motion.speed / tuning.top_speed;
    let shelter = tuning.slipstream_shelter * car.slipstream;
    let mut slowing = tuning.engine * pace * pace * (Fixed::ONE - shelter);
    let mut thrust = Fixed::ZERO;

    if input.brake() {
        if motion.forward > CREEP_SPEED {
            slowing += tuning.brake * motion.footing.grip;
        } else if motion.forward > -tuning.reverse_speed {
            thrust = -tuning.reverse;
        }
    } else if !car.is_accelerating() {
        slowing += tuning.engine_braking;
    } else {
        thrust =
            tuning.engine + tuning.boost * i32::from(car.is_boosting()) + catch_up::PULL * car.tow;
        if motion.forward < -CREEP_SPEED {
            thrust = thrust.max(tuning.brake);
        }
    }
    if input.handbrake() {
        slowing += tuning.handbrake;
    }
    slowing += motion.speed * motion.footing.drag;
    if !input.brake() {
        thrust += motion.footing.push;
    }

    car.velocity -= car.velocity * slowing.per_frame().share_of(motion.speed);
    car.velocity += car.heading * thrust.per_frame();
}
