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
//! println!("{}\n{}", reach.invitation, reach.advice().join(" "));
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

use crate::transport::port_requests::PortRequests;
use crate::transport::server_address::{GameServer, Place, ServerAddress};
use findings::Findings;
use interfaces::Interfaces;
use ports::PortKeeper;
use slipframe_signaling::{DEFAULT_PORT, RoomCode, Server};
use std::io;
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

/// The usual port is the one that a player forwards by hand, or types. If it is taken, any will do.
fn on_a_free_port(start: impl Fn(u16) -> io::Result<Server>) -> io::Result<Server> {
    start(DEFAULT_PORT).or_else(|_| start(0))
}

/// By loopback, so that the server does not blame a guest when it is this computer's cable that is out.
fn own_address(server: &Server, port_requests: Option<PortRequests>) -> ServerAddress {
    let (fingerprint, addresses) = (server.fingerprint(), vec![server.address()]);
    ServerAddress(Place::Game(GameServer { fingerprint, addresses, port_requests }))
}

impl Host {
    /// Admits only holders of the invitation, from anywhere. It asks the router for its ports in the
    /// background, and keeps them open. `forwarded` is for a router that has been set up by hand.
    pub fn for_the_internet(forwarded: Option<ForwardedAddress>) -> io::Result<Self> {
        let room = RoomCode::secret();
        let server = on_a_free_port(|port| Server::start_for_invited(port, room.clone()))?;
        let (requests, requests_in) = mpsc::channel(MAX_WAITING_REQUESTS);
        let own_address = own_address(&server, Some(PortRequests(requests)));
        let ((forwarded, forwarded_in), (reports, reach)) =
            (watch::channel(forwarded), watch::channel(None));
        let (fingerprint, port, code) =
            (server.fingerprint(), server.address().port(), room.clone());
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let thread = thread::Builder::new().name("router".to_owned()).spawn(move || {
            let publish = |findings: Findings| {
                reports.send_replace(Some(findings.into_reach(fingerprint, &code)));
            };
            runtime.block_on(PortKeeper::new(port, forwarded_in).run(requests_in, publish));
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
        let (server, room) = (on_a_free_port(Server::start_on_local_networks)?, RoomCode::random());
        let mut interfaces = Interfaces::survey();
        interfaces.addresses.retain(|own| server.bound_ips().contains(&own.ip));
        let findings = Findings::without_router(interfaces, server.address().port());
        let reach = watch::channel(Some(findings.into_reach(server.fingerprint(), &room))).1;
        let own_address = own_address(&server, None);
        Ok(Self { server, own_address, room, reach, keeper: None })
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
