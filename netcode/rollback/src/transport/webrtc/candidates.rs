//! Chooses which of this machine's addresses to offer.
//!
//! A machine that runs containers can have scores of them. All together they would pass the limits
//! on signals, and crowd out the one that works.

use std::net::IpAddr;

/// Of each kind, beside the address that is known to reach the server.
const MAX_CANDIDATES: u32 = 12;

pub(super) struct CandidateFilter {
    own_ip: Option<String>,
    /// Those of an interface, those that STUN found, and those of a TURN relay.
    offered: [u32; 3],
}

impl CandidateFilter {
    pub fn new(own_ip: Option<IpAddr>) -> Self {
        Self { own_ip: own_ip.map(|ip| format!(" {} ", ip.to_canonical())), offered: [0; 3] }
    }

    /// `candidate` holds an attribute as RFC 8839 writes it.
    pub fn allows(&mut self, candidate: &str) -> bool {
        let kind = [" typ host", " typ srflx"].iter().position(|kind| candidate.contains(kind));
        if kind == Some(0) && self.own_ip.as_ref().is_some_and(|ip| candidate.contains(ip)) {
            return true;
        }
        let offered = &mut self.offered[kind.unwrap_or(2)];
        *offered += 1;
        *offered <= MAX_CANDIDATES
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_addresses_that_matter_get_past_seventy_that_do_not() {
        let mut filter = CandidateFilter::new("10.0.0.7".parse().ok());
        let mut allows =
            |ip: &str, kind| filter.allows(&format!("candidate:1 1 udp 9 {ip} 5 typ {kind}"));
        assert_eq!((0..70).filter(|n| allows(&format!("172.17.{n}.1"), "host")).count(), 12);
        assert!(!allows("10.0.0.70", "host"));
        assert!(allows("10.0.0.7", "host") && allows("192.0.2.1", "srflx"));
        assert!(allows("192.0.2.2", "relay"));
    }
}
