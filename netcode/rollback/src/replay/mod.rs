//! Replays: a match as its confirmed inputs. The same bytes are the saved file, the desync report
//! and the spectators' stream, so the reader takes them piece by piece.

mod diff;
mod error;
mod export;
pub(crate) mod file_names;
mod format;
mod info;
mod match_id;
mod opening;
mod recorder;
mod referee;
mod renaming;
mod result;
mod seeking;

pub use diff::{FieldDifference, ReplayDifference, StateDifference};
pub use error::ReplayError;
pub use info::ReplayInfo;
pub use match_id::MatchId;
pub use opening::Opening;
pub use renaming::rename_player;
pub use result::{MatchResult, NetStats};
pub use seeking::SeekableReplay;

pub(crate) use format::{FRAMES_PER_CHECK, MAX_FILE_BYTES, replay_is_full};
#[cfg(test)]
pub(crate) use recorder::frame_records;
pub(crate) use recorder::{DesyncReport, Origin, Recorded, Recorder};

use crate::encoding::unpack_inputs;
use crate::game::{Game, Outcome, accept_setup, accept_state, read_state};
use crate::player_name::plain_name;
use format::{END_MARK, Header, MAX_FRAMES, Record, StatedResult};
use slipframe_message::{Message, message};
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

/// A recorded match, with all that is needed to play it again.
///
/// ```
/// use slipframe_rollback::{Game, Replay, ReplayError};
///
/// fn halfway_through<G: Game>(file: &std::path::Path) -> Result<G::State, ReplayError> {
///     let replay = Replay::<G>::load(file)?;
///     println!("{}", replay.verify()?.outcome);
///     Ok(replay.seekable().state_at(replay.frames() / 2))
/// }
/// ```
#[derive(Clone)]
pub struct Replay<G: Game> {
    game: G,
    players: [String; 2],
    started_unix_s: i64,
    seed: Option<u64>,
    taken_over_at: Option<u32>,
    inputs: Vec<[G::Input; 2]>,
    /// By rising frame.
    checksums: Vec<(u32, [u8; 4])>,
    adopted: Option<(u32, Arc<G::State>)>,
    observed: BTreeMap<u32, Arc<G::State>>,
    stated: Option<StatedResult>,
    bytes: Vec<u8>,
    /// How many of `bytes` are whole records.
    bytes_read: usize,
}

impl<G: Game> Replay<G> {
    /// Reads a file. One that was cut short opens as far as it goes.
    pub fn load(path: &Path) -> Result<Self, ReplayError> {
        Self::from_bytes(&format::read_file(path)?)
    }

    /// Reads what a file holds.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, ReplayError> {
        let (header, length) = format::read_file_header(bytes)?;
        let mut replay = Self::from_header(&header, &bytes[..length])?;
        if let Err(damage) = replay.extend(&bytes[length..]) {
            // Where the damage changed an input, naming the frame says more.
            if matches!(&damage, ReplayError::Damaged { cause } if *cause == format::hash_differs())
            {
                replay.recompute()?;
            }
            return Err(damage);
        }
        if replay.stated.is_none() && bytes.ends_with(END_MARK) {
            return Err(replay.damage_here());
        }
        Ok(replay)
    }

    /// Reads the start of a stream, or gives `None` while its header is incomplete.
    pub(crate) fn from_first_bytes(bytes: &[u8]) -> Result<Option<Self>, ReplayError> {
        match format::read_header(bytes)? {
            _ if bytes.len() > MAX_FILE_BYTES => Err(ReplayError::TooLarge),
            Some((header, length)) => {
                let mut replay = Self::from_header(&header, &bytes[..length])?;
                replay.extend(&bytes[length..]).map(|()| Some(replay))
            }
            None => Ok(None),
        }
    }

    fn from_header(header: &Header<'_>, bytes: &[u8]) -> Result<Self, ReplayError> {
        let version = header.rules_version;
        if header.game_name != G::NAME {
            let name = plain_name(header.game_name);
            return Err(ReplayError::OtherGame { name, version });
        } else if version > G::VERSION {
            return Err(ReplayError::NewerRules { version, known: G::VERSION });
        } else if version < G::OLDEST_VERSION {
            return Err(ReplayError::OlderRules { version, oldest: G::OLDEST_VERSION });
        }
        let game = accept_setup(version, header.game).map_err(|cause| {
            ReplayError::damaged(message!(
                "replay-bad-setup",
                "its setup is not valid: {cause}",
                cause = Message::quoting(cause)
            ))
        })?;
        Ok(Self::empty(game, header, bytes.to_vec()))
    }

    fn empty(game: G, header: &Header<'_>, bytes: Vec<u8>) -> Self {
        Self {
            game,
            players: header.players.map(plain_name),
            started_unix_s: header.started_unix_s,
            seed: header.seed,
            taken_over_at: header.taken_over_at,
            inputs: Vec::new(),
            checksums: Vec::new(),
            adopted: None,
            observed: BTreeMap::new(),
            stated: None,
            bytes_read: bytes.len(),
            bytes,
        }
    }

    /// Takes the next bytes of the stream, and reads the records that they complete.
    pub(crate) fn extend(&mut self, more: &[u8]) -> Result<(), ReplayError> {
        if self.bytes.len() + more.len() > MAX_FILE_BYTES {
            return Err(ReplayError::TooLarge);
        }
        let mut bytes = std::mem::take(&mut self.bytes);
        bytes.extend_from_slice(more);
        let read = self.read_records(&bytes);
        self.bytes = bytes;
        read
    }

    fn read_records(&mut self, bytes: &[u8]) -> Result<(), ReplayError> {
        while self.bytes_read < bytes.len() {
            if self.stated.is_some() {
                return Err(format::goes_on_after_end());
            }
            let Some((record, end)) = format::read_record(bytes, self.bytes_read, self.frames())?
            else {
                break;
            };
            self.apply(record, &bytes[..self.bytes_read])?;
            self.bytes_read = end;
        }
        Ok(())
    }

    fn apply(&mut self, record: Record<'_>, before: &[u8]) -> Result<(), ReplayError> {
        match record {
            Record::Frames { count, packed, checksum } => {
                let inputs =
                    unpack_inputs::<[G::Input; 2]>(packed, count.into()).filter(|_| count > 0);
                let inputs = inputs.ok_or_else(|| self.damage_here())?;
                if self.frames() + u32::from(count) > MAX_FRAMES {
                    return Err(ReplayError::TooLarge);
                }
                self.inputs.extend(inputs);
                let frame = self.frames();
                self.checksums.extend(checksum.map(|checksum| (frame, checksum)));
            }
            Record::Adopted { state } => {
                let state = accept_state(&self.game, state).ok().filter(|_| self.adopted.is_none());
                self.adopted = Some((self.frames(), state.ok_or_else(|| self.damage_here())?));
            }
            // Not validated: it is evidence of corruption, and is never advanced.
            Record::Observed { frame, state } => {
                let state = read_state(&self.game, state).ok_or_else(|| self.damage_here())?;
                self.observed.insert(frame, state);
            }
            Record::End { result, file_hash, mark } => {
                format::check_end(before, file_hash, mark)?;
                self.stated = Some(result);
            }
        }
        Ok(())
    }

    fn damage_here(&self) -> ReplayError {
        ReplayError::bad_record(self.bytes_read, self.frames())
    }

    /// The game as it was set up for this match.
    pub fn game(&self) -> &G {
        &self.game
    }

    /// The players' names, by seat.
    pub fn players(&self) -> &[String; 2] {
        &self.players
    }

    /// When recording began, in seconds since 1970.
    pub fn started_unix_s(&self) -> i64 {
        self.started_unix_s
    }

    /// If the match went on from an [`Opening`], how many of its frames that has. Such a match should
    /// set no record.
    pub fn taken_over_at(&self) -> Option<u32> {
        self.taken_over_at
    }

    /// Both players' inputs for each frame.
    pub fn inputs(&self) -> &[[G::Input; 2]] {
        &self.inputs
    }

    /// How many frames it holds.
    pub fn frames(&self) -> u32 {
        self.inputs.len() as u32
    }

    /// On how many frames either input was marked [apart](Game::mark_apart).
    pub fn apart_frames(&self) -> u32 {
        let is_marked = |input: &G::Input| crate::game::is_marked_apart(&self.game, *input);
        self.inputs.iter().filter(|pair| pair.iter().any(is_marked)).count() as u32
    }

    /// What a file of this replay holds.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The version of the file's format.
    pub fn format_version(&self) -> u16 {
        format::FORMAT_VERSION
    }

    /// Whether the recording was closed, as that of an abandoned match is too. False if the file
    /// was cut short.
    pub fn is_complete(&self) -> bool {
        self.stated.is_some()
    }

    /// The outcome that the file claims, unchecked. `None` if it was cut short.
    pub fn stated_outcome(&self) -> Option<Outcome> {
        self.stated.map(|stated| stated.outcome)
    }
}

#[cfg(test)]
mod edited_files;
#[cfg(test)]
mod tests;
