//! Notes what is under a car.

use crate::car::Car;
use crate::math::{Fixed, Vec2};
use crate::track::Track;

pub(super) fn survey(car: &mut Car, track: &Track) {
    let gate = track.gate(car.place.gate);
    let past = gate.ahead(car.position);
    let short = -track.gate(track.next(car.place.gate)).ahead(car.position);
    car.place.along = past.share_of(past + short);
    car.surface = gate.surface_at(car.position) as u8;
    car.level = gate.level();
}

/// Sets a car down at one of the track's parking spots, `progress` gates from the start line.
pub(crate) fn park(car: &mut Car, track: &Track, progress: i32, spot: (Vec2, Vec2)) {
    (car.position, car.heading) = spot;
    car.place.progress = progress;
    car.place.gate = track.wrap(progress);
    survey(car, track);
}

/// Parks a car that was under way, at rest and with its wheel straight.
pub(super) fn set_down(car: &mut Car, track: &Track, progress: i32, lane: Fixed) {
    park(car, track, progress, track.parking_spot(track.wrap(progress), lane));
    car.velocity = Vec2::ZERO;
    car.spin = Fixed::ZERO;
    car.steering = Fixed::ZERO;
    car.drift = Fixed::ZERO;
    car.stuck_frames = 0;
    car.wrong_way_frames = 0;
}
