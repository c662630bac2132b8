//! What a bot does differently in a duel.

use crate::car::Car;
use crate::math::Fixed;
use crate::rules::RaceFrameRules;
use crate::state::RaceState;

/// A point is near once the gap is this share of the distance, in percent.
const NEAR_PERCENT: u64 = 55;
/// A rival that is no further behind, and clear of the car's tail, is worth blocking.
const BLOCKED_WITHIN: Fixed = Fixed::int(16);

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Tactics {
    /// It corners faster than is safe, and burns whatever boost it has.
    pub takes_risks: bool,
    /// It leaves its line for the rival's.
    pub blocks: bool,
}

impl Tactics {
    pub fn of(rules: &RaceFrameRules, state: &RaceState, seat: usize) -> Self {
        let Some(duel) = rules.duel(state).filter(|duel| duel.taker().is_none()) else {
            return Self::default();
        };
        let (car, rival) = (state.car(seat), state.car(1 - seat));
        let gap_mm = rules.lead_mm(state).unsigned_abs();
        let is_close = !state.is_apart()
            && !rival.is_ghost()
            && rival.position.is_within(BLOCKED_WITHIN, car.position);
        Self {
            takes_risks: gap_mm * 100 > u64::from(duel.distance_mm()) * NEAR_PERCENT,
            blocks: is_close && is_closing_from_behind(car, rival),
        }
    }
}

fn is_closing_from_behind(car: &Car, rival: &Car) -> bool {
    (car.position - rival.position).dot(car.heading) > Car::LENGTH
        && (rival.velocity - car.velocity).dot(car.heading) > Fixed::ZERO
}
