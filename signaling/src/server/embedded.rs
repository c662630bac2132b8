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
use crate::RoomCode;
use crate::seal::{Fingerprint, ServerKey};

/// Short, because whoever drops the server waits for it.
const STOP_GRACE: Duration = Duration::from_millis(200);

/// A server on a thread of its own. Dropping it tells its clients that it is
/// stopping, and frees the port.
///
/// ```
/// let server = slipframe_signaling::Server::start(([127, 0, 0, 1], 0).into())?;
/// println!("rooms are at ws://{}/CODE", server.address());
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Debug)]
pub struct Server {
    address: SocketAddr,
    bound_ips: Vec<IpAddr>,
    fingerprint: Fingerprint,
    stop: CancellationToken,
    thread: Option<JoinHandle<()>>,
}

impl Server {
    /// Listens on TCP and UDP at `listen`, with a new key and the default settings. Port 0 picks a free port. Both
    /// `0.0.0.0` and `[::]` mean every address of this host, IPv4 and IPv6, public ones included.
    pub fn start(listen: SocketAddr) -> io::Result<Self> {
        let every_address = (Ipv6Addr::UNSPECIFIED, listen.port()).into();
        let bind = if listen.ip().is_unspecified() { every_address } else { listen };
        Self::serve(listen.ip(), Settings::default(), ServerKey::random(), || Listener::bind(bind))
    }

    /// Serves only this computer and its private networks: it listens on the loopback, private and
    /// link-local addresses that the computer has now, and answers only clients at such addresses.
    pub fn start_on_local_networks(port: u16, key: ServerKey) -> io::Result<Self> {
        Self::serve(Ipv4Addr::LOCALHOST.into(), Settings::default(), key, || {
            Listener::bind_local(port)
        })
    }

    /// Listens on every address, for sealed connections to `room` alone, whose code should be a
    /// [secret](RoomCode::secret). It has no pages, and answers STUN only for those in the room.
    pub fn start_for_invited(port: u16, key: ServerKey, room: RoomCode) -> io::Result<Self> {
        let bind = || Listener::bind((Ipv6Addr::UNSPECIFIED, port).into());
        Self::serve(Ipv4Addr::LOCALHOST.into(), Settings::for_invited(room), key, bind)
    }

    fn serve(
        ip: IpAddr,
        settings: Settings,
        key: ServerKey,
        bind: impl FnOnce() -> io::Result<Listener>,
    ) -> io::Result<Self> {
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
        let (address, bound_ips) =
            ((ip, listener.address().port()).into(), listener.ips().collect());
        let stop = CancellationToken::new();
        let (fingerprint, stopped) = (key.fingerprint(), stop.clone().cancelled_owned());
        let serve = listener.serve(settings, key, Arc::new(NoSite), stopped, STOP_GRACE);
        let thread = thread::Builder::new()
            .name("signaling".into())
            .spawn(move || runtime.block_on(serve))?;
        Ok(Self { address, bound_ips, fingerprint, stop, thread: Some(thread) })
    }

    /// The address that was asked for, or else this computer's loopback, with the port that was bound.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// The addresses that it has bound, of which `[::]` stands for all.
    pub fn bound_ips(&self) -> &[IpAddr] {
        &self.bound_ips
    }

    /// Of its key, for an invitation to name.
    pub fn fingerprint(&self) -> Fingerprint {
        self.fingerprint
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
