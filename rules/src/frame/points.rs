//! Lets a frame pass in a duel's score, and acts on what comes of it.

use super::regroup;
use crate::rules::RaceFrameRules;
use crate::state::RaceState;

pub(super) fn contest(rules: &RaceFrameRules, state: &mut RaceState) {
    let (before, lead_mm) = (state.duel, rules.lead_mm(state));
    let first = state.duel.tick(lead_mm);
    match (before.taker(), state.duel.taker()) {
        _ if first != 0 => (state.first, state.time_limit_frames) = (first, 0),
        (None, Some(taker)) => regroup::choose_place(&rules.track, state, taker),
        (Some(taker), None) => regroup::side_by_side(rules, &mut state.cars, &before, taker),
        _ => {}
    }
}
