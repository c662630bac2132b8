//! Asks a home's router for a port, by UPnP, NAT-PMP or PCP.

use super::interfaces::RouterLink;
use super::reach::{Obstacle, Way};
use crate::transport::network::{is_a_carriers, is_public};
use crab_nat::{InternetProtocol, PortMappingOptions, PortMappingType, TimeoutConfig, natpmp, pcp};
use futures_util::FutureExt;
use futures_util::future::LocalBoxFuture;
use futures_util::stream::FuturesUnordered;
use igd_next::aio::Gateway;
use igd_next::aio::tokio::{Tokio, search_gateway};
use igd_next::{
    AddPortError, GetExternalIpError, PortMappingProtocol, RequestError, SearchOptions,
};
use std::net::{IpAddr, Ipv4Addr, SocketAddr, SocketAddrV4};
use std::num::NonZeroU16;
use std::time::Duration;
use tokio::time::timeout;

/// How long a port stays open after a crash. A router that gives only permanent ports is not used.
pub(super) const LEASE: Duration = Duration::from_secs(120);
const LEASE_SECONDS: u32 = LEASE.as_secs() as u32;
/// About a second in all, for a router that is a millisecond away.
const TRIES: Option<TimeoutConfig> = Some(TimeoutConfig {
    initial_timeout: Duration::from_millis(150),
    max_retries: 2,
    max_retry_timeout: None,
});
const UPNP_REQUEST_LIMIT: Duration = Duration::from_secs(4);
/// What the router's own list of ports shows.
const DESCRIPTION: &str = "Slipframe";
const SSDP_PORT: u16 = 1900;
const DISCARD_PORT: NonZeroU16 = NonZeroU16::new(9).unwrap();

#[derive(Clone, Copy)]
pub(super) enum Protocol {
    Tcp,
    Udp,
}

impl From<Protocol> for InternetProtocol {
    fn from(protocol: Protocol) -> Self {
        if let Protocol::Tcp = protocol { Self::Tcp } else { Self::Udp }
    }
}

impl From<Protocol> for PortMappingProtocol {
    fn from(protocol: Protocol) -> Self {
        if let Protocol::Tcp = protocol { Self::TCP } else { Self::UDP }
    }
}

/// Why a port was not opened.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Denial {
    pub obstacle: Obstacle,
    /// A router that refuses may still say what its address is.
    pub public_ip: Option<Ipv4Addr>,
}

impl From<Obstacle> for Denial {
    fn from(obstacle: Obstacle) -> Self {
        Self { obstacle, public_ip: None }
    }
}

/// A router that has answered.
pub(super) struct Router {
    pub link: RouterLink,
    speaks: Speaks,
}

enum Speaks {
    Upnp(Box<Gateway<Tokio>>),
    NatPmp,
    Pcp,
}

impl Router {
    /// Asks in all three ways at once. None of that opens a port, so it can be cancelled.
    pub fn search(
        link: RouterLink,
        patience: Duration,
    ) -> FuturesUnordered<LocalBoxFuture<'static, Option<Self>>> {
        let upnp = async move |to: Option<SocketAddr>| {
            let mut options = SearchOptions::default();
            (options.bind_addr, options.timeout) = ((link.own_ip, 0).into(), Some(patience));
            options.broadcast_address = to.unwrap_or(options.broadcast_address);
            let gateway = search_gateway(options).await.ok()?;
            // Any device may answer, but a friend's packets come through the gateway.
            (gateway.addr.ip() == link.gateway)
                .then(|| Self { link, speaks: Speaks::Upnp(gateway.into()) })
        };
        let nat_pmp = async move {
            use natpmp::Failure::{NetworkFailure, NotAuthorized};
            let answer = natpmp::external_address(link.gateway.into(), TRIES).await;
            matches!(answer, Ok(_) | Err(NetworkFailure | NotAuthorized))
                .then_some(Self { link, speaks: Speaks::NatPmp })
        };
        let pcp = async move {
            use pcp::Failure::{InvalidResponse, Socket, Timeout, UnsupportedVersion};
            // crab_nat has no plain greeting. Closing a port that was never open does as well.
            let router = Self { link, speaks: Speaks::Pcp };
            match router.close_by_pcp(Protocol::Udp, DISCARD_PORT).await {
                Err(Socket(_) | Timeout | UnsupportedVersion(_) | InvalidResponse(_)) => None,
                _ => Some(router),
            }
        };
        // A search ends at the first device to answer, which may be a repeater. So the gateway is also
        // asked by itself, which the newer ones answer, and with no delay.
        let [anybody, gateway] = [None, Some((link.gateway, SSDP_PORT).into())]
            .map(|to| async move { upnp(to).await }.boxed_local());
        [anybody, gateway, nat_pmp.boxed_local(), pcp.boxed_local()].into_iter().collect()
    }

    pub fn way(&self) -> Way {
        match self.speaks {
            Speaks::Upnp(_) => Way::Upnp,
            Speaks::NatPmp => Way::NatPmp,
            Speaks::Pcp => Way::Pcp,
        }
    }

    /// Opens or renews a port, and gives its public address. That may have another port than `wanted`.
    pub async fn open(
        &self,
        protocol: Protocol,
        inside: NonZeroU16,
        wanted: u16,
    ) -> Result<SocketAddrV4, Denial> {
        let options = PortMappingOptions {
            external_port: NonZeroU16::new(wanted),
            lifetime_seconds: Some(LEASE_SECONDS),
            timeout_config: TRIES,
        };
        let RouterLink { own_ip, gateway, .. } = self.link;
        let (ip, port) = match &self.speaks {
            Speaks::Upnp(upnp) => {
                let ip = match timeout(UPNP_REQUEST_LIMIT, upnp.get_external_ip()).await {
                    Ok(Ok(ip)) => Ok(ip),
                    Ok(Err(GetExternalIpError::RequestError(error))) => {
                        Err(of_upnp(&error, Obstacle::NoPublicAddress))
                    }
                    Ok(Err(_)) => Err(Obstacle::RouterRefuses),
                    Err(_) => Err(Obstacle::RouterSilent),
                };
                let (ip, inside) = (ip.and_then(public_ipv4)?, (own_ip, inside.get()).into());
                let adding =
                    upnp.add_port(protocol.into(), wanted, inside, LEASE_SECONDS, DESCRIPTION);
                let port = match timeout(UPNP_REQUEST_LIMIT, adding).await {
                    Ok(Ok(())) => Ok(wanted),
                    Ok(Err(AddPortError::RequestError(error))) => {
                        Err(of_upnp(&error, Obstacle::RouterRefuses))
                    }
                    Ok(Err(_)) => Err(Obstacle::RouterRefuses),
                    Err(_) => Err(Obstacle::RouterSilent),
                };
                (ip, port)
            }
            Speaks::NatPmp => {
                let ip =
                    natpmp::external_address(gateway.into(), TRIES).await.map_err(of_nat_pmp)?;
                let ip = public_ipv4(ip.into())?;
                let mapping =
                    natpmp::port_mapping(gateway.into(), protocol.into(), inside, options);
                (ip, mapping.await.map(|it| it.external_port().get()).map_err(of_nat_pmp))
            }
            Speaks::Pcp => {
                let request = pcp::BaseMapRequest::new(
                    gateway.into(),
                    own_ip.into(),
                    protocol.into(),
                    inside,
                );
                let nonce = Some(self.nonce(protocol, inside));
                let mapping =
                    pcp::port_mapping(request, nonce, None, options).await.map_err(of_pcp)?;
                let PortMappingType::Pcp { external_ip, .. } = mapping.mapping_type() else {
                    unreachable!("PCP was asked");
                };
                // PCP tells the address only with a port.
                let ip = public_ipv4(external_ip);
                if ip.is_err() {
                    self.close(protocol, inside, wanted).await;
                }
                (ip?, Ok(mapping.external_port().get()))
            }
        };
        let port = port.map_err(|obstacle| Denial { obstacle, public_ip: Some(ip) })?;
        Ok(SocketAddrV4::new(ip, port))
    }

    /// If this fails, the lease runs out.
    pub async fn close(&self, protocol: Protocol, inside: NonZeroU16, outside: u16) {
        let gateway = self.link.gateway.into();
        match &self.speaks {
            Speaks::Upnp(upnp) => {
                drop(timeout(UPNP_REQUEST_LIMIT, upnp.remove_port(protocol.into(), outside)).await)
            }
            Speaks::NatPmp => {
                drop(natpmp::try_drop_mapping(gateway, protocol.into(), Some(inside), TRIES).await)
            }
            Speaks::Pcp => drop(self.close_by_pcp(protocol, inside).await),
        }
    }

    async fn close_by_pcp(
        &self,
        protocol: Protocol,
        inside: NonZeroU16,
    ) -> Result<(), pcp::Failure> {
        let (RouterLink { own_ip, gateway, .. }, nonce) = (self.link, self.nonce(protocol, inside));
        let port =
            pcp::DropMappingRange::Single { internal_port: inside, protocol: protocol.into() };
        pcp::try_drop_mapping(gateway.into(), own_ip.into(), nonce, port, TRIES).await
    }

    /// PCP lets only the nonce that opened a port renew it (RFC 6887, 11.3). A random one would lock
    /// a game that has crashed out of its own port until the lease ran out.
    fn nonce(&self, protocol: Protocol, inside: NonZeroU16) -> pcp::Nonce {
        let facts = [&self.link.mac[..], &[protocol as u8], &inside.get().to_be_bytes()].concat();
        let hash = blake3::derive_key("slipframe-rollback PCP nonce", &facts);
        bytemuck::pod_read_unaligned(&hash[..size_of::<pcp::Nonce>()])
    }
}

/// A port on a router that is itself behind another is of no use.
fn public_ipv4(outside: IpAddr) -> Result<Ipv4Addr, Obstacle> {
    match outside.to_canonical() {
        IpAddr::V4(ip) if is_public(outside) => Ok(ip),
        IpAddr::V4(ip) if is_a_carriers(ip) => Err(Obstacle::Carrier),
        IpAddr::V4(ip) if ip.is_private() => Err(Obstacle::SecondRouter),
        _ => Err(Obstacle::NoPublicAddress),
    }
}

/// `meaning` is for an answer that is not what was asked for.
fn of_upnp(error: &RequestError, meaning: Obstacle) -> Obstacle {
    match error {
        RequestError::ErrorCode(..) | RequestError::InvalidResponse(_) => meaning,
        RequestError::UnsupportedAction(_) => Obstacle::RouterRefuses,
        _ => Obstacle::RouterSilent,
    }
}

fn of_nat_pmp(failure: natpmp::Failure) -> Obstacle {
    match failure {
        natpmp::Failure::Socket(_) | natpmp::Failure::Timeout => Obstacle::RouterSilent,
        natpmp::Failure::NetworkFailure => Obstacle::NoPublicAddress,
        _ => Obstacle::RouterRefuses,
    }
}

fn of_pcp(failure: pcp::Failure) -> Obstacle {
    match failure {
        pcp::Failure::Socket(_) | pcp::Failure::Timeout => Obstacle::RouterSilent,
        pcp::Failure::NetworkFailure(_) => Obstacle::NoPublicAddress,
        _ => Obstacle::RouterRefuses,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_routers_outside_address_says_what_it_is_behind() {
        for (outside, expected) in [
            ("192.168.0.5", Obstacle::SecondRouter),
            ("::ffff:10.1.2.3", Obstacle::SecondRouter),
            ("100.64.0.1", Obstacle::Carrier),
            ("192.0.0.2", Obstacle::Carrier),
            ("0.0.0.0", Obstacle::NoPublicAddress),
        ] {
            assert_eq!(public_ipv4(outside.parse().unwrap()), Err(expected));
        }
        assert_eq!(public_ipv4([100, 128, 0, 1].into()), Ok([100, 128, 0, 1].into()));
    }
}
