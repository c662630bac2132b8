//! Watching is playing a replay that is still being written. The host sends the replay's bytes,
//! and each spectator says how many it has.

mod broadcast;
mod budget;
mod playback;
mod spectator;
mod stream;

pub(crate) use broadcast::Broadcast;
pub use playback::{Playback, WatchStats};
pub use spectator::Spectator;

use serde::{Deserialize, Serialize};

/// From the host, on either channel.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Feed<'a> {
    /// There has been no match yet, or no room for this spectator.
    Idle,
    Piece {
        match_number: u32,
        /// The frame that the host itself is showing.
        live_frame: u32,
        offset: u32,
        bytes: &'a [u8],
    },
    /// The host is leaving, and there is no more.
    Over,
}

/// All that a spectator can say: the match that it is receiving, and how many bytes it has of it.
pub(crate) type Receipt = Option<(u32, u32)>;

#[cfg(test)]
pub mod tests;
