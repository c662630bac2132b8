//! Puts a duel's cars side by side again, at speed, where the one that took the point is.

use bytemuck::Zeroable;

use super::{footing, ground, respawn};
use crate::car::{Car, Weapon};
use crate::math::Fixed;
use crate::rules::RaceFrameRules;
use crate::track::Track;

const SPEED: Fixed = Fixed::int(28);
/// Both lanes must be free of obstacles for so many gates, which is most of a second.
const CLEAR_GATES: i32 = 10;
/// How far back a clear place is looked for.
const SEARCHED_GATES: i32 = 40;
/// A driver who has just been moved needs a moment, and cannot take a bend at the limit.
const CAUTION: Fixed = Fixed::lit("0.8");

pub(super) fn side_by_side(rules: &RaceFrameRules, cars: &mut [Car; 2], taker: usize) {
    let (track, from) = (&rules.track, cars[taker].place.progress);
    let clear_gates = |progress: i32| {
        let lane = track.grid_lane(track.wrap(progress));
        let is_clear = |ahead: &i32| {
            [lane, -lane]
                .iter()
                .all(|it| respawn::is_free(track, track.wrap(progress + ahead), *it))
        };
        (0..CLEAR_GATES).take_while(is_clear).count() as i32
    };
    let behind = || (0..SEARCHED_GATES).map(|back| from - back);
    let (progress, speed) = match behind().find(|it| clear_gates(*it) == CLEAR_GATES) {
        Some(progress) => (progress, safe_speed(rules, track.wrap(progress))),
        // Obstacles keep off the grid, so this ends within a lap.
        None => {
            let mut further = (0..track.gate_count() as i32).map(|back| from - back);
            (further.find(|it| clear_gates(*it) > 0).unwrap_or(from), Fixed::ZERO)
        }
    };
    let gate = track.wrap(progress);
    let takers_lane = track.grid_lane(gate) * side_of(track, &cars[taker], &cars[1 - taker]);
    for (seat, car) in cars.iter_mut().enumerate() {
        let lane = if seat == taker { takers_lane } else { -takers_lane };
        ground::set_down(car, track, progress, lane);
        car.velocity = car.heading * speed;
        (car.slipstream, car.ghost_frames, car.stun_frames) = (Fixed::ZERO, 0, 0);
        car.weapon = Weapon { reload_frames: car.weapon.reload_frames, ..Weapon::zeroed() };
    }
    cars[1 - taker].boost_charge = Fixed::ONE;
}

/// The same for both cars, so the one that grips less decides.
fn safe_speed(rules: &RaceFrameRules, gate: u32) -> Fixed {
    let from = rules.track.gate(gate).centre();
    let limits = rules.vehicles.each_ref().map(|vehicle| {
        footing::speed_for_bends(&rules.track, vehicle, gate as usize, from) * CAUTION
    });
    limits[0].min(limits[1]).min(SPEED)
}

/// 1 for the left. The taker keeps to its side, so that it is moved least.
fn side_of(track: &Track, taker: &Car, other: &Car) -> i32 {
    let leftwards = |car: &Car| {
        let gate = track.gate(car.place.gate);
        [gate.offset(car.position), gate.forward().cross(car.heading)].map(Fixed::signum)
    };
    let ([own, own_turn], [theirs, their_turn]) = (leftwards(taker), leftwards(other));
    [own, -theirs, own_turn, -their_turn].into_iter().find(|side| *side != 0).unwrap_or(1)
}
