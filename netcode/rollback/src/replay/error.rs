//! Why a replay cannot be read or believed.

use super::format::{FORMAT_VERSION, MAX_FILE_BYTES};

/// Why a replay cannot be read or believed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum ReplayError {
    #[error("cannot read the file: {0}")]
    Unreadable(std::io::Error),
    #[error("not a replay file")]
    NotAReplay,
    #[error("too large: a replay holds at most {} MiB and 6 hours", MAX_FILE_BYTES >> 20)]
    TooLarge,
    #[error(
        "from a newer release (format {version}; this one reads up to {FORMAT_VERSION}): update to open it"
    )]
    NewerFormat { version: u16 },
    #[error("from a newer release (rules {version}; this one has {known}): update to open it")]
    NewerRules { version: u16, known: u16 },
    #[error("from an older release (rules {version}; this one plays rules {oldest} and later)")]
    OlderRules { version: u16, oldest: u16 },
    #[error("a replay of another game, {name:?} with rules {version}")]
    OtherGame { name: String, version: u16 },
    #[error("damaged: {cause}")]
    Damaged { cause: String },
    #[error(
        "the inputs do not give the recorded checksum: the first checked frame that differs is {frame}"
    )]
    ChecksumDiffers { frame: u32 },
    #[error("the stated result differs: the file says {stated}, but its inputs give {computed}")]
    ResultDiffers { stated: String, computed: String },
    #[error("the match ends after {ended} frames, but the inputs go on to frame {frames}")]
    InputsAfterEnd { ended: u32, frames: u32 },
    #[error("the state adopted after {frame} frames does not belong there: {cause}")]
    MisplacedState { frame: u32, cause: String },
    #[error("the game fails on frame {frame}: {cause}")]
    GameFailed { frame: u32, cause: String },
    #[error("no match can go on from frame {frame}: the last frame to go on from is {last}")]
    NoSuchOpening { frame: u32, last: u32 },
    #[error("too long to go on from: {limit}")]
    OpeningTooLong { limit: &'static str },
}

impl ReplayError {
    pub(crate) fn damaged(cause: impl Into<String>) -> Self {
        Self::Damaged { cause: cause.into() }
    }

    pub(super) fn bad_record(byte: usize, frame: u32) -> Self {
        Self::damaged(format!("the record at byte {byte}, after frame {frame}, makes no sense"))
    }

    /// True if the file could be read, but its inputs do not lead where it says they do.
    pub fn is_failed_check(&self) -> bool {
        matches!(
            self,
            Self::ChecksumDiffers { .. }
                | Self::ResultDiffers { .. }
                | Self::InputsAfterEnd { .. }
                | Self::MisplacedState { .. }
                | Self::GameFailed { .. }
        )
    }
}
