//! Car against obstacle. The barriers come after it, and have the last word.

use super::barrier;
use crate::car::Car;
use crate::math::{Fixed, Vec2};
use crate::track::{Obstacle, Track};
use crate::tuning::Tuning;

/// Undoes only the deepest overlap, so that the order of the obstacles favours neither side.
pub(super) fn resolve(car: &mut Car, track: &Track, tuning: &Tuning) {
    let near = track.obstacles_near(car.place.gate).iter();
    let touches = near.filter_map(|obstacle| touch(obstacle, car.position, car.heading));
    if let Some((depth, normal, on_axis)) = touches.max_by_key(|&(depth, ..)| depth) {
        car.position += normal * depth;
        barrier::bounce(car, on_axis - normal, normal, tuning);
    }
}

/// How deep a car is in an obstacle, the way out, and the nearest point of the car's axis.
pub(super) fn touch(
    obstacle: &Obstacle,
    position: Vec2,
    heading: Vec2,
) -> Option<(Fixed, Vec2, Vec2)> {
    let reach = obstacle.radius + Car::RADIUS;
    if !obstacle.centre.is_within(reach + Car::HALF_AXIS, position) {
        return None;
    }
    let to_obstacle = obstacle.centre - position;
    let on_axis = heading * to_obstacle.dot(heading).limit(Car::HALF_AXIS);
    let away = on_axis - to_obstacle;
    let depth = reach - away.length();
    // An axis through the very middle gives no direction.
    let is_centred = away.is_within(const { Fixed::lit("0.01") }, Vec2::ZERO);
    (depth > Fixed::ZERO)
        .then(|| (depth, if is_centred { -heading } else { away.direction() }, on_axis))
}
