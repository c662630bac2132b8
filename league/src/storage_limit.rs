//! How much each address may add to the database. Keys are free, so a limit by key is none.

use std::collections::HashMap;
use std::num::NonZeroU32;
use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, Instant};

use slipframe_signaling::Source;

use crate::refusal::Refusal;

const DAY: Duration = Duration::from_secs(24 * 3600);

/// A result's size is known only at its end, when it is too late to refuse it. So an address may
/// go over, and then waits until the excess is made up.
pub struct StorageLimit {
    kb_a_day: NonZeroU32,
    /// When each address will have its whole allowance again.
    whole_at: Mutex<HashMap<Source, Instant>>,
}

impl StorageLimit {
    pub fn new(kb_a_day: NonZeroU32) -> Self {
        Self { kb_a_day, whole_at: Mutex::default() }
    }

    fn lock(&self) -> MutexGuard<'_, HashMap<Source, Instant>> {
        self.whole_at.lock().expect("nothing panics under this lock")
    }

    pub fn check(&self, now: Instant, source: Source) -> Result<(), Refusal> {
        match self.lock().get(&source) {
            Some(whole_at) if *whole_at - now > DAY => Err(Refusal::Storage(self.kb_a_day.get())),
            _ => Ok(()),
        }
    }

    pub fn charge(&self, now: Instant, source: Source, bytes: usize) {
        let cost = DAY.mul_f64(bytes as f64 / 1000.0 / f64::from(self.kb_a_day.get()));
        let mut all = self.lock();
        let whole_at = all.entry(source).or_insert(now);
        *whole_at = now.max(*whole_at) + cost;
    }

    pub fn forget_quiet_addresses(&self, now: Instant) {
        self.lock().retain(|_, whole_at| *whole_at > now);
    }
}

#[cfg(test)]
mod tests {
    use std::net::IpAddr;

    use super::*;

    #[test]
    fn an_address_that_goes_over_waits_for_as_long_as_the_excess_takes() {
        let (start, limit) = (Instant::now(), StorageLimit::new(NonZeroU32::new(24).unwrap()));
        let [greedy, other] = [1, 2].map(|last| Source::from(IpAddr::from([10, 0, 0, last])));
        limit.charge(start, greedy, 23_000);
        assert!(limit.check(start, greedy).is_ok());
        limit.charge(start, greedy, 4_000);
        let may_after = |hours: u32, source| limit.check(start + DAY / 24 * hours, source).is_ok();
        assert_eq!(
            [may_after(2, greedy), may_after(4, greedy), may_after(0, other)],
            [false, true, true]
        );
    }
}
