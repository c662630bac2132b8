//! Who can reach a host, and what its player can do about the rest.

use crate::transport::invitation::Invitation;
use serde::Serialize;
use slipframe_message::{Message, Value, message};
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
    pub fn advice(&self) -> Vec<Message> {
        let mut advice = vec![self.verdict()];
        if matches!(self.way, Way::Ipv6 | Way::Vpn | Way::Local) {
            advice.extend(self.obstacle.map(cause));
            advice.push(self.cures());
        }
        advice.push(firewall_advice(std::env::consts::OS, self.port));
        advice
    }

    /// The first of the [`advice`](Self::advice).
    pub fn verdict(&self) -> Message {
        match (self.way, self.has_vpn) {
            _ if self.is_overdue => {
                message!(
                    "reach-overdue",
                    "Your invitation may work only at home for now: your router has not renewed \
                    its port. The game goes on asking."
                )
            }
            (way, _) if self.can_host().is_none() && way != Way::Ipv6 => {
                message!(
                    "reach-vpn-takes-answers",
                    "Your invitation may work only at home: a port is open, but your VPN may take \
                    the answers to your friend. Turn it off, or let your friend invite you \
                    instead."
                )
            }
            (Way::Upnp | Way::NatPmp | Way::Pcp, _) => {
                message!(
                    "reach-port-opened",
                    "Your router has opened a port, so a friend can join from anywhere."
                )
            }
            (Way::Public, _) => {
                message!(
                    "reach-public",
                    "This computer has a public address, so a friend can join from anywhere."
                )
            }
            (Way::Forwarded, _) => {
                message!(
                    "reach-forwarded",
                    "A friend can join from anywhere, if the port is forwarded as you say and your \
                    address has not changed."
                )
            }
            (Way::Ipv6, false) => {
                message!(
                    "reach-ipv6",
                    "Your invitation may work only at home. A friend elsewhere needs IPv6, and \
                    most routers block that."
                )
            }
            (Way::Ipv6, true) => {
                message!(
                    "reach-ipv6-and-vpn",
                    "Your invitation may work only at home and on your VPN. A friend elsewhere \
                    needs IPv6, and most routers block that."
                )
            }
            (Way::Vpn, _) => {
                message!("reach-vpn", "Your invitation works only at home and on your VPN.")
            }
            (Way::Local, _) => {
                message!("reach-local", "Your invitation works only at home, on your own network.")
            }
        }
    }

    fn cures(&self) -> Message {
        let port = DEFAULT_PORT;
        let to = match self.own_ip {
            Some(ip) => Value::Text(ip.to_string()),
            None => Value::Message(message!("reach-this-computer", "this computer")),
        };
        let instead = message!(
            "reach-other-ways",
            "Let your friend invite you instead, or both use a VPN or a server."
        );
        let by_hand = match (self.obstacle, self.forwarding_fault) {
            (_, Some(ForwardingFault::NotFound)) => message!(
                "reach-forwarded-not-found",
                "Your forwarded address leads to no public address: check it."
            ),
            (_, Some(ForwardingFault::NotThisHome)) => message!(
                "reach-forwarded-elsewhere",
                "Your forwarded address is not this home's, so it is left out."
            ),
            (Some(Obstacle::Carrier | Obstacle::NoRouter), None) => return instead,
            _ if self.port != port => message!(
                "reach-port-taken",
                "To use a port that you forward by hand, close the program that has port {port}.",
                port
            ),
            _ if self.knows_public_ip => message!(
                "reach-forward",
                "Or forward TCP and UDP port {port} to {to} on the router: this invitation then \
                works.",
                port,
                to
            ),
            (Some(Obstacle::SecondRouter | Obstacle::NoPublicAddress), _) => message!(
                "reach-forward-through-both",
                "Or forward TCP and UDP port {port} to {to} through both routers, and give your \
                public address as the forwarded address.",
                port,
                to
            ),
            _ => message!(
                "reach-forward-and-give-address",
                "Or forward TCP and UDP port {port} to {to} on the router, and give your public \
                address as the forwarded address.",
                port,
                to
            ),
        };
        message!("reach-cures", "{instead} {by_hand}", instead, by_hand)
    }
}

fn cause(obstacle: Obstacle) -> Message {
    match obstacle {
        Obstacle::NoRouter => {
            message!("reach-no-router", "This computer has no home router to ask for a port.")
        }
        Obstacle::RouterSilent => {
            message!(
                "reach-router-silent",
                "Your router does not answer a request for a port. Turning UPnP on in its settings \
                may help."
            )
        }
        Obstacle::RouterRefuses => {
            message!("reach-router-refuses", "Your router refuses to open a port.")
        }
        Obstacle::NoPublicAddress => {
            message!(
                "reach-no-public-address",
                "Your router has no public address: it is behind a second router or a carrier's \
                NAT, or offline."
            )
        }
        Obstacle::SecondRouter => message!(
            "reach-second-router",
            "Your router is behind a second router, or a carrier's NAT."
        ),
        Obstacle::Carrier => {
            message!(
                "reach-carrier",
                "You are behind a carrier's NAT: your provider shares one address among many \
                homes."
            )
        }
    }
}

fn firewall_advice(system: &str, port: u16) -> Message {
    match system {
        "windows" => message!(
            "reach-firewall-windows",
            "Windows Firewall may be asking about this game: allow it, on public networks too."
        ),
        "macos" => message!(
            "reach-firewall-macos",
            "macOS may be asking whether this game may accept connections, and use the local \
            network: allow both."
        ),
        _ => message!(
            "reach-firewall",
            "If this computer has a firewall, it must let TCP and UDP port {port} in.",
            port
        ),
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
            assert!(firewall_advice(system, 4000).english().contains(words), "{system}");
        }
    }
}
