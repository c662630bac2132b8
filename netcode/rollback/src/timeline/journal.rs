//! All that it takes to go on with a timeline after a crash, as bytes that only grow.
//!
//! A journal is of use for half a minute, so no release needs to read another's.

use super::parameters::{MAX_ROLLBACK, Parameters};
use super::{MAX_INPUT_DELAY, Timeline};
use crate::encoding::to_bytes;
use crate::game::Game;
use crate::network_record::NetworkRecorder;
use crate::replay::{Recorder, Replay};
use serde::{Deserialize, Serialize};
use std::time::{Duration, Instant};

/// Where a match stood, and when.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Moment {
    pub unix_ms: i64,
    /// By the match's clock, whether or not it had been played. `None` before the first.
    pub frame: Option<u32>,
    pub desyncs: u8,
}

impl Moment {
    pub fn age(self, unix_ms: i64) -> Duration {
        Duration::from_millis(unix_ms.saturating_sub(self.unix_ms).try_into().unwrap_or(0))
    }
}

/// What is new since the step before.
#[derive(Serialize, Deserialize)]
struct Step<'a> {
    moment: Moment,
    /// Only if it has changed.
    ticket: Option<&'a [u8]>,
    replay: &'a [u8],
    own_inputs: &'a [u8],
    their_inputs: &'a [u8],
    record: &'a [u8],
    record_ms: u32,
}

#[derive(Default)]
pub(crate) struct JournalWriter {
    /// How much of each of a step's four lists has been written.
    written: [usize; 4],
    ticket: Vec<u8>,
}

impl JournalWriter {
    /// The next bytes of the journal.
    pub fn step<G: Game>(
        &mut self,
        timeline: &Timeline<G>,
        moment: Moment,
        ticket: &[u8],
    ) -> Vec<u8> {
        let is_first = self.written == [0; 4];
        let ticket =
            Some(ticket).filter(|it| std::mem::replace(&mut self.ticket, it.to_vec()) != *it);
        let [own, theirs] =
            [timeline.inputs.local(), timeline.inputs.remote()].map(bytemuck::cast_slice);
        let lists = [timeline.replay().bytes(), own, theirs, timeline.record.bytes()];
        let written = std::mem::replace(&mut self.written, lists.map(<[u8]>::len));
        let [replay, own_inputs, their_inputs, record] =
            [0, 1, 2, 3].map(|at| &lists[at][written[at]..]);
        let record_ms = timeline.record.written_ms();
        let step = Step { moment, ticket, replay, own_inputs, their_inputs, record, record_ms };
        if is_first {
            to_bytes(&(timeline.parameters.with_game(()), step))
        } else {
            to_bytes(&step)
        }
    }
}

/// A journal that has been read, up to its last whole step.
pub(crate) struct Journal<G: Game> {
    pub parameters: Parameters<G>,
    pub replay: Replay<G>,
    pub moment: Moment,
    /// The transport's way back to the other end.
    pub ticket: Vec<u8>,
    /// Each player's, after those of the replay.
    inputs: [Vec<G::Input>; 2],
    record: Vec<u8>,
    record_ms: u32,
}

impl<G: Game> Journal<G> {
    pub fn read(bytes: &[u8]) -> Option<Self> {
        let (parameters, mut rest) = postcard::take_from_bytes::<Parameters<()>>(bytes).ok()?;
        let (mut lists, mut last, mut ticket) = (<[Vec<u8>; 4]>::default(), None, Vec::new());
        while let Ok((step, after)) = postcard::take_from_bytes::<Step>(rest) {
            let new = [step.replay, step.own_inputs, step.their_inputs, step.record];
            lists.iter_mut().zip(new).for_each(|(list, new)| list.extend(new));
            ticket = step.ticket.map_or(ticket, Vec::from);
            (last, rest) = (Some((step.moment, step.record_ms)), after);
        }
        let ([replay, own, theirs, record], (moment, record_ms)) = (lists, last?);
        let replay = Replay::<G>::from_bytes(&replay).ok().filter(Replay::can_go_on)?;
        replay.referee().ok()?;
        let size = size_of::<G::Input>().max(1);
        let after_replay = |bytes: &[u8]| {
            let later = bytes.get(replay.frames() as usize * size..)?;
            Some(later.chunks_exact(size).map(bytemuck::pod_read_unaligned).collect())
        };
        let inputs = [after_replay(&own)?, after_replay(&theirs)?];
        let Parameters { seat, input_delay, max_rollback, max_apart_frames, .. } = parameters;
        let is_in_range = seat < 2
            && input_delay <= MAX_INPUT_DELAY
            && max_rollback <= MAX_ROLLBACK
            && max_apart_frames <= u16::MAX.into();
        let parameters = parameters.with_game(replay.game().clone());
        is_in_range.then_some(Self {
            parameters,
            replay,
            moment,
            ticket,
            inputs,
            record,
            record_ms,
        })
    }

    /// The timeline as it was at its last agreed frame, with the inputs after that still to play.
    pub fn into_timeline(self, now: Instant, unix_ms: i64) -> Timeline<G> {
        let record =
            NetworkRecorder::after(now, self.record, self.record_ms, self.moment.age(unix_ms));
        let [own, theirs] = &self.inputs;
        Timeline::after(self.parameters, Recorder::after(self.replay), [own, theirs], record)
    }
}
