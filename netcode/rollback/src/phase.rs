//! How far a player or a spectator has come.

/// How far a [`Peer`](crate::Peer) or a [`Spectator`](crate::Spectator) has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// Reaching the server, or the other player.
    Connecting,
    /// Nobody else is there yet.
    Waiting,
    /// Connected, before or between matches.
    Lobby,
    /// In a match.
    Playing,
    /// Done for good.
    Closed,
}
