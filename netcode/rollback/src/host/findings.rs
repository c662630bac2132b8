//! What the computer, the router and the player say of the network, and the invitation that follows.

use super::interfaces::{Interfaces, Scope};
use super::reach::{ForwardingFault, Obstacle, Reach, Way};
use super::router::Denial;
use crate::transport::invitation::{Invitation, MAX_ADDRESSES};
use crate::transport::network::is_public;
use crate::transport::server_address::{GameServer, Place, ServerAddress, host_and_port};
use slipframe_message::{Message, message};
use slipframe_signaling::seal::Fingerprint;
use slipframe_signaling::{DEFAULT_PORT, RoomCode};
use std::net::{IpAddr, Ipv4Addr, SocketAddr, SocketAddrV4};
use std::str::FromStr;
use std::time::Duration;
use tokio::net::lookup_host;
use tokio::time::timeout;

/// So that a crowd of containers leaves room for a VPN.
const ADDRESSES_A_SCOPE: usize = 2;
const LOOK_UP_LIMIT: Duration = Duration::from_secs(2);

/// Where a port that the player has forwarded by hand is reached from outside: their home's public
/// address or a name for it, with `:PORT` unless that is 3536. It must lead to this computer's port 3536.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ForwardedAddress(String);

impl FromStr for ForwardedAddress {
    type Err = Message;

    fn from_str(text: &str) -> Result<Self, Message> {
        let server = text.parse::<ServerAddress>().ok().filter(|_| !text.contains('/'));
        let address = server.as_ref().and_then(ServerAddress::url).map(host_and_port);
        let address = address.ok_or_else(|| {
            message!(
                "address-not-forwarded",
                "{text} is not an address: give your home's public one, as in 203.0.113.7",
                text = format!("{text:?}")
            )
        })?;
        match address.parse::<SocketAddr>() {
            Ok(address) if !is_public(address.ip()) => Err(message!(
                "address-not-public",
                "{address} is not a public address: give the one that your router's page shows for \
                the internet",
                address = address.ip().to_string()
            )),
            _ => Ok(Self(address)),
        }
    }
}

impl ForwardedAddress {
    pub(super) async fn look_up(self) -> Option<SocketAddr> {
        let found = timeout(LOOK_UP_LIMIT, lookup_host(self.0)).await.ok()?.ok()?;
        found.filter(|address| is_public(address.ip())).min_by_key(SocketAddr::is_ipv6)
    }
}

#[derive(Clone)]
pub(super) struct Findings {
    pub interfaces: Interfaces,
    pub port: u16,
    /// `None` if it was not asked.
    pub router: Option<Result<(Way, SocketAddrV4), Denial>>,
    /// The last renewal of that port failed, though its lease has not run out.
    pub is_overdue: bool,
    /// If the player gave one, what it was found to be.
    pub forwarded: Option<Option<SocketAddr>>,
}

impl Findings {
    pub fn without_router(interfaces: Interfaces, port: u16) -> Self {
        Self { interfaces, port, router: None, is_overdue: false, forwarded: None }
    }

    fn usable_forwarded(&self) -> Option<SocketAddr> {
        self.forwarded.flatten().filter(|_| self.forwarding_fault().is_none())
    }

    fn forwarding_fault(&self) -> Option<ForwardingFault> {
        let Some(address) = self.forwarded? else { return Some(ForwardingFault::NotFound) };
        let is_anothers = self.routers_address().is_some_and(|own| address.ip() != *own.ip())
            || self.obstacle() == Some(Obstacle::Carrier);
        if address.is_ipv4() && is_anothers {
            return Some(ForwardingFault::NotThisHome);
        }
        // It leads to the usual port, and so to whoever has taken that.
        (self.port != DEFAULT_PORT).then_some(ForwardingFault::PortTaken)
    }

    fn obstacle(&self) -> Option<Obstacle> {
        match self.router {
            _ if self.interfaces.has(Scope::Public) => None,
            Some(asked) => asked.err().map(|denial| denial.obstacle),
            None if self.interfaces.has(Scope::Carrier) => Some(Obstacle::Carrier),
            None => Some(Obstacle::NoRouter),
        }
    }

    /// The home's address, with the port that is open or might have been forwarded by hand.
    fn routers_address(&self) -> Option<SocketAddrV4> {
        match self.router? {
            Ok((_, outside)) => Some(outside),
            Err(denial) => denial.public_ip.map(|ip| SocketAddrV4::new(ip, self.port)),
        }
    }

    pub fn public_ipv4(&self) -> Option<Ipv4Addr> {
        match (self.routers_address(), self.usable_forwarded()) {
            (Some(address), _) | (None, Some(SocketAddr::V4(address))) => Some(*address.ip()),
            _ => None,
        }
    }

    fn addresses(&self) -> Vec<SocketAddr> {
        let scopes = self.interfaces.addresses.chunk_by(|a, b| a.scope == b.scope);
        let own = scopes.flat_map(|scope| scope.iter().take(ADDRESSES_A_SCOPE));
        let own =
            own.filter(|own| own.scope != Scope::Carrier).map(|own| (own.ip, self.port).into());
        let mut addresses = Vec::from_iter(self.routers_address().map(SocketAddr::from));
        for address in self.usable_forwarded().into_iter().chain(own) {
            if !addresses.contains(&address) && addresses.len() < MAX_ADDRESSES {
                addresses.push(address);
            }
        }
        if addresses.is_empty() {
            addresses.push((IpAddr::from(Ipv4Addr::LOCALHOST), self.port).into());
        }
        addresses
    }

    pub fn into_reach(self, fingerprint: Fingerprint, room: &RoomCode) -> Reach {
        let has = |scope| self.interfaces.has(scope);
        let way = match self.router {
            _ if has(Scope::Public) => Way::Public,
            Some(Ok((way, _))) => way,
            _ if self.usable_forwarded().is_some_and(|it| it.is_ipv4()) => Way::Forwarded,
            _ if self.usable_forwarded().is_some() || has(Scope::Ipv6) => Way::Ipv6,
            _ if has(Scope::Vpn) => Way::Vpn,
            _ => Way::Local,
        };
        let addresses = self.addresses();
        let game = GameServer { fingerprint, addresses: addresses.clone(), own: None };
        Reach {
            invitation: Invitation { server: ServerAddress(Place::Game(game)), room: room.clone() },
            addresses,
            way,
            obstacle: self.obstacle(),
            port: self.port,
            own_ip: self.interfaces.router.map(|link| link.own_ip),
            has_vpn: has(Scope::Vpn),
            knows_public_ip: self.routers_address().is_some(),
            vpn_takes_all_traffic: self.interfaces.vpn_takes_all_traffic,
            is_overdue: self.is_overdue,
            forwarding_fault: self.forwarding_fault(),
        }
    }
}
