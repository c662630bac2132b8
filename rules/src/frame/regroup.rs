//! Puts a duel's cars side by side again, at speed.
//!
//! The place is chosen as the point begins, so that no rollback can move it once it is shown.

use bytemuck::Zeroable;

use super::{footing, ground, respawn};
use crate::FRAMES_PER_SECOND;
use crate::car::{Car, Weapon};
use crate::duel::Duel;
use crate::math::Fixed;
use crate::rules::RaceFrameRules;
use crate::state::RaceState;
use crate::track::Track;

const SPEED: Fixed = Fixed::int(28);
/// For that speed, both lanes must be free of obstacles for so many gates, which is most of a second.
const CLEAR_GATES: i32 = 10;
/// How far back a clearer place is looked for.
const SEARCHED_GATES: i32 = 20;
/// A driver who has just been moved needs a moment, and cannot take a bend at the limit.
const CAUTION: Fixed = Fixed::lit("0.8");

/// About where the taker will have got to. A fast car is likely to brake, and a slow one to speed up.
pub(super) fn choose_place(track: &Track, state: &mut RaceState, taker: usize) {
    let (car, other) = (&state.cars[taker], &state.cars[1 - taker]);
    let wind_up_ms = i64::from(Duel::WIND_UP_FRAMES) * 1000 / i64::from(FRAMES_PER_SECOND);
    let run_mm = ((car.speed() + SPEED) / 2).times(wind_up_ms);
    state.duel.regroup_at = car.place.progress + (run_mm / track.gate_mm()) as i32;
    state.duel.takers_side = side_of(track, car, other) as i8;
}

pub(super) fn side_by_side(rules: &RaceFrameRules, cars: &mut [Car; 2], duel: &Duel, taker: usize) {
    let track = &rules.track;
    let (progress, lane, clear_gates) = clearest_place(track, duel.regroup_at);
    let speed = safe_speed(rules, track.wrap(progress)).min(SPEED * clear_gates / CLEAR_GATES);
    let takers_lane = lane * i32::from(duel.takers_side);
    for (seat, car) in cars.iter_mut().enumerate() {
        let lane = if seat == taker { takers_lane } else { -takers_lane };
        ground::set_down(car, track, progress, lane);
        car.velocity = car.heading * speed;
        (car.slipstream, car.ghost_frames, car.stun_frames) = (Fixed::ZERO, 0, 0);
        car.weapon = Weapon { reload_frames: car.weapon.reload_frames, ..Weapon::zeroed() };
    }
    cars[1 - taker].boost_charge = Fixed::ONE;
}

/// At `wanted` or just behind it: the progress, the cars' lane to each side, and the gates that are clear.
fn clearest_place(track: &Track, wanted: i32) -> (i32, Fixed, i32) {
    let mut best = (wanted, track.grid_lane(track.wrap(wanted)), 0);
    // Obstacles keep off the grid, so some place within a lap is free.
    for back in 0..track.gate_count() as i32 {
        let (progress, gate) = (wanted - back, track.wrap(wanted - back));
        let widest = track.gate(gate).widest_lane().max(Track::NARROWEST_LANE);
        for lane in [track.grid_lane(gate), Track::NARROWEST_LANE, widest] {
            let is_clear = |ahead: &i32| {
                let gate = track.wrap(progress + ahead);
                respawn::is_free(track, gate, lane) && respawn::is_free(track, gate, -lane)
            };
            let clear_gates = (0..CLEAR_GATES).take_while(is_clear).count() as i32;
            if clear_gates > best.2 {
                best = (progress, lane, clear_gates);
            }
        }
        if best.2 == CLEAR_GATES || best.2 > 0 && back >= SEARCHED_GATES {
            break;
        }
    }
    best
}

/// The same for both cars, so the one that grips less decides.
fn safe_speed(rules: &RaceFrameRules, gate: u32) -> Fixed {
    let from = rules.track.gate(gate).centre();
    let limits = rules.vehicles.each_ref().map(|vehicle| {
        footing::speed_for_bends(&rules.track, vehicle, gate as usize, from) * CAUTION
    });
    limits[0].min(limits[1])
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
