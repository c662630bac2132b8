//! A limit on a rate, with room for a burst.

use std::time::Instant;

pub(crate) struct Allowance {
    a_second: f64,
    burst: f64,
    left: f64,
    counted_at: Option<Instant>,
}

impl Allowance {
    pub fn new(a_second: f64, burst: f64) -> Self {
        Self { a_second, burst, left: burst, counted_at: None }
    }

    /// Gives false, and takes nothing, if `amount` is more than is left.
    pub fn take(&mut self, now: Instant, amount: f64) -> bool {
        let elapsed = now - self.counted_at.replace(now).unwrap_or(now);
        self.left = (self.left + self.a_second * elapsed.as_secs_f64()).min(self.burst);
        let allowed = self.left >= amount;
        if allowed {
            self.left -= amount;
        }
        allowed
    }
}
