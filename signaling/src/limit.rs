//! The limits for which a server closes a connection.

use serde::{Deserialize, Serialize};
use slipframe_message::{Message, message, shown_as_message};

/// A limit that a client has gone past, with its figure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Limit {
    MessageSize(usize),
    MessageRate(u32),
    Backlog(usize),
    Crowding,
    ShareUsedUp,
    Idle(u32),
    AddressConnections(usize),
    JoinRate(u32),
    Connections,
    Rooms,
    QuickMatchFull,
}

impl Limit {
    /// What to tell the client.
    pub fn message(&self) -> Message {
        match self {
            Self::MessageSize(bytes) => message!(
                "limit-message-size",
                "message too large: the limit is {bytes} bytes",
                bytes
            ),
            Self::MessageRate(messages) => message!(
                "limit-message-rate",
                "too many messages: the limit is {messages} a second",
                messages
            ),
            Self::Backlog(bytes) => message!(
                "limit-backlog",
                "too many unread messages: the limit is {bytes} bytes queued",
                bytes
            ),
            Self::Crowding => message!(
                "limit-crowding",
                "too many signals queued for a player who has not read them"
            ),
            Self::ShareUsedUp => message!(
                "limit-share-used-up",
                "too many signals and reliable packets queued for a client that has not read them"
            ),
            Self::Idle(seconds) => {
                message!("limit-idle", "idle for too long: the limit is {seconds} s", seconds)
            }
            Self::AddressConnections(connections) => message!(
                "limit-address-connections",
                "too many connections from your address: the limit is {connections}",
                connections
            ),
            Self::JoinRate(connections) => message!(
                "limit-join-rate",
                "too many new connections from your address: the limit is {connections} a minute",
                connections
            ),
            Self::Connections => message!(
                "limit-connections",
                "the server has too many connections: try again later"
            ),
            Self::Rooms => {
                message!("limit-rooms", "the server has too many rooms: try again later")
            }
            Self::QuickMatchFull => message!(
                "limit-quick-match-full",
                "too many players are waiting for a quick match: try again later"
            ),
        }
    }
}

shown_as_message!(Limit);
