//! Writes a replay as its match is played.

use super::Replay;
use super::files::{Recording, ReplayFile};
use super::format::{self, END_MARK, Header, Record};
use crate::encoding::{encode, pack_inputs};
use crate::{Game, RaceResult};

pub(crate) struct Recorder<G: Game> {
    replay: Replay<G>,
    file: ReplayFile,
}

impl<G: Game> Recorder<G> {
    pub fn new(game: G, names: [String; 2], recording: &Recording) -> Self {
        let header = Header {
            game_name: G::NAME,
            rules_version: G::VERSION,
            started_unix_s: jiff::Timestamp::now().as_second(),
            players: [&names[0], &names[1]],
            game: &encode(&game),
        };
        let replay = Replay::empty(game, &header, format::write_header(&header));
        let mut file = ReplayFile::create(recording);
        file.catch_up(replay.bytes());
        Self { replay, file }
    }

    pub fn replay(&self) -> &Replay<G> {
        &self.replay
    }

    /// Appends inputs, with the checksum of the state that they lead to if that is to be trusted.
    pub fn record_frames(&mut self, inputs: &[[G::Input; 2]], leads_to: Option<&G::State>) {
        self.append(&frame_records::<G>(inputs, leads_to));
    }

    #[cfg(feature = "online")]
    pub fn record_adoption(&mut self, state: &G::State) {
        self.append(&encode(&Record::Adopted { state: bytemuck::bytes_of(state) }));
    }

    /// Saves the replay so far, the inputs after it, and the states that this peer made of them.
    #[cfg(feature = "online")]
    pub fn save_desync_report<'a>(
        &mut self,
        later_inputs: &[[G::Input; 2]],
        states: impl Iterator<Item = (u32, &'a G::State)>,
    ) -> Option<std::path::PathBuf> {
        let mut report = [self.replay.bytes(), &frame_records::<G>(later_inputs, None)].concat();
        for (frame, state) in states {
            report.extend(encode(&Record::Observed { frame, state: bytemuck::bytes_of(state) }));
        }
        self.file.save_report(&report)
    }

    /// Ends the replay at `state`, which the recorded inputs lead to.
    pub fn finish(&mut self, state: G::State) -> RaceResult<G> {
        let frames = self.replay.frames();
        self.append(&encode(&Record::End {
            result: self.replay.result_at(frames, &state),
            file_hash: format::hash(self.replay.bytes()),
            mark: *END_MARK,
        }));
        let mut result = self.replay.judge(frames, state).expect("it states this very result");
        let file = std::mem::take(&mut self.file);
        result.replay_path = file.path;
        result.notes.extend(file.warnings);
        result
    }

    fn append(&mut self, records: &[u8]) {
        self.replay.extend(records).expect("a match's own records are valid and within the limits");
        self.file.catch_up(self.replay.bytes());
    }
}

fn frame_records<G: Game>(inputs: &[[G::Input; 2]], leads_to: Option<&G::State>) -> Vec<u8> {
    let mut records = Vec::new();
    let mut batches = inputs.chunks(u8::MAX.into()).peekable();
    while let Some(batch) = batches.next() {
        let checked = leads_to.filter(|_| batches.peek().is_none());
        records.extend(encode(&Record::Frames {
            count: batch.len() as u8,
            packed: &pack_inputs(batch),
            checksum: checked.map(|state| format::short_checksum(G::checksum(state))),
        }));
    }
    records
}
