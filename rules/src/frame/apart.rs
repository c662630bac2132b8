//! Whether the cars drive apart: without touching, drafting or shooting each other.
//!
//! A car whose input is marked depends on that input alone, so it can drive on through an outage.

use super::contact;
use crate::input::QuantizedInput;
use crate::rules::RaceFrameRules;
use crate::state::RaceState;

pub(super) fn decide(rules: &RaceFrameRules, state: &mut RaceState, inputs: [QuantizedInput; 2]) {
    let is_marked = rules.has_apart_mark() && inputs.iter().any(|input| input.apart());
    let must_get_clear = || state.is_apart() && contact::overlap(&state.cars, &rules.track);
    state.apart = u32::from(is_marked || must_get_clear());
}
