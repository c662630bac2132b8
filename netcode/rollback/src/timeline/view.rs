//! What a program may read of a match in progress.

use crate::game::Game;
use std::time::Duration;

/// A shorter silence is not shown as an outage.
pub(crate) const OUTAGE_SHOWN_AFTER: Duration = Duration::from_secs(1);

/// A match as a screen shows it.
#[derive(Clone)]
#[non_exhaustive]
pub struct MatchView<G: Game> {
    /// How many matches these two players have had before this one.
    pub number: u32,
    /// The game as set up for this match.
    pub game: G,
    /// This player's seat.
    pub seat: usize,
    /// Frames between reading an input and its taking effect.
    pub input_delay: u8,
    /// Whether it plays on through an outage, rather than wait.
    pub play_apart: bool,
    /// How many frames have been simulated.
    pub frame: u32,
    /// How near the next frame is, from 0 to 1. It starts again from 0 in a stall, too.
    pub fraction: f32,
    /// The newest state, which may rest on a prediction.
    pub state: G::State,
    /// The newest frame that no rollback can change.
    pub confirmed_frame: u32,
    /// The state at `confirmed_frame`.
    pub confirmed: G::State,
    /// False once play has gone on from the host's state, after a desync.
    pub verified: bool,
    /// While the link is silent, the time left before the match ends.
    pub outage: Option<Duration>,
    /// Whether the server has seen the other player go, so that
    /// [`Peer::stop_waiting`](crate::Peer::stop_waiting) would not lose the match.
    pub deserted: bool,
}
