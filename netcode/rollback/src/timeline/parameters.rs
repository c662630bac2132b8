//! What is fixed for one match, and the limits of every match.

use serde::{Deserialize, Serialize};
use std::time::Duration;

/// The widest rollback window, in frames. It keeps well inside ggrs's queue of 128 inputs.
pub const MAX_ROLLBACK: u8 = 60;
/// 300 ms: inputs that take this much longer than usual are late. The frames before the first mark
/// stay a guess, and a wrong guess moves the player further with each frame of the outage. So this
/// is as short as ordinary links allow.
pub(crate) const LATE_FRAMES: u32 = 18;
/// How long a match, lobby or spectator waits for a silent link.
pub(crate) const OUTAGE_LIMIT: Duration = Duration::from_secs(30);
/// For two peers. An outage ends the match a second sooner.
pub(crate) const MAX_APART_FRAMES: u32 = 31 * crate::game::FRAMES_PER_SECOND;

#[derive(Serialize, Deserialize)]
pub(crate) struct Parameters<G> {
    /// How many matches these two players have had before this one.
    pub number: u32,
    pub game: G,
    pub is_refereed: bool,
    pub seat: usize,
    pub input_delay: u8,
    pub max_rollback: u8,
    pub play_apart: bool,
    /// How far this player then goes on past the other's inputs.
    pub max_apart_frames: u32,
}

impl<G> Parameters<G> {
    pub(super) fn with_game<T>(&self, game: T) -> Parameters<T> {
        Parameters {
            number: self.number,
            game,
            is_refereed: self.is_refereed,
            seat: self.seat,
            input_delay: self.input_delay,
            max_rollback: self.max_rollback,
            play_apart: self.play_apart,
            max_apart_frames: self.max_apart_frames,
        }
    }
}
