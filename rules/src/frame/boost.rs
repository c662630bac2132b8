//! The ways back into a race: the slipstream, and the boost that it and drifting charge.

use super::catch_up;
use crate::car::Car;
use crate::input::QuantizedInput;
use crate::math::Fixed;
use crate::track::{PatchKind, Surface, Track};
use crate::tuning::Tuning;

pub(super) fn feel_slipstream(cars: &mut [Car; 2], together: bool, track: &Track, tuning: &Tuning) {
    let [one, other] = &*cars;
    let depths = if together && track.is_same_stretch(one.place.gate, other.place.gate) {
        [depth_in_wake(one, other, tuning), depth_in_wake(other, one, tuning)]
    } else {
        [Fixed::ZERO; 2]
    };
    for (car, depth) in cars.iter_mut().zip(depths) {
        car.slipstream = car.slipstream.approach(depth, tuning.slipstream_rate.per_frame());
    }
}

/// 1 in the heart of the wake, fading to 0 over the outer half of its length and width.
fn depth_in_wake(car: &Car, leader: &Car, tuning: &Tuning) -> Fixed {
    let to_leader = leader.position - car.position;
    let follows = to_leader.dot(car.heading) > Fixed::ZERO
        && leader.velocity.dot(car.heading) > tuning.slipstream_speed;
    if !follows || leader.is_ghost() {
        return Fixed::ZERO;
    }

    let fade = |distance: Fixed, reach: Fixed| (reach - distance.abs()).share_of(reach / 2);
    fade(car.heading.dot(to_leader), tuning.slipstream_length)
        * fade(car.heading.cross(to_leader), tuning.slipstream_half_width)
}

pub(super) fn charge_and_burn(car: &mut Car, input: QuantizedInput, tuning: &Tuning) {
    let needed = if car.is_boosting() { Fixed::ZERO } else { tuning.boost_minimum };
    let burns = input.boost() && !input.brake() && !car.is_stunned() && car.boost_charge > needed;
    if burns && !car.is_boosting() {
        car.events.boosts = car.events.boosts.wrapping_add(1);
    }
    car.boosting = burns.into();

    let rate = if burns {
        -tuning.boost_drain
    } else {
        tuning.drift_charge * drift_depth(car, tuning)
            + tuning.slipstream_charge * car.slipstream
            + catch_up::CHARGE * car.tow
    };
    car.boost_charge = (car.boost_charge + rate.per_frame()).clamp(Fixed::ZERO, Fixed::ONE);
}

/// Driving onto a pad counts as lighting a boost, so that a view can sound it once.
pub(super) fn count_pad(car: &mut Car, before: Option<PatchKind>, track: &Track) {
    let pad = Some(PatchKind::BoostPad);
    if before != pad && car.patch(track) == pad {
        car.events.boosts = car.events.boosts.wrapping_add(1);
    }
}

/// Only a real slide on the road earns boost: not a straight line on the handbrake.
fn drift_depth(car: &Car, tuning: &Tuning) -> Fixed {
    if car.drift == Fixed::ZERO || car.surface() == Surface::RunOff {
        return Fixed::ZERO;
    }
    car.drift * car.slip().abs().share_of(car.velocity.dot(car.heading) * tuning.drift_slip)
}
