//! The bytes of a snapshot: a header, the entities' ids, and a column for each registered type.
//!
//! Replays hold their checksums, so this layout cannot change without breaking every game's.

use super::buffer::Buffer;
use super::identity::{Looks, RollbackId};
use crate::effects::RecentEffects;
use serde::{Deserialize, Serialize};
use slipframe_rollback::Outcome;

/// Far more than can be played at 60 frames a second.
pub(super) const MAX_ENTITIES: usize = 100_000;
/// Over half a year. The rules see a frame's number as an `i32`.
const MAX_FRAME: u32 = 1 << 30;
pub(super) const UNREADABLE: &str = "its bytes make no sense";

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Header {
    pub frame: u32,
    pub outcome: Option<Outcome>,
    pub has_failed: bool,
}

impl Header {
    fn to_bytes(self) -> Vec<u8> {
        postcard::to_stdvec(&self).expect("postcard can write a header")
    }
}

#[derive(Default)]
pub(crate) struct WorldState {
    pub header: Header,
    pub bytes: Vec<u8>,
    body_at: usize,
    /// By row. `None` if the state was read from bytes.
    pub(super) looks: Option<Vec<Looks>>,
    pub effects: RecentEffects,
    /// Not in the bytes, as a panic's message can differ between machines.
    pub failure: Option<String>,
}

pub(super) struct Body<'a> {
    pub ids: Vec<RollbackId>,
    pub columns: Vec<&'a [u8]>,
}

impl WorldState {
    /// `bytes` begin with the header.
    pub(super) fn new(header: Header, bytes: Vec<u8>) -> Self {
        Self { header, body_at: header.to_bytes().len(), bytes, ..Self::default() }
    }

    /// Checks only the header.
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let (header, body) = postcard::take_from_bytes::<Header>(bytes).ok()?;
        let is_possible = header.frame < MAX_FRAME
            && header.outcome.and_then(Outcome::winner).is_none_or(|seat| seat < 2)
            && (!header.has_failed || header.outcome == Some(Outcome::Abandoned));
        let failure = header.has_failed.then(|| "it had failed before it was stored".to_owned());
        let (body_at, bytes) = (bytes.len() - body.len(), bytes.to_vec());
        is_possible.then(|| Self { header, bytes, body_at, failure, ..Self::default() })
    }

    /// The same world one frame later, on which the match ends.
    pub fn ended(&self, outcome: Outcome, failure: Option<String>) -> Self {
        let (frame, has_failed) = (self.header.frame + 1, failure.is_some());
        let header = Header { frame, outcome: Some(outcome), has_failed };
        let state = Self::new(header, [&header.to_bytes(), &self.bytes[self.body_at..]].concat());
        let (looks, effects) = (self.looks.clone(), self.effects.clone());
        Self { looks, effects, failure, ..state }
    }

    /// A match that could not even be set up.
    pub fn failed_start(failure: String) -> Self {
        let header = Header { frame: 0, outcome: Some(Outcome::Abandoned), has_failed: true };
        Self { failure: Some(failure), ..Self::new(header, header.to_bytes()) }
    }

    pub(super) fn body(&self, columns: usize) -> Result<Body<'_>, String> {
        self.read_body(columns).ok_or_else(|| UNREADABLE.to_owned())
    }

    fn read_body(&self, column_count: usize) -> Option<Body<'_>> {
        let (count, mut rest) =
            postcard::take_from_bytes::<u32>(&self.bytes[self.body_at..]).ok()?;
        let count = Some(count as usize).filter(|count| *count <= MAX_ENTITIES)?;
        let (mut ids, mut next) = (Vec::with_capacity(count), RollbackId { frame: 0, rank: 0 });
        for _ in 0..count {
            let ((frames, ranks), after) = postcard::take_from_bytes::<(u32, u32)>(rest).ok()?;
            let frame = next.frame.checked_add(frames).filter(|it| *it <= self.header.frame)?;
            let rank = ranks.checked_add(if frames == 0 { next.rank } else { 0 })?;
            ids.push(RollbackId { frame, rank });
            (next, rest) = (RollbackId { frame, rank: rank.checked_add(1)? }, after);
        }
        let mut columns = Vec::with_capacity(column_count);
        for _ in 0..column_count {
            let (length, after) = rest.split_first_chunk()?;
            let (column, after) = after.split_at_checked(u32::from_le_bytes(*length) as usize)?;
            columns.push(column);
            rest = after;
        }
        rest.is_empty().then_some(Body { ids, columns })
    }
}

/// Each id is written as its distance from the first that could follow the one before.
pub(super) fn write_ids(ids: impl ExactSizeIterator<Item = RollbackId>, out: &mut Buffer) {
    out.put(&(ids.len() as u32));
    let mut next = RollbackId { frame: 0, rank: 0 };
    for id in ids {
        let first_rank = if id.frame == next.frame { next.rank } else { 0 };
        match [id.frame - next.frame, id.rank - first_rank] {
            // The same bytes, and far sooner.
            small @ [0..128, 0..128] => out.put(&small.map(|it| it as u8)),
            distances => out.put(&distances),
        }
        next = RollbackId { rank: id.rank + 1, ..id };
    }
}
