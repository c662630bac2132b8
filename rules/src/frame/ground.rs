//! Keeps a car's place on the track up to date.

use crate::car::Car;
use crate::track::Track;

/// Follows the car from gate to gate. It can only get somewhere by way of every gate between,
/// so no part of a lap can be skipped.
pub(crate) fn follow(car: &mut Car, track: &Track) {
    let (gate, passed) = track.locate(car.place.gate, car.position);
    car.place.gate = gate;
    car.place.progress += passed;
}

/// Notes what is under the car.
pub(crate) fn survey(car: &mut Car, track: &Track) {
    let gate = track.gate(car.place.gate);
    let past = gate.ahead(car.position);
    let short = -track.gate(track.next(car.place.gate)).ahead(car.position);
    car.place.along = past.share_of(past + short);
    car.surface = gate.surface_at(car.position) as u8;
    car.level = gate.level();
}
