//! The date that a replay is stamped with, and the time that the computer has spent asleep.

use std::time::{Duration, Instant};

/// Less than this is the two clocks' drift, or a pause between reading them.
const SHORTEST_SLEEP: Duration = Duration::from_millis(500);

pub(crate) fn unix_s_now() -> i64 {
    jiff::Timestamp::now().as_second()
}

/// The last reading of the wall clock, from which the date of a tick follows.
#[derive(Clone, Copy)]
pub(crate) struct WallClock {
    read_at: Instant,
    unix_ms: i64,
}

impl WallClock {
    pub fn read() -> Self {
        Self { read_at: Instant::now(), unix_ms: jiff::Timestamp::now().as_millisecond() }
    }

    /// How much further the wall clock has gone than `Instant`, which stands still in sleep on most
    /// systems. Setting the date forwards looks the same.
    pub fn take_sleep(&mut self) -> Duration {
        self.sleep_until(Self::read())
    }

    fn sleep_until(&mut self, later: Self) -> Duration {
        let passed = u64::try_from(later.unix_ms - self.unix_ms).unwrap_or(0);
        let slept = Duration::from_millis(passed).saturating_sub(later.read_at - self.read_at);
        *self = later;
        if slept >= SHORTEST_SLEEP { slept } else { Duration::ZERO }
    }

    #[cfg(test)]
    pub fn pretend_sleep(&mut self, slept: Duration) {
        self.unix_ms -= slept.as_millis() as i64;
    }

    pub fn unix_s_at(self, now: Instant) -> i64 {
        (self.unix_ms + (now - self.read_at).as_millis() as i64) / 1000
    }
}
