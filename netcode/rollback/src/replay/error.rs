//! Why a replay cannot be read or believed.

use super::format::{FORMAT_VERSION, MAX_FILE_BYTES};
use slipframe_message::{Message, message, shown_as_message};

/// Why a replay cannot be read or believed.
#[derive(Debug)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum ReplayError {
    Unreadable(std::io::Error),
    NotAReplay,
    TooLarge,
    NewerFormat { version: u16 },
    NewerRules { version: u16, known: u16 },
    OlderRules { version: u16, oldest: u16 },
    OtherGame { name: String, version: u16 },
    Damaged { cause: Message },
    ChecksumDiffers { frame: u32 },
    ResultDiffers { stated: Message, computed: Message },
    InputsAfterEnd { ended: u32, frames: u32 },
    MisplacedState { frame: u32, cause: Message },
    GameFailed { frame: u32, cause: String },
    NoSuchOpening { frame: u32, last: u32 },
    OpeningTooLong { limit: Message },
}

impl ReplayError {
    /// What to tell the player.
    pub fn message(&self) -> Message {
        match self {
            Self::Unreadable(cause) => {
                message!("replay-unreadable", "cannot read the file: {cause}", cause)
            }
            Self::NotAReplay => message!("replay-not-a-replay", "not a replay file"),
            Self::TooLarge => message!(
                "replay-too-large",
                "too large: a replay holds at most {mib} MiB and 6 hours",
                mib = MAX_FILE_BYTES >> 20
            ),
            Self::NewerFormat { version } => message!(
                "replay-newer-format",
                "from a newer release (format {version}; this one reads up to {known}): update to \
                open it",
                version,
                known = FORMAT_VERSION
            ),
            Self::NewerRules { version, known } => message!(
                "replay-newer-rules",
                "from a newer release (rules {version}; this one has {known}): update to open it",
                version,
                known
            ),
            Self::OlderRules { version, oldest } => message!(
                "replay-older-rules",
                "from an older release (rules {version}; this one plays rules {oldest} and later)",
                version,
                oldest
            ),
            Self::OtherGame { name, version } => message!(
                "replay-other-game",
                "a replay of another game, {name} with rules {version}",
                name = format!("{name:?}"),
                version
            ),
            Self::Damaged { cause } => message!("replay-damaged", "damaged: {cause}", cause),
            Self::ChecksumDiffers { frame } => message!(
                "replay-checksum-differs",
                "the inputs do not give the recorded checksum: the first checked frame that \
                differs is {frame}",
                frame
            ),
            Self::ResultDiffers { stated, computed } => message!(
                "replay-result-differs",
                "the stated result differs: the file says {stated}, but its inputs give {computed}",
                stated,
                computed
            ),
            Self::InputsAfterEnd { ended, frames } => message!(
                "replay-inputs-after-end",
                "the match ends after {ended} frames, but the inputs go on to frame {frames}",
                ended,
                frames
            ),
            Self::MisplacedState { frame, cause } => message!(
                "replay-misplaced-state",
                "the state adopted after {frame} frames does not belong there: {cause}",
                frame,
                cause
            ),
            Self::GameFailed { frame, cause } => message!(
                "replay-game-failed",
                "the game fails on frame {frame}: {cause}",
                frame,
                cause = Message::quoting(cause)
            ),
            Self::NoSuchOpening { frame, last } => message!(
                "replay-no-such-opening",
                "no match can go on from frame {frame}: the last frame to go on from is {last}",
                frame,
                last
            ),
            Self::OpeningTooLong { limit } => {
                message!("replay-opening-too-long", "too long to go on from: {limit}", limit)
            }
        }
    }

    pub(crate) fn damaged(cause: Message) -> Self {
        Self::Damaged { cause }
    }

    pub(super) fn bad_record(byte: usize, frame: u32) -> Self {
        Self::damaged(message!(
            "replay-bad-record",
            "the record at byte {byte}, after frame {frame}, makes no sense",
            byte,
            frame
        ))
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

shown_as_message!(ReplayError);

impl std::error::Error for ReplayError {}
