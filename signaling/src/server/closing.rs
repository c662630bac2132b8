//! Every way that a connection ends, and what the client is told.

use slipframe_message::Message;
use tokio_tungstenite::tungstenite::protocol::CloseFrame;
use tokio_tungstenite::tungstenite::protocol::frame::coding::CloseCode;

use crate::protocol::{Limit, close};

/// A control frame holds 125 bytes, and the code takes two.
const MAX_REASON_BYTES: usize = 123;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Closing {
    /// With the client's close frame, which is echoed.
    #[error("the client said goodbye")]
    Goodbye(Option<CloseFrame>),
    #[error("the connection broke")]
    Lost,
    #[error("a partner was found")]
    Matched,
    #[error("{}", close::stopping())]
    Stopping,
    #[error("the room is full")]
    RoomFull,
    #[error("there is no such room: check the code, or ask the host to open it")]
    NoSuchRoom,
    #[error("this server is only for those who have its invitation")]
    NotInvited,
    #[error("the room has no place for another spectator: the limit is {0}")]
    GalleryFull(u8),
    #[error("{}", close::replaced())]
    Replaced,
    #[error("{0}")]
    BadRequest(String),
    #[error("{0}")]
    Limit(Limit),
}

impl Closing {
    pub fn bad_request(cause: impl ToString) -> Self {
        let mut cause = cause.to_string();
        cause.truncate(cause.floor_char_boundary(MAX_REASON_BYTES));
        Self::BadRequest(cause)
    }

    /// Whether this is how a network outage looks from here, its own or its receiver's.
    pub fn may_be_outage(&self) -> bool {
        matches!(
            self,
            Self::Lost | Self::Limit(Limit::Idle(_) | Limit::Backlog(_) | Limit::ShareUsedUp)
        )
    }

    /// For a site to pass on. Its clients meet only a limit, or a server that is stopping.
    pub fn message(&self) -> Message {
        match self {
            Self::Limit(limit) => limit.message(),
            Self::Stopping => close::stopping(),
            other => Message::quoting(other),
        }
    }

    /// None if the client has closed already.
    pub fn frame(&self) -> Option<CloseFrame> {
        let code = match self {
            Self::Goodbye(_) | Self::Lost => return None,
            Self::Matched => CloseCode::Normal,
            Self::Stopping => close::STOPPING.into(),
            Self::RoomFull => close::ROOM_FULL.into(),
            Self::NoSuchRoom | Self::NotInvited => close::NO_SUCH_ROOM.into(),
            Self::GalleryFull(_) => close::GALLERY_FULL.into(),
            Self::Replaced => close::REPLACED.into(),
            Self::BadRequest(_) => close::BAD_REQUEST.into(),
            Self::Limit(_) => close::LIMIT.into(),
        };
        let reason = self.to_string().into();
        Some(CloseFrame { code, reason })
    }

    /// For metrics and logs.
    pub fn label(&self) -> &'static str {
        match self {
            Self::Goodbye(_) => "goodbye",
            Self::Lost => "lost",
            Self::Matched => "matched",
            Self::Stopping => "stopping",
            Self::RoomFull => "room_full",
            Self::NoSuchRoom => "no_such_room",
            Self::NotInvited => "not_invited",
            Self::GalleryFull(_) => "gallery_full",
            Self::Replaced => "replaced",
            Self::BadRequest(_) => "bad_request",
            Self::Limit(Limit::MessageSize(_)) => "message_size",
            Self::Limit(Limit::MessageRate(_)) => "message_rate",
            Self::Limit(Limit::Backlog(_) | Limit::Crowding | Limit::ShareUsedUp) => "queued_bytes",
            Self::Limit(Limit::Idle(_)) => "idle",
            Self::Limit(Limit::AddressConnections(_)) => "connections_per_address",
            Self::Limit(Limit::JoinRate(_)) => "join_rate",
            Self::Limit(Limit::Connections) => "connections",
            Self::Limit(Limit::Rooms) => "rooms",
            Self::Limit(Limit::QuickMatchFull) => "quick_match_full",
        }
    }
}
