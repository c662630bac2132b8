//! Plain UDP between two known addresses.

mod protocol;
mod reliable;
#[cfg(test)]
mod tests;

pub(crate) use protocol::Protocol;

use super::{Command, Event, Transport};
use std::io;
use std::net::{SocketAddr, UdpSocket};
use std::time::Instant;

/// A poll reads no more than this many packets that come to nothing.
const MAX_PACKETS_A_POLL: usize = 64;

/// Two players over one UDP socket each, with no server: for a LAN, a VPN or a forwarded port.
///
/// The host takes the first guest to arrive. Nothing is encrypted, an address may change only
/// in a crash, and there are no spectators.
pub struct UdpTransport {
    socket: UdpSocket,
    protocol: Protocol,
}

impl UdpTransport {
    /// Waits on `socket` for a guest.
    pub fn host(socket: UdpSocket) -> io::Result<Self> {
        socket.set_nonblocking(true)?;
        Ok(Self { socket, protocol: Protocol::host(rand::random()) })
    }

    /// Calls the host at `address` from `socket`, for up to 20 seconds.
    pub fn join(socket: UdpSocket, address: SocketAddr) -> io::Result<Self> {
        socket.set_nonblocking(true)?;
        Ok(Self { socket, protocol: Protocol::guest(rand::random(), address) })
    }

    /// Goes back to the other player after a crash, with [`Interrupted::ticket`](crate::Interrupted::ticket).
    /// A host should have the port that it had, and a guest can have any.
    pub fn rejoin(socket: UdpSocket, ticket: &[u8]) -> io::Result<Self> {
        let protocol = Protocol::after_crash(rand::random(), ticket);
        let protocol = protocol
            .ok_or_else(|| io::Error::other("the match was played over another transport"))?;
        socket.set_nonblocking(true)?;
        Ok(Self { socket, protocol })
    }

    fn flush(&mut self) {
        while let Some((address, packet)) = self.protocol.poll_transmit() {
            // A packet that cannot be sent is one more that was lost.
            let _ = self.socket.send_to(&packet, address);
        }
    }
}

impl Transport for UdpTransport {
    fn poll(&mut self, now: Instant) -> Option<Event> {
        let mut packet = [0; 1500];
        for _ in 0..MAX_PACKETS_A_POLL {
            if let Some(event) = self.protocol.poll_event() {
                return Some(event);
            }
            match self.socket.recv_from(&mut packet) {
                Ok((length, from)) => self.protocol.receive(from, &packet[..length]),
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => break,
                // Windows reports here that an earlier packet found no listener.
                Err(_) => {}
            }
        }
        self.protocol.run_timers(now);
        self.flush();
        self.protocol.poll_event()
    }

    fn send(&mut self, command: Command) {
        self.protocol.obey(command);
        self.flush();
    }
}
