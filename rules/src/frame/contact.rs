//! Car against car.

use super::{barrier, impact};
use crate::car::Car;
use crate::math::{Fixed, Vec2};
use crate::state::RaceState;
use crate::track::Track;
use crate::tuning::Tuning;

struct Touch {
    depth: Fixed,
    /// From the first car towards the second.
    normal: Vec2,
    /// From each car's centre to where they touch.
    arms: [Vec2; 2],
}

pub(super) fn resolve(state: &mut RaceState, track: &Track, tuning: &Tuning) {
    let [one, other] = &state.cars;
    // Cars on and under a bridge are close on the map, but far apart along the road.
    if !one.position.is_within(Car::LENGTH, other.position)
        || !track.is_same_stretch(one.place.gate, other.place.gate)
    {
        return;
    }
    let Some(Touch {
        depth,
        normal,
        arms,
    }) = touch(one, other)
    else {
        return;
    };
    if one.is_ghost() || other.is_ghost() {
        // A ghost turns solid only once it is clear.
        for car in state.cars.iter_mut().filter(|car| car.ghost_frames == 1) {
            car.ghost_frames = 2;
        }
        return;
    }

    let closing = (one.velocity_at(arms[0]) - other.velocity_at(arms[1])).dot(normal);
    let give = impact::give(arms[0], normal, tuning) + impact::give(arms[1], normal, tuning);
    let strength = closing.max(Fixed::ZERO) * (Fixed::ONE + tuning.contact_bounce) / give;
    for ((car, arm), away) in state.cars.iter_mut().zip(arms).zip([-normal, normal]) {
        impact::strike(car, arm, away, strength, tuning);
        // Overlap is undone by moving the cars, never by adding speed, so it cannot launch them.
        barrier::slide(car, away * (depth / 2).min(MAX_PUSH), track, tuning);
    }

    if state.contact_quiet_frames == 0 {
        state.contacts = state.contacts.wrapping_add(1);
    }
    state.contact_quiet_frames = tuning.impact_quiet_frames;
}

/// Under a car's radius, as `barrier::slide` needs.
const MAX_PUSH: Fixed = Fixed::lit("0.75");

/// Tests each end of each car against the other's axis, and averages what overlaps by depth.
/// A sum has no first term, so neither seat is favoured, and cars side by side meet in the middle.
fn touch(one: &Car, other: &Car) -> Option<Touch> {
    let between = other.position - one.position;
    let half = between / 2;
    let (mut depth, mut weight) = (Fixed::ZERO, Fixed::ZERO);
    let (mut push, mut point) = (Vec2::ZERO, Vec2::ZERO);
    for (car, centre, target, sign) in [(one, -half, other, 1), (other, half, one, -1)] {
        let axis = car.heading * Car::HALF_AXIS;
        for end in [centre + axis, centre - axis] {
            let gap = target.axis_nearest(end + centre) - centre - end;
            if gap.is_within(Car::WIDTH, Vec2::ZERO) {
                let overlap = Car::WIDTH - gap.length();
                depth = depth.max(overlap);
                weight += overlap;
                push += gap * overlap * sign;
                point += (end + gap / 2) * overlap;
            }
        }
    }
    if depth < LEAST_DEPTH {
        return None;
    }
    // Axes that already cross give no useful direction, but the centres do.
    let normal = if push.dot(between) > Fixed::ZERO {
        push
    } else {
        between
    }
    .direction();
    let point = point / weight;
    Some(Touch {
        depth,
        normal,
        arms: [point + half, point - half],
    })
}

/// A shallower overlap has too few bits to give a direction.
const LEAST_DEPTH: Fixed = Fixed::lit("0.005");
