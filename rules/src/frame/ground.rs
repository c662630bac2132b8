//! Notes what is under a car.

use crate::car::Car;
use crate::math::Vec2;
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
