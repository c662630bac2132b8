//! Puts a car back on the road.

use super::ground;
use crate::car::Car;
use crate::input::QuantizedInput;
use crate::math::{Fixed, Vec2};
use crate::track::Track;
use crate::tuning::Tuning;

pub(super) fn when_asked_or_stuck(
    car: &mut Car,
    input: QuantizedInput,
    track: &Track,
    tuning: &Tuning,
) {
    car.ghost_frames = car.ghost_frames.saturating_sub(1);
    // A car that is parked on purpose is left alone.
    let is_stuck =
        input.throttle() != input.brake() && car.velocity.is_within(tuning.stuck_speed, Vec2::ZERO);
    car.stuck_frames = if is_stuck { car.stuck_frames.saturating_add(1) } else { 0 };
    if input.respawn() && car.ghost_frames == 0 || car.stuck_frames >= tuning.stuck_frames {
        respawn(car, track, tuning);
    }
}

/// The car restarts from rest a gate further back, so a respawn never gains ground.
fn respawn(car: &mut Car, track: &Track, tuning: &Tuning) {
    let spot = track.parking_spot(track.previous(car.place.gate), Fixed::ZERO);
    ground::park(car, track, car.place.progress - 1, spot);
    car.velocity = Vec2::ZERO;
    car.spin = Fixed::ZERO;
    car.steering = Fixed::ZERO;
    car.drift = Fixed::ZERO;
    car.stuck_frames = 0;
    car.wrong_way_frames = 0;
    car.ghost_frames = tuning.ghost_frames;
    car.events.respawns = car.events.respawns.wrapping_add(1);
}
