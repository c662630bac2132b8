//! Builds a replay's bytes as its match is played.

use super::format::{self, END_MARK, Header, MAX_FILE_BYTES, MAX_FRAMES, Record};
use super::{MatchResult, Opening, Replay};
use crate::encoding::{max_packed_bytes, pack_inputs, to_bytes};
use crate::game::Game;
use std::sync::Arc;

/// More than an end record, or than what any record adds to its contents.
const RECORD_BYTES: usize = 64;

pub(crate) struct Recorder<G: Game> {
    replay: Replay<G>,
}

/// A closed replay, and the state that it leads to.
pub(crate) struct Recorded<G: Game> {
    pub replay: Replay<G>,
    pub state: Arc<G::State>,
}

/// A desync report is the replay's first bytes, and then records of its own.
pub(crate) struct DesyncReport {
    pub replay_bytes: usize,
    pub records: Vec<u8>,
}

/// What a replay says of its match, beside the setup.
pub(crate) struct Origin<'a, G: Game> {
    pub names: &'a [String; 2],
    pub started_unix_s: i64,
    /// An online match has one, which tells it from every other.
    pub seed: Option<u64>,
    pub opening: Option<&'a Opening<G>>,
}

impl<G: Game> Recorder<G> {
    /// `setup` is what [`Game::write_setup`] gave.
    pub fn new(game: G, setup: &[u8], origin: Origin<'_, G>) -> Self {
        let Origin { names, started_unix_s, seed, opening } = origin;
        let header = Header {
            game_name: G::NAME,
            rules_version: game.version(),
            started_unix_s,
            players: [&names[0], &names[1]],
            game: setup,
            seed,
            taken_over_at: opening.map(Opening::frames),
        };
        let mut recorder = Self::after(Replay::empty(game, &header, format::write_header(&header)));
        recorder.append(opening.map_or(&[], Opening::records));
        recorder
    }

    /// Goes on with a replay that ends with a whole record, and is not closed.
    pub fn after(replay: Replay<G>) -> Self {
        Self { replay }
    }

    pub(super) fn into_replay(self) -> Replay<G> {
        self.replay
    }

    pub fn replay(&self) -> &Replay<G> {
        &self.replay
    }

    /// Whether the replay could grow to `frames` frames of any inputs, with `spare_bytes` to spare.
    pub fn has_room_for(&self, frames: u32, spare_bytes: usize) -> bool {
        let to_come = frames.saturating_sub(self.replay.frames()) as usize;
        // A byte a frame covers the count and checksum of each batch.
        let inputs_bytes = to_come * (max_packed_bytes::<[G::Input; 2]>() + 1);
        let bytes = self.replay.bytes().len() + inputs_bytes + spare_bytes + 4 * RECORD_BYTES;
        frames <= MAX_FRAMES && bytes <= MAX_FILE_BYTES
    }

    /// Appends inputs, with the checksum of the state that they lead to if that is to be trusted.
    pub fn record_frames(&mut self, inputs: &[[G::Input; 2]], leads_to: Option<&G::State>) {
        self.append(&frame_records::<G>(inputs, leads_to));
    }

    pub fn record_adoption(&mut self, stored_state: &[u8]) {
        self.append(&to_bytes(&Record::Adopted { state: stored_state }));
    }

    /// The replay so far, the inputs after it, and as many of this peer's states as a file holds.
    pub fn desync_report<'a>(
        &self,
        later_inputs: &[[G::Input; 2]],
        states: impl Iterator<Item = (u32, &'a G::State)>,
    ) -> DesyncReport {
        let replay_bytes = self.replay.bytes().len();
        let mut records = frame_records::<G>(later_inputs, None);
        for (frame, state) in states {
            let state = &self.replay.game().write_state(state);
            if replay_bytes + records.len() + state.len() + RECORD_BYTES > MAX_FILE_BYTES {
                break;
            }
            records.extend(to_bytes(&Record::Observed { frame, state }));
        }
        DesyncReport { replay_bytes, records }
    }

    /// Ends the replay at `state`, which the recorded inputs lead to.
    pub fn finish(mut self, state: Arc<G::State>) -> Recorded<G> {
        self.append(&to_bytes(&Record::End {
            result: self.replay.result_at(self.replay.frames(), &state),
            file_hash: format::hash(self.replay.bytes()),
            mark: *END_MARK,
        }));
        Recorded { replay: self.replay, state }
    }

    fn append(&mut self, records: &[u8]) {
        self.replay.extend(records).expect("a match's own records are valid and within the limits");
    }
}

impl DesyncReport {
    /// What its file holds.
    pub fn bytes(&self, replay: &[u8]) -> Vec<u8> {
        [&replay[..self.replay_bytes], &self.records].concat()
    }
}

impl<G: Game> Recorded<G> {
    pub fn into_result(self) -> MatchResult<G> {
        let frames = self.replay.frames();
        self.replay.into_result(frames, &self.state)
    }
}

pub(crate) fn frame_records<G: Game>(
    inputs: &[[G::Input; 2]],
    leads_to: Option<&G::State>,
) -> Vec<u8> {
    let mut records = Vec::new();
    let mut batches = inputs.chunks(u8::MAX.into()).peekable();
    while let Some(batch) = batches.next() {
        let checked = leads_to.filter(|_| batches.peek().is_none());
        records.extend(to_bytes(&Record::Frames {
            count: batch.len() as u8,
            packed: &pack_inputs(batch),
            checksum: checked.map(|state| format::short_checksum(G::checksum(state))),
        }));
    }
    records
}
