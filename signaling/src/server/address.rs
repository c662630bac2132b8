//! Who a connection counts against.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::net::{IpAddr, Ipv6Addr};

use hyper::HeaderMap;
use ipnet::IpNet;

/// An IPv4 address or an IPv6 /64, since one home can use every address of a /64.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Source(IpAddr);

impl From<IpAddr> for Source {
    fn from(address: IpAddr) -> Self {
        Self(match address.to_canonical() {
            IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
            address => address,
        })
    }
}

impl Source {
    /// Whether it is the server's own machine. `::1` has been cut to `::`.
    pub fn is_local(self) -> bool {
        self.0.is_loopback() || self.0.is_unspecified()
    }
}

/// Connections counted by source.
#[derive(Default)]
pub struct Census {
    by_source: HashMap<Source, usize>,
    total: usize,
}

impl Census {
    pub fn total(&self) -> usize {
        self.total
    }

    pub fn count(&self, source: Source) -> usize {
        self.by_source.get(&source).copied().unwrap_or(0)
    }

    pub fn add(&mut self, source: Source) {
        *self.by_source.entry(source).or_default() += 1;
        self.total += 1;
    }

    pub fn remove(&mut self, source: Source) {
        let Entry::Occupied(mut count) = self.by_source.entry(source) else {
            unreachable!("a connection is removed once, after it was added");
        };
        *count.get_mut() -= 1;
        self.total -= 1;
        if *count.get() == 0 {
            count.remove();
        }
    }
}

pub fn is_trusted(address: IpAddr, proxies: &[IpNet]) -> bool {
    proxies.iter().any(|network| network.contains(&address))
}

/// Follows `X-Forwarded-For` from the right for as long as a trusted proxy vouches for the next
/// hop. Anything further left is the client's own claim.
pub fn client_address(peer: IpAddr, headers: &HeaderMap, proxies: &[IpNet]) -> IpAddr {
    let mut hops = (headers.get_all("x-forwarded-for").iter().rev())
        .flat_map(|line| line.as_bytes().rsplit(|&byte| byte == b','))
        .map_while(|hop| str::from_utf8(hop).ok()?.trim().parse::<IpAddr>().ok());
    let mut client = peer;
    while is_trusted(client, proxies)
        && let Some(hop) = hops.next()
    {
        client = hop.to_canonical();
    }
    client
}
