//! Round trip and loss, measured from the datagrams that are sent anyway.

use std::time::Duration;

/// Smoothed as TCP does it (RFC 6298).
#[derive(Clone, Copy, Default)]
pub(crate) struct RoundTrip {
    pub mean: Duration,
    pub deviation: Duration,
    pub samples: u32,
}

impl RoundTrip {
    pub fn add(&mut self, sample: Duration) {
        if self.samples == 0 {
            self.mean = sample;
        }
        self.samples = self.samples.saturating_add(1);
        // A plain average at first, so that one odd sample from a new connection soon fades.
        let weight = self.samples.min(8);
        self.deviation = (self.deviation * 3 + self.mean.abs_diff(sample)) / 4;
        self.mean = (self.mean * (weight - 1) + sample) / weight;
    }
}

/// Counts the gaps in incoming sequence numbers.
pub(super) struct Arrivals {
    pub newest: u16,
    /// Bit `n` is set if `newest - n` has arrived.
    seen: u64,
    expected: f32,
    missing: f32,
    /// Since these were last taken.
    pub received: u16,
    pub lost: i16,
}

impl Arrivals {
    /// About how many datagrams the loss rate looks back over.
    const MEMORY: f32 = 256.0;
    /// A longer gap is an outage, which says little about the link afterwards.
    const LONGEST_COUNTED_GAP: u16 = 6;
    /// It begins as if this many had arrived, so that one early loss does not look like many.
    const HEAD_START: f32 = 30.0;

    pub fn new() -> Self {
        Self {
            newest: 0,
            seen: u64::MAX,
            expected: Self::HEAD_START,
            missing: 0.0,
            received: 0,
            lost: 0,
        }
    }

    pub fn forget_loss(&mut self) {
        (self.expected, self.missing) = (Self::HEAD_START, 0.0);
    }

    /// Notes an arrival, and gives true if it is the newest so far.
    pub fn add(&mut self, sequence: u16) -> bool {
        let step = sequence.wrapping_sub(self.newest) as i16;
        if step > 0 {
            let gap = f32::from((step as u16 - 1).min(Self::LONGEST_COUNTED_GAP));
            let kept = 1.0 - (gap + 1.0) / Self::MEMORY;
            self.expected = self.expected * kept + gap + 1.0;
            self.missing = self.missing * kept + gap;
            self.seen = self.seen.unbounded_shl(step as u32) | 1;
            self.newest = sequence;
            self.count_arrival(step - 1);
            return true;
        }
        let bit = 1u64.unbounded_shl(step.unsigned_abs().into());
        if bit & !self.seen != 0 {
            self.seen |= bit;
            self.missing = (self.missing - 1.0).max(0.0);
            self.count_arrival(-1);
        }
        false
    }

    fn count_arrival(&mut self, lost: i16) {
        (self.received, self.lost) =
            (self.received.saturating_add(1), self.lost.saturating_add(lost));
    }

    /// Goes on as if all up to `newest` had arrived.
    pub fn skip_to(&mut self, newest: u16) {
        (self.newest, self.seen) = (newest, u64::MAX);
    }

    pub fn loss(&self) -> f32 {
        self.missing / self.expected
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gaps_count_as_loss_across_the_wrap() {
        let mut arrivals = Arrivals::new();
        for sequence in (1..70_000u32).filter(|sequence| sequence % 10 != 0) {
            assert!(arrivals.add(sequence as u16));
        }
        assert!((arrivals.loss() - 0.1).abs() < 0.01, "{}", arrivals.loss());
    }

    #[test]
    fn a_new_path_s_loss_shows_within_a_few_seconds() {
        let mut arrivals = Arrivals::new();
        (1..=600).for_each(|sequence| assert!(arrivals.add(sequence)));
        arrivals.forget_loss();
        (601..722).filter(|n| n % 10 != 0).for_each(|sequence| assert!(arrivals.add(sequence)));
        assert!(arrivals.loss() > 0.08, "{}", arrivals.loss());
    }

    #[test]
    fn reordering_and_duplicates_are_not_loss() {
        let mut arrivals = Arrivals::new();
        for pair in (1..1000).step_by(2) {
            let newest = [pair + 1, pair, pair].map(|sequence| arrivals.add(sequence));
            assert_eq!(newest, [true, false, false]);
        }
        assert_eq!(arrivals.loss(), 0.0);
    }
}
