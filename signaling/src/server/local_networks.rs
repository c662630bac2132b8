//! Which addresses the internet cannot reach, or come from.

use std::io;
use std::net::{IpAddr, Ipv4Addr};

/// Not the range that carriers share among their customers, 100.64.0.0/10: those are strangers.
pub fn is_local(address: IpAddr) -> bool {
    match address.to_canonical() {
        IpAddr::V4(ip) => ip.is_loopback() || ip.is_private() || ip.is_link_local(),
        IpAddr::V6(ip) => ip.is_loopback() || ip.is_unique_local() || ip.is_unicast_link_local(),
    }
}

/// This computer's, each once, and without 127.0.0.1.
pub fn own_local_addresses() -> io::Result<Vec<IpAddr>> {
    let mut addresses = Vec::new();
    for ip in if_addrs::get_if_addrs()?.iter().map(if_addrs::Interface::ip) {
        if is_local(ip) && ip != Ipv4Addr::LOCALHOST && !addresses.contains(&ip) {
            addresses.push(ip);
        }
    }
    Ok(addresses)
}
