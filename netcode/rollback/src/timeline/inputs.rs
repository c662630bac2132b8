//! Both players' inputs since the first frame, and the checks on those that arrive.

use crate::encoding::{count_that_fits, max_packed_bytes, pack_inputs, unpack_inputs};
use crate::error::ConnectError;
use crate::game::{Game, by_seat};
use crate::link::{MAX_PACKED_BYTES, Progress};
use std::ops::Range;

/// Enough for a whole outage, unless inputs are wide. The rest then follow as these are acknowledged.
const MAX_BATCHES: usize = 8;

pub(super) struct Inputs<G: Game> {
    seat: usize,
    local: Vec<G::Input>,
    remote: Vec<G::Input>,
    /// How many of the local inputs the other peer is known to hold.
    pub acknowledged: u32,
    /// The most inputs that the other peer has shown that it has.
    shown: u32,
    /// An honest peer stalls before it has read this many more inputs than it holds of ours.
    max_lead: u32,
}

impl<G: Game> Inputs<G> {
    /// Input delay is just a head start: both players begin with that many idle inputs.
    pub fn new(seat: usize, input_delay: u8, window: u32) -> Self {
        let idle = vec![G::Input::default(); input_delay.into()];
        Self {
            seat,
            local: idle.clone(),
            remote: idle,
            acknowledged: input_delay.into(),
            shown: 0,
            max_lead: u32::from(input_delay) + window + 1,
        }
    }

    #[cfg(test)]
    pub fn idle_for(frames: usize) -> Self {
        let idle = vec![G::Input::default(); frames];
        Self { local: idle.clone(), remote: idle, ..Self::new(0, 0, 0) }
    }

    pub fn local(&self) -> &[G::Input] {
        &self.local
    }

    pub fn remote(&self) -> &[G::Input] {
        &self.remote
    }

    pub fn local_count(&self) -> u32 {
        self.local.len() as u32
    }

    pub fn remote_count(&self) -> u32 {
        self.remote.len() as u32
    }

    /// How many frames have both players' inputs.
    pub fn complete_count(&self) -> u32 {
        self.local_count().min(self.remote_count())
    }

    pub fn has_gap(&self) -> bool {
        self.shown > self.remote_count()
    }

    pub fn add_local(&mut self, input: G::Input) {
        self.local.push(input);
    }

    pub fn add_remote(&mut self, inputs: &[G::Input]) {
        self.remote.extend(inputs);
    }

    pub fn pair(&self, frame: u32) -> [G::Input; 2] {
        by_seat(self.seat, self.local[frame as usize], self.remote[frame as usize])
    }

    pub fn pairs(&self, frames: Range<u32>) -> Vec<[G::Input; 2]> {
        frames.map(|frame| self.pair(frame)).collect()
    }

    /// Drops what comes after `frames`, and adds a frame on which the player in `seat` resigns.
    pub fn end_with_resignation(&mut self, frames: u32, seat: usize) {
        for (inputs, owner) in [(&mut self.local, self.seat), (&mut self.remote, 1 - self.seat)] {
            inputs.truncate(frames as usize);
            inputs.push(if owner == seat { G::RESIGN } else { G::Input::default() });
        }
    }

    /// The newest local inputs, if `oldest` had no room for them. Most of `oldest` has usually
    /// arrived already, so without these a long link would carry one datagram's worth a round trip.
    pub fn newest_after(&self, oldest: &Progress) -> Option<Progress> {
        let always_fit = (MAX_PACKED_BYTES / max_packed_bytes::<G::Input>().max(1)) as u32;
        let after_oldest = oldest.first + u32::from(oldest.count);
        let first = self.local_count().saturating_sub(always_fit).max(after_oldest);
        (first < self.local_count()).then(|| self.progress_from(first, oldest.match_tag))
    }

    /// The local inputs that have not been acknowledged, oldest first, in at least one batch.
    pub fn unacknowledged(&self, match_tag: u8) -> Vec<Progress> {
        let oldest = self.progress_from(self.acknowledged.min(self.local_count()), match_tag);
        let next = |earlier: &Progress| {
            let first = earlier.first + u32::from(earlier.count);
            (first < self.local_count()).then(|| self.progress_from(first, match_tag))
        };
        std::iter::successors(Some(oldest), next).take(MAX_BATCHES).collect()
    }

    /// As many local inputs from `first` on as fit a datagram, and the acknowledgement.
    pub fn progress_from(&self, first: u32, match_tag: u8) -> Progress {
        let inputs = &self.local[first as usize..];
        let batch = &inputs[..count_that_fits(inputs, MAX_PACKED_BYTES).min(u16::MAX.into())];
        Progress {
            match_tag,
            received: self.remote_count(),
            first,
            count: batch.len() as u16,
            packed: pack_inputs(batch),
            lead: 0,
            dragging: false,
            check: None,
        }
    }

    /// Takes the inputs that are new, and gives how many there were.
    pub fn receive(&mut self, progress: &Progress) -> Result<u32, ConnectError> {
        if progress.received > self.local_count() {
            return Err(ConnectError::bad_peer(
                "an acknowledgement of inputs that were never sent",
            ));
        }
        let end = progress.first.saturating_add(progress.count.into());
        if end > self.local_count() + self.max_lead {
            return Err(ConnectError::bad_peer(
                "inputs from further ahead than the rollback window",
            ));
        }
        let inputs = unpack_inputs::<G::Input>(&progress.packed, progress.count)
            .ok_or_else(|| ConnectError::bad_peer("inputs that cannot be unpacked"))?;
        // Inputs with a gap before them will come again.
        let already_held = self.remote_count().checked_sub(progress.first);
        let new = already_held.and_then(|held| inputs.get(held as usize..)).unwrap_or_default();
        self.remote.extend(new);
        self.shown = self.shown.max(end);
        self.acknowledged = self.acknowledged.max(progress.received);
        Ok(new.len() as u32)
    }
}
