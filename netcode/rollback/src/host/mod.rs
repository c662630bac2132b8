//! Hosting with no server but the one inside the game.
//!
//! A [`Host`] runs that server, asks the home's router to let a friend reach it, and gives an
//! [`Invitation`](crate::Invitation). Nothing is asked of any third party.
//!
//! ```no_run
//! use slipframe_rollback::host::Host;
//!
//! let host = Host::for_the_internet(None)?;
//! let reach = host.wait_for_reach();
//! println!("{}", reach.invitation);
//! reach.advice().iter().for_each(|advice| println!("{advice}"));
//! // Now `Peer::connect(host.server(), Meeting::Room(host.room().clone()), …)`. The friend parses
//! // the text as an `Invitation`, and joins its `room` on its `server`.
//! # Ok::<(), std::io::Error>(())
//! ```

mod findings;
mod interfaces;
mod ports;
mod reach;
mod router;
mod server_check;

pub use findings::ForwardedAddress;
pub use reach::{Obstacle, Reach, Way};
pub use server_check::{Nat, ServerCheck, check_server};

use crate::game::Game;
use crate::interrupted::Interrupted;
use crate::transport::port_requests::PortRequests;
use crate::transport::server_address::{GameServer, OwnServer, Place, ServerAddress};
use crate::transport::webrtc::Ticket;
use findings::Findings;
use interfaces::Interfaces;
use ports::PortKeeper;
use slipframe_signaling::seal::ServerKey;
use slipframe_signaling::{DEFAULT_PORT, RoomCode, Server};
use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicU16, Ordering};
use std::thread::{self, JoinHandle};
use std::time::Duration;
use tokio::sync::{mpsc, watch};

/// One for each address of each attempt to connect.
const MAX_WAITING_REQUESTS: usize = 256;

/// A server with one room, inside this program. Dropping it closes its ports, at the router too, which
/// takes 5 s at most, even if the router has gone.
pub struct Host {
    server: Server,
    own_address: ServerAddress,
    room: RoomCode,
    reach: watch::Receiver<Option<Reach>>,
    /// `None` if it is only for the local networks.
    keeper: Option<KeeperThread>,
}

struct KeeperThread {
    /// The thread ends when this is dropped.
    forwarded: watch::Sender<Option<ForwardedAddress>>,
    thread: JoinHandle<()>,
}

/// What a host is started from.
struct Plan {
    secret: [u8; 32],
    room: RoomCode,
    /// `None` for the usual one or, if that is taken, any.
    port: Option<u16>,
}

impl Plan {
    fn new(room: RoomCode) -> Self {
        Self { secret: rand::random(), room, port: None }
    }

    /// The usual port is the one that a player forwards by hand, or types.
    fn start(&self, start: impl Fn(u16, ServerKey) -> io::Result<Server>) -> io::Result<Server> {
        let on = |port| start(port, ServerKey::from_secret(self.secret));
        self.port.map_or_else(|| on(DEFAULT_PORT).or_else(|_| on(0)), on)
    }
}

/// By loopback, so that the server does not blame a guest when it is this computer's cable that is out.
fn own_address(server: &Server, own: OwnServer) -> ServerAddress {
    let (fingerprint, addresses) = (server.fingerprint(), vec![server.address()]);
    ServerAddress(Place::Game(GameServer { fingerprint, addresses, own: Some(own) }))
}

impl Host {
    /// Admits only holders of the invitation, from anywhere. It asks the router for its ports in the
    /// background, and keeps them open. `forwarded` is for a router that has been set up by hand.
    pub fn for_the_internet(forwarded: Option<ForwardedAddress>) -> io::Result<Self> {
        Self::start_for_the_internet(Plan::new(RoomCode::secret()), None, forwarded)
    }

    fn start_for_the_internet(
        plan: Plan,
        outside_port: Option<u16>,
        forwarded: Option<ForwardedAddress>,
    ) -> io::Result<Self> {
        let server =
            plan.start(|port, key| Server::start_for_invited(port, key, plan.room.clone()))?;
        let (Plan { secret, room, .. }, port) = (plan, server.address().port());
        let outside_port = Arc::new(AtomicU16::new(outside_port.unwrap_or(port)));
        let (requests, requests_in) = mpsc::channel(MAX_WAITING_REQUESTS);
        let port_requests = Some(PortRequests(requests));
        let own = OwnServer { secret, outside_port: Some(outside_port.clone()), port_requests };
        let own_address = own_address(&server, own);
        let ((forwarded, forwarded_in), (reports, reach)) =
            (watch::channel(forwarded), watch::channel(None));
        let (fingerprint, code) = (server.fingerprint(), room.clone());
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let thread = thread::Builder::new().name("router".to_owned()).spawn(move || {
            let publish = |findings: Findings| {
                reports.send_replace(Some(findings.into_reach(fingerprint, &code)));
            };
            runtime.block_on(
                PortKeeper::new(port, outside_port, forwarded_in).run(requests_in, publish),
            );
            // A name look-up that hangs must not hold up the exit.
            runtime.shutdown_background();
        })?;
        Ok(Self {
            server,
            own_address,
            room,
            reach,
            keeper: Some(KeeperThread { forwarded, thread }),
        })
    }

    /// Admits anybody on this computer's private networks who has the room's short code, and nobody
    /// else. It asks nothing of the router.
    pub fn for_local_networks() -> io::Result<Self> {
        Self::start_for_local_networks(Plan::new(RoomCode::random()))
    }

    fn start_for_local_networks(plan: Plan) -> io::Result<Self> {
        let (server, Plan { secret, room, .. }) =
            (plan.start(Server::start_on_local_networks)?, plan);
        let mut interfaces = Interfaces::survey();
        interfaces.addresses.retain(|own| server.bound_ips().contains(&own.ip));
        let findings = Findings::without_router(interfaces, server.address().port());
        let reach = watch::channel(Some(findings.into_reach(server.fingerprint(), &room))).1;
        let own_address =
            own_address(&server, OwnServer { secret, outside_port: None, port_requests: None });
        Ok(Self { server, own_address, room, reach, keeper: None })
    }

    /// If the program that crashed was running the match's server, starts that again with its key,
    /// port and room, so that the guest finds it. [`Peer::rejoin`](crate::Peer::rejoin) then uses it.
    pub fn again<G: Game>(
        interrupted: &mut Interrupted<G>,
        forwarded: Option<ForwardedAddress>,
    ) -> io::Result<Option<Self>> {
        let Some((
            _,
            ServerAddress(Place::Game(GameServer { addresses, own: Some(own), .. })),
            room,
        )) = Ticket::read(interrupted.ticket())
        else {
            return Ok(None);
        };
        let plan = Plan { secret: own.secret, room, port: addresses.first().map(SocketAddr::port) };
        let host = match own.outside_port.map(|port| port.load(Ordering::Relaxed)) {
            None => Self::start_for_local_networks(plan)?,
            outside_port => Self::start_for_the_internet(plan, outside_port, forwarded)?,
        };
        interrupted.own_server = Some(host.own_address.clone());
        Ok(Some(host))
    }

    /// For this program's own player to connect to.
    pub fn server(&self) -> &ServerAddress {
        &self.own_address
    }

    /// The one room.
    pub fn room(&self) -> &RoomCode {
        &self.room
    }

    /// The port on this computer, for both TCP and UDP.
    pub fn port(&self) -> u16 {
        self.server.address().port()
    }

    /// Whether it was started [for the internet](Self::for_the_internet).
    pub fn faces_the_internet(&self) -> bool {
        self.keeper.is_some()
    }

    /// Who can reach it now, and the invitation. `None` for the first seconds, while the router is
    /// asked. It changes if the network does.
    pub fn reach(&self) -> Option<Reach> {
        self.reach.borrow().clone()
    }

    /// Blocks until there is a [`reach`](Self::reach).
    pub fn wait_for_reach(&self) -> Reach {
        loop {
            assert!(
                self.reach.has_changed().is_ok() || self.keeper.is_none(),
                "its thread panicked"
            );
            match self.reach() {
                Some(reach) => return reach,
                None => thread::sleep(Duration::from_millis(5)),
            }
        }
    }

    /// Replaces the address that it was started with.
    pub fn set_forwarded(&self, address: Option<ForwardedAddress>) {
        if let Some(keeper) = &self.keeper {
            keeper.forwarded.send_replace(address);
        }
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        if let Some(KeeperThread { forwarded, thread }) = self.keeper.take() {
            drop(forwarded);
            // A panic there has been printed already.
            let _ = thread.join();
        }
    }
}
