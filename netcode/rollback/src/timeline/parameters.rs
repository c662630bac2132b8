//! What the lobby fixed for one match.

/// The longest input delay, in frames: enough for lockstep across the world.
pub const MAX_INPUT_DELAY: u8 = 30;
/// The widest rollback window, in frames. It keeps well inside ggrs's queue of 128 inputs.
pub const MAX_ROLLBACK: u8 = 60;
/// How far a peer plays on past the other's inputs. An outage ends the match a second sooner.
pub(super) const MAX_APART_FRAMES: u32 = 31 * crate::game::FRAMES_PER_SECOND;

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
    pub is_refereed: bool,
}
