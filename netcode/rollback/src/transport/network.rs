//! Whether this machine is on any network.

use std::net::{Ipv4Addr, UdpSocket};

/// Whether WebRTC can start. It joins this mDNS group, and panics if no route allows that.
pub(super) fn has_network() -> bool {
    UdpSocket::bind((Ipv4Addr::UNSPECIFIED, 0))
        .and_then(|socket| {
            socket.join_multicast_v4(&Ipv4Addr::new(224, 0, 0, 251), &Ipv4Addr::UNSPECIFIED)
        })
        .is_ok()
}
