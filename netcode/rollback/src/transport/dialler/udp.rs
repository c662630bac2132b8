//! Datagrams to a server: by UDP while that works, and otherwise inside the WebSocket.

use super::{STEP_LIMIT, WebSocket};
use slipframe_signaling::seal::{DatagramSeal, MAX_UDP_BYTES, UdpAddress, UdpPath};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::time::Instant;
use tokio::net::{UdpSocket, lookup_host};
use tokio::time::timeout;

/// The UDP side of one connection. It has none if the server names no address that can be found.
#[derive(Default)]
pub struct Datagrams {
    udp: Option<Box<(UdpSocket, UdpPath)>>,
    was_in_use: bool,
}

async fn find(named: UdpAddress, reached: SocketAddr) -> Option<SocketAddr> {
    match named {
        UdpAddress::None => None,
        UdpAddress::Same => Some(reached),
        UdpAddress::Other(name) => {
            let found = timeout(STEP_LIMIT, lookup_host(name)).await.ok()?.ok()?;
            // The WebSocket has shown which of IPv4 and IPv6 works from here.
            found.min_by_key(|address| address.is_ipv4() != reached.is_ipv4())
        }
    }
}

impl Datagrams {
    pub(super) async fn open(seal: DatagramSeal, named: UdpAddress, reached: SocketAddr) -> Self {
        let opening = async {
            let server = find(named, reached).await?;
            // On every address and not connected, so that it outlasts a change of network.
            let own: IpAddr = match server {
                _ if server.ip().is_loopback() => server.ip(),
                SocketAddr::V4(_) => Ipv4Addr::UNSPECIFIED.into(),
                SocketAddr::V6(_) => Ipv6Addr::UNSPECIFIED.into(),
            };
            let socket = UdpSocket::bind((own, 0)).await.ok()?;
            socket.writable().await.ok()?;
            Some(Box::new((socket, UdpPath::to_server(seal, server))))
        };
        Self { udp: opening.await, was_in_use: false }
    }

    /// It never waits. The other end may get `payload` twice, or not at all.
    pub fn send(&mut self, websocket: &mut WebSocket, payload: Vec<u8>) {
        let is_sent = self.udp.as_deref_mut().is_some_and(|(socket, path)| {
            path.send(Instant::now(), &payload, |bytes, to| drop(socket.try_send_to(bytes, to)))
        });
        if !is_sent {
            websocket.send_or_drop(payload);
        }
        let is_in_use = self.is_in_use();
        if std::mem::replace(&mut self.was_in_use, is_in_use) != is_in_use {
            let way = if is_in_use { "over UDP" } else { "by the WebSocket" };
            tracing::info!("datagrams reach the server {way}");
        }
    }

    /// The next payload that comes by UDP, which is empty for a mere sign of life. It can be cancelled.
    pub async fn receive(&mut self) -> Vec<u8> {
        let Some((socket, path)) = self.udp.as_deref_mut() else {
            return std::future::pending().await;
        };
        let mut buffer = [0; MAX_UDP_BYTES];
        loop {
            // An error here concerns one datagram: Windows reports an earlier one's bounce.
            let Ok((length, from)) = socket.recv_from(&mut buffer).await else { continue };
            let answer = |bytes: &[u8], to| drop(socket.try_send_to(bytes, to));
            if let Some(payload) = path.receive(Instant::now(), from, &buffer[..length], answer) {
                return payload;
            }
        }
    }

    /// Whether datagrams have lately gone both ways by UDP.
    pub fn is_in_use(&self) -> bool {
        self.udp.as_deref().is_some_and(|(_, path)| path.is_in_use(Instant::now()))
    }

    /// Whether, since the last call, the server has seen this computer at a new address.
    pub fn take_has_moved(&mut self) -> bool {
        self.udp.as_deref_mut().is_some_and(|(_, path)| path.take_has_moved())
    }
}
