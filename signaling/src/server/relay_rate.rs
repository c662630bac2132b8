//! How fast one connection may relay.

use std::num::NonZeroU32;
use std::time::{Duration, Instant};

/// Added to each packet's length, so that the number of packets is bounded too.
const PACKET_COST_BYTES: u32 = 64;
/// This much of the allowance may come at once.
const BURST: Duration = Duration::from_secs(1);

pub struct RelayRate {
    bytes_per_second: NonZeroU32,
    /// When the packets so far will have been paid for.
    paid_at: Instant,
}

impl RelayRate {
    pub fn new(bytes_per_second: NonZeroU32, now: Instant) -> Self {
        Self { bytes_per_second, paid_at: now }
    }

    /// Returns how long to wait before reading on.
    pub fn charge(&mut self, packet_bytes: usize, now: Instant) -> Duration {
        let cost = packet_bytes as u64 + u64::from(PACKET_COST_BYTES);
        let time = Duration::from_secs(cost) / self.bytes_per_second.get();
        self.paid_at = self.paid_at.max(now) + time;
        self.debt(now)
    }

    /// How long until it may relay again.
    pub fn debt(&self, now: Instant) -> Duration {
        self.paid_at.saturating_duration_since(now + BURST)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn empty_packets_use_up_a_seconds_allowance_and_rest_restores_no_more_than_that() {
        let start = Instant::now();
        let mut rate = RelayRate::new(NonZeroU32::new(10 * PACKET_COST_BYTES).unwrap(), start);
        for now in [start, start + Duration::from_secs(60)] {
            for _ in 0..10 {
                assert_eq!(rate.charge(0, now), Duration::ZERO);
            }
            assert_eq!(rate.charge(0, now), Duration::from_millis(100));
            assert_eq!(rate.charge(64, now), Duration::from_millis(300));
        }
    }
}
