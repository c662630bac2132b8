//! Every way that a connection ends, and what the client is told.

use tokio_tungstenite::tungstenite::protocol::CloseFrame;
use tokio_tungstenite::tungstenite::protocol::frame::coding::CloseCode;

use crate::protocol::close;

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
    #[error("the server is stopping")]
    Stopping,
    #[error("the room is full")]
    RoomFull,
    #[error("there is no such room: check the code, or ask the host to open it")]
    NoSuchRoom,
    #[error("this server is only for those who have its invitation")]
    NotInvited,
    #[error("the room has no place for another spectator: the limit is {0}")]
    GalleryFull(u8),
    #[error("a newer connection came with the same ticket")]
    Replaced,
    #[error("{0}")]
    BadRequest(String),
    #[error("message too large: the limit is {0} bytes")]
    MessageSize(usize),
    #[error("too many messages: the limit is {0} a second")]
    MessageRate(u32),
    #[error("too many unread messages: the limit is {0} bytes queued")]
    Backlog(usize),
    #[error("too many signals queued for a player who has not read them")]
    Crowding,
    #[error("too many signals and reliable packets queued for a client that has not read them")]
    ShareUsedUp,
    #[error("idle for too long: the limit is {0} s")]
    Idle(u32),
    #[error("too many connections from your address: the limit is {0}")]
    AddressConnections(usize),
    #[error("too many new connections from your address: the limit is {0} a minute")]
    JoinRate(u32),
    #[error("the server has too many connections: try again later")]
    Connections,
    #[error("the server has too many rooms: try again later")]
    Rooms,
    #[error("too many players are waiting for a quick match: try again later")]
    QuickMatchFull,
}

impl Closing {
    pub fn bad_request(cause: impl ToString) -> Self {
        let mut cause = cause.to_string();
        cause.truncate(cause.floor_char_boundary(MAX_REASON_BYTES));
        Self::BadRequest(cause)
    }

    /// Whether this is how a network outage looks from here, its own or its receiver's.
    pub fn may_be_outage(&self) -> bool {
        matches!(self, Self::Lost | Self::Idle(_) | Self::Backlog(_) | Self::ShareUsedUp)
    }

    /// None if the client has closed already.
    pub fn frame(&self) -> Option<CloseFrame> {
        let code = match self {
            Self::Goodbye(_) | Self::Lost => return None,
            Self::Matched => CloseCode::Normal,
            Self::Stopping => CloseCode::Away,
            Self::RoomFull => close::ROOM_FULL.into(),
            Self::NoSuchRoom | Self::NotInvited => close::NO_SUCH_ROOM.into(),
            Self::GalleryFull(_) => close::GALLERY_FULL.into(),
            Self::Replaced => close::REPLACED.into(),
            Self::BadRequest(_) => close::BAD_REQUEST.into(),
            Self::MessageSize(_)
            | Self::MessageRate(_)
            | Self::Backlog(_)
            | Self::Crowding
            | Self::ShareUsedUp
            | Self::Idle(_)
            | Self::AddressConnections(_)
            | Self::JoinRate(_)
            | Self::Connections
            | Self::Rooms
            | Self::QuickMatchFull => close::LIMIT.into(),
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
            Self::MessageSize(_) => "message_size",
            Self::MessageRate(_) => "message_rate",
            Self::Backlog(_) | Self::Crowding | Self::ShareUsedUp => "queued_bytes",
            Self::Idle(_) => "idle",
            Self::AddressConnections(_) => "connections_per_address",
            Self::JoinRate(_) => "join_rate",
            Self::Connections => "connections",
            Self::Rooms => "rooms",
            Self::QuickMatchFull => "quick_match_full",
        }
    }
}
