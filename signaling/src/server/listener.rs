//! Binds the port, and gives each connection a task.

use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use socket2::{Domain, Socket, Type};
use tokio::net::{TcpListener, UdpSocket};
use tokio::task::JoinSet;
use tokio::time::{interval, sleep, timeout};
use tokio_util::task::TaskTracker;
use tracing::warn;

use super::http::Opened;
use super::hub::Hub;
use super::local_networks::{is_local, own_local_addresses};
use super::metrics::Metrics;
use super::settings::Settings;
use super::site::{Site, SiteSocket};
use super::socket_permit::SocketPermits;
use super::udp::UdpClients;
use super::{Node, http, session};
use crate::seal::ServerKey;

const BACKLOG: i32 = 4096;
/// Left alone, Linux buffers megabytes for a client that does not read.
const SEND_BUFFER_BYTES: usize = 32 * 1024;
/// Every race's datagrams share one socket, and wait there while the server is busy.
const UDP_BUFFER_BYTES: usize = 4 << 20;
const FREE_PORT_TRIES: u32 = 16;
const ACCEPT_RETRY: Duration = Duration::from_millis(100);
const SWEEP_PERIOD: Duration = Duration::from_secs(60);

/// One port number, for both TCP and UDP, on one address or more.
pub struct Listener {
    bindings: Vec<Binding>,
    /// Whether a client at this address is served.
    serves: fn(IpAddr) -> bool,
}

struct Binding {
    tcp: TcpListener,
    udp: Arc<UdpSocket>,
    address: SocketAddr,
}

impl Listener {
    /// Must be called within a Tokio runtime.
    pub fn bind(address: SocketAddr) -> io::Result<Self> {
        let binding = or_ipv4(address, |at| with_retries(at.port(), || Self::bind_once(at)))?;
        Ok(Self { bindings: vec![binding], serves: |_| true })
    }

    /// As [`bind`](Self::bind), on 127.0.0.1 and this computer's other local addresses. A router may
    /// forward to those from outside, so each client's own address must be local too.
    pub fn bind_local(port: u16) -> io::Result<Self> {
        let others = own_local_addresses()?;
        with_retries(port, || {
            let mut bindings = vec![Self::bind_once((Ipv4Addr::LOCALHOST, port).into())?];
            for &ip in &others {
                match Self::bind_once((ip, bindings[0].address.port()).into()) {
                    Ok(binding) => bindings.push(binding),
                    Err(error) if error.kind() == io::ErrorKind::AddrInUse => return Err(error),
                    // Its interface is down, or it needs a zone, which no server's address can name.
                    Err(_) => {}
                }
            }
            Ok(Self { bindings, serves: is_local })
        })
    }

    fn bind_once(address: SocketAddr) -> io::Result<Binding> {
        let tcp = open_socket(address, Type::STREAM)?;
        // Lets a restarted server bind at once. On Windows it would let two servers share a port.
        #[cfg(unix)]
        tcp.set_reuse_address(true)?;
        tcp.set_send_buffer_size(SEND_BUFFER_BYTES)?;
        tcp.set_tcp_nodelay(true)?;
        tcp.bind(&address.into())?;
        tcp.listen(BACKLOG)?;
        let tcp = TcpListener::from_std(tcp.into())?;

        let address = tcp.local_addr()?;
        let udp = open_socket(address, Type::DGRAM)?;
        // Some systems refuse a size that Linux just lowers.
        let _ = udp.set_recv_buffer_size(UDP_BUFFER_BYTES);
        udp.bind(&address.into())?;
        let udp = Arc::new(UdpSocket::from_std(udp.into())?);
        Ok(Binding { tcp, udp, address })
    }

    pub fn address(&self) -> SocketAddr {
        self.bindings[0].address
    }

    pub fn ips(&self) -> impl Iterator<Item = IpAddr> {
        self.bindings.iter().map(|binding| binding.address.ip())
    }

    /// Serves until `stop`, then waits at most `grace` for clients to hear of it.
    pub async fn serve(
        self,
        settings: Settings,
        key: ServerKey,
        site: Arc<impl Site>,
        stop: impl Future,
        grace: Duration,
    ) {
        let stun_port = settings.stun_port.unwrap_or(self.address().port());
        let node = Arc::new(Node {
            stun_port: (stun_port != 0).then_some(stun_port),
            hub: Hub::new(settings.limits),
            udp: UdpClients::default(),
            metrics: Metrics::default(),
            settings,
            key,
        });
        let tasks = TaskTracker::new();
        let bindings = || self.bindings.iter();
        // On the threads of the connections' tasks, which they wake for every datagram.
        let _udp_tasks: JoinSet<()> =
            bindings().map(|at| serve_udp(at.udp.clone(), self.serves, node.clone())).collect();
        tokio::select! {
            _ = join_all(bindings().map(|at| accept(&at.tcp, self.serves, &node, &site, &tasks))) => {}
            () = sweep(&node.hub) => {}
            _ = stop => {}
        }
        drop(self);
        node.hub.stop();
        tasks.close();
        let _ = timeout(grace, tasks.wait()).await;
    }
}

/// With port 0, one that is free for the first socket may be taken for the next.
fn with_retries<T>(port: u16, bind: impl Fn() -> io::Result<T>) -> io::Result<T> {
    let retries = if port == 0 { FREE_PORT_TRIES } else { 0 };
    (0..retries).find_map(|_| bind().ok()).map_or_else(&bind, Ok)
}

/// Where a host has no IPv6, every address means every IPv4 address.
fn or_ipv4<T>(address: SocketAddr, bind: impl Fn(SocketAddr) -> io::Result<T>) -> io::Result<T> {
    bind(address).or_else(|error| {
        if address.ip() == Ipv6Addr::UNSPECIFIED && error.kind() != io::ErrorKind::AddrInUse {
            bind((Ipv4Addr::UNSPECIFIED, address.port()).into())
        } else {
            Err(error)
        }
    })
}

fn open_socket(address: SocketAddr, kind: Type) -> io::Result<Socket> {
    let socket = Socket::new(Domain::for_address(address), kind, None)?;
    if address.is_ipv6() {
        socket.set_only_v6(false)?;
    }
    socket.set_nonblocking(true)?;
    Ok(socket)
}

async fn serve_udp(socket: Arc<UdpSocket>, serves: fn(IpAddr) -> bool, node: Arc<Node>) {
    let answers_stun = |ip: IpAddr| match node.settings.only_room {
        Some(_) => node.hub.has_client_at(ip.into()),
        None => serves(ip),
    };
    node.udp.serve(socket, answers_stun, &node.metrics).await;
}

async fn accept(
    listener: &TcpListener,
    serves: fn(IpAddr) -> bool,
    node: &Arc<Node>,
    site: &Arc<impl Site>,
    tasks: &TaskTracker,
) {
    let sockets = SocketPermits::default();
    loop {
        let (stream, peer) = match listener.accept().await {
            Ok((_, peer)) if !serves(peer.ip()) => continue,
            Ok((stream, peer)) => (stream, peer.ip().to_canonical()),
            Err(error) if error.kind() == io::ErrorKind::ConnectionAborted => continue,
            Err(error) => {
                // Most likely out of file descriptors, which passes as connections end.
                warn!(%error, "cannot accept a connection");
                sleep(ACCEPT_RETRY).await;
                continue;
            }
        };
        let Some(permit) = sockets.take(peer, node) else {
            node.metrics.sockets_dropped.inc();
            continue;
        };
        let (node, site) = (node.clone(), site.clone());
        tasks.spawn(async move {
            let serve = async {
                // Boxed, so that a long session does not keep the HTTP parser's memory.
                match Box::pin(http::answer(&node, &site, stream, peer)).await {
                    Some(Opened::Room(upgrade)) => session::run(&node, upgrade).await,
                    Some(Opened::Site(socket)) => {
                        Box::pin(attend_site(&node.hub, &site, socket)).await
                    }
                    None => {}
                }
            };
            // A home's server has one thread, so a stranger that has been chosen to go is not admitted
            // in the meantime.
            tokio::select! {
                biased;
                () = permit.withdrawn() => {}
                () = serve => {}
            }
        });
    }
}

async fn attend_site(hub: &Hub, site: &Arc<impl Site>, mut socket: SiteSocket) {
    let (source, admission) = (socket.source, hub.admit_to_site(socket.source));
    socket.refusal = admission.as_ref().err().map(|refusal| refusal.message());
    site.attend(socket).await;
    if admission.is_ok() {
        hub.leave_site(source);
    }
}

async fn sweep(hub: &Hub) {
    let mut period = interval(SWEEP_PERIOD);
    loop {
        period.tick().await;
        hub.forget_quiet_addresses();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_wildcard_falls_back_to_ipv4_and_not_from_a_port_in_use() {
        let bind = |address: &str, ipv6_fault: io::ErrorKind| {
            let host = |at: SocketAddr| if at.is_ipv4() { Ok(at) } else { Err(ipv6_fault.into()) };
            or_ipv4(address.parse().unwrap(), host).ok()
        };
        assert_eq!(bind("[::]:7", io::ErrorKind::Unsupported), "0.0.0.0:7".parse().ok());
        assert_eq!(bind("[::1]:7", io::ErrorKind::Unsupported), None);
        assert_eq!(bind("[::]:7", io::ErrorKind::AddrInUse), None);
    }
}
