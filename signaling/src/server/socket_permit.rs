//! The hub counts only clients that it has admitted. This keeps anybody from using up the file
//! descriptors with sockets that never get that far.

use std::net::IpAddr;
use std::sync::{Arc, Mutex, MutexGuard};

use tokio_util::sync::CancellationToken;

use super::Node;
use super::address::{Census, Source, is_trusted};

/// Sockets that an address may hold beyond its connections: those opening, closing or refused.
const SPARE_SOCKETS_PER_ADDRESS: usize = 64;
/// In a player's home, the server shares the game's file descriptors, of which macOS gives 256.
const HOME_SOCKETS: usize = 96;
const HOME_SOCKETS_PER_ADDRESS: usize = 20;

#[derive(Clone, Default)]
pub struct SocketPermits(Arc<Mutex<Sockets>>);

#[derive(Default)]
struct Sockets {
    census: Census,
    /// Only in a home: each socket's source and the means to close it, oldest first.
    in_order: Vec<(Source, CancellationToken)>,
}

pub struct SocketPermit {
    permits: SocketPermits,
    source: Source,
    withdrawal: Option<CancellationToken>,
}

impl SocketPermits {
    pub fn take(&self, peer: IpAddr, node: &Node) -> Option<SocketPermit> {
        let (source, settings, mut sockets) = (Source::from(peer), &node.settings, self.lock());
        let (count, mut withdrawal) = (sockets.census.count(source), None);
        if settings.only_room.is_some() {
            // The rate is checked here too, before a handshake has cost anything.
            if count >= HOME_SOCKETS_PER_ADDRESS || node.hub.count_join(source).is_err() {
                return None;
            }
            sockets.make_room(node)?;
            sockets.in_order.push((source, withdrawal.insert(CancellationToken::new()).clone()));
        } else if count >= settings.limits.max_connections_per_address + SPARE_SOCKETS_PER_ADDRESS
            && !is_trusted(peer, &settings.trusted_proxy)
        {
            return None;
        }
        sockets.census.add(source);
        Some(SocketPermit { permits: self.clone(), source, withdrawal })
    }

    fn lock(&self) -> MutexGuard<'_, Sockets> {
        self.0.lock().expect("nothing panics under this lock")
    }
}

impl Sockets {
    /// The oldest stranger goes. Refusing the newest would let idle sockets keep a friend out.
    fn make_room(&mut self, node: &Node) -> Option<()> {
        self.in_order.retain(|(_, withdrawal)| !withdrawal.is_cancelled());
        if self.in_order.len() >= HOME_SOCKETS {
            let mut strangers = self.in_order.iter().filter(|it| !node.hub.has_client_at(it.0));
            strangers.next()?.1.cancel();
        }
        Some(())
    }
}

impl SocketPermit {
    /// Ends if the socket must make room for another.
    pub async fn withdrawn(&self) {
        match &self.withdrawal {
            Some(withdrawal) => withdrawal.cancelled().await,
            None => std::future::pending().await,
        }
    }
}

impl Drop for SocketPermit {
    fn drop(&mut self) {
        self.withdrawal.iter().for_each(CancellationToken::cancel);
        self.permits.lock().census.remove(self.source);
    }
}
