//! Times the way to the signaling server during a match, for the network record.
//!
//! The link between two players cannot show whose end of it is bad. Their ways to a third place can.

use crate::network_record::Sample;
use std::collections::VecDeque;
use std::time::{Duration, Instant};

const USUAL_INTERVAL: Duration = Duration::from_secs(4);
const TROUBLE_INTERVAL: Duration = Duration::from_millis(300);
/// A round trip this much over the best is worth looking into.
const SLOWER_MS: u16 = 50;
const MAX_UNANSWERED: usize = 128;
/// The witness's own numbers stay far below.
const FIRST_NUMBER: u32 = 1 << 31;

#[derive(Default)]
pub(super) struct ServerProbe {
    best_round_trip_ms: Option<u16>,
    /// A bit for each of the last samples, the newest lowest.
    had_loss: u8,
    had_no_echo: u8,
    sent_at: Option<Instant>,
    count: u32,
    unanswered: VecDeque<(u32, Instant)>,
}

impl ServerProbe {
    /// Takes the link's newest sample, and gives the number of a receipt to ask for, if one is due.
    pub fn watch(&mut self, now: Instant, sample: Sample) -> Option<u32> {
        self.best_round_trip_ms =
            self.best_round_trip_ms.into_iter().chain(sample.round_trip_ms).min();
        self.had_loss = self.had_loss << 1 | u8::from(sample.lost > 0);
        self.had_no_echo = self.had_no_echo << 1 | u8::from(!sample.is_echoed);
        let is_slow =
            sample.round_trip_ms > self.best_round_trip_ms.map(|ms| ms.saturating_add(SLOWER_MS));
        let is_in_trouble = is_slow || self.had_loss.count_ones() > 2 || self.had_no_echo & 3 == 3;
        let interval = if is_in_trouble { TROUBLE_INTERVAL } else { USUAL_INTERVAL };
        if self.sent_at.is_some_and(|at| now - at < interval)
            || self.unanswered.len() == MAX_UNANSWERED
        {
            return None;
        }
        (self.sent_at, self.count) = (Some(now), self.count + 1);
        self.unanswered.push_back((FIRST_NUMBER + self.count, now));
        Some(FIRST_NUMBER + self.count)
    }

    /// The round trip of each probe that this receipt answers, in milliseconds.
    pub fn hear(&mut self, now: Instant, receipt: u32) -> impl Iterator<Item = u32> {
        let answered = self.unanswered.partition_point(|(number, _)| *number <= receipt);
        self.unanswered
            .drain(..answered)
            .map(move |(_, sent_at)| (now - sent_at).as_millis() as u32)
    }

    /// Gives whether any was waiting.
    pub fn forget_unanswered(&mut self) -> bool {
        !std::mem::take(&mut self.unanswered).is_empty()
    }
}
