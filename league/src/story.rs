//! What a race's page shows of how it went, noted as the referee drives it.

use serde::{Deserialize, Serialize};
use slipframe_rules::{FRAMES_PER_SECOND, RacePhase, RaceState};

/// Stored as JSON, so fields may only be added, with defaults.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Story {
    pub lap_times_ms: [Vec<u32>; 2],
    /// Once a second from the start: how far seat 0 is ahead.
    pub leads_ms: Vec<i32>,
}

impl Story {
    pub fn watch(&mut self, state: &RaceState) {
        for (seat, times) in self.lap_times_ms.iter_mut().enumerate() {
            let car = state.car(seat);
            times.extend(car.last_lap_ms().filter(|_| car.laps_done() as usize > times.len()));
        }
        let is_open = state.phase() == RacePhase::Racing && state.winner().is_none();
        if is_open && state.frame().is_multiple_of(FRAMES_PER_SECOND) {
            self.leads_ms.push(lead_ms(state));
        }
    }
}

/// How far seat 0 is ahead.
pub fn lead_ms(state: &RaceState) -> i32 {
    let gap_ms = state.gap_ms() as i32;
    if state.position(0) == 1 { gap_ms } else { -gap_ms }
}
