//! Whether this machine is on any network, and which addresses the internet can reach.

use std::net::{IpAddr, Ipv4Addr, UdpSocket};

/// Whether WebRTC can start. It joins this mDNS group, and panics if no route allows that.
pub(super) fn has_network() -> bool {
    UdpSocket::bind((Ipv4Addr::UNSPECIFIED, 0))
        .and_then(|socket| {
            socket.join_multicast_v4(&Ipv4Addr::new(224, 0, 0, 251), &Ipv4Addr::UNSPECIFIED)
        })
        .is_ok()
}

/// Whether it is an address of the internet, and not one that only a private network knows.
pub(crate) fn is_public(address: IpAddr) -> bool {
    match address.to_canonical() {
        IpAddr::V4(ip) => {
            // Besides "this network", multicast and the reserved rest, a range that proxies borrow.
            let is_special = matches!(ip.octets(), [0 | 224.., ..] | [198, 18 | 19, ..]);
            let is_local = ip.is_private() || ip.is_loopback() || ip.is_link_local();
            !(is_special || is_local || is_a_carriers(ip))
        }
        IpAddr::V6(ip) => ip.segments()[0] >> 13 == 1,
    }
}

/// Whether it is in a range that a carrier keeps behind its own NAT (RFC 6598 and 7335).
pub(crate) fn is_a_carriers(ip: Ipv4Addr) -> bool {
    matches!(ip.octets(), [100, 64..128, ..] | [192, 0, 0, _])
}
