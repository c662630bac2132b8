//! Works out why no connection could be made. matchbox reports only silence.

use crate::error::ConnectError;
use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::time::Duration;
use tokio::net::{UdpSocket, lookup_host};
use tokio::time::timeout;

/// `relay` is the `host:port` of the TURN server, if one was offered.
pub(super) async fn explain_no_path(relay: Option<&str>, got_relay_address: bool) -> ConnectError {
    match relay {
        None => ConnectError::NoPath,
        Some(_) if got_relay_address => ConnectError::RelayedPathFailed,
        // It is there, and yet gave us no address.
        Some(relay)
            if matches!(timeout(Duration::from_secs(2), knock(relay)).await, Ok(Ok(()))) =>
        {
            ConnectError::RelayRefused
        }
        Some(_) => ConnectError::RelayUnreachable,
    }
}

/// Sends Allocate requests with no credentials, which a relay answers with a challenge (RFC 8656).
async fn knock(relay: &str) -> io::Result<()> {
    const HEADER: [u8; 8] = [0x00, 0x03, 0x00, 0x08, 0x21, 0x12, 0xa4, 0x42];
    const TRANSPORT_IS_UDP: [u8; 8] = [0x00, 0x19, 0x00, 0x04, 17, 0, 0, 0];
    let request = [&HEADER[..], &rand::random::<[u8; 12]>(), &TRANSPORT_IS_UDP].concat();
    let address =
        lookup_host(relay).await?.find(SocketAddr::is_ipv4).ok_or(io::ErrorKind::NotFound)?;
    let socket = UdpSocket::bind((Ipv4Addr::UNSPECIFIED, 0)).await?;
    socket.connect(address).await?;
    loop {
        socket.send(&request).await?;
        if let Ok(answer) = timeout(Duration::from_millis(400), socket.recv(&mut [0; 1500])).await {
            return answer.map(drop);
        }
    }
}
