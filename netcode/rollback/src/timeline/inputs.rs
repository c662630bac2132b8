//! Both players' inputs since the first frame.

use crate::game::{Game, by_seat};
use crate::link::Held;
use std::ops::Range;

#[derive(Clone)]
pub(crate) struct Inputs<G: Game> {
    seat: usize,
    local: Vec<G::Input>,
    remote: Vec<G::Input>,
}

impl<G: Game> Inputs<G> {
    pub fn of(pairs: &[[G::Input; 2]], seat: usize) -> Self {
        let of_seat = |seat: usize| pairs.iter().map(|pair| pair[seat]).collect();
        Self { seat, local: of_seat(seat), remote: of_seat(1 - seat) }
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

    pub fn held(&self) -> Held<'_, G::Input> {
        Held { own: &self.local, theirs: self.remote_count() }
    }

    /// How many frames have both players' inputs.
    pub fn complete_count(&self) -> u32 {
        self.local_count().min(self.remote_count())
    }

    pub fn add_local(&mut self, inputs: &[G::Input]) {
        self.local.extend(inputs);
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
}
