//! The date that a replay is stamped with.

use std::time::Instant;

pub(crate) fn unix_s_now() -> i64 {
    jiff::Timestamp::now().as_second()
}

/// One reading of the wall clock, from which the date of any later tick follows.
#[derive(Clone, Copy)]
pub(crate) struct WallClock {
    read_at: Instant,
    unix_ms: i64,
}

impl WallClock {
    pub fn read() -> Self {
        Self { read_at: Instant::now(), unix_ms: jiff::Timestamp::now().as_millisecond() }
    }

    pub fn unix_s_at(self, now: Instant) -> i64 {
        (self.unix_ms + (now - self.read_at).as_millis() as i64) / 1000
    }
}
