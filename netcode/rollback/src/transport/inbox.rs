//! The queue between a transport's thread and the protocol.

use super::{Event, MAX_MESSAGE_BYTES};
use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// Events on their way to the protocol, bounded however fast a peer sends.
#[derive(Clone, Default)]
pub(crate) struct Inbox(Arc<Mutex<Queue>>);

#[derive(Default)]
struct Queue {
    events: VecDeque<Event>,
    bytes: usize,
}

impl Inbox {
    /// What a peer has sent when a reliable message finds no room.
    pub const OVERFLOW: &str = "messages faster than they can be read";
    const MAX_EVENTS: usize = 4096;
    const MAX_BYTES: usize = 2 * MAX_MESSAGE_BYTES;

    /// Queues an event. Gives false, and drops it, if it is a peer's data and there is no room.
    pub fn push(&self, event: Event) -> bool {
        let mut queue = self.lock();
        let bytes = payload_bytes(&event);
        // Datagrams leave room, or an honest peer's next message would look like a flood.
        let reserved = if matches!(event, Event::Datagram(..)) { Self::MAX_EVENTS / 4 } else { 0 };
        let full =
            queue.events.len() + reserved >= Self::MAX_EVENTS || queue.bytes >= Self::MAX_BYTES;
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
