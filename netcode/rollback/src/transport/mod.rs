//! The seam between the protocol, which has no sockets and no clock, and the network.
//!
//! Implement [`Transport`] to play over something else, and hand it to
//! [`Peer::over`](crate::Peer::over). [`UdpTransport`] uses nothing but what is public here.

mod inbox;
mod limits;
mod memory;
mod udp;
#[cfg(feature = "webrtc")]
pub(crate) mod webrtc;

pub use udp::UdpTransport;

pub(crate) use inbox::Inbox;
pub(crate) use limits::LimitedTransport;
pub(crate) use memory::MemoryTransport;
#[cfg(fuzzing)]
pub(crate) use udp::Protocol as UdpProtocol;

use crate::error::ConnectError;
use std::time::Instant;

/// The longest reliable message.
pub const MAX_MESSAGE_BYTES: usize = 8 << 20;
/// The longest datagram. It fits one IP packet.
pub const MAX_DATAGRAM_BYTES: usize = 1100;
/// Far above the 60 to 120 that a player sends. The rest are dropped unread.
const MAX_DATAGRAMS_A_SECOND: u32 = 500;

/// Carries bytes to the other player. Neither method may block.
///
/// It must report [`Event::Connected`], and carry messages and datagrams for [`Remote::Player`].
/// Every other event is optional, and every other command may be ignored.
pub trait Transport: Send + Sync {
    /// The next thing that has happened. Each tick calls it until it gives `None`.
    fn poll(&mut self, now: Instant) -> Option<Event>;
    /// Does what the protocol asks, now or at the next poll.
    fn send(&mut self, command: Command);
}

/// Who is at the other end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Remote {
    /// The other player or, to a spectator, the host.
    Player,
    /// One of the host's spectators, under a number that the transport chose.
    Spectator(u32),
}

/// What a transport tells the protocol.
#[derive(Debug)]
#[non_exhaustive]
pub enum Event {
    /// Nobody else is there yet.
    Waiting,
    /// Somebody is there, and a connection is being made.
    Calling,
    /// A first or a replacement connection is open. Messages on an earlier one may have been lost.
    Connected {
        /// To whom.
        remote: Remote,
        /// True at one end only, which is then the host.
        hosting: bool,
    },
    /// Arrives whole, once and in order, for as long as its connection lasts.
    Message(Remote, Vec<u8>),
    /// Arrives whole, but may be lost, repeated or overtaken.
    Datagram(Remote, Vec<u8>),
    /// Whether the players' connection goes through a relay.
    Relayed(bool),
    /// Whether a server, which we never lost, vouches that the other player has gone.
    Deserted(bool),
    /// That spectator's connection has closed.
    SpectatorLeft(u32),
    /// The transport has stopped for good.
    Failed(ConnectError),
}

/// What the protocol asks of a transport.
#[derive(Debug)]
#[non_exhaustive]
pub enum Command {
    /// Deliver this as an [`Event::Message`].
    Message(Remote, Vec<u8>),
    /// Deliver this as an [`Event::Datagram`], or drop it. It is better lost than late.
    Datagram(Remote, Vec<u8>),
    /// A last datagram for the other player, to go by a second way in case the first is down.
    Farewell(Vec<u8>),
    /// While true, try to replace the connection to [`Remote::Player`].
    Broken(bool),
    /// Whether spectators may connect.
    AdmitSpectators(bool),
    /// Close a spectator's connection.
    Dismiss {
        /// Which.
        spectator: u32,
        /// What to tell them.
        reason: &'static str,
    },
    /// In quick match: leave this opponent, and queue for another.
    NextOpponent,
    /// Nothing more will be sent or polled.
    Close,
}
