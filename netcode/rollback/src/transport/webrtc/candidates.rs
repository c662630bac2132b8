//! Chooses which of this machine's addresses to offer.
//!
//! A machine that runs containers can have scores of them. All together they would pass the limits
//! on signals, and crowd out the one that works.

use serde_json::Value;
use std::net::{IpAddr, SocketAddrV4};

/// Of each kind, beside the address that is known to reach the server.
const MAX_CANDIDATES: u32 = 12;

pub(super) struct CandidateFilter {
    own_ip: String,
    /// Those of an interface, those that STUN found, and those of a TURN relay.
    offered: [u32; 3],
}

impl CandidateFilter {
    pub fn new(own_ip: IpAddr) -> Self {
        Self { own_ip: format!(" {} ", own_ip.to_canonical()), offered: [0; 3] }
    }

    /// `candidate` holds an attribute as RFC 8839 writes it.
    pub fn allows(&mut self, candidate: &str) -> bool {
        let kind = [" typ host", " typ srflx"].iter().position(|kind| candidate.contains(kind));
        if kind == Some(0) && candidate.contains(&self.own_ip) {
            return true;
        }
        let offered = &mut self.offered[kind.unwrap_or(2)];
        *offered += 1;
        *offered <= MAX_CANDIDATES
    }
}

/// The candidate of one of this machine's IPv4 interfaces.
pub(super) struct HostCandidate {
    pub address: SocketAddrV4,
    /// As matchbox wrote it.
    json: Value,
}

impl HostCandidate {
    pub fn read(json: &str) -> Option<Self> {
        let json: Value = serde_json::from_str(json).ok()?;
        let fields: Vec<_> = json.get("candidate")?.as_str()?.split(' ').collect();
        let [_, _, _, _, ip, port, "typ", "host", ..] = fields[..] else { return None };
        Some(Self { address: SocketAddrV4::new(ip.parse().ok()?, port.parse().ok()?), json })
    }

    /// The candidate that STUN would have given, had it seen this one at `outside`.
    pub fn seen_at(&self, outside: SocketAddrV4) -> String {
        /// What RFC 8445 recommends for one of this kind.
        const PRIORITY: u32 = (100 << 24) + (65535 << 8) + 255;
        let (inside, mut json) = (self.address, self.json.clone());
        json["candidate"] = Value::from(format!(
            "candidate:1 1 udp {PRIORITY} {} {} typ srflx raddr {} rport {}",
            outside.ip(),
            outside.port(),
            inside.ip(),
            inside.port()
        ));
        json.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_addresses_that_matter_get_past_seventy_that_do_not() {
        let mut filter = CandidateFilter::new("10.0.0.7".parse().unwrap());
        let mut allows =
            |ip: &str, kind| filter.allows(&format!("candidate:1 1 udp 9 {ip} 5 typ {kind}"));
        assert_eq!((0..70).filter(|n| allows(&format!("172.17.{n}.1"), "host")).count(), 12);
        assert!(!allows("10.0.0.70", "host"));
        assert!(allows("10.0.0.7", "host") && allows("192.0.2.1", "srflx"));
        assert!(allows("192.0.2.2", "relay"));
    }
}
