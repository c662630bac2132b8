//! The confirmed frames: their checksums, and the replay of those that are agreed.

use super::inputs::Inputs;
use crate::game::{self, Game};
use crate::replay::{DesyncReport, FRAMES_PER_CHECK, Recorded, Recorder};
use crate::state_bytes::StateBytes;
use std::collections::VecDeque;
use std::ops::RangeInclusive;
use std::sync::Arc;
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// What corrupted one state may have reached a checkpoint too, so there are some to fall back on.
const CHECKPOINTS_KEPT: usize = 8;
/// A desync report goes to the other player, over a link that may be slow. It has one state at least.
const REPORTED_STATE_BYTES: usize = 64_000;

/// A frame whose inputs are both known, so that no rollback will change it.
#[derive(Clone)]
#[non_exhaustive]
pub struct ConfirmedFrame<G: Game> {
    /// How many frames have been played, with this one. Each match starts again from 1.
    pub frame: u32,
    /// What the players did on it, by seat.
    pub inputs: [G::Input; 2],
    /// The state after it.
    pub state: Arc<G::State>,
}

#[derive(Clone)]
struct Entry<S> {
    state: Arc<S>,
    checksum: u64,
    /// Covers every state so far, so that a difference shows even if it lasts for one frame.
    chain: u64,
}

impl<S> Entry<S> {
    fn after<G: Game<State = S>>(chain: u64, state: Arc<S>) -> Self {
        let checksum = G::checksum(&state);
        Self { state, checksum, chain: xxh3_64_with_seed(&checksum.to_le_bytes(), chain) }
    }
}

pub(crate) struct Ledger<G: Game> {
    /// Holds agreed frames only, so a desync never reaches the replay or the spectators.
    pub recorder: Recorder<G>,
    /// From the last recorded frame to the last confirmed one.
    entries: VecDeque<Entry<G::State>>,
    /// The last few recorded frames, oldest first. A repair starts from one.
    checkpoints: VecDeque<(u32, Entry<G::State>)>,
    /// The newest frame that has been checked against another copy of the match.
    pub agreed: u32,
    /// Frames confirmed for the first time. A repair confirms some again.
    pub newly_confirmed: Vec<ConfirmedFrame<G>>,
    furthest_confirmed: u32,
}

impl<G: Game> Ledger<G> {
    /// The frames that `recorder` holds already count as agreed.
    pub fn new(recorder: Recorder<G>) -> Self {
        let (replay, mut last) = (recorder.replay(), None::<Entry<G::State>>);
        for (frame, state) in (0..).zip(replay.shared_states()) {
            let before = last.filter(|_| replay.adopted_at(frame).is_none());
            last = Some(Entry::after::<G>(before.map_or(0, |entry| entry.chain), state));
        }
        let (frames, last) = (replay.frames(), last.expect("a replay has a first state"));
        Self {
            checkpoints: (frames > 0).then(|| (frames, last.clone())).into_iter().collect(),
            entries: [last].into(),
            recorder,
            agreed: frames,
            newly_confirmed: Vec::new(),
            furthest_confirmed: frames,
        }
    }

    fn game(&self) -> &G {
        self.recorder.replay().game()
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

    pub fn state(&self) -> &Arc<G::State> {
        &self.entry(self.confirmed()).state
    }

    pub fn checksum_at(&self, frame: u32) -> u64 {
        self.entry(frame).checksum
    }

    /// A hash of every state up to `frame`.
    pub fn chain_at(&self, frame: u32) -> u64 {
        self.entry(frame).chain
    }

    /// Whether the game has ended in the confirmed state. Nothing is confirmed after that.
    pub fn has_ended(&self) -> bool {
        self.game().outcome(self.state()).is_some()
    }

    pub fn has_adopted(&self) -> bool {
        self.recorder.replay().adopted().is_some()
    }

    pub fn confirm(&mut self, inputs: &Inputs<G>, state: Arc<G::State>) {
        self.entries.push_back(Entry::after::<G>(self.entry(self.confirmed()).chain, state));
        self.offer_if_new(inputs);
    }

    fn offer_if_new(&mut self, inputs: &Inputs<G>) {
        let (frame, state) = (self.confirmed(), self.state().clone());
        if frame > self.furthest_confirmed {
            self.furthest_confirmed = frame;
            self.newly_confirmed.push(ConfirmedFrame {
                frame,
                inputs: inputs.pair(frame - 1),
                state,
            });
        }
    }

    /// Confirms the next frame from its inputs, without ggrs.
    pub fn simulate_frame(&mut self, inputs: &Inputs<G>) {
        let state = game::advance(self.game(), self.state(), inputs.pair(self.confirmed()));
        self.confirm(inputs, state);
    }

    /// Records the whole batches up to `frame`.
    pub fn record_batches(&mut self, inputs: &Inputs<G>, frame: u32) {
        while self.recorded() + FRAMES_PER_CHECK <= frame {
            self.record_to(inputs, self.recorded() + FRAMES_PER_CHECK);
        }
    }

    fn record_to(&mut self, inputs: &Inputs<G>, frame: u32) {
        let (first, entry) = (self.recorded(), self.entry(frame).clone());
        self.recorder.record_frames(&inputs.pairs(first..frame), Some(&entry.state));
        self.entries.drain(..(frame - first) as usize);
        if self.checkpoints.len() == CHECKPOINTS_KEPT {
            self.checkpoints.pop_front();
        }
        self.checkpoints.push_back((frame, entry));
    }

    /// The desync showed at `frame`.
    pub fn desync_report(&self, inputs: &Inputs<G>, frame: u32) -> DesyncReport {
        let unrecorded = inputs.pairs(self.recorded()..self.confirmed());
        let states = self.frames_to_report(inputs, frame).map(|at| (at, &*self.entry(at).state));
        self.recorder.desync_report(&unrecorded, states)
    }

    /// All since the last agreed one, or else the last few up to the first that the inputs do not give.
    /// If they give every one, the machines differ, and all that is known is that `shown_at` does.
    fn frames_to_report(&self, inputs: &Inputs<G>, shown_at: u32) -> RangeInclusive<u32> {
        let (first, last) = (self.agreed, self.confirmed());
        let largest = (first..=last).map(|at| self.entry(at).state.state_bytes().len()).max();
        let count = (REPORTED_STATE_BYTES / largest.unwrap_or(0).max(1)).max(1) as u32;
        if last - first < count {
            return first..=last;
        }
        let is_wrong = |&at: &u32| {
            let right = game::advance(self.game(), &self.entry(at - 1).state, inputs.pair(at - 1));
            G::checksum(&right) != self.checksum_at(at)
        };
        let end = (first + 1..=last).find(is_wrong).unwrap_or(shown_at.clamp(first, last));
        (end + 1).saturating_sub(count).max(first)..=end
    }

    /// Throws away every state since a checkpoint, and makes them again from the inputs, up to
    /// `frames` or the end of the game. Frames already agreed on are always included.
    pub fn resimulate(&mut self, inputs: &Inputs<G>, frames: u32) {
        let (first, mut entry) = self.newest_intact_checkpoint();
        for frame in first..self.recorded() {
            let state = game::advance(self.game(), &entry.state, inputs.pair(frame));
            entry = Entry::after::<G>(entry.chain, state);
        }
        self.entries = [entry].into();
        while self.confirmed() < self.agreed || (self.confirmed() < frames && !self.has_ended()) {
            self.simulate_frame(inputs);
        }
    }

    /// With none left that has its agreed checksum, it is the adopted state or the very first.
    fn newest_intact_checkpoint(&self) -> (u32, Entry<G::State>) {
        let is_intact = |entry: &Entry<G::State>| G::checksum(&entry.state) == entry.checksum;
        self.checkpoints.iter().rfind(|(_, entry)| is_intact(entry)).cloned().unwrap_or_else(|| {
            let replay = self.recorder.replay();
            let (frame, state) = replay.adopted().unwrap_or_else(|| (0, replay.first_state()));
            (frame, Entry::after::<G>(0, state))
        })
    }

    /// Goes on from `state` at `frame`, which is after the last agreed one. Gives that state as it
    /// is stored.
    pub fn adopt(&mut self, inputs: &Inputs<G>, frame: u32, state: Arc<G::State>) -> Vec<u8> {
        // So that no frame is left out of those offered.
        while self.confirmed() + 1 < frame {
            self.simulate_frame(inputs);
        }
        let stored = self.game().write_state(&state);
        // No checksum for these frames: the two machines make different states of them.
        self.recorder.record_frames(&inputs.pairs(self.recorded()..frame), None);
        self.recorder.record_adoption(&stored);
        self.entries = [Entry::after::<G>(0, state)].into();
        self.checkpoints.clear();
        self.agreed = frame;
        self.offer_if_new(inputs);
        stored
    }

    /// Records all that is confirmed, and closes the replay.
    pub fn finish(mut self, inputs: &Inputs<G>) -> Recorded<G> {
        let (frame, state) = (self.confirmed(), self.state().clone());
        self.record_batches(inputs, frame);
        self.record_to(inputs, frame);
        self.recorder.finish(state)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{FRAMES_SIMULATED, Mixer};

    #[test]
    fn a_repair_passes_over_checkpoints_that_no_longer_have_their_checksum() {
        for (corrupted, frames_simulated) in [(0, 5), (1, 17), (3, 41), (CHECKPOINTS_KEPT, 605)] {
            let (game, inputs) =
                (Mixer::lasting(1000), Inputs::<Mixer>::of(&vec![Default::default(); 605], 0));
            let origin = crate::replay::Origin {
                names: &Default::default(),
                started_unix_s: 0,
                seed: None,
                opening: None,
            };
            let mut ledger = Ledger::new(Recorder::new(game, &[], origin));
            ledger.resimulate(&inputs, 605);
            ledger.agreed = 600;
            ledger.record_batches(&inputs, 600);
            let before = ledger.chain_at(605);

            for (_, entry) in ledger.checkpoints.iter_mut().rev().take(corrupted) {
                Arc::make_mut(&mut entry.state).totals[0] ^= 1;
            }
            FRAMES_SIMULATED.set(0);
            ledger.resimulate(&inputs, 605);
            assert_eq!((ledger.confirmed(), ledger.chain_at(605)), (605, before));
            assert_eq!(FRAMES_SIMULATED.get(), frames_simulated);
        }
    }
}
