//! Inputs on their way between the peers: which to send, and the checks on those that arrive.

use crate::encoding::{count_that_fits, max_packed_bytes, pack_inputs, unpack_inputs};
use crate::error::ConnectError;
use crate::game::Game;
use crate::link::{MAX_PACKED_BYTES, Progress};
use crate::timeline::{Inputs, LATE_FRAMES, MAX_APART_FRAMES, MAX_ROLLBACK, Parameters};
use std::time::{Duration, Instant};

/// Enough for a whole outage, unless inputs are wide. The rest then follow as these are acknowledged.
const MAX_BATCHES: usize = 8;
/// More unacknowledged inputs than this are an outage's. They are repeated only this often, and
/// the datagrams between carry just the newest few.
const BACKLOG_INPUTS: u32 = 2 * MAX_ROLLBACK as u32;
const BACKLOG_INTERVAL: Duration = Duration::from_millis(100);

pub(super) struct Exchange {
    pub match_tag: u8,
    /// How many local inputs had been read at the last datagram.
    pub sent: u32,
    /// How many of the local inputs the other peer is known to hold.
    pub acknowledged: u32,
    backlog_sent_at: Instant,
    /// The most inputs that the other peer has shown that it has.
    shown: u32,
    /// How many it will ever have, once it has said farewell.
    pub their_last_count: u32,
    /// An honest peer stalls before it has read this many more inputs than it holds of ours.
    max_lead: u32,
}

impl Exchange {
    pub fn new<G>(now: Instant, parameters: &Parameters<G>) -> Self {
        let Parameters { number, input_delay, max_rollback, play_apart, .. } = *parameters;
        let window = if play_apart { MAX_APART_FRAMES } else { max_rollback.into() };
        Self {
            match_tag: number as u8,
            sent: input_delay.into(),
            acknowledged: input_delay.into(),
            backlog_sent_at: now,
            shown: 0,
            their_last_count: 0,
            max_lead: u32::from(input_delay) + window + 1,
        }
    }

    pub fn unacknowledged<G: Game>(&self, inputs: &Inputs<G>) -> u32 {
        inputs.local_count() - self.acknowledged
    }

    /// Whether they have shown inputs that we cannot use until earlier ones arrive.
    pub fn has_gap<G: Game>(&self, inputs: &Inputs<G>) -> bool {
        self.shown > inputs.remote_count()
    }

    /// What to send now, in at least one batch.
    pub fn next_batches<G: Game>(&mut self, now: Instant, inputs: &Inputs<G>) -> Vec<Progress> {
        let (oldest, count) = (self.acknowledged, inputs.local_count());
        let mut batches = if now - self.backlog_sent_at >= BACKLOG_INTERVAL {
            self.backlog_sent_at = now;
            self.backlog(inputs)
        } else {
            let first = if count - oldest > BACKLOG_INPUTS { count - LATE_FRAMES } else { oldest };
            vec![self.batch_from(first, inputs)]
        };
        batches.extend(self.newest_after(&batches[batches.len() - 1], inputs));
        self.sent = count;
        batches
    }

    /// The local inputs that have not been acknowledged, oldest first, in at least one batch.
    pub fn backlog<G: Game>(&self, inputs: &Inputs<G>) -> Vec<Progress> {
        let oldest = self.batch_from(self.acknowledged.min(inputs.local_count()), inputs);
        let next = |earlier: &Progress| {
            let first = earlier.first + u32::from(earlier.count);
            (first < inputs.local_count()).then(|| self.batch_from(first, inputs))
        };
        std::iter::successors(Some(oldest), next).take(MAX_BATCHES).collect()
    }

    /// The newest local inputs, if `oldest` had no room for them. Most of `oldest` has usually
    /// arrived already, so without these a long link would carry one datagram's worth a round trip.
    fn newest_after<G: Game>(&self, oldest: &Progress, inputs: &Inputs<G>) -> Option<Progress> {
        let always_fit = (MAX_PACKED_BYTES / max_packed_bytes::<G::Input>().max(1)) as u32;
        let after_oldest = oldest.first + u32::from(oldest.count);
        let first = inputs.local_count().saturating_sub(always_fit).max(after_oldest);
        (first < inputs.local_count()).then(|| self.batch_from(first, inputs))
    }

    /// As many local inputs from `first` on as fit a datagram, and the acknowledgement.
    fn batch_from<G: Game>(&self, first: u32, inputs: &Inputs<G>) -> Progress {
        let rest = &inputs.local()[first as usize..];
        let batch = &rest[..count_that_fits(rest, MAX_PACKED_BYTES).min(u16::MAX.into())];
        Progress {
            match_tag: self.match_tag,
            received: inputs.remote_count(),
            first,
            count: batch.len() as u16,
            packed: pack_inputs(batch),
            lead: 0,
            dragging: false,
            check: None,
        }
    }

    /// Gives those of their inputs that come next after the ones in `inputs`.
    pub fn receive<G: Game>(
        &mut self,
        progress: &Progress,
        inputs: &Inputs<G>,
    ) -> Result<Vec<G::Input>, ConnectError> {
        if progress.received > inputs.local_count() {
            return Err(ConnectError::bad_peer(
                "an acknowledgement of inputs that were never sent",
            ));
        }
        let end = progress.first.saturating_add(progress.count.into());
        if end > inputs.local_count() + self.max_lead {
            return Err(ConnectError::bad_peer(
                "inputs from further ahead than the rollback window",
            ));
        }
        let mut theirs = unpack_inputs::<G::Input>(&progress.packed, progress.count)
            .ok_or_else(|| ConnectError::bad_peer("inputs that cannot be unpacked"))?;
        // Inputs with a gap before them will come again.
        let unwanted = inputs.remote_count().checked_sub(progress.first).unwrap_or(u32::MAX);
        theirs.drain(..theirs.len().min(unwanted as usize));
        self.shown = self.shown.max(end);
        self.acknowledged = self.acknowledged.max(progress.received);
        Ok(theirs)
    }
}
