//! All that the netcode knows of a game.

use bytemuck::Pod;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

/// Every game advances this many frames a second.
pub const FRAMES_PER_SECOND: u32 = 60;

/// A deterministic game for two players, in seats 0 and 1.
///
/// The value holds what stays fixed during a match, such as the map and the options. The host's
/// value goes to the guest and into replays, so deserialising it must refuse what is not valid.
pub trait Game: Clone + Serialize + DeserializeOwned + Send + Sync + 'static {
    /// Tells this game's peers and replays from those of other games.
    const NAME: &'static str;
    /// Must change whenever the same inputs would give another state.
    const VERSION: u16;
    /// The input of a player who gives up. It must end the match on that frame.
    const RESIGN: Self::Input;

    /// All that changes. `Serialize` gives its fields their names in a desync report.
    type State: Pod + Serialize + Send + Sync;
    /// One player's controls for one frame, in a few bytes. Every bit pattern must be valid.
    type Input: Pod + Default + PartialEq + Serialize + DeserializeOwned + Send + Sync;

    /// The state before the first frame.
    fn start(&self) -> Self::State;

    /// The state one frame later. It may depend on nothing but its arguments.
    fn advance(&self, state: &Self::State, inputs: [Self::Input; 2]) -> Self::State;

    /// How the match ended, once it has.
    fn outcome(&self, state: &Self::State) -> Option<Outcome>;

    /// Refuses, with the reason, a state from a peer or file that is not safe to advance.
    fn validate(&self, state: &Self::State) -> Result<(), String>;

    /// A hash of the state that is the same on every platform.
    fn checksum(state: &Self::State) -> u64 {
        xxhash_rust::xxh3::xxh3_64(bytemuck::bytes_of(state))
    }

    /// The game to play when two players have already had `played` matches.
    fn for_rematch(&self, _played: u32) -> Self {
        self.clone()
    }
}

/// How a match ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Outcome {
    /// It was played to its end.
    Finished {
        /// The winner's seat, or `None` for a draw.
        winner: Option<usize>,
    },
    /// The loser left.
    Forfeit {
        /// The seat of the player who stayed.
        winner: usize,
    },
    /// It stopped with no result.
    Abandoned,
}

impl Outcome {
    /// The winner's seat, if there is one.
    pub fn winner(self) -> Option<usize> {
        match self {
            Self::Finished { winner } => winner,
            Self::Forfeit { winner } => Some(winner),
            Self::Abandoned => None,
        }
    }

    /// `finished`, `forfeit` or `abandoned`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Finished { .. } => "finished",
            Self::Forfeit { .. } => "forfeit",
            Self::Abandoned => "abandoned",
        }
    }
}

impl std::fmt::Display for Outcome {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.winner() {
            Some(seat) => write!(out, "{}, won by seat {seat}", self.name()),
            None => write!(out, "{}, with no winner", self.name()),
        }
    }
}

/// Reads a state that came from a peer or a file.
pub(crate) fn read_state<G: Game>(game: &G, bytes: &[u8]) -> Result<G::State, String> {
    let state = bytemuck::try_pod_read_unaligned(bytes).map_err(|_| "it has the wrong size")?;
    game.validate(&state)?;
    Ok(state)
}
