//! The hub counts only clients that it has admitted. This keeps anybody from using up the file
//! descriptors with sockets that never get that far.

use std::net::IpAddr;
use std::sync::{Arc, Mutex, MutexGuard};

use super::Node;
use super::address::{Census, Source, is_trusted};

/// Sockets that an address may hold beyond its connections: those opening, closing or refused.
const SPARE_SOCKETS_PER_ADDRESS: usize = 64;
/// In a player's home, the server shares the game's file descriptors, of which macOS gives 256.
const HOME_SOCKETS: usize = 96;
const HOME_SOCKETS_PER_ADDRESS: usize = 20;

#[derive(Clone, Default)]
pub struct SocketPermits(Arc<Mutex<Census>>);

pub struct SocketPermit {
    permits: SocketPermits,
    source: Source,
}

impl SocketPermits {
    pub fn take(&self, peer: IpAddr, node: &Node) -> Option<SocketPermit> {
        let (source, settings, mut census) = (Source::from(peer), &node.settings, self.lock());
        let has_room = if settings.only_room.is_some() {
            // A crowd of strangers must not lock out the host, or a guest who has yet to be missed.
            let is_known = source.is_local() || node.hub.has_client_at(source);
            census.count(source) < HOME_SOCKETS_PER_ADDRESS
                && (is_known || census.total() < HOME_SOCKETS)
                // Before a handshake has cost anything.
                && node.hub.count_join(source).is_ok()
        } else {
            let most = settings.limits.max_connections_per_address + SPARE_SOCKETS_PER_ADDRESS;
            census.count(source) < most || is_trusted(peer, &settings.trusted_proxy)
        };
        has_room.then(|| {
            census.add(source);
            SocketPermit { permits: self.clone(), source }
        })
    }

    fn lock(&self) -> MutexGuard<'_, Census> {
        self.0.lock().expect("nothing panics under this lock")
    }
}

impl Drop for SocketPermit {
    fn drop(&mut self) {
        self.permits.lock().remove(self.source);
    }
}
