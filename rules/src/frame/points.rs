//! A duel's points: one begins, winds up, and is counted. `docs/rules.md` has the rules in full.

use super::regroup;
use crate::duel::{self, Duel, DuelPeriod};
use crate::rules::RaceFrameRules;
use crate::state::RaceState;

pub(super) fn contest(rules: &RaceFrameRules, state: &mut RaceState) {
    let lead_mm = rules.lead_mm(state);
    let duel = &mut state.duel;
    duel.clock_frames = (duel.clock_frames + 1).min(duel::LAST_FRAME);
    let match_point = duel.taker().filter(|seat| duel.has_match_point(*seat));
    let scorer = wind_up(duel, lead_mm);
    let winner = match_point.and(scorer).map(|seat| 1 << seat).or_else(|| result_on_time(duel));
    if let Some(first) = winner {
        (state.first, state.time_limit_frames) = (first, 0);
    } else if let Some(seat) = scorer {
        regroup::side_by_side(rules, &mut state.cars, seat);
    }
}

/// Gives the seat whose point is counted on this frame.
fn wind_up(duel: &mut Duel, lead_mm: i64) -> Option<usize> {
    let Some(taker) = duel.taker() else {
        duel.round_frames = duel.round_frames.saturating_add(1);
        if lead_mm.unsigned_abs() > u64::from(duel.distance_mm()) {
            (duel.taker, duel.wind_up_frames) = (1 << u16::from(lead_mm < 0), Duel::WIND_UP_FRAMES);
        }
        return None;
    };
    duel.wind_up_frames -= 1;
    if duel.wind_up_frames > 0 {
        return None;
    }
    duel.points[taker] = duel.points[taker].saturating_add(1);
    (duel.taker, duel.round_frames) = (0, 0);
    Some(taker)
}

/// A bit for each seat that comes first. A point that has begun is waited for.
fn result_on_time(duel: &Duel) -> Option<u8> {
    let is_time = duel.period() == DuelPeriod::SuddenDeath && duel.taker().is_none();
    let draw = (duel.clock_frames == duel::LAST_FRAME).then_some(0b11);
    duel.leader().map(|seat| 1 << seat).or(draw).filter(|_| is_time)
}
