//! Puts a car back on the road.

use super::{ground, obstacle};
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

/// Whether a car parked at this gate is clear of obstacles, with room to pull away.
pub(super) fn is_free(track: &Track, gate: u32, lane: Fixed) -> bool {
    let (position, heading) = track.parking_spot(gate, lane);
    let spots = [position, position + heading * Car::LENGTH];
    let touches = |it| spots.iter().any(|spot| obstacle::touch(it, *spot, heading).is_some());
    !track.obstacles_near(gate).iter().any(touches)
}

/// The car restarts from rest at least a gate further back, so a respawn never gains ground.
fn respawn(car: &mut Car, track: &Track, tuning: &Tuning) {
    // If the middle is taken, the car keeps to its own side.
    let offset = track.gate(car.place.gate).offset(car.position);
    let own_side = |progress| offset.limit(track.gate(track.wrap(progress)).widest_lane());
    let behind = (1..track.gate_count() as i32).map(|back| car.place.progress - back);
    let mut spots =
        behind.flat_map(|progress| [(progress, Fixed::ZERO), (progress, own_side(progress))]);
    let spot = spots.find(|&(progress, lane)| is_free(track, track.wrap(progress), lane));
    let (progress, lane) = spot.unwrap_or((car.place.progress - 1, Fixed::ZERO));
    ground::set_down(car, track, progress, lane);
    car.ghost_frames = tuning.ghost_frames;
    car.events.respawns = car.events.respawns.wrapping_add(1);
}
