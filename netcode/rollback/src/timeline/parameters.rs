//! What is fixed for one match, and the limits of every match.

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

pub(crate) struct Parameters<G> {
    /// How many matches these two players have had before this one.
    pub number: u32,
    pub game: G,
    /// `game` as the replay stores it.
    pub setup: Vec<u8>,
    pub names: [String; 2],
    pub seed: u64,
    pub seat: usize,
    pub input_delay: u8,
    pub max_rollback: u8,
    pub play_apart: bool,
    /// How far this player then goes on past the other's inputs.
    pub max_apart_frames: u32,
}
