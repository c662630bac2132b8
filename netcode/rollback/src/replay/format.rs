//! The bytes of a replay, as `docs/replays.md` describes them.
//!
//! Stored files depend on the order of every field and variant here. Add to the end only.

use super::ReplayError;
use crate::encoding::to_bytes;
use crate::game::{FRAMES_PER_SECOND, Outcome};
use serde::{Deserialize, Serialize};
use slipframe_message::{Message, message};
use std::io::Read;
use std::path::Path;
use xxhash_rust::xxh3::xxh3_64;

const MAGIC: &[u8; 8] = b"SLIPRPLY";
pub(crate) const FORMAT_VERSION: u16 = 1;
/// The last bytes of a finished file. They tell a damaged file from one that was cut short.
pub(super) const END_MARK: &[u8; 8] = b"SLIP.END";

pub(crate) const MAX_FILE_BYTES: usize = 32 << 20;
pub(crate) const MAX_FRAMES: u32 = 6 * 3600 * FRAMES_PER_SECOND;
/// Frames between checksums. Spectators get frames in these batches, so it adds to their delay.
pub(crate) const FRAMES_PER_CHECK: u32 = 12;

#[derive(Serialize, Deserialize)]
pub(super) struct Header<'a> {
    pub game_name: &'a str,
    pub rules_version: u16,
    pub started_unix_s: i64,
    pub players: [&'a str; 2],
    pub game: &'a [u8],
    /// An online match's. It follows the other fields, where a release that has no seeds does not look.
    #[serde(skip)]
    pub seed: Option<u64>,
    /// How many of its frames are another match's. It follows the seed, if there is one.
    #[serde(skip)]
    pub taken_over_at: Option<u32>,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Record<'a> {
    /// Confirmed inputs, and the low half of the checksum of the state that they lead to.
    Frames { count: u8, packed: &'a [u8], checksum: Option<[u8; 4]> },
    /// After a desync, play went on from this state of the host's.
    Adopted { state: &'a [u8] },
    /// In a desync report: what this peer had in memory at a frame.
    Observed { frame: u32, state: &'a [u8] },
    End {
        result: StatedResult,
        /// Of every byte before this record.
        file_hash: [u8; 8],
        mark: [u8; 8],
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct StatedResult {
    pub outcome: Outcome,
    pub frames: u32,
    pub checksum: u64,
}

pub(super) fn short_checksum(checksum: u64) -> [u8; 4] {
    (checksum as u32).to_le_bytes()
}

pub(super) fn hash(bytes: &[u8]) -> [u8; 8] {
    xxh3_64(bytes).to_le_bytes()
}

pub(super) fn write_header(header: &Header<'_>) -> Vec<u8> {
    let mut body = to_bytes(header);
    body.extend(header.seed.into_iter().flat_map(u64::to_le_bytes));
    body.extend(header.taken_over_at.into_iter().flat_map(u32::to_le_bytes));
    let length = (body.len() as u32).to_le_bytes();
    [&MAGIC[..], &FORMAT_VERSION.to_le_bytes(), &length, &hash(&body), &body].concat()
}

/// The header and the number of bytes that it takes, or `None` if it is not all there yet.
pub(super) fn read_header(bytes: &[u8]) -> Result<Option<(Header<'_>, usize)>, ReplayError> {
    if !MAGIC.starts_with(&bytes[..bytes.len().min(MAGIC.len())]) {
        return Err(ReplayError::NotAReplay);
    }
    type Preamble = ([u8; 8], [u8; 2], [u8; 4], [u8; 8]);
    let Ok(((_, version, length, stated_hash), rest)) =
        postcard::take_from_bytes::<Preamble>(bytes)
    else {
        return Ok(None);
    };
    match u16::from_le_bytes(version) {
        FORMAT_VERSION => {}
        0 => {
            return Err(ReplayError::damaged(message!(
                "replay-format-zero",
                "its format version is 0"
            )));
        }
        version => return Err(ReplayError::NewerFormat { version }),
    }
    let Some(body) = rest.get(..u32::from_le_bytes(length) as usize) else {
        return Ok(None);
    };
    let header = postcard::take_from_bytes(body).ok().filter(|_| hash(body) == stated_hash);
    let (header, added) = header.ok_or_else(|| {
        ReplayError::damaged(message!(
            "replay-header-hash-differs",
            "its header does not match its hash"
        ))
    })?;
    let seed = added.split_first_chunk();
    let taken_over_at = seed.map_or(added, |(_, rest)| rest).first_chunk();
    let header = Header {
        seed: seed.map(|(bytes, _)| u64::from_le_bytes(*bytes)),
        taken_over_at: taken_over_at.copied().map(u32::from_le_bytes),
        ..header
    };
    Ok(Some((header, bytes.len() - rest.len() + body.len())))
}

/// As [`read_header`], for a whole file.
pub(super) fn read_file_header(bytes: &[u8]) -> Result<(Header<'_>, usize), ReplayError> {
    match read_header(bytes)? {
        _ if bytes.len() > MAX_FILE_BYTES => Err(ReplayError::TooLarge),
        Some(header) => Ok(header),
        None if bytes.is_empty() => Err(ReplayError::NotAReplay),
        None => Err(ReplayError::damaged(message!(
            "replay-ends-in-header",
            "it ends inside its header"
        ))),
    }
}

/// The record at byte `at`, after `frame` frames, and where it ends. `None` if it is not all there.
pub(super) fn read_record(
    bytes: &[u8],
    at: usize,
    frame: u32,
) -> Result<Option<(Record<'_>, usize)>, ReplayError> {
    match postcard::take_from_bytes(&bytes[at..]) {
        Ok((record, rest)) => Ok(Some((record, bytes.len() - rest.len()))),
        Err(postcard::Error::DeserializeUnexpectedEnd) => Ok(None),
        Err(_) => Err(ReplayError::bad_record(at, frame)),
    }
}

/// Checks an end record against the bytes `before` it.
pub(super) fn check_end(
    before: &[u8],
    file_hash: [u8; 8],
    mark: [u8; 8],
) -> Result<(), ReplayError> {
    if file_hash != hash(before) || mark != *END_MARK {
        return Err(ReplayError::damaged(hash_differs()));
    }
    Ok(())
}

/// Stops just past the limit, for the reader to refuse.
pub(super) fn read_file(path: &Path) -> Result<Vec<u8>, ReplayError> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)
        .and_then(|file| file.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes))
        .map_err(ReplayError::Unreadable)?;
    Ok(bytes)
}

pub(super) fn hash_differs() -> Message {
    message!("replay-hash-differs", "its contents do not match their hash")
}

pub(super) fn goes_on_after_end() -> ReplayError {
    ReplayError::damaged(message!("replay-goes-on-after-end", "it goes on after its end"))
}

pub(crate) fn replay_is_full() -> Message {
    message!(
        "result-replay-is-full",
        "Play stopped at the six hours or 32 MiB that a replay can hold."
    )
}
