//! Why a SyncTest failed.

use crate::replay::StateDifference;
use crate::timeline::MAX_ROLLBACK;

/// Why a SyncTest failed. A difference is cut to its first 20 fields.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SyncTestError {
    /// ggrs checks nothing at a distance under 2.
    #[error("the check distance is out of range: use 2 to {MAX_ROLLBACK} frames")]
    CheckDistance,
    /// A frame came out differently the second time.
    #[error("SyncTest mismatch: {0}")]
    Mismatch(StateDifference),
    /// The first state came out differently the second time.
    #[error("`start` does not always give the same state: {0}")]
    StartVaries(StateDifference),
    /// The setup, an input or a state is too large, or does not survive being sent or stored.
    #[error("the game cannot be played online: {0}")]
    Unfit(String),
    /// The setup that a guest or a replay gets plays otherwise than the original.
    #[error("the setup does not survive postcard, as with `serde(skip)`: {0}")]
    CopyDiffers(StateDifference),
    /// A player who gave up would have played on, or won by forfeit.
    #[error("`RESIGN` from seat {seat} after {frame} frames does not give up the match")]
    ResignIgnored {
        /// How many frames had been played.
        frame: u32,
        /// Who resigned.
        seat: usize,
    },
    /// The game reported a [failure](crate::Game::failure) of its own.
    #[error("the game fails on frame {frame}: {cause}")]
    Failed {
        /// How many frames had been played, with the one that failed.
        frame: u32,
        /// What the game said.
        cause: String,
    },
    /// A state that honest play reaches could not be adopted after a desync.
    #[error("`validate` refuses a state that is reached after {frame} frames: {cause}")]
    StateRefused {
        /// How many frames had been played.
        frame: u32,
        /// What `validate` said.
        cause: String,
    },
}

impl SyncTestError {
    pub(super) fn mismatch(difference: StateDifference) -> Self {
        Self::Mismatch(difference.cut_to_a_screenful())
    }
}
