//! What a replay says of itself, which can be read without knowing its game.

use super::format::{self, END_MARK, FORMAT_VERSION, MAX_FRAMES, Record};
use super::{MatchId, ReplayError};
use crate::game::{FRAMES_PER_SECOND, Outcome};
use crate::player_name::plain_name;
use std::fmt;
use std::path::Path;

/// What any game's replay says of itself. Its hashes are checked, but it is not played.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ReplayInfo {
    /// The game's [`NAME`](crate::Game::NAME).
    pub game: String,
    /// The version of the game's rules.
    pub rules_version: u16,
    /// The version of the file's format.
    pub format_version: u16,
    /// The players' names, by seat.
    pub players: [String; 2],
    /// When recording began, in seconds since 1970.
    pub started_unix_s: i64,
    /// How many frames it holds.
    pub frames: u32,
    /// The file's size.
    pub bytes: usize,
    /// The outcome that the file claims. `None` if it was cut short.
    pub stated_outcome: Option<Outcome>,
    /// `None` if the file has no seed. [`Replay::match_id`](crate::Replay::match_id) then makes
    /// one from the inputs, which takes the game.
    pub match_id: Option<MatchId>,
    /// As [`Replay::taken_over_at`](crate::Replay::taken_over_at).
    pub taken_over_at: Option<u32>,
}

impl ReplayInfo {
    /// Reads a file.
    pub fn load(path: &Path) -> Result<Self, ReplayError> {
        Self::from_bytes(&format::read_file(path)?)
    }

    /// Reads what a file holds.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, ReplayError> {
        let (header, mut at) = format::read_file_header(bytes)?;
        let (mut frames, mut stated_outcome) = (0, None);
        while let Some((record, end)) = format::read_record(bytes, at, frames)? {
            match record {
                Record::Frames { count, .. } => frames += u32::from(count),
                Record::End { result, file_hash, mark } => {
                    format::check_end(&bytes[..at], file_hash, mark)?;
                    if end < bytes.len() {
                        return Err(format::goes_on_after_end());
                    }
                    stated_outcome = Some(result.outcome);
                }
                Record::Adopted { .. } | Record::Observed { .. } => {}
            }
            if frames > MAX_FRAMES {
                return Err(ReplayError::TooLarge);
            }
            at = end;
        }
        if stated_outcome.is_none() && bytes.ends_with(END_MARK) {
            return Err(ReplayError::bad_record(at, frames));
        }
        Ok(Self {
            game: plain_name(header.game_name),
            rules_version: header.rules_version,
            format_version: FORMAT_VERSION,
            players: header.players.map(plain_name),
            started_unix_s: header.started_unix_s,
            frames,
            bytes: bytes.len(),
            stated_outcome,
            match_id: MatchId::of_seed(&header),
            taken_over_at: header.taken_over_at,
        })
    }
}

impl fmt::Display for ReplayInfo {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { game, players: [first, second], frames, bytes, .. } = self;
        let started = jiff::Timestamp::from_second(self.started_unix_s).unwrap_or_default();
        writeln!(out, "Game     {game}\nPlayers  {first} and {second}\nStarted  {started}")?;
        writeln!(out, "Length   {frames} frames, {} s, {bytes} bytes", frames / FRAMES_PER_SECOND)?;
        if let Some(frame) = self.taken_over_at {
            writeln!(out, "Begins   as another match, which was taken over at frame {frame}")?;
        }
        match self.stated_outcome {
            Some(outcome) => writeln!(out, "Stated   {outcome}")?,
            None => writeln!(out, "Stated   {} (the recording was cut short)", Outcome::Abandoned)?,
        }
        if let Some(id) = self.match_id {
            writeln!(out, "Id       {id}")?;
        }
        write!(out, "Version  format {}, rules {}", self.format_version, self.rules_version)
    }
}
