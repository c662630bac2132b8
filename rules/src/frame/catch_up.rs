//! The tow that the car behind gets in a race with catch-up. Nothing here slows the leader.
//!
//! The numbers are a balance, which `examples/close_racing.rs` measures. With a stronger pull or a
//! slower fade, hanging back before the finish would pay. With less, a slower driver never wins.

use crate::math::Fixed;
use crate::rules::RaceFrameRules;
use crate::state::RaceState;

/// The tow grows with the gap, up to this.
const FULL_AT_MM: i64 = 22_000;
/// Per second. It outlasts the gap, so that it carries a car alongside and past.
const BUILDS: Fixed = Fixed::int(2);
const FADES: Fixed = Fixed::lit("0.12");
/// What a full tow adds: a share of the grip, m/s² under throttle, and tanks of boost a second.
const GRIP: Fixed = Fixed::lit("0.45");
pub(super) const PULL: Fixed = Fixed::int(6);
pub(super) const CHARGE: Fixed = Fixed::lit("0.3");

pub(super) fn feel_tow(rules: &RaceFrameRules, state: &mut RaceState, together: bool) {
    let lead_mm = if together && state.first == 0 { rules.lead_mm(state) } else { 0 };
    for (car, behind_mm) in state.cars.iter_mut().zip([-lead_mm, lead_mm]) {
        let wanted = Fixed::ratio(behind_mm.clamp(0, FULL_AT_MM), FULL_AT_MM);
        let rate = if wanted > car.tow { BUILDS } else { FADES };
        car.tow = car.tow.approach(wanted, rate.per_frame());
    }
}

/// A slower driver loses most in the corners, and more speed alone would only put them in the barrier.
pub(crate) fn grip_with(tow: Fixed) -> Fixed {
    Fixed::ONE + tow * GRIP
}
