//! Finding games on the same network, by multicast DNS.

use std::collections::BTreeMap;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};

use bevy::log::debug;
use mdns_sd::{Receiver, ResolvedService, ServiceDaemon, ServiceEvent, ServiceInfo};
use slipframe_rollback::first_letters;
use slipframe_rollback::host::Host;
use slipframe_rollback::{RoomCode, ServerAddress};

use crate::language::Message;
use crate::words;

const SERVICE: &str = "_slipframe._tcp.local.";
/// As many as the screen has room for.
const MAX_GAMES: usize = 8;

/// Where the server that this window runs for its network can be reached.
pub struct LanServer {
    /// As another machine would reach it, the home network's first. Or else the one address that only
    /// this machine can.
    pub addresses: Vec<IpAddr>,
    pub port: u16,
}

impl LanServer {
    pub fn of(host: &Host) -> Option<Self> {
        let all = host.reach().filter(|_| !host.faces_the_internet())?.addresses;
        let outer: Vec<_> = all.iter().map(SocketAddr::ip).filter(IpAddr::is_ipv4).collect();
        let addresses = if outer.is_empty() { vec![Ipv4Addr::LOCALHOST.into()] } else { outer };
        Some(Self { addresses, port: host.port() })
    }

    pub fn is_on_a_network(&self) -> bool {
        !self.addresses[0].is_loopback()
    }
}

/// More than a list shows. DNS has 255 bytes for a value.
const ADVERTISED_LETTERS: usize = 24;

/// The daemon's thread outlives its handle unless it is told to stop.
struct Daemon(ServiceDaemon);

impl Drop for Daemon {
    fn drop(&mut self) {
        // An error means that it has stopped already. Stopping withdraws what it announced.
        let _ = self.0.shutdown();
    }
}

/// Announces a room for as long as it is kept.
pub struct Advert {
    _daemon: Daemon,
}

impl Advert {
    pub fn start(host: &str, server: &LanServer, code: &RoomCode) -> Result<Self, Message> {
        let code = code.to_string();
        let (machine, facts) = (
            format!("slipframe-{code}.local."),
            [("name", first_letters(host, ADVERTISED_LETTERS)), ("room", &code)],
        );
        let start = || {
            let daemon = Daemon(ServiceDaemon::new()?);
            daemon.0.register(ServiceInfo::new(
                SERVICE,
                &code,
                &machine,
                &server.addresses[..],
                server.port,
                &facts[..],
            )?)?;
            debug!("announced at {:?}", server.addresses);
            mdns_sd::Result::Ok(Self { _daemon: daemon })
        };
        start().map_err(|cause| message!("nearby-not-listed", cause = cause.to_string()))
    }
}

#[derive(Clone)]
pub struct NearbyGame {
    pub host: String,
    pub address: Ipv4Addr,
    pub server: ServerAddress,
    pub code: RoomCode,
}

impl NearbyGame {
    fn of(service: &ResolvedService) -> Option<Self> {
        let address =
            service.get_addresses_v4().into_iter().min_by_key(|ip| (ip.is_loopback(), *ip))?;
        Some(Self {
            host: words::name(service.get_property_val_str("name")?),
            address,
            server: format!("{address}:{}", service.get_port()).parse().ok()?,
            code: service.get_property_val_str("room")?.parse().ok()?,
        })
    }
}

/// Listens for rooms for as long as it is kept.
pub struct Lookout {
    _daemon: Daemon,
    events: Receiver<ServiceEvent>,
    games: BTreeMap<String, NearbyGame>,
}

impl Lookout {
    pub fn start() -> Result<Self, Message> {
        let start = || {
            let daemon = Daemon(ServiceDaemon::new()?);
            let events = daemon.0.browse(SERVICE)?;
            mdns_sd::Result::Ok(Self { _daemon: daemon, events, games: BTreeMap::new() })
        };
        start().map_err(|cause| message!("nearby-cannot-look", cause = cause.to_string()))
    }

    pub fn games(&mut self) -> impl Iterator<Item = &NearbyGame> {
        for event in self.events.try_iter() {
            match event {
                ServiceEvent::ServiceResolved(service) if self.games.len() < MAX_GAMES => {
                    let name = service.get_fullname().to_owned();
                    let game =
                        NearbyGame::of(&service).inspect(|it| debug!("nearby: {:?}", it.host));
                    self.games.extend(game.map(|game| (name, game)));
                }
                ServiceEvent::ServiceRemoved(_, name) => drop(self.games.remove(&name)),
                _ => {}
            }
        }
        self.games.values()
    }
}
