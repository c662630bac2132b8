//! The confirmed timeline: compares it with the other peer's, and records what both agree on.

use super::inputs::Inputs;
use crate::link::Check;
use crate::replay::{FRAMES_PER_CHECK, Recorder};
use crate::{Game, RaceResult};
use std::collections::{BTreeMap, VecDeque};
use std::path::PathBuf;
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// Checks for frames that we have yet to confirm. Dropping one is harmless: a later one covers it.
const MAX_WAITING_CHECKS: usize = 64;

#[derive(Clone, Copy)]
struct Entry<S> {
    state: S,
    /// Covers every state so far, so that a difference shows even if it lasts for one frame.
    chain: u64,
}

impl<S> Entry<S> {
    fn after<G: Game<State = S>>(chain: u64, state: S) -> Self {
        Self { chain: xxh3_64_with_seed(&G::checksum(&state).to_le_bytes(), chain), state }
    }
}

pub(super) struct Ledger<G: Game> {
    /// Holds agreed frames only, so a desync never reaches the replay or the spectators.
    pub recorder: Recorder<G>,
    /// From the last recorded frame to the last confirmed one.
    entries: VecDeque<Entry<G::State>>,
    pub agreed: u32,
    pub desyncs: u8,
    /// The frame and state from which a re-simulation starts, if not the first.
    adopted: Option<(u32, G::State)>,
    their_hashes: BTreeMap<u32, u32>,
}

impl<G: Game> Ledger<G> {
    pub fn new(recorder: Recorder<G>) -> Self {
        Self {
            entries: [Entry::after::<G>(0, recorder.replay().game().start())].into(),
            recorder,
            agreed: 0,
            desyncs: 0,
            adopted: None,
            their_hashes: BTreeMap::new(),
        }
    }

    fn recorded(&self) -> u32 {
        self.recorder.replay().frames()
    }

    pub fn confirmed(&self) -> u32 {
        self.recorded() + self.entries.len() as u32 - 1
    }

    fn entry(&self, frame: u32) -> &Entry<G::State> {
        &self.entries[(frame - self.recorded()) as usize]
    }

    pub fn state_at(&self, frame: u32) -> &G::State {
        &self.entry(frame).state
    }

    pub fn state(&self) -> &G::State {
        self.state_at(self.confirmed())
    }

    /// Whether the game has ended in the confirmed state. Nothing is confirmed after that.
    pub fn has_ended(&self) -> bool {
        self.recorder.replay().game().outcome(self.state()).is_some()
    }

    pub fn has_adopted(&self) -> bool {
        self.adopted.is_some()
    }

    pub fn confirm(&mut self, state: G::State) {
        self.entries.push_back(Entry::after::<G>(self.entry(self.confirmed()).chain, state));
    }

    pub fn own_check(&self) -> Check {
        let frame = self.confirmed();
        Check {
            desyncs: self.desyncs,
            adopted: self.has_adopted(),
            frame,
            hash: self.entry(frame).chain as u32,
        }
    }

    pub fn note_their_check(&mut self, check: Check) {
        let comparable = (check.desyncs, check.adopted) == (self.desyncs, self.has_adopted());
        if comparable && check.frame >= self.agreed && self.their_hashes.len() < MAX_WAITING_CHECKS
        {
            self.their_hashes.insert(check.frame, check.hash);
        }
    }

    /// Compares the checks whose frames are confirmed here too. Gives whether any was found equal,
    /// or the frame of one that was not.
    pub fn compare(&mut self) -> Result<bool, u32> {
        let (confirmed, mut any_equal) = (self.confirmed(), false);
        while let Some(check) =
            self.their_hashes.first_entry().filter(|check| *check.key() <= confirmed)
        {
            let (frame, hash) = check.remove_entry();
            if hash != self.entry(frame).chain as u32 {
                return Err(frame);
            }
            (self.agreed, any_equal) = (frame, true);
        }
        Ok(any_equal)
    }

    /// Records the whole batches up to `frame`.
    pub fn record_batches(&mut self, inputs: &Inputs<G>, frame: u32) {
        while self.recorded() + FRAMES_PER_CHECK <= frame {
            self.record_to(inputs, self.recorded() + FRAMES_PER_CHECK);
        }
    }

    fn record_to(&mut self, inputs: &Inputs<G>, frame: u32) {
        let (first, state) = (self.recorded(), *self.state_at(frame));
        self.recorder.record_frames(&inputs.pairs(first..frame), Some(&state));
        self.entries.drain(..(frame - first) as usize);
    }

    /// Counts a desync, and saves the states that led to it while they still exist.
    pub fn note_desync(&mut self, inputs: &Inputs<G>) -> Option<PathBuf> {
        self.desyncs += 1;
        self.their_hashes.clear();
        let unrecorded = inputs.pairs(self.recorded()..self.confirmed());
        let states = (self.recorded()..).zip(self.entries.iter().map(|entry| &entry.state));
        self.recorder.save_desync_report(&unrecorded, states)
    }

    /// Throws away every state in memory, and makes them again from the inputs alone, up to
    /// `frames` or the end of the game. Frames already agreed on are always included.
    pub fn resimulate(&mut self, inputs: &Inputs<G>, frames: u32) {
        let (game, recorded) = (self.recorder.replay().game(), self.recorded());
        let (mut frame, state) = self.adopted.unwrap_or_else(|| (0, game.start()));
        let mut entry = Entry::after::<G>(0, state);
        self.entries.clear();
        loop {
            if frame >= recorded {
                self.entries.push_back(entry);
            }
            if frame >= self.agreed && (frame >= frames || game.outcome(&entry.state).is_some()) {
                break;
            }
            entry = Entry::after::<G>(entry.chain, game.advance(&entry.state, inputs.pair(frame)));
            frame += 1;
        }
    }

    /// Goes on from the host's state at `frame`, which is after the last agreed one.
    pub fn adopt(&mut self, inputs: &Inputs<G>, frame: u32, state: G::State) {
        // No checksum for these frames: the two machines make different states of them.
        self.recorder.record_frames(&inputs.pairs(self.recorded()..frame), None);
        self.recorder.record_adoption(&state);
        self.entries = [Entry::after::<G>(0, state)].into();
        self.their_hashes.clear();
        (self.adopted, self.agreed) = (Some((frame, state)), frame);
    }

    /// Records all that is confirmed, and closes the replay.
    pub fn finish(&mut self, inputs: &Inputs<G>) -> RaceResult<G> {
        let (frame, state) = (self.confirmed(), *self.state());
        self.record_batches(inputs, frame);
        self.record_to(inputs, frame);
        self.agreed = frame;
        self.recorder.finish(state)
    }
}
