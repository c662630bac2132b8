//! What a program may read of a player.

use crate::league::LeagueError;
use crate::league::protocol::{Rating, RatingChange};
use slipframe_message::{Message, shown_as_message};
use slipframe_rollback::transport::Transfer;
use slipframe_rollback::{ConnectError, LobbyView, NetStats, Phase};
use slipframe_rules::RaceFrameRules;
use std::time::Duration;

/// How things stand for a [`Player`](super::Player).
#[derive(Clone)]
pub struct PlayerView {
    /// In ranked play, [`Phase::Lobby`] is the moment between accepting a race and its start.
    /// Leaving then may lose it.
    pub phase: Phase,
    /// This player's, once there is a rival. In a race from a replay, it may not be the lobby's.
    pub seat: usize,
    /// By seat, once there is a rival.
    pub names: [String; 2],
    /// A ranked race has none.
    pub lobby: Option<LobbyView<RaceFrameRules>>,
    /// Of the race in progress, or zeros.
    pub stats: NetStats,
    /// A long message on its way, such as a large track.
    pub transfer: Option<Transfer>,
    /// Of a ranked race, once it has begun.
    pub ranked: Option<RankedView>,
    /// What a ranked race did to the rating, once the league has stored it.
    pub rating: Option<RatingChange>,
    /// Why it closed, unless it was asked to or a ranked race has been rated.
    pub error: Option<PlayerError>,
}

/// What only a ranked race has.
#[derive(Clone)]
pub struct RankedView {
    /// With which others can watch it.
    pub watch_code: String,
    /// By seat, as they were before it.
    pub ratings: [Rating; 2],
    /// Of this player's [`BUDGET`](crate::league::protocol::BUDGET).
    pub budget_spent: Duration,
}

/// Why a player's connection failed or ended. Each message is for the player.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PlayerError {
    /// In a room, or in quick match.
    Friendly(ConnectError),
    /// In ranked play.
    Ranked(LeagueError),
}

impl PlayerError {
    /// What to tell the player.
    pub fn message(&self) -> Message {
        match self {
            Self::Friendly(error) => error.message(),
            Self::Ranked(error) => error.message(),
        }
    }
}

shown_as_message!(PlayerError);

impl std::error::Error for PlayerError {}

impl From<ConnectError> for PlayerError {
    fn from(error: ConnectError) -> Self {
        Self::Friendly(error)
    }
}

impl From<LeagueError> for PlayerError {
    fn from(error: LeagueError) -> Self {
        Self::Ranked(error)
    }
}
