//! Keeps a car between the barriers.
//!
//! A barrier is a half-plane, not a thin wall. However far a frame carries a car into one, the car
//! is on the wrong side of it and is pushed back, so nothing tunnels.

use super::impact;
use crate::car::Car;
use crate::math::{Fixed, Vec2};
use crate::track::{Gate, Track};
use crate::tuning::Tuning;

/// With its centre this far from both barriers, no part of a car can touch one.
const CLEAR: Fixed = Fixed::lit("2.8");
const MAX_PUSH: Fixed = Fixed::int(3);
/// Sliding along a straight barrier, the middle is as close as the ends. That is no third touch.
const SLACK: Fixed = Fixed::lit("0.02");

/// A place between the barriers.
pub(crate) struct Spot {
    pub position: Vec2,
    pub gate: u32,
    /// Gates passed on the way there, or minus those passed backwards.
    pub passed: i32,
}

/// Settles a car that has moved from `start`, and follows it from gate to gate. It only gets
/// anywhere by way of every gate between, so no part of a lap can be skipped.
pub(super) fn resolve(car: &mut Car, start: Vec2, track: &Track, tuning: &Tuning) {
    let (gate, position, heading) = (car.place.gate, car.position, car.heading);
    match fit(track, gate, position, heading, |arm, normal| bounce(car, arm, normal, tuning)) {
        Some(spot) => {
            car.position = spot.position;
            car.place.gate = spot.gate;
            car.place.progress += spot.passed;
        }
        // Whatever shape a track file has, a car never leaves it.
        None => (car.position, car.velocity) = (start, car.velocity / 2),
    }
}

/// Pushes a car's shape out of the barriers near `gate`, as three circles: both ends, and the
/// middle, where the tip of a hairpin could poke in. `on_touch` gets the way from the car's centre
/// to each touch, and the barrier's normal.
pub(crate) fn fit(
    track: &Track,
    gate: u32,
    mut position: Vec2,
    heading: Vec2,
    mut on_touch: impl FnMut(Vec2, Vec2),
) -> Option<Spot> {
    let measure = |from: u32, point: Vec2| {
        let (gate, passed) = track.locate(from, point)?;
        let (clearance, normal) = track.gate(gate).nearest_barrier(point);
        Some((Spot { position: point, gate, passed }, clearance, normal))
    };
    let (mut spot, mut clearance, mut normal) = measure(gate, position)?;
    if clearance > CLEAR {
        return Some(spot);
    }
    let axis = heading * Car::HALF_AXIS;
    for end in [axis, -axis] {
        let (_, clearance, normal) = measure(spot.gate, position + end)?;
        if clearance < Car::RADIUS {
            position += normal * (Car::RADIUS - clearance).min(MAX_PUSH);
            on_touch(end - normal, normal);
        }
    }
    if position != spot.position {
        (spot, clearance, normal) = measure(gate, position)?;
    }
    if clearance < Car::RADIUS - SLACK {
        on_touch(-normal, normal);
        (spot, clearance, _) =
            measure(gate, position + normal * (Car::RADIUS - clearance).min(MAX_PUSH))?;
    }
    (clearance >= Fixed::ZERO).then_some(spot)
}

pub(super) fn bounce(car: &mut Car, arm: Vec2, normal: Vec2, tuning: &Tuning) {
    let closing = -car.velocity_at(arm).dot(normal);
    if closing <= Fixed::ZERO {
        return;
    }
    let strength =
        closing * (Fixed::ONE + tuning.barrier_bounce) / impact::give(arm, normal, tuning);
    // Friction acts on the centre. At the nose it would swing the car into the barrier.
    let along = normal.left();
    car.velocity -= along * car.velocity.dot(along).limit(strength * tuning.barrier_friction);
    impact::strike(car, arm, normal, strength, tuning);
}

/// For drawing `car` somewhere near where it is: `position`, or as close to it as the car
/// could slide without crossing a barrier.
pub fn keep_inside(track: &Track, car: &Car, position: Vec2) -> Vec2 {
    const STEP: Fixed = Fixed::HALF;
    const MAX_STEPS: usize = 160;
    if !position.is_within(Fixed::int(1000), car.position) {
        return car.position;
    }
    // A view may still hold a car from the race before, on another track.
    let (mut gate, mut reached) = (car.place.gate, car.position);
    let centre = track.gates().get(gate as usize).map(Gate::centre);
    if !centre.is_some_and(|centre| centre.is_within(Fixed::int(100), reached)) {
        return position;
    }
    for _ in 0..MAX_STEPS {
        let wanted = reached + (position - reached).limit(STEP);
        match fit(track, gate, wanted, car.heading, |_, _| {}) {
            Some(spot) if spot.position != reached => (gate, reached) = (spot.gate, spot.position),
            _ => break,
        }
    }
    reached
}
