//! Car against car.

use super::impact;
use crate::car::Car;
use crate::math::{Fixed, Vec2};
use crate::rules::RaceFrameRules;
use crate::state::RaceState;
use crate::track::Track;

/// A shallower overlap has too few bits to give a direction.
const LEAST_DEPTH: Fixed = Fixed::lit("0.005");
/// Slower than this against each other, cars close by a third of their width in a frame at most.
const GENTLE_SPEED: Fixed = Fixed::int(40);
/// Cars further apart than this cannot meet within a frame.
const REACH: Fixed = Fixed::int(8);

struct Touch {
    depth: Fixed,
    /// From the first car towards the second.
    normal: Vec2,
    /// From each car's centre to where they touch.
    arms: [Vec2; 2],
}

/// Cars that rush at each other move in half frames, so that they meet before they could cross.
pub(super) fn steps_needed([one, other]: &[Car; 2]) -> i32 {
    let is_rush = one.position.is_within(REACH, other.position)
        && !one.velocity.is_within(GENTLE_SPEED, other.velocity);
    if is_rush { 2 } else { 1 }
}

pub(super) fn overlap([one, other]: &[Car; 2], track: &Track) -> bool {
    are_close(one, other, track) && touch(one, other).is_some()
}

/// Cars on and under a bridge are close on the map, but far apart along the road.
fn are_close(one: &Car, other: &Car, track: &Track) -> bool {
    one.position.is_within(Car::LENGTH, other.position)
        && track.is_same_stretch(one.place.gate, other.place.gate)
}

pub(super) fn resolve(state: &mut RaceState, rules: &RaceFrameRules) {
    let (RaceFrameRules { track, tuning, .. }, [one, other]) = (rules, &state.cars);
    if !are_close(one, other, track) {
        return;
    }
    let Some(Touch { depth, normal, arms }) = touch(one, other) else {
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
    let lightness = rules.vehicles.each_ref().map(|it| Fixed::ratio(100, it.chassis.weight.into()));
    let give = |seat: usize| impact::give(arms[seat], normal, tuning) * lightness[seat];
    let blow =
        closing.max(Fixed::ZERO) * (Fixed::ONE + tuning.contact_bounce) / (give(0) + give(1));
    for (seat, away) in [-normal, normal].into_iter().enumerate() {
        let car = &mut state.cars[seat];
        impact::strike(car, arms[seat], away, blow * lightness[seat], tuning);
        // Overlap is undone by moving the cars, never by adding speed, so it cannot launch them.
        car.position += away * (depth * lightness[seat] / (lightness[0] + lightness[1]));
    }

    if state.contact_quiet_frames == 0 {
        state.contacts = state.contacts.wrapping_add(1);
    }
    state.contact_quiet_frames = tuning.impact_quiet_frames;
}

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
    let normal = if push.dot(between) > Fixed::ZERO { push } else { between }.direction();
    let point = point / weight;
    Some(Touch { depth, normal, arms: [point + half, point - half] })
}
