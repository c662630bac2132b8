//! The seam between the protocol, which has no sockets and no clock, and the network.
//!
//! Implement [`Transport`] to play over something else, and hand it to
//! [`Peer::over`](crate::Peer::over). [`UdpTransport`] uses nothing but what is public here.

#[cfg(feature = "webrtc")]
#[doc(hidden)]
pub mod dialler;
mod dismissal;
mod inbox;
#[cfg(feature = "webrtc")]
pub(crate) mod invitation;
mod limits;
mod memory;
#[cfg(feature = "webrtc")]
pub(crate) mod network;
#[cfg(feature = "webrtc")]
pub(crate) mod port_requests;
#[cfg(feature = "webrtc")]
pub(crate) mod server_address;
mod udp;
#[cfg(feature = "webrtc")]
pub(crate) mod webrtc;

pub use dismissal::Dismissal;
pub use udp::UdpTransport;

pub(crate) use inbox::Inbox;
pub(crate) use limits::LimitedTransport;
pub(crate) use memory::MemoryTransport;
#[cfg(all(fuzzing, feature = "webrtc"))]
pub(crate) use udp::Protocol as UdpProtocol;

use crate::error::ConnectError;
use crate::path::Path;
use std::time::{Duration, Instant};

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
    /// The way that datagrams now take to the other player.
    Path(Path),
    /// A connection to the other player has been replaced, and no message was lost.
    Rerouted,
    /// How far a long message from or to the other player has come.
    Transfer(Transfer),
    /// From a server that both players are connected to. The first must follow `Connected`.
    Server(ServerNews),
    /// Somebody new is in the other player's seat, so the other player is not.
    /// [`Command::NextOpponent`] meets them.
    Newcomer,
    /// What a new transport would need to reach the same player, if this program crashed. It is kept in
    /// the next match's journal, and comes back as [`Interrupted::ticket`](crate::Interrupted::ticket).
    /// The other end must then report [`Event::Connected`] again.
    Ticket(Vec<u8>),
    /// That spectator's connection has closed.
    SpectatorLeft(u32),
    /// The transport has stopped for good.
    Failed(ConnectError),
}

/// What a server shows of who is reachable, in the order in which it happened there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ServerNews {
    /// We have a new connection to it.
    Reached,
    /// We have none.
    Lost,
    /// Somebody has taken the other player's seat, who may well be the other player.
    OtherCame,
    /// Whoever has the seat has shown that they are the other player.
    OtherReturned,
    /// Whoever had the seat has gone without showing that.
    StrangerLeft,
    /// The other player's connection to it has ended.
    OtherLeft {
        /// How long before it ended they were last heard from, if they went silent.
        silent_for: Duration,
    },
    /// It has had all that we sent before [`Command::AskForReceipt`] with this number.
    Receipt(u32),
}

/// A long message on its way, such as a large setup.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Transfer {
    /// False if we are receiving it.
    pub sending: bool,
    /// How much has arrived. It ends at 100.
    pub percent: u8,
}

impl Transfer {
    /// A message of which `done` bytes have arrived, out of `total`.
    pub fn new(sending: bool, done: usize, total: usize) -> Self {
        Self { sending, percent: (done.min(total) as u64 * 100 / total.max(1) as u64) as u8 }
    }
}

/// What the protocol asks of a transport.
#[derive(Debug)]
#[non_exhaustive]
pub enum Command {
    /// Deliver this as an [`Event::Message`].
    Message(Remote, Vec<u8>),
    /// Deliver this as an [`Event::Datagram`], or drop it. It is better lost than late.
    Datagram(Remote, Vec<u8>),
    /// A last datagram for the other player, to go reliably through the server, if there is one.
    Farewell(Vec<u8>),
    /// Answer with [`ServerNews::Receipt`], once the server has had all that was sent before this.
    AskForReceipt(u32),
    /// Whether a match is being played, so that the other player's place must be kept for them.
    Playing(bool),
    /// While true, try to replace the connection to [`Remote::Player`].
    Broken(bool),
    /// While true, the way to [`Remote::Player`] has little room, so put off whatever can wait.
    Crowded(bool),
    /// Whether spectators may connect.
    AdmitSpectators(bool),
    /// Close a spectator's connection.
    Dismiss {
        /// Which.
        spectator: u32,
        /// What to tell them.
        reason: Dismissal,
    },
    /// Leave this opponent, and wait for another: in the same room or, in quick match, the queue.
    /// Events are ignored until the next [`Event::Waiting`] or [`Event::Calling`].
    NextOpponent,
    /// Nothing more will be sent or polled.
    Close,
}
