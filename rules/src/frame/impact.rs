//! What a blow does to a car, whether from a barrier or the other car.

use crate::car::Car;
use crate::math::{Fixed, Vec2};
use crate::tuning::Tuning;

/// How readily the point at `arm` gives way along `normal`: 1 at the centre, more at the ends,
/// where the car can also turn.
pub(super) fn give(arm: Vec2, normal: Vec2, tuning: &Tuning) -> Fixed {
    let lever = arm.cross(normal);
    Fixed::ONE + lever * lever / tuning.inertia
}

/// Applies a blow of `strength` m/s along `normal`, at `arm` from the car's centre.
#[inline]
pub(super) fn strike(car: &mut Car, arm: Vec2, normal: Vec2, strength: Fixed, tuning: &Tuning) {
    car.velocity = (car.velocity + normal * strength).limit(Car::MAX_SPEED);
    car.spin = (car.spin + arm.cross(normal) * strength / tuning.inertia).limit(Car::MAX_SPIN);

    let events = &mut car.events;
    let is_news = car.impact_quiet_frames == 0 || strength / 2 > events.impact_strength;
    if strength >= tuning.impact_threshold && is_news {
        events.impacts = events.impacts.wrapping_add(1);
        events.impact_strength = strength;
        events.impact_position = car.position + arm;
        car.impact_quiet_frames = tuning.impact_quiet_frames;
    }
}
