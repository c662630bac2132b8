//! The date that a replay is stamped with, and the time that the computer has spent asleep.

use std::time::{Duration, Instant};

/// Less than this is the two clocks' drift.
const SHORTEST_SLEEP: Duration = Duration::from_millis(500);

pub(crate) fn unix_ms_now() -> i64 {
    jiff::Timestamp::now().as_millisecond()
}

/// A clock that runs on in sleep, where `Instant` stands still, and that setting the date does not move.
#[cfg(any(target_os = "linux", target_os = "android", target_vendor = "apple"))]
fn time_since_boot() -> Option<Duration> {
    use rustix::time::{ClockId, clock_gettime};
    #[cfg(target_vendor = "apple")]
    let clock = ClockId::Monotonic;
    #[cfg(not(target_vendor = "apple"))]
    let clock = ClockId::Boottime;
    clock_gettime(clock).try_into().ok()
}

/// On Windows, `Instant` itself runs on in sleep.
#[cfg(not(any(target_os = "linux", target_os = "android", target_vendor = "apple")))]
fn time_since_boot() -> Option<Duration> {
    None
}

/// The last reading of the system's clocks, from which the date of a tick follows.
#[derive(Clone, Copy)]
pub(crate) struct WallClock {
    read_at: Instant,
    unix_ms: i64,
    since_boot: Option<Duration>,
    #[cfg(test)]
    pretended_sleep: Duration,
}

impl WallClock {
    pub fn read() -> Self {
        loop {
            let clock = Self {
                read_at: Instant::now(),
                unix_ms: unix_ms_now(),
                since_boot: time_since_boot(),
                #[cfg(test)]
                pretended_sleep: Duration::ZERO,
            };
            // A pause between the readings would pass for sleep.
            if clock.read_at.elapsed() < SHORTEST_SLEEP / 10 {
                return clock;
            }
        }
    }

    /// The sleep since the last reading that `Instant` does not show.
    pub fn take_sleep(&mut self) -> Duration {
        let earlier = std::mem::replace(self, Self::read());
        let readings = self.since_boot.zip(earlier.since_boot);
        let passed = readings.map_or(Duration::ZERO, |(now, then)| now.saturating_sub(then));
        #[cfg(test)]
        let passed = passed + earlier.pretended_sleep;
        let slept = passed.saturating_sub(self.read_at - earlier.read_at);
        if slept < SHORTEST_SLEEP { Duration::ZERO } else { slept }
    }

    #[cfg(test)]
    pub fn pretend_sleep(&mut self, slept: Duration) {
        self.pretended_sleep += slept;
    }

    pub fn unix_ms_at(self, now: Instant) -> i64 {
        self.unix_ms + (now - self.read_at).as_millis() as i64
            - (self.read_at - now).as_millis() as i64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_new_date_is_no_sleep() {
        for step_ms in [10_000, -60_000] {
            let mut clock = WallClock::read();
            clock.unix_ms -= step_ms;
            assert_eq!(clock.take_sleep(), Duration::ZERO);
        }
    }

    #[cfg(any(target_os = "linux", target_vendor = "apple"))]
    #[test]
    fn time_that_passes_while_instant_stands_still_is_sleep() {
        let mut clock = WallClock::read();
        std::thread::sleep(2 * SHORTEST_SLEEP);
        clock.read_at = Instant::now();
        assert!(clock.take_sleep() > SHORTEST_SLEEP);
        assert_eq!(clock.take_sleep(), Duration::ZERO);
    }
}
