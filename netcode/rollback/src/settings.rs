//! One player's choices for an online match.

use crate::link::Conditions;
use crate::path::PathChoice;
use crate::player_token::PlayerToken;
use crate::storage::Recording;
use crate::timeline::InputDelay;
use std::path::PathBuf;

/// One player's choices. Where the two players differ, the lobby takes the longer input delay
/// and the narrower window.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PeerSettings {
    /// Shown to the other player, and kept in replays. It is cut at [`MAX_NAME_LETTERS`](crate::MAX_NAME_LETTERS).
    pub name: String,
    /// With the same token and name, a guest who comes back to a room finds their
    /// [score](crate::LobbyView::score). With none, every visit is a stranger's.
    pub token: Option<PlayerToken>,
    /// Frames between reading an input and its taking effect.
    pub input_delay: InputDelay,
    /// How many frames to predict before waiting, up to [`MAX_ROLLBACK`](crate::MAX_ROLLBACK). 0 is lockstep.
    pub max_rollback: u8,
    /// Whether to play on [apart](crate::Game::mark_apart) through an outage, in a game that can.
    /// If either player says no, or in lockstep, the match waits.
    pub play_apart: bool,
    /// Faults to add to the link.
    pub conditions: Conditions,
    /// Where replays go, and beside them network records and desync reports.
    pub recording: Recording,
    /// Where to keep a journal of the match in progress, so that it can be
    /// [rejoined](crate::Interrupted) after a crash. With none, a crash loses the match.
    pub rejoin_folder: Option<PathBuf>,
    /// Whatever else the program wants to [find again](crate::Interrupted::note) after a crash.
    pub rejoin_note: Vec<u8>,
    /// Whether others may watch, if this player is the host.
    pub allow_spectators: bool,
    /// The paths that [`Peer::connect`](crate::Peer::connect) may use.
    pub path: PathChoice,
    /// Whether a host whose guest has gone returns to [`Phase::Waiting`](crate::Phase::Waiting)
    /// in the same room, rather than closing.
    pub keep_room: bool,
    /// For tests: makes this player's share of each match's seed repeatable, and so no secret.
    pub random_seed: Option<u64>,
    /// Private, so that it is always within its limit.
    pub(crate) choice: Vec<u8>,
}

impl Default for PeerSettings {
    fn default() -> Self {
        Self {
            name: "Player".to_owned(),
            token: None,
            input_delay: InputDelay::Auto,
            // Covers a 300 ms round trip with several datagrams lost in a row at the lowest rate.
            max_rollback: 40,
            play_apart: true,
            conditions: Conditions::default(),
            recording: Recording::Off,
            rejoin_folder: None,
            rejoin_note: Vec::new(),
            allow_spectators: true,
            path: PathChoice::Auto,
            keep_room: false,
            random_seed: None,
            choice: Vec::new(),
        }
    }
}
