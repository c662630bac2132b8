//! The shot. It winds up first, so the other peer usually knows of it before it exists.

use bytemuck::Zeroable;

use crate::car::{Car, Shot, Weapon};
use crate::input::QuantizedInput;
use crate::math::{Fixed, Vec2};
use crate::track::{Obstacle, Track};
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

pub(super) fn fly_and_hit(cars: &mut [Car; 2], together: bool, track: &Track, tuning: &Tuning) {
    let [one, other] = cars;
    let hits = [
        fly(&mut one.weapon, other, together, track),
        fly(&mut other.weapon, one, together, track),
    ];
    for (victim, _) in [other, one].into_iter().zip(hits).filter(|(_, is_hit)| *is_hit) {
        victim.velocity = victim.velocity * tuning.hit_speed_kept;
        victim.stun_frames = tuning.stun_frames;
        victim.events.hits = victim.events.hits.wrapping_add(1);
    }
}

/// Moves a shot on until it meets something, and says whether that was its target.
fn fly(weapon: &mut Weapon, target: &Car, together: bool, track: &Track) -> bool {
    if weapon.shot_frames == 0 {
        return false;
    }
    let shot = &mut weapon.shot;
    let step = shot.velocity.per_frame();
    shot.position += step;
    // A frame's flight can be longer than a car is wide, so its midpoint is tested too.
    let is_hit = together
        && !target.is_ghost()
        && shot.position.is_within(Car::LENGTH + Fixed::ONE, target.position)
        && track.is_same_stretch(shot.gate, target.place.gate)
        && (touches(shot.position, target) || touches(shot.position - step / 2, target));
    match track.locate(shot.gate, shot.position) {
        Some((gate, _)) if !is_hit && is_in_the_open(track, gate, shot.position, step) => {
            shot.gate = gate
        }
        _ => weapon.shot_frames = 0,
    }
    is_hit
}

fn is_in_the_open(track: &Track, gate: u32, position: Vec2, step: Vec2) -> bool {
    let is_struck = |obstacle: &Obstacle| {
        let reach = obstacle.radius + Shot::RADIUS;
        [position, position - step / 2].iter().any(|at| at.is_within(reach, obstacle.centre))
    };
    track.gate(gate).nearest_barrier(position).0 >= Fixed::ZERO
        && !track.obstacles_near(gate).iter().any(is_struck)
}

fn touches(shot: Vec2, car: &Car) -> bool {
    let offset = shot - car.position;
    (offset - car.axis_nearest(offset)).is_within(Car::RADIUS + Shot::RADIUS, Vec2::ZERO)
}
