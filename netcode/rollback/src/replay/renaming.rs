//! Takes a player's name out of a replay.

use super::ReplayError;
use super::format::{self, Record};
use crate::encoding::to_bytes;

/// The same match with another name in `seat`. Its inputs and checksums stay, and its
/// [`MatchId`](super::MatchId) changes, as that covers the names.
pub fn rename_player(bytes: &[u8], seat: usize, name: &str) -> Result<Vec<u8>, ReplayError> {
    let (mut header, mut at) = format::read_file_header(bytes)?;
    header.players[seat] = name;
    let (mut renamed, mut frame) = (format::write_header(&header), 0u32);
    while let Some((mut record, end)) = format::read_record(bytes, at, frame)? {
        match &mut record {
            Record::Frames { count, .. } => frame = frame.saturating_add((*count).into()),
            Record::End { file_hash, mark, .. } => {
                format::check_end(&bytes[..at], *file_hash, *mark)?;
                *file_hash = format::hash(&renamed);
            }
            Record::Adopted { .. } | Record::Observed { .. } => {}
        }
        renamed.extend(to_bytes(&record));
        at = end;
    }
    Ok(renamed)
}
