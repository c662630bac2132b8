//! Moves a car, and keeps it between the barriers.

use super::{ground, impact};
use crate::car::Car;
use crate::math::{Fixed, Vec2};
use crate::track::Track;
use crate::tuning::Tuning;

/// With its centre this far from both barriers, no part of a car can touch one.
const CLEAR: Fixed = Fixed::int(3);
/// Pushing one end out can push the other in.
const PASSES: usize = 2;

pub(crate) struct Overlap {
    pub depth: Fixed,
    /// Out of the barrier, into the road.
    pub normal: Vec2,
    /// From the car's centre to where it touches.
    arm: Vec2,
}

/// Moves the car by `step`, which is shorter than its radius, so it cannot jump a barrier.
pub(super) fn slide(car: &mut Car, step: Vec2, track: &Track, tuning: &Tuning) {
    let before = (car.position, car.place);
    car.position += step;
    ground::follow(car, track);
    for _ in 0..PASSES {
        let Some(overlap) = deepest_overlap(track, car.place.gate, car.position, car.heading)
        else {
            break;
        };
        car.position += overlap.normal * overlap.depth;
        ground::follow(car, track);
        bounce(car, &overlap, tuning);
    }
    // Whatever shape a track file has, a car never leaves it.
    if !track.holds(car.place.gate, car.position) {
        (car.position, car.place) = before;
    }
}

/// Tests the car as three circles, so that the tip of a hairpin cannot poke into its side.
pub(crate) fn deepest_overlap(
    track: &Track,
    gate: u32,
    position: Vec2,
    heading: Vec2,
) -> Option<Overlap> {
    if track.gate(gate).nearest_barrier(position).0 > CLEAR {
        return None;
    }
    let axis = heading * Car::HALF_AXIS;
    [axis, -axis, Vec2::ZERO]
        .into_iter()
        .map(|offset| {
            let centre = position + offset;
            let (clearance, normal) = track
                .gate(track.locate(gate, centre).0)
                .nearest_barrier(centre);
            Overlap {
                depth: (Car::RADIUS - clearance).min(Car::RADIUS),
                normal,
                arm: offset - normal,
            }
        })
        .max_by_key(|overlap| overlap.depth)
        .filter(|overlap| overlap.depth > Fixed::ZERO)
}

fn bounce(car: &mut Car, &Overlap { normal, arm, .. }: &Overlap, tuning: &Tuning) {
    let closing = -car.velocity_at(arm).dot(normal);
    if closing <= Fixed::ZERO {
        return;
    }
    let strength =
        closing * (Fixed::ONE + tuning.barrier_bounce) / impact::give(arm, normal, tuning);
    // Friction acts on the centre. At the nose it would swing the car into the barrier.
    let along = normal.left();
    car.velocity -= along
        * car
            .velocity
            .dot(along)
            .limit(strength * tuning.barrier_friction);
    impact::strike(car, arm, normal, strength, tuning);
}
