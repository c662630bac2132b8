//! This computer's addresses, and its way to the router.

use crate::transport::network::{is_a_carriers, is_public};
use netdev::Interface;
use std::net::{IpAddr, Ipv4Addr, UdpSocket};

/// In the names of interfaces that look like Ethernet, and are a VPN's.
const VPN_NAMES: [&str; 8] =
    ["vpn", "tailscale", "zerotier", "wireguard", "hamachi", "radmin", "wintun", "tap-"];
const VPN_PREFIXES: [&str; 7] = ["tun", "utun", "tap", "wg", "zt", "ham", "feth"];

/// Who can reach an address. An invitation lists them in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Scope {
    Public,
    /// Public too, but a router's firewall is usually in the way.
    Ipv6,
    /// On the network that has the router.
    Home,
    Vpn,
    /// Such as a cable to another computer, or a container's bridge.
    OtherLocal,
    /// As on a mobile connection. Only strangers share it.
    Carrier,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct OwnAddress {
    pub ip: IpAddr,
    pub scope: Scope,
}

/// The two ends of the way to a home's router.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct RouterLink {
    pub own_ip: Ipv4Addr,
    pub gateway: Ipv4Addr,
    pub mac: [u8; 6],
}

#[derive(Clone, Debug, Default)]
pub(super) struct Interfaces {
    /// In the order of their scopes.
    pub addresses: Vec<OwnAddress>,
    pub router: Option<RouterLink>,
    /// Answers to a friend may then leave by the VPN, from an address that the friend does not expect.
    pub vpn_takes_all_traffic: bool,
}

impl Interfaces {
    /// It asks only the operating system.
    pub fn survey() -> Self {
        let (mut all, way_out) = (netdev::get_interfaces(), address_towards_the_internet());
        // netdev's own choice is the way to 10.254.254.254, which an office's VPN may have.
        for interface in &mut all {
            interface.default = interface.ipv4.iter().any(|own| Some(own.addr().into()) == way_out);
        }
        Self::of(all)
    }

    fn of(mut all: Vec<Interface>) -> Self {
        all.retain(Interface::is_up);
        all.sort_by_key(|interface| !interface.default);
        let router =
            all.iter().filter(|it| !is_named_as_a_vpn(it) && !it.is_tun()).find_map(router_of);
        // A modem's link is point-to-point too, but then it is the only way to the internet.
        let is_vpn = |it: &Interface| {
            is_named_as_a_vpn(it) || (it.is_tun() && (!it.default || router.is_some()))
        };
        let way_out = all.iter().find(|interface| interface.default);
        let mut addresses: Vec<_> =
            all.iter().flat_map(|it| addresses_of(it, is_vpn(it), way_out.is_some())).collect();
        addresses.sort_by_key(|address| address.scope);
        Self { addresses, router, vpn_takes_all_traffic: way_out.is_some_and(is_vpn) }
    }

    pub fn has(&self, scope: Scope) -> bool {
        self.addresses.iter().any(|address| address.scope == scope)
    }
}

/// Connecting a UDP socket sends nothing, and the address is one for documentation.
fn address_towards_the_internet() -> Option<IpAddr> {
    let socket = UdpSocket::bind((Ipv4Addr::UNSPECIFIED, 0)).ok()?;
    socket.connect((Ipv4Addr::new(198, 51, 100, 1), 9)).ok()?;
    Some(socket.local_addr().ok()?.ip())
}

fn is_named_as_a_vpn(interface: &Interface) -> bool {
    let names =
        [Some(&interface.name), interface.friendly_name.as_ref(), interface.description.as_ref()];
    names.into_iter().flatten().map(|name| name.to_lowercase()).any(|name| {
        VPN_NAMES.iter().any(|word| name.contains(word))
            || VPN_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
    })
}

fn addresses_of(interface: &Interface, is_vpn: bool, has_default_route: bool) -> Vec<OwnAddress> {
    let leads_out = interface.default || interface.gateway.is_some();
    let scope = |ip: IpAddr| match ip {
        // Some VPNs borrow public addresses.
        _ if is_vpn => Scope::Vpn,
        // So do some containers' bridges.
        IpAddr::V4(_) if is_public(ip) && has_default_route && !leads_out => Scope::OtherLocal,
        IpAddr::V4(_) if is_public(ip) => Scope::Public,
        IpAddr::V6(_) if is_public(ip) => Scope::Ipv6,
        IpAddr::V4(ip) if is_a_carriers(ip) && interface.default => Scope::Carrier,
        IpAddr::V4(ip) if is_a_carriers(ip) => Scope::Vpn,
        _ if leads_out => Scope::Home,
        _ => Scope::OtherLocal,
    };
    let flags = |at: usize| interface.ipv6_addr_flags.get(at).copied().unwrap_or_default();
    let usable = interface.ipv6.iter().enumerate().filter(|(at, network)| {
        let flags = flags(*at);
        !(flags.deprecated || flags.tentative || flags.duplicated)
            && (is_public(network.addr().into()) || network.addr().is_unique_local())
    });
    // One is enough. A temporary one says nothing of this computer after a few days.
    let ipv6 = usable.max_by_key(|(at, it)| (is_public(it.addr().into()), flags(*at).temporary));
    let ipv4 = interface.ipv4.iter().map(|network| IpAddr::from(network.addr()));
    (ipv4.chain(ipv6.map(|(_, network)| network.addr().into())))
        .filter(|ip| !ip.is_loopback() && !ip.is_unspecified())
        .map(|ip| OwnAddress { ip, scope: scope(ip) })
        .collect()
}

/// Only a gateway in the home is asked for anything, and never the provider's.
fn router_of(interface: &Interface) -> Option<RouterLink> {
    let gateway = *interface.gateway.as_ref()?.ipv4.iter().find(|ip| ip.is_private())?;
    let own_ip = interface.ipv4.iter().find(|network| network.contains(&gateway))?.addr();
    Some(RouterLink { own_ip, gateway, mac: interface.mac_addr.unwrap_or_default().octets() })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn interface(name: &str, networks: &[&str], gateway: Option<&str>) -> Interface {
        let mut interface = Interface::dummy();
        // IFF_UP, on every platform.
        (interface.name, interface.flags) = (name.to_owned(), 1);
        interface.ipv4 = networks.iter().filter_map(|network| network.parse().ok()).collect();
        interface.ipv6 = networks.iter().filter_map(|network| network.parse().ok()).collect();
        interface.gateway = gateway.map(|ip| netdev::NetworkDevice {
            ipv4: vec![ip.parse().unwrap()],
            ..netdev::NetworkDevice::new()
        });
        interface
    }

    fn listed(interfaces: &Interfaces) -> Vec<(String, Scope)> {
        interfaces.addresses.iter().map(|own| (own.ip.to_string(), own.scope)).collect()
    }

    #[test]
    fn the_home_network_comes_before_a_vpn_even_one_that_takes_all_traffic() {
        let found = Interfaces::of(vec![
            interface("lo", &["127.0.0.1/8", "::1/128"], None),
            Interface { default: true, ..interface("tun0", &["10.8.0.2/24"], Some("10.8.0.1")) },
            interface("docker0", &["172.17.0.1/16"], None),
            interface("ham0", &["25.1.2.3/8"], None),
            interface(
                "eth0",
                &["192.168.1.2/24", "fe80::2/64", "2001:db8::2/64"],
                Some("192.168.1.1"),
            ),
            Interface { flags: 0, ..interface("eth1", &["192.168.5.2/24"], None) },
        ]);
        let expected = [
            ("2001:db8::2", Scope::Ipv6),
            ("192.168.1.2", Scope::Home),
            ("10.8.0.2", Scope::Vpn),
            ("25.1.2.3", Scope::Vpn),
            ("172.17.0.1", Scope::OtherLocal),
        ];
        assert_eq!(listed(&found), expected.map(|(ip, scope)| (ip.to_owned(), scope)));
        assert_eq!(found.router.unwrap().gateway, Ipv4Addr::new(192, 168, 1, 1));
    }

    #[test]
    fn a_bridge_that_borrows_a_public_address_is_no_way_in() {
        let home = Interface {
            default: true,
            ..interface("eth0", &["192.168.1.2/24"], Some("192.168.1.1"))
        };
        let found = Interfaces::of(vec![interface("docker0", &["172.32.0.1/16"], None), home]);
        assert_eq!(
            found.addresses.iter().map(|own| own.scope).collect::<Vec<_>>(),
            [Scope::Home, Scope::OtherLocal]
        );
    }

    #[test]
    fn a_providers_gateway_is_no_router_of_ours() {
        for (own, gateway, scope) in [
            ("100.70.0.2/24", "100.70.0.1", Scope::Carrier),
            ("11.0.0.2/24", "11.0.0.1", Scope::Public),
        ] {
            let only = Interface { default: true, ..interface("eth0", &[own], Some(gateway)) };
            let found = Interfaces::of(vec![only]);
            assert_eq!((found.addresses[0].scope, found.router), (scope, None));
        }
    }
}
