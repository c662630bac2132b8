//! Encrypts a WebSocket with Noise, so that a server needs no certificate.
//!
//! The client puts its [`Hello`] in the URL, and the server's first message answers it and proves
//! the [`ServerKey`]. From then on each message, pings and close frames too, travels as one binary
//! message under the [`Seal`]. The same keys seal datagrams on a [`UdpPath`] beside the WebSocket.
//! The repository's `docs/protocol.md` has the bytes.

mod datagrams;
mod handshake;
mod messages;
mod socket;
#[cfg(test)]
mod tests;
mod udp_address;
mod udp_path;

pub use datagrams::DatagramSeal;
pub use handshake::{Answer, Fingerprint, Handshake, Hello, ServerKey};
pub use messages::{Opener, Seal, Sealer, sealed_length};
pub use socket::SealedSocket;
pub use udp_address::UdpAddress;
pub use udp_path::{MAX_UDP_BYTES, Token, UdpPath};

/// Ends the path of a sealed WebSocket to a room or to quick match. No room code has a dot, so a
/// server that cannot seal refuses it.
pub const ROOM_SUFFIX: &str = ".sealed";

/// Stands for `place`, such as a room's code, in a sealed WebSocket's path, so that a proxy can send
/// all who want that place to one node. It is one byte of a hash, since more would give a code away.
pub fn node_hint(place: &str) -> String {
    format!("{:02X}", blake3::hash(place.as_bytes()).as_bytes()[0])
}
