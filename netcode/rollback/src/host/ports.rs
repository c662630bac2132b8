//! Keeps the router's ports open for as long as they are needed: the server's, and WebRTC's.

use super::findings::{Findings, ForwardedAddress};
use super::interfaces::{Interfaces, RouterLink, Scope};
use super::reach::Obstacle;
use super::router::{Denial, LEASE, Protocol, Router};
use crate::transport::port_requests::PortRequest;
use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use std::cell::RefCell;
use std::net::{Ipv4Addr, SocketAddrV4};
use std::num::NonZeroU16;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicU16, Ordering};
use std::time::Duration;
use tokio::sync::{mpsc, watch};
use tokio::time::{Instant, sleep, sleep_until};

/// Far shorter than the lease, because a router that restarts forgets its ports and does not say so.
const RENEWAL: Duration = Duration::from_secs(15);
/// The player is waiting for the invitation.
const FIRST_SEARCH: Duration = Duration::from_secs(2);
/// UPnP lets a router take 3 s to answer, though few do.
const LATER_SEARCH: Duration = Duration::from_secs(4);
/// A busy router can take a second over each port.
const CLOSING_LIMIT: Duration = Duration::from_secs(5);
/// Tried if the usual port is taken.
const OTHER_PORTS: usize = 3;

/// The server's port, as the router has opened it.
struct ServerPort {
    router: Rc<Router>,
    outside: SocketAddrV4,
    /// For STUN, which a race can do without.
    has_udp: bool,
    renewed_at: Instant,
}

/// What is known of the way out, for WebRTC's ports.
#[derive(Clone)]
struct WayOut {
    own_ip: Ipv4Addr,
    public_ip: Ipv4Addr,
    /// If it opens ports.
    router: Option<Rc<Router>>,
}

/// A router that was too slow to answer may have done as it was asked.
fn may_be_open(denial: Denial) -> bool {
    denial.obstacle == Obstacle::RouterSilent
}

pub(super) struct PortKeeper {
    port: NonZeroU16,
    /// Kept through the router's absence and a crash, so that an invitation that was sent holds again.
    outside_port: Arc<AtomicU16>,
    /// Its sender is dropped when the host stops.
    forwarded: watch::Receiver<Option<ForwardedAddress>>,
    way_out: RefCell<Option<WayOut>>,
}

impl PortKeeper {
    pub fn new(
        port: u16,
        outside_port: Arc<AtomicU16>,
        forwarded: watch::Receiver<Option<ForwardedAddress>>,
    ) -> Self {
        Self {
            port: NonZeroU16::new(port).expect("it is bound"),
            outside_port,
            forwarded,
            way_out: None.into(),
        }
    }

    pub async fn run(&self, requests: mpsc::Receiver<PortRequest>, publish: impl Fn(Findings)) {
        tokio::select! {
            _ = async { tokio::join!(self.keep_server_port(publish), self.serve(requests)) } => {}
            () = async { self.stopped().await; sleep(CLOSING_LIMIT).await } => {}
        }
    }

    async fn stopped(&self) {
        let _ = self.forwarded.clone().wait_for(|_| false).await;
    }

    /// Only for waiting. A request that was given up halfway could leave a port open.
    async fn unless_stopped<T>(&self, wait: impl Future<Output = T>) -> Option<T> {
        tokio::select! {
            biased;
            () = self.stopped() => None,
            done = wait => Some(done),
        }
    }

    async fn keep_server_port(&self, publish: impl Fn(Findings)) {
        let (mut changes, mut patience) = (self.forwarded.clone(), FIRST_SEARCH);
        let mut open = None::<ServerPort>;
        'hosting: loop {
            let mut findings = Findings::without_router(Interfaces::survey(), self.port.get());
            let link =
                findings.interfaces.router.filter(|_| !findings.interfaces.has(Scope::Public));
            if let Some(link) = link {
                let (asked_at, wanted) =
                    (Instant::now(), self.outside_port.load(Ordering::Relaxed));
                let renewed = self.renew(&mut open, link, wanted, patience).await;
                findings.is_overdue = renewed.is_ok_and(|port| port.renewed_at < asked_at);
                findings.router = Some(renewed.map(|port| (port.router.way(), port.outside)));
                let kept = open.as_ref().map_or(wanted, |port| port.outside.port());
                self.outside_port.store(kept, Ordering::Relaxed);
            }
            let may_be_slow = patience == FIRST_SEARCH
                && matches!(findings.router, Some(Err(denial)) if denial.obstacle == Obstacle::RouterSilent);
            let next_renewal = Instant::now() + if may_be_slow { Duration::ZERO } else { RENEWAL };
            loop {
                let forwarded = changes.borrow_and_update().clone();
                findings.forwarded = match forwarded {
                    Some(address) => Some(address.look_up().await),
                    None => None,
                };
                let router = open.as_ref().map(|port| port.router.clone());
                self.way_out.replace(
                    link.zip(findings.public_ipv4()).map(|(link, public_ip)| WayOut {
                        own_ip: link.own_ip,
                        public_ip,
                        router,
                    }),
                );
                publish(findings.clone());
                tokio::select! {
                    changed = changes.changed() => if changed.is_err() { break 'hosting },
                    () = sleep_until(next_renewal) => break,
                }
            }
            patience = LATER_SEARCH;
        }
        if let Some(ServerPort { router, outside, has_udp, .. }) = open {
            router.close(Protocol::Tcp, self.port, outside.port()).await;
            if has_udp {
                router.close(Protocol::Udp, self.port, outside.port()).await;
            }
        }
    }

    /// Asks the router that is known, or else looks for it afresh: UPnP moves when a router restarts.
    async fn renew<'a>(
        &self,
        open: &'a mut Option<ServerPort>,
        link: RouterLink,
        wanted: u16,
        patience: Duration,
    ) -> Result<&'a ServerPort, Denial> {
        open.take_if(|port| port.router.link != link || port.renewed_at.elapsed() > LEASE);
        let mut known = open.as_ref().map(|port| port.router.clone());
        let (mut search, mut denial) =
            (Router::search(link, patience), Denial::from(Obstacle::RouterSilent));
        loop {
            let router = match known.take() {
                Some(router) => router,
                None => match self.unless_stopped(search.next()).await.flatten() {
                    Some(Some(found)) => Rc::new(found),
                    Some(None) => continue,
                    None => break,
                },
            };
            match self.open_server_port(router, wanted, open.is_none()).await {
                Ok(port) => return Ok(open.insert(port)),
                Err(new) => {
                    denial = std::cmp::max_by_key(denial, new, |it| (it.obstacle, it.public_ip))
                }
            }
        }
        // A renewal that fails closes no port, and another port would spoil the invitation that was sent.
        open.take_if(|_| {
            !matches!(denial.obstacle, Obstacle::RouterSilent | Obstacle::RouterRefuses)
        });
        open.as_ref().ok_or(denial)
    }

    async fn open_server_port(
        &self,
        router: Rc<Router>,
        wanted: u16,
        may_move: bool,
    ) -> Result<ServerPort, Denial> {
        let mut opened = router.open(Protocol::Tcp, self.port, wanted).await;
        for _ in 0..OTHER_PORTS {
            // Routers do not agree on how to say that a port is taken.
            if may_move && opened.is_err_and(|denial| denial.obstacle == Obstacle::RouterRefuses) {
                opened =
                    router.open(Protocol::Tcp, self.port, rand::random_range(20_000..60_000)).await;
            }
        }
        let outside = opened?;
        // A guest asks for STUN at the port that it has reached.
        let udp = router.open(Protocol::Udp, self.port, outside.port()).await;
        if let Some(elsewhere) = udp.ok().filter(|udp| *udp != outside) {
            router.close(Protocol::Udp, self.port, elsewhere.port()).await;
        }
        let has_udp = udp.map_or_else(may_be_open, |udp| udp == outside);
        Ok(ServerPort { router, outside, has_udp, renewed_at: Instant::now() })
    }

    async fn serve(&self, mut requests: mpsc::Receiver<PortRequest>) {
        let mut ports = FuturesUnordered::new();
        loop {
            tokio::select! {
                Some(request) = requests.recv() => ports.push(self.keep_webrtc_port(request)),
                Some(()) = ports.next() => {}
                () = self.stopped() => break,
            }
        }
        ports.collect::<()>().await;
    }

    async fn keep_webrtc_port(&self, PortRequest { inside, answers }: PortRequest) {
        let Some(port) = NonZeroU16::new(inside.port()) else { return };
        let (mut open, mut told) = (None::<(Rc<Router>, u16)>, None);
        loop {
            let way_out = self.way_out.borrow().clone().filter(|it| it.own_ip == *inside.ip());
            if let Some(WayOut { public_ip, router, .. }) = way_out {
                let wanted = open.as_ref().map_or(port.get(), |(_, outside)| *outside);
                if let Some(router) = router {
                    match router.open(Protocol::Udp, port, wanted).await {
                        Ok(outside) => open = Some((router, outside.port())),
                        Err(denial) if may_be_open(denial) => open = Some((router, wanted)),
                        Err(_) => {}
                    }
                }
                // With no port opened, most routers keep its number, and our own packets open it.
                let outside = open.as_ref().map_or(port.get(), |(_, outside)| *outside);
                let outside = SocketAddrV4::new(public_ip, outside);
                if told.replace(outside) != Some(outside) {
                    let _ = answers.try_send(outside);
                }
            }
            tokio::select! {
                () = sleep(RENEWAL) => {}
                () = answers.closed() => break,
                () = self.stopped() => break,
            }
        }
        if let Some((router, outside)) = open {
            router.close(Protocol::Udp, port, outside).await;
        }
    }
}
