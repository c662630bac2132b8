//! Who can reach a host, and what its player can do about the rest.

use crate::transport::invitation::Invitation;
use serde::Serialize;
use slipframe_signaling::DEFAULT_PORT;
use std::net::{Ipv4Addr, SocketAddr};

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

/// Why the address that the player gave is left out of the invitation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ForwardingFault {
    NotFound,
    NotThisHome,
    PortTaken,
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
    pub(super) port: u16,
    pub(super) own_ip: Option<Ipv4Addr>,
    pub(super) has_vpn: bool,
    pub(super) knows_public_ip: bool,
    pub(super) vpn_takes_all_traffic: bool,
    pub(super) is_overdue: bool,
    pub(super) forwarding_fault: Option<ForwardingFault>,
}

impl Reach {
    /// Whether a friend anywhere can come. `None` if only trying will tell, as with IPv6.
    pub fn can_host(&self) -> Option<bool> {
        match self.way {
            Way::Upnp | Way::NatPmp | Way::Pcp | Way::Public | Way::Forwarded => {
                (!self.vpn_takes_all_traffic && !self.is_overdue).then_some(true)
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
            _ if self.is_overdue => {
                "Your invitation may work only at home for now: your router has not renewed its port. \
                The game goes on asking."
            }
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_system_is_told_of_its_own_firewall() {
        for (system, words) in [
            ("windows", "Windows Firewall may be asking"),
            ("macos", "macOS may be asking"),
            ("linux", "port 4000"),
        ] {
            assert!(firewall_advice(system, 4000).contains(words), "{system}");
        }
    }
}
