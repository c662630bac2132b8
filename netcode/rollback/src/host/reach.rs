//! Who can reach a host, and what its player can do about the rest.

use super::interfaces::{Interfaces, Scope};
use super::router::Denial;
use crate::transport::invitation::{Invitation, MAX_ADDRESSES};
use crate::transport::network::is_public;
use crate::transport::server_address::{GameServer, Place, ServerAddress, host_and_port};
use serde::Serialize;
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

/// The best way to the host.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Way {
    /// The router has opened a port, when it was asked by UPnP.
    Upnp,
    /// The same, by NAT-PMP.
    NatPmp,
    /// The same, by PCP.
    Pcp,
    /// The computer has a public IPv4 address.
    Public,
    /// The player says that they have forwarded a port by hand.
    Forwarded,
    /// IPv6, unless the router's firewall stops it.
    Ipv6,
    /// Only a VPN, and the local network.
    Vpn,
    /// Only the local network.
    Local,
}

/// Why the router has opened no port. The later ones say more.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Obstacle {
    /// There is no router to ask.
    NoRouter,
    /// It speaks none of the three protocols, or has them turned off.
    RouterSilent,
    /// It answers, and says no.
    RouterRefuses,
    /// It has no outside address to give. Some routers say that of a private one.
    NoPublicAddress,
    /// Its outside address is a private one.
    SecondRouter,
    /// Its outside address, or the computer's own, is behind a carrier's NAT.
    Carrier,
}

/// Where a port that the player has forwarded by hand is reached from outside: their home's public
/// address or a name for it, with `:PORT` unless that is 3536. It must lead to this computer's port 3536.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ForwardedAddress(String);

impl FromStr for ForwardedAddress {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let server = text.parse::<ServerAddress>().ok().filter(|_| !text.contains('/'));
        let address = server.as_ref().and_then(ServerAddress::url).map(host_and_port);
        let address = address.ok_or_else(|| {
            format!("{text:?} is not an address: give your home's public one, as in 203.0.113.7")
        })?;
        match address.parse::<SocketAddr>() {
            Ok(address) if !is_public(address.ip()) => Err(format!(
                "{} is not a public address: give the one that your router's page shows for the internet",
                address.ip()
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

/// Why the address that the player gave is left out of the invitation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum ForwardingFault {
    NotFound,
    NotThisHome,
    PortTaken,
}

#[derive(Clone)]
pub(super) struct Findings {
    pub interfaces: Interfaces,
    pub port: u16,
    /// `None` if it was not asked.
    pub router: Option<Result<(Way, SocketAddrV4), Denial>>,
    /// If the player gave one, what it was found to be.
    pub forwarded: Option<Option<SocketAddr>>,
}

impl Findings {
    pub fn without_router(interfaces: Interfaces, port: u16) -> Self {
        Self { interfaces, port, router: None, forwarded: None }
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
            _ if self.usable_forwarded().is_some() => Way::Forwarded,
            _ if has(Scope::Ipv6) => Way::Ipv6,
            _ if has(Scope::Vpn) => Way::Vpn,
            _ => Way::Local,
        };
        let addresses = self.addresses();
        let game = GameServer { fingerprint, addresses: addresses.clone(), port_requests: None };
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
            forwarding_fault: self.forwarding_fault(),
        }
    }
}

/// Who can reach a [`Host`](super::Host), as far as can be told without asking anybody outside.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Reach {
    /// To send to a friend. It shows the addresses to whoever reads it, and lets them in.
    pub invitation: Invitation,
    /// Those that the invitation holds, the best first.
    pub addresses: Vec<SocketAddr>,
    /// The best of them.
    pub way: Way,
    /// `None` if the router has opened a port, or there is no need.
    pub obstacle: Option<Obstacle>,
    port: u16,
    own_ip: Option<Ipv4Addr>,
    has_vpn: bool,
    knows_public_ip: bool,
    vpn_takes_all_traffic: bool,
    forwarding_fault: Option<ForwardingFault>,
}

impl Reach {
    /// Whether a friend anywhere can come. `None` if only trying will tell, as with IPv6.
    pub fn can_host(&self) -> Option<bool> {
        match self.way {
            Way::Upnp | Way::NatPmp | Way::Pcp | Way::Public | Way::Forwarded => {
                (!self.vpn_takes_all_traffic).then_some(true)
            }
            Way::Ipv6 => None,
            Way::Vpn | Way::Local => Some(false),
        }
    }

    /// For the player, a sentence or two each. The first says who can come, and the others why, and
    /// what to do.
    pub fn advice(&self) -> Vec<String> {
        let mut advice = vec![self.verdict().to_owned()];
        if matches!(self.way, Way::Ipv6 | Way::Vpn | Way::Local) {
            advice.extend(self.obstacle.map(|obstacle| cause(obstacle).to_owned()));
            advice.push(self.cures());
        }
        advice.push(firewall_advice(std::env::consts::OS, self.port));
        advice
    }

    /// The first of the [`advice`](Self::advice).
    pub fn verdict(&self) -> &'static str {
        match (self.way, self.has_vpn) {
            (way, _) if self.can_host().is_none() && way != Way::Ipv6 => {
                "Your invitation may work only at home: a port is open, but your VPN may take the \
                answers to your friend. Turn it off, or let your friend invite you instead."
            }
            (Way::Upnp | Way::NatPmp | Way::Pcp, _) => {
                "Your router has opened a port, so a friend can join from anywhere."
            }
            (Way::Public, _) => {
                "This computer has a public address, so a friend can join from anywhere."
            }
            (Way::Forwarded, _) => {
                "A friend can join from anywhere, if the port is forwarded as you say and your address has not changed."
            }
            (Way::Ipv6, false) => {
                "Your invitation may work only at home. A friend elsewhere needs IPv6, and most \
                routers block that."
            }
            (Way::Ipv6, true) => {
                "Your invitation may work only at home and on your VPN. A friend elsewhere needs \
                IPv6, and most routers block that."
            }
            (Way::Vpn, _) => "Your invitation works only at home and on your VPN.",
            (Way::Local, _) => "Your invitation works only at home, on your own network.",
        }
    }

    fn cures(&self) -> String {
        let to = self.own_ip.map_or("this computer".to_owned(), |ip| ip.to_string());
        let forward = format!("forward TCP and UDP port {DEFAULT_PORT} to {to}");
        let by_hand = match (self.obstacle, self.forwarding_fault) {
            (_, Some(ForwardingFault::NotFound)) => {
                " Your forwarded address leads to no public address: check it.".into()
            }
            (_, Some(ForwardingFault::NotThisHome)) => {
                " Your forwarded address is not this home's, so it is left out.".into()
            }
            (Some(Obstacle::Carrier | Obstacle::NoRouter), None) => String::new(),
            _ if self.port != DEFAULT_PORT => {
                format!(
                    " To use a port that you forward by hand, close the program that has port {DEFAULT_PORT}."
                )
            }
            _ if self.knows_public_ip => {
                format!(" Or {forward} on the router: this invitation then works.")
            }
            (Some(Obstacle::SecondRouter | Obstacle::NoPublicAddress), _) => {
                format!(
                    " Or {forward} through both routers, and give your public address as the forwarded address."
                )
            }
            _ => format!(
                " Or {forward} on the router, and give your public address as the forwarded address."
            ),
        };
        format!("Let your friend invite you instead, or both use a VPN or a server.{by_hand}")
    }
}

fn cause(obstacle: Obstacle) -> &'static str {
    match obstacle {
        Obstacle::NoRouter => "This computer has no home router to ask for a port.",
        Obstacle::RouterSilent => {
            "Your router does not answer a request for a port. Turning UPnP on in its settings may help."
        }
        Obstacle::RouterRefuses => "Your router refuses to open a port.",
        Obstacle::NoPublicAddress => {
            "Your router has no public address: it is behind a second router or a carrier's NAT, or offline."
        }
        Obstacle::SecondRouter => "Your router is behind a second router, or a carrier's NAT.",
        Obstacle::Carrier => {
            "You are behind a carrier's NAT: your provider shares one address among many homes."
        }
    }
}

fn firewall_advice(system: &str, port: u16) -> String {
    match system {
        "windows" => "Windows Firewall may be asking about this game: allow it, on public networks too.".into(),
        "macos" => "macOS may be asking whether this game may accept connections, and use the local network: allow both.".into(),
        _ => format!("If this computer has a firewall, it must let TCP and UDP port {port} in."),
    }
}
