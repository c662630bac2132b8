//! The server on a thread of another program.

use std::io;
use std::net::{Ipv6Addr, SocketAddr};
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
    stop: CancellationToken,
    thread: Option<JoinHandle<()>>,
}

impl Server {
    /// Listens on TCP and UDP at `listen`. Port 0 picks a free port. Both `0.0.0.0` and `[::]`
    /// mean every address of this host, IPv4 and IPv6.
    pub fn start(listen: SocketAddr) -> io::Result<Self> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let bound = {
            let _context = runtime.enter();
            let is_wildcard = listen.ip().is_unspecified();
            let every_address = (Ipv6Addr::UNSPECIFIED, listen.port()).into();
            Listener::bind(if is_wildcard { every_address } else { listen })
        };
        let listener = match bound {
            Ok(listener) => listener,
            Err(error) => {
                // A plain drop would panic if the caller is itself in a runtime.
                runtime.shutdown_background();
                return Err(error);
            }
        };
        let mut address = listen;
        address.set_port(listener.address().port());
        let stop = CancellationToken::new();
        let stopped = stop.clone().cancelled_owned();
        let serve = listener.serve(Settings::default(), Arc::new(NoSite), stopped, STOP_GRACE);
        let thread = thread::Builder::new()
            .name("signaling".into())
            .spawn(move || runtime.block_on(serve))?;
        Ok(Self { address, stop, thread: Some(thread) })
    }

    /// The address that was asked for, with the port that was bound.
    pub fn address(&self) -> SocketAddr {
        self.address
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
