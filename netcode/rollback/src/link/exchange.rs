//! Inputs on their way between two ends: which to send, and the checks on those that arrive.

use super::datagram::{MAX_PACKED_BYTES, Progress};
use crate::encoding::{count_that_fits, max_packed_bytes, pack_inputs, unpack_inputs};
use bytemuck::Pod;
use std::time::{Duration, Instant};

/// Enough for a whole outage, unless inputs are wide. The rest then follow as these are acknowledged.
const MAX_BATCHES: usize = 8;
/// More unacknowledged inputs than two rollback windows hold are an outage's. They are repeated only
/// this often, and the datagrams between carry just the newest few.
const BACKLOG_INPUTS: u32 = 120;
const BACKLOG_INTERVAL: Duration = Duration::from_millis(100);
const NEWEST_INPUTS: u32 = 18;

/// What one end holds.
#[derive(Clone, Copy)]
pub(crate) struct Held<'a, I> {
    /// The inputs that it sends, from the first frame on.
    pub own: &'a [I],
    /// How many of the other end's it has.
    pub theirs: u32,
}

impl<I> Held<'_, I> {
    fn own_count(&self) -> u32 {
        self.own.len() as u32
    }
}

/// The inputs in one datagram, but for any with a gap before them, which will come again.
pub(crate) struct Incoming<I> {
    /// For frames that are held already, from the datagram's first on.
    pub repeated: Vec<I>,
    pub new: Vec<I>,
}

pub(crate) struct Exchange {
    pub match_tag: u8,
    /// How many own inputs there were at the last datagram.
    sent: u32,
    /// How many own inputs the other end is known to hold.
    pub acknowledged: u32,
    backlog_sent_at: Instant,
    /// The most inputs that the other end has shown that it has.
    shown: u32,
}

impl Exchange {
    /// Both ends know each other's first `known` inputs.
    pub fn new(now: Instant, match_tag: u8, known: u32) -> Self {
        Self { match_tag, sent: known, acknowledged: known, backlog_sent_at: now, shown: 0 }
    }

    /// The other end has been started again, and holds only so many of our inputs.
    pub fn rewind(&mut self, held_by_them: u32) {
        (self.acknowledged, self.shown) = (self.acknowledged.min(held_by_them), 0);
    }

    /// How many of `own` have come since the last datagram, and whether any differs from the one before.
    pub fn unsent<I: PartialEq>(&self, own: &[I]) -> (u32, bool) {
        let from_last_sent = &own[self.sent.saturating_sub(1) as usize..];
        (own.len() as u32 - self.sent, from_last_sent.windows(2).any(|pair| pair[0] != pair[1]))
    }

    /// Whether they have shown inputs that we cannot use until earlier ones arrive.
    pub fn has_gap(&self, theirs: u32) -> bool {
        self.shown > theirs
    }

    /// What to send now, in at least one batch.
    pub fn next_batches<I: Pod>(&mut self, now: Instant, held: Held<I>) -> Vec<Progress> {
        let (oldest, count) = (self.acknowledged, held.own_count());
        let mut batches = if now - self.backlog_sent_at >= BACKLOG_INTERVAL {
            self.backlog_sent_at = now;
            self.backlog(held)
        } else {
            let is_backlog = count - oldest > BACKLOG_INPUTS;
            vec![self.batch_from(if is_backlog { count - NEWEST_INPUTS } else { oldest }, held)]
        };
        batches.extend(self.newest_after(&batches[batches.len() - 1], held));
        self.sent = count;
        batches
    }

    /// The own inputs that have not been acknowledged, oldest first, in at least one batch.
    pub fn backlog<I: Pod>(&self, held: Held<I>) -> Vec<Progress> {
        let oldest = self.batch_from(self.acknowledged.min(held.own_count()), held);
        let next = |earlier: &Progress| {
            (earlier.end() < held.own_count()).then(|| self.batch_from(earlier.end(), held))
        };
        std::iter::successors(Some(oldest), next).take(MAX_BATCHES).collect()
    }

    /// The newest own inputs, if `oldest` had no room for them. Most of `oldest` has usually
    /// arrived already, so without these a long link would carry one datagram's worth a round trip.
    fn newest_after<I: Pod>(&self, oldest: &Progress, held: Held<I>) -> Option<Progress> {
        let always_fit = (MAX_PACKED_BYTES / max_packed_bytes::<I>().max(1)) as u32;
        let first = held.own_count().saturating_sub(always_fit).max(oldest.end());
        (first < held.own_count()).then(|| self.batch_from(first, held))
    }

    /// As many own inputs from `first` on as fit a datagram, and the acknowledgement.
    fn batch_from<I: Pod>(&self, first: u32, held: Held<I>) -> Progress {
        let rest = &held.own[first as usize..];
        let batch = &rest[..count_that_fits(rest, MAX_PACKED_BYTES).min(u16::MAX.into())];
        Progress {
            match_tag: self.match_tag,
            received: held.theirs,
            first,
            count: batch.len() as u16,
            packed: pack_inputs(batch),
            lead: 0,
            dragging: false,
            check: None,
        }
    }

    /// An error says what the other end sent that it must not.
    pub fn receive<I: Pod>(
        &mut self,
        progress: &Progress,
        held: Held<I>,
    ) -> Result<Incoming<I>, &'static str> {
        if progress.received > held.own_count() {
            return Err("an acknowledgement of inputs that were never sent");
        }
        let mut repeated = unpack_inputs::<I>(&progress.packed, progress.count)
            .ok_or("inputs that cannot be unpacked")?;
        let overlap = held.theirs.checked_sub(progress.first);
        if overlap.is_none() {
            repeated.clear();
        }
        let new = repeated.split_off(repeated.len().min(overlap.unwrap_or(0) as usize));
        self.shown = self.shown.max(progress.end());
        self.acknowledged = self.acknowledged.max(progress.received);
        Ok(Incoming { repeated, new })
    }
}
