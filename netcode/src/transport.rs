//! The seam between the protocol, which has no sockets and no clock, and the network.

use crate::ConnectError;
use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// The longest reliable message. The largest track fits.
pub(crate) const MAX_MESSAGE_BYTES: usize = 8 << 20;
/// The longest datagram. It fits one IP packet.
pub(crate) const MAX_DATAGRAM_BYTES: usize = 1100;
/// The most spectators that a host serves.
pub(crate) const MAX_SPECTATORS: usize = 8;

/// Who is at the other end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Party {
    /// The other player or, to a spectator, the host.
    Player,
    Spectator(u32),
}

#[derive(Debug)]
pub(crate) enum Event {
    /// The server is reached, and nobody else is there yet.
    Waiting,
    /// Somebody is there, and a connection is being made.
    Calling,
    /// A first or a replacement connection is open. Messages on an earlier one may have been lost.
    Connected {
        party: Party,
        hosting: bool,
    },
    Message(Party, Vec<u8>),
    Datagram(Party, Vec<u8>),
    Relayed(bool),
    /// Whether the server, which we never lost, vouches that the other player has gone.
    Deserted(bool),
    SpectatorLeft(u32),
    Failed(ConnectError),
}

#[derive(Debug)]
pub(crate) enum Command {
    Message(Party, Vec<u8>),
    Datagram(Party, Vec<u8>),
    /// A last datagram for the other player, sent by way of the server in case the link is down.
    Farewell(Vec<u8>),
    /// While true, try to replace the connection to [`Party::Player`].
    Broken(bool),
    AdmitSpectators(bool),
    Dismiss {
        spectator: u32,
        reason: &'static str,
    },
    /// In quick match: leave this partner, and queue for another.
    NextPartner,
    Close,
}

pub(crate) trait Transport: Send + Sync {
    fn poll(&mut self) -> Option<Event>;
    fn send(&mut self, command: Command);
}

/// Events on their way to the protocol, bounded however fast a peer sends.
#[derive(Clone, Default)]
pub(crate) struct Inbox(Arc<Mutex<Queue>>);

#[derive(Default)]
struct Queue {
    events: VecDeque<Event>,
    bytes: usize,
}

impl Inbox {
    const MAX_EVENTS: usize = 4096;
    const MAX_BYTES: usize = 2 * MAX_MESSAGE_BYTES;

    /// Queues an event. Gives false, and drops it, if it is a peer's data and there is no room.
    pub fn push(&self, event: Event) -> bool {
        let mut queue = self.lock();
        let bytes = payload_bytes(&event);
        let full = queue.events.len() >= Self::MAX_EVENTS || queue.bytes >= Self::MAX_BYTES;
        if full && bytes.is_some() {
            return false;
        }
        queue.bytes += bytes.unwrap_or(0);
        queue.events.push_back(event);
        true
    }

    pub fn pop(&self) -> Option<Event> {
        let mut queue = self.lock();
        let event = queue.events.pop_front()?;
        queue.bytes -= payload_bytes(&event).unwrap_or(0);
        Some(event)
    }

    fn lock(&self) -> MutexGuard<'_, Queue> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn payload_bytes(event: &Event) -> Option<usize> {
    match event {
        Event::Message(_, bytes) | Event::Datagram(_, bytes) => Some(bytes.len()),
        _ => None,
    }
}

/// One end of a faultless link in memory. The link conditioner supplies any faults.
pub(crate) struct MemoryTransport {
    pub inbox: Inbox,
    pub other: Inbox,
}

impl MemoryTransport {
    /// The host's end and the guest's.
    pub fn pair() -> [Self; 2] {
        let inboxes = [Inbox::default(), Inbox::default()];
        [0, 1].map(|seat| {
            inboxes[seat].push(Event::Connected { party: Party::Player, hosting: seat == 0 });
            Self { inbox: inboxes[seat].clone(), other: inboxes[1 - seat].clone() }
        })
    }
}

impl Transport for MemoryTransport {
    fn poll(&mut self) -> Option<Event> {
        self.inbox.pop()
    }

    fn send(&mut self, command: Command) {
        match command {
            Command::Message(party, bytes) => self.other.push(Event::Message(party, bytes)),
            Command::Datagram(party, bytes) => self.other.push(Event::Datagram(party, bytes)),
            _ => false,
        };
    }
}
