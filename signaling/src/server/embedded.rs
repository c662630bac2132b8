//! The server on a thread of another program.

use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use tokio_util::sync::CancellationToken;

use super::listener::Listener;
use super::settings::Settings;
use super::site::NoSite;

/// Short, because whoever drops the server waits for it.
const STOP_GRACE: Duration = Duration::from_millis(200);

/// A server with the default settings, on a thread of its own. Dropping it tells its clients
/// that it is stopping, and frees the port.
///
/// ```
/// let server = slipframe_signaling::Server::start(([127, 0, 0, 1], 0).into())?;
/// println!("rooms are at ws://{}/CODE", server.address());
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Debug)]
pub struct Server {
    address: SocketAddr,
    local_addresses: Option<Vec<IpAddr>>,
    stop: CancellationToken,
    thread: Option<JoinHandle<()>>,
}

impl Server {
    /// Listens on TCP and UDP at `listen`. Port 0 picks a free port. Both `0.0.0.0` and `[::]`
    /// mean every address of this host, IPv4 and IPv6, public ones included.
    pub fn start(listen: SocketAddr) -> io::Result<Self> {
        let every_address = (Ipv6Addr::UNSPECIFIED, listen.port()).into();
        let bind = if listen.ip().is_unspecified() { every_address } else { listen };
        Ok(Self::serve(listen, || Listener::bind(bind))?.0)
    }

    /// Serves only this computer and its private networks: it listens on the loopback, private and
    /// link-local addresses that the computer has now, and answers only clients at such addresses.
    pub fn start_on_local_networks(port: u16) -> io::Result<Self> {
        let (mut server, ips) =
            Self::serve((Ipv4Addr::LOCALHOST, port).into(), || Listener::bind_local(port))?;
        server.local_addresses = Some(ips);
        Ok(server)
    }

    /// Also gives the addresses that were bound.
    fn serve(
        mut address: SocketAddr,
        bind: impl FnOnce() -> io::Result<Listener>,
    ) -> io::Result<(Self, Vec<IpAddr>)> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let bound = {
            let _context = runtime.enter();
            bind()
        };
        let listener = match bound {
            Ok(listener) => listener,
            Err(error) => {
                // A plain drop would panic if the caller is itself in a runtime.
                runtime.shutdown_background();
                return Err(error);
            }
        };
        address.set_port(listener.address().port());
        let ips = listener.ips().collect();
        let stop = CancellationToken::new();
        let stopped = stop.clone().cancelled_owned();
        let serve = listener.serve(Settings::default(), Arc::new(NoSite), stopped, STOP_GRACE);
        let thread = thread::Builder::new()
            .name("signaling".into())
            .spawn(move || runtime.block_on(serve))?;
        Ok((Self { address, local_addresses: None, stop, thread: Some(thread) }, ips))
    }

    /// The address that was asked for, with the port that was bound.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Where it listens, if it was [started on the local networks](Self::start_on_local_networks).
    pub fn local_addresses(&self) -> Option<&[IpAddr]> {
        self.local_addresses.as_deref()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.stop.cancel();
        if let Some(thread) = self.thread.take() {
            // A panic there has been printed already.
            let _ = thread.join();
        }
    }
}
