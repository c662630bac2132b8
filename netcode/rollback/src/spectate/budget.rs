//! How fast the spectators together may join and catch up, from what the players leave of the uplink.
//!
//! It gives way sooner than the players do: nothing is spent while their echoes are late.

use crate::link::Load;
use std::time::{Duration, Instant};

/// Rates are in bytes a second.
const FIRST_RATE: f64 = 10_000.0;
const LOWEST_RATE: f64 = 2000.0;
const HIGHEST_RATE: f64 = 4e6;
/// While all of it is spent, the rate doubles in this long.
const DOUBLING_TIME: Duration = Duration::from_millis(250);
/// The most that can be saved up: enough for a latecomer's first bytes to go at once.
const BURST_BYTES: f64 = 6000.0;
/// Once a queue has shown that there is a limit, the budget is tight for this long.
const TIGHT_FOR: Duration = Duration::from_secs(60);
const TIGHT_DOUBLING_TIME: Duration = Duration::from_secs(2);
const TIGHT_BURST_BYTES: f64 = 500.0;
/// Charged for a newcomer, so that the load of each shows before the next is let in.
const JOINING_BYTES: usize = 2000;
/// Nobody joins while the players have lost more of their rate than this.
const MOST_RATE_LOST: f32 = 0.7;
/// If they lose half of it when nothing has been spent for a while, the link is full as it is.
const QUIET_AFTER: Duration = Duration::from_secs(3);
const FULL_FOR: Duration = Duration::from_secs(10);

pub(super) struct Budget {
    rate: f64,
    /// Below zero it is a debt.
    left: f64,
    counted_at: Option<Instant>,
    in_debt_at: Option<Instant>,
    full_at: Option<Instant>,
    load: Load,
    pub is_tight: bool,
}

impl Default for Budget {
    fn default() -> Self {
        let (counted_at, in_debt_at, full_at, load, is_tight) = Default::default();
        Self {
            rate: FIRST_RATE,
            left: BURST_BYTES,
            counted_at,
            in_debt_at,
            full_at,
            load,
            is_tight,
        }
    }
}

impl Budget {
    pub fn update(&mut self, now: Instant, load: Load) {
        let elapsed = now - self.counted_at.replace(now).unwrap_or(now);
        self.full_at.take_if(|at| now - *at > FULL_FOR);
        if load.slowed_at > std::mem::replace(&mut self.load, load).slowed_at {
            self.rate = (self.rate / 2.0).clamp(LOWEST_RATE, FIRST_RATE);
            if load.rate_lost > 0.5 && self.in_debt_at.is_none_or(|at| now - at > QUIET_AFTER) {
                self.full_at = Some(now);
            }
        }
        self.is_tight = load.slowed_at.is_some_and(|at| now - at < TIGHT_FOR);
        if !load.is_late {
            self.earn(now, elapsed);
        }
    }

    fn earn(&mut self, now: Instant, elapsed: Duration) {
        let (doubling_time, burst) = match self.is_tight {
            true => (TIGHT_DOUBLING_TIME, TIGHT_BURST_BYTES),
            false => (DOUBLING_TIME, BURST_BYTES),
        };
        if self.left <= 0.0 {
            let growth = elapsed.div_duration_f64(doubling_time).min(1.0).exp2();
            (self.rate, self.in_debt_at) = ((self.rate * growth).min(HIGHEST_RATE), Some(now));
        }
        self.left = (self.left + self.rate * elapsed.as_secs_f64()).min(burst);
    }

    fn has_room(&self) -> bool {
        self.left > 0.0 && !self.load.is_late
    }

    /// Spends `bytes` if anything is left, even if that is less.
    pub fn spend(&mut self, bytes: usize) -> bool {
        let has_room = self.has_room();
        if has_room {
            self.left -= bytes as f64;
        }
        has_room
    }

    /// Even a full link takes a first spectator, who costs far less than a player.
    pub fn admits(&self, is_first: bool) -> bool {
        let is_full = self.full_at.is_some() && !is_first;
        self.has_room() && self.load.rate_lost <= MOST_RATE_LOST && !is_full
    }

    pub fn charge_for_joining(&mut self) {
        self.left -= JOINING_BYTES as f64;
    }
}
