//! Both players' inputs since the first frame, and the checks on those that arrive.

use crate::encoding::{pack_inputs, unpack_inputs};
use crate::link::Progress;
use crate::lobby::by_seat;
use crate::{ConnectError, Game};
use std::ops::Range;

pub(super) struct Inputs<G: Game> {
    seat: usize,
    local: Vec<G::Input>,
    remote: Vec<G::Input>,
    /// How many of the local inputs the other peer is known to hold.
    pub acknowledged: u32,
    /// An honest peer stalls before it has read this many more inputs than it holds of ours.
    max_lead: u32,
}

impl<G: Game> Inputs<G> {
    /// Input delay is just a head start: both players begin with that many idle inputs.
    pub fn new(seat: usize, input_delay: u8, max_rollback: u8) -> Self {
        let idle = vec![G::Input::default(); input_delay.into()];
        Self {
            seat,
            local: idle.clone(),
            remote: idle,
            acknowledged: input_delay.into(),
            max_lead: u32::from(input_delay) + u32::from(max_rollback) + 1,
        }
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

    pub fn add_local(&mut self, input: G::Input) {
        self.local.push(input);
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

    /// Every local input that has not been acknowledged, with nothing else filled in.
    pub fn progress(&self, race: u8) -> Progress {
        let first = self.acknowledged.min(self.local_count());
        let unacknowledged = &self.local[first as usize..];
        let batch = &unacknowledged[..unacknowledged.len().min(u8::MAX.into())];
        Progress {
            race,
            received: self.remote_count(),
            first,
            count: batch.len() as u8,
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
        let Some(already_held) = self.remote_count().checked_sub(progress.first) else {
            return Err(ConnectError::bad_peer("inputs with a gap before them"));
        };
        if progress.first + u32::from(progress.count) > self.local_count() + self.max_lead {
            return Err(ConnectError::bad_peer(
                "inputs from further ahead than the rollback window",
            ));
        }
        let inputs = unpack_inputs::<G::Input>(&progress.packed, progress.count)
            .ok_or_else(|| ConnectError::bad_peer("inputs that cannot be unpacked"))?;
        let new = inputs.get(already_held as usize..).unwrap_or_default();
        self.remote.extend(new);
        self.acknowledged = self.acknowledged.max(progress.received);
        Ok(new.len() as u32)
    }
}
