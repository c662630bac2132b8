//! What Slipframe's clients add to the matchbox protocol. The repository's `docs/protocol.md` has
//! the whole of it.
//!
//! A client that connects to `/CODE` with no query gets matchbox's messages and nothing else. One
//! that sends a [`JoinQuery`] and [`VERSION_QUERY`] gets [`Notice`]s instead, and may send
//! [`Request`]s and [`Relayed`] packets beside matchbox's requests.
//! Slipframe's own clients send all of that, the code and query too, under a [seal](crate::seal).

use matchbox_protocol::PeerId;
use serde::{Deserialize, Serialize};

pub use crate::limit::Limit;

/// The key and value that must come with a [`JoinQuery`].
pub const VERSION_QUERY: (&str, &str) = ("protocol", "2");

/// The query string of a room's URL.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct JoinQuery {
    /// What the client came to do.
    pub role: Role,
    /// A secret of the client's choosing. A later connection with the same ticket replaces the
    /// earlier one and takes over its seat.
    pub ticket: String,
}

/// What a client came to a room to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    /// Take a seat, and open the room if need be.
    Play,
    /// Take a seat in a room that is already open.
    Join,
    /// Watch, and wait for players if need be.
    Watch,
}

/// Another client in the room.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Member {
    /// New for each connection.
    pub id: PeerId,
    /// False for a spectator.
    pub seated: bool,
}

/// The STUN and TURN servers to use. TURN credentials are short-lived.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct IceServers {
    /// The UDP port on which this server answers STUN, at the host that the client dialled.
    pub stun_port: Option<u16>,
    /// Further `stun:` and `turn:` URLs.
    pub urls: Vec<String>,
    /// The user name for TURN.
    pub username: Option<String>,
    /// The password for TURN.
    pub credential: Option<String>,
}

/// A message from the server, as JSON text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Notice {
    /// The first message in a room, or to a client that has to wait for a quick match.
    Services {
        /// Whether [`Relayed`] packets are passed on.
        relay: bool,
    },
    /// The second message in a room.
    Welcome {
        /// This connection's own id.
        id: PeerId,
        /// Who is already here, in order of arrival. Spectators see only players.
        members: Vec<Member>,
        /// For the connections that this client makes.
        ice: IceServers,
    },
    /// Somebody came in.
    Joined(Member),
    /// Somebody's connection ended.
    Left {
        /// Whose.
        id: PeerId,
        /// How long it had been silent, if that is why it ended. Otherwise 0.
        silent_ms: u32,
        /// The receiver is on the server's machine and the leaver was not, so the silence may be
        /// that of the receiver's own network.
        inconclusive: bool,
    },
    /// A WebRTC offer, answer or candidate.
    Signal {
        /// Who sent it.
        sender: PeerId,
        /// Passed on unread.
        data: serde_json::Value,
    },
    /// Quick match found a partner. Both now go to `room` with [`Role::Play`].
    Matched {
        /// A fresh room code.
        room: String,
        /// The partner's tag, to avoid next time if the link is too slow.
        partner: String,
    },
    /// New TURN credentials, well before the last expire.
    Ice(IceServers),
    /// Only under a seal, just before a close with [`close::LIMIT`]: its reason, as data.
    Limit(Limit),
}

/// What a client in a room may send as JSON text, beside matchbox's requests.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Request {
    /// Whether a match is being played. Only then is the opponent's seat kept through an outage.
    Playing(bool),
}

/// A binary message, which the server passes to another client in the room without reading it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Relayed<'a> {
    /// If true it arrives, in order, for as long as both connections last. If not it may be dropped.
    pub reliable: bool,
    /// The receiver on the way to the server, and the sender on the way from it.
    pub peer: PeerId,
    /// At most [`MAX_PAYLOAD_BYTES`](Self::MAX_PAYLOAD_BYTES).
    pub payload: &'a [u8],
}

impl<'a> Relayed<'a> {
    /// The longest payload.
    pub const MAX_PAYLOAD_BYTES: usize = 2048;

    /// One byte for `reliable`, 16 for `peer`, and the payload.
    pub fn encode(&self) -> Vec<u8> {
        [&[u8::from(self.reliable)][..], self.peer.0.as_bytes(), self.payload].concat()
    }

    /// Gives `None` for bytes that are too few, too many or of an unknown kind.
    pub fn decode(bytes: &'a [u8]) -> Option<Self> {
        let (&kind, rest) = bytes.split_first()?;
        let (peer, payload) = rest.split_first_chunk()?;
        (kind <= 1 && payload.len() <= Self::MAX_PAYLOAD_BYTES).then(|| Self {
            reliable: kind == 1,
            peer: PeerId(uuid::Uuid::from_bytes(*peer)),
            payload,
        })
    }
}

/// The most tags that [`QuickQuery::avoid`] may hold.
pub const MAX_AVOIDED: usize = 16;

/// The query string of `/quick/VERSION`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct QuickQuery {
    /// A public name of the client's choosing, the same for each of its tries.
    pub tag: String,
    /// Tags that this client has declined, separated by commas.
    #[serde(default)]
    pub avoid: String,
}

/// WebSocket close codes. The close frame's reason says the same in words.
pub mod close {
    use slipframe_message::{Message, message};

    /// The server is stopping. It is WebSocket's "going away".
    pub const STOPPING: u16 = 1001;
    /// Both seats are taken.
    pub const ROOM_FULL: u16 = 4001;
    /// [`Role::Join`](super::Role::Join) found no player in the room.
    pub const NO_SUCH_ROOM: u16 = 4002;
    /// The room has all the spectators that it takes.
    pub const GALLERY_FULL: u16 = 4003;
    /// A newer connection came with the same ticket.
    pub const REPLACED: u16 = 4004;
    /// The client went past one of the server's limits.
    pub const LIMIT: u16 = 4005;
    /// The room code, query or a message made no sense.
    pub const BAD_REQUEST: u16 = 4006;

    /// The reason that goes with [`STOPPING`].
    pub fn stopping() -> Message {
        message!("close-stopping", "the server is stopping")
    }

    /// The reason that goes with [`REPLACED`].
    pub fn replaced() -> Message {
        message!("close-replaced", "a newer connection came with the same ticket")
    }
}
