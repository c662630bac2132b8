//! The shot. It winds up first, so the other peer usually knows of it before it exists.

use bytemuck::Zeroable;

use super::SUBSTEPS_PER_SECOND;
use crate::car::{Car, Shot};
use crate::input::QuantizedInput;
use crate::math::{Fixed, Vec2};
use crate::track::Track;
use crate::tuning::Tuning;

pub(super) fn wind_up_and_fire(car: &mut Car, input: QuantizedInput, tuning: &Tuning) {
    let can_fire = !car.is_ghost();
    let weapon = &mut car.weapon;
    weapon.shot_frames = weapon.shot_frames.saturating_sub(1);
    weapon.reload_frames = weapon.reload_frames.saturating_sub(1);
    if weapon.shot_frames == 0 {
        weapon.shot = Shot::zeroed();
    }
    match weapon.wind_up_frames {
        _ if !can_fire => weapon.wind_up_frames = 0,
        0 if input.fire() && weapon.reload_frames == 0 => {
            weapon.wind_up_frames = tuning.wind_up_frames;
        }
        0 => {}
        1 => {
            // It flies where the nose points, even in a drift.
            let speed = car.velocity.dot(car.heading).max(Fixed::ZERO) + tuning.shot_speed;
            weapon.shot = Shot {
                position: car.position,
                velocity: car.heading * speed,
                gate: car.place.gate,
            };
            weapon.shot_frames = tuning.shot_frames;
            weapon.reload_frames = tuning.reload_frames;
            weapon.wind_up_frames = 0;
            car.events.shots = car.events.shots.wrapping_add(1);
        }
        _ => weapon.wind_up_frames -= 1,
    }
}

pub(super) fn fly_and_hit(cars: &mut [Car; 2], track: &Track, tuning: &Tuning) {
    for weapon in cars.iter_mut().map(|car| &mut car.weapon) {
        if weapon.shot_frames != 0 {
            let shot = &mut weapon.shot;
            shot.position += shot.velocity / SUBSTEPS_PER_SECOND;
            shot.gate = track.locate(shot.gate, shot.position).0;
            if !track.holds(shot.gate, shot.position) {
                weapon.shot_frames = 0;
            }
        }
    }
    let hits = [0, 1].map(|seat| {
        cars[seat]
            .shot()
            .is_some_and(|shot| hits(&shot, &cars[1 - seat], track))
    });
    for seat in (0..2).filter(|&seat| hits[seat]) {
        cars[seat].weapon.shot_frames = 0;
        let victim = &mut cars[1 - seat];
        victim.velocity = victim.velocity * tuning.hit_speed_kept;
        victim.stun_frames = tuning.stun_frames;
        victim.events.hits = victim.events.hits.wrapping_add(1);
    }
}

fn hits(shot: &Shot, car: &Car, track: &Track) -> bool {
    if car.is_ghost() || !track.is_same_stretch(shot.gate, car.place.gate) {
        return false;
    }
    let offset = shot.position - car.position;
    (offset - car.axis_nearest(offset)).is_within(Car::RADIUS + Shot::RADIUS, Vec2::ZERO)
}
