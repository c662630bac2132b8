//! All that the netcode knows of a game.

use crate::encoding::{decode, encode, plain_text};
use crate::state_bytes::StateBytes;
use bytemuck::Pod;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use std::sync::Arc;
use std::time::Duration;

/// Every game advances this many frames a second.
pub const FRAMES_PER_SECOND: u32 = 60;
pub(crate) const FRAME: Duration = Duration::from_nanos(1_000_000_000 / FRAMES_PER_SECOND as u64);
/// A game's reason for a refusal may quote what a peer or a file said.
const MAX_CAUSE_CHARS: usize = 200;
const MAX_FAILURE_CHARS: usize = 1000;

/// A deterministic game for two players, in seats 0 and 1.
///
/// The value is the *setup*: what stays fixed during a match, such as the map and the options. The
/// host's goes to the guest and into replays, so deserialising it must refuse what is not valid.
///
/// The [crate's front page](crate#example) has a whole game.
pub trait Game: Clone + Serialize + DeserializeOwned + Send + Sync + 'static {
    /// Tells this game's peers and replays from those of other games.
    const NAME: &'static str;
    /// Must go up whenever the same inputs would give another state, or the setup's or the state's
    /// layout changes.
    const VERSION: u16;
    /// The oldest version whose replays still play. See [`version`](Self::version).
    const OLDEST_VERSION: u16 = Self::VERSION;
    /// The input of a player who gives up. It must end the match on that frame.
    const RESIGN: Self::Input;
    /// What a [`correction`](Self::correction) is measured in.
    const CORRECTION_UNIT: &'static str = "";
    /// What a [`part`](Self::part) of a match is called.
    const PART: &'static str = "round";

    /// All that changes, of any size and shape. It is cloned often, so a large one that is not `Pod`
    /// should keep its contents in an `Arc`. `Serialize` names its fields in a desync report.
    type State: StateBytes + Clone + Serialize + Send + Sync + 'static;
    /// One player's controls for one frame, in up to 32 bytes. Every bit pattern must be valid.
    /// Its size cannot change from one version to the next.
    type Input: Pod + Default + PartialEq + Serialize + DeserializeOwned + Send + Sync;

    /// The state before the first frame.
    fn start(&self) -> Self::State;

    /// The state one frame later. It may depend on nothing but its arguments.
    fn advance(&self, state: &Self::State, inputs: [Self::Input; 2]) -> Self::State;

    /// How the match ended, once it has.
    fn outcome(&self, state: &Self::State) -> Option<Outcome>;

    /// Whether the winner is known although play goes on, as when one player has finished first.
    /// A match that is cut short then ends on a [`RESIGN`](Self::RESIGN), which must not change it.
    fn is_decided(&self, _state: &Self::State) -> bool {
        false
    }

    /// Refuses, with the reason, a state from a peer or file that is not safe to advance.
    fn validate(&self, state: &Self::State) -> Result<(), String>;

    /// Why the game broke down on the way to this state, for a game that catches its own panics.
    /// The state's [`outcome`](Self::outcome) must then be [`Outcome::Abandoned`].
    fn failure(&self, _state: &Self::State) -> Option<String> {
        None
    }

    /// How many frames have been played, if the state counts them. A replay fails its check if it
    /// goes on from a state of another frame.
    fn frames_played(&self, _state: &Self::State) -> Option<u32> {
        None
    }

    /// A hash of the state that is the same on every platform.
    fn checksum(state: &Self::State) -> u64 {
        xxhash_rust::xxh3::xxh3_64(&state.state_bytes())
    }

    /// The setup for one online match, from the host's, both players' choices and the seed. Both
    /// peers compute it, and the replay holds it. An error ends the session with that reason.
    fn for_match(&self, _terms: &MatchTerms) -> Result<Self, String> {
        Ok(self.clone())
    }

    /// Lets the game play on *apart* while the other player's inputs are late, rather than wait.
    ///
    /// Gives `input` with a spare bit, the mark, set or cleared. On a frame where either input has
    /// it, neither player may affect the other. The default input must not have it.
    fn mark_apart(&self, _input: Self::Input, _apart: bool) -> Option<Self::Input> {
        None
    }

    /// The next frame for the player in `seat`, whose `input` is marked, with a guess at the other
    /// player. It is only shown, never confirmed, and should not let that guess end the match.
    fn advance_apart(&self, state: &Self::State, seat: usize, input: Self::Input) -> Self::State {
        self.advance(state, by_seat(seat, input, Self::Input::default()))
    }

    /// How far a rollback has moved what the player sees, from one frame's state before it to the
    /// same frame's after it. It only goes into the network record.
    fn correction(&self, _shown: &Self::State, _corrected: &Self::State) -> Option<u32> {
        None
    }

    /// Which round or lap it is, counting from 1, so that an [`Incident`](crate::Incident) can say.
    fn part(&self, _state: &Self::State) -> Option<u32> {
        None
    }

    /// The version that this setup is played and stored under.
    ///
    /// A game that keeps its older replays gives each setup the version that
    /// [`read_setup`](Self::read_setup) was told. What came later must then do nothing, and
    /// [`checksum`](Self::checksum) must leave it out.
    fn version(&self) -> u16 {
        Self::VERSION
    }

    /// This setup as its [`version`](Self::version) stores it.
    fn write_setup(&self) -> Result<Vec<u8>, String> {
        encode(self)
    }

    /// Reads a setup of any version from [`OLDEST_VERSION`](Self::OLDEST_VERSION) on.
    fn read_setup(_version: u16, bytes: &[u8]) -> Result<Self, String> {
        decode(bytes)
    }

    /// A state as this setup's [`version`](Self::version) stores it, after a desync.
    fn write_state(&self, state: &Self::State) -> Vec<u8> {
        state.state_bytes().into_owned()
    }

    /// Undoes [`write_state`](Self::write_state), and need not validate. `None` if it is no state.
    fn read_state(&self, bytes: &[u8]) -> Option<Self::State> {
        Self::State::from_state_bytes(bytes)
    }
}

/// What the two players bring to one match, for [`Game::for_match`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct MatchTerms {
    /// How many matches they have had before this one.
    pub played: u32,
    /// Random, and neither player could pick it or know it before the match was fixed.
    pub seed: u64,
    /// Each seat's own choice, empty if it made none. The other player's can be any bytes.
    pub choices: [Vec<u8>; 2],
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

/// Reads a setup that came from a peer or a file.
pub(crate) fn accept_setup<G: Game>(version: u16, bytes: &[u8]) -> Result<G, String> {
    if !(G::OLDEST_VERSION..=G::VERSION).contains(&version) {
        return Err(format!("this release does not have rules {version}"));
    }
    let game = G::read_setup(version, bytes).map_err(plain_cause)?;
    match game.version() {
        read if read == version => Ok(game),
        read => Err(format!("the game read rules {version} as rules {read}")),
    }
}

/// Reads a state that came from a peer or a file.
pub(crate) fn accept_state<G: Game>(game: &G, bytes: &[u8]) -> Result<Arc<G::State>, String> {
    let state = read_state(game, bytes).ok_or("it has the wrong size or layout")?;
    game.validate(&state).map_err(plain_cause)?;
    Ok(state)
}

pub(crate) fn failure<G: Game>(game: &G, state: &G::State) -> Option<String> {
    game.failure(state).map(|cause| plain_text(&cause, MAX_FAILURE_CHARS))
}

pub(crate) fn can_play_apart<G: Game>(game: &G) -> bool {
    game.mark_apart(G::Input::default(), true).is_some()
}

pub(crate) fn is_marked_apart<G: Game>(game: &G, input: G::Input) -> bool {
    input != G::RESIGN && game.mark_apart(input, true) == Some(input)
}

pub(crate) fn plain_cause(cause: String) -> String {
    plain_text(&cause, MAX_CAUSE_CHARS)
}

// An unoptimised build keeps a stack slot for every copy of a state that a function makes. So the
// crate passes states in an `Arc`, and makes them in these small functions.

pub(crate) fn start<G: Game>(game: &G) -> Arc<G::State> {
    Arc::new(game.start())
}

pub(crate) fn advance<G: Game>(game: &G, state: &G::State, inputs: [G::Input; 2]) -> Arc<G::State> {
    Arc::new(game.advance(state, inputs))
}

pub(crate) fn advance_apart<G: Game>(
    game: &G,
    state: &G::State,
    seat: usize,
    input: G::Input,
) -> Arc<G::State> {
    Arc::new(game.advance_apart(state, seat, input))
}

pub(crate) fn read_state<G: Game>(game: &G, bytes: &[u8]) -> Option<Arc<G::State>> {
    game.read_state(bytes).as_ref().map(share)
}

pub(crate) fn share<S: Clone>(state: &S) -> Arc<S> {
    Arc::new(state.clone())
}

pub(crate) fn by_seat<T>(own_seat: usize, own: T, theirs: T) -> [T; 2] {
    if own_seat == 0 { [own, theirs] } else { [theirs, own] }
}
