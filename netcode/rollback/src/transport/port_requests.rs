//! How WebRTC learns its outside address in a game that is its own server. STUN cannot tell it, since
//! that server is on the same side of the router.

use std::net::SocketAddrV4;
use tokio::sync::mpsc;

/// Asks for a UDP port to be opened, for as long as the receiver of `answers` is kept.
#[cfg_attr(not(feature = "host"), allow(dead_code, reason = "only a host reads it"))]
pub(crate) struct PortRequest {
    pub inside: SocketAddrV4,
    /// Gets the port's outside address, if it has one.
    pub answers: mpsc::Sender<SocketAddrV4>,
}

#[derive(Clone)]
pub(crate) struct PortRequests(pub mpsc::Sender<PortRequest>);

impl PortRequests {
    pub fn open(&self, inside: SocketAddrV4) -> mpsc::Receiver<SocketAddrV4> {
        let (answers, receiver) = mpsc::channel(1);
        // A request that is dropped gets no answer, and the race goes through the server.
        let _ = self.0.try_send(PortRequest { inside, answers });
        receiver
    }
}
