//! The date that a replay is stamped with, and the time that the computer has spent asleep.

use std::time::{Duration, Instant};

/// Less than this is the two clocks' drift.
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
        loop {
            let (read_at, unix_ms) = (Instant::now(), jiff::Timestamp::now().as_millisecond());
            // A pause between the two readings would pass for sleep.
            if read_at.elapsed() < SHORTEST_SLEEP / 10 {
                return Self { read_at, unix_ms };
            }
        }
    }

    /// How much further the wall clock has gone than `Instant`, which stands still in sleep on most
    /// systems. Setting the date forwards looks the same.
    pub fn take_sleep(&mut self) -> Duration {
        let later = Self::read();
        let passed = u64::try_from(later.unix_ms - self.unix_ms).unwrap_or(0);
        let slept = Duration::from_millis(passed).saturating_sub(later.read_at - self.read_at);
        *self = later;
        if slept < SHORTEST_SLEEP { Duration::ZERO } else { slept }
    }

    #[cfg(test)]
    pub fn pretend_sleep(&mut self, slept: Duration) {
        self.unix_ms -= slept.as_millis() as i64;
    }

    pub fn unix_s_at(self, now: Instant) -> i64 {
        (self.unix_ms + (now - self.read_at).as_millis() as i64) / 1000
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_date_that_was_set_back_hides_no_later_sleep() {
        let mut clock = WallClock::read();
        clock.unix_ms += 60_000;
        assert_eq!(clock.take_sleep(), Duration::ZERO);
        clock.pretend_sleep(Duration::from_millis(5500));
        assert_eq!(clock.take_sleep().as_secs(), 5);
    }
}
