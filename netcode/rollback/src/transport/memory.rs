//! A link in memory, for tests.

use super::{Command, Event, Inbox, Remote, Transport};
use crate::error::ConnectError;
use std::time::Instant;

/// One end of a faultless link. The link conditioner supplies any faults.
#[derive(Default)]
pub(crate) struct MemoryTransport {
    pub inbox: Inbox,
    other: Inbox,
    overflowed: bool,
}

impl MemoryTransport {
    /// The host's end and the guest's.
    pub fn pair() -> [Self; 2] {
        let inboxes = [Inbox::default(), Inbox::default()];
        [0, 1].map(|seat| {
            inboxes[seat].push(Event::Connected { remote: Remote::Player, hosting: seat == 0 });
            Self::between(inboxes[seat].clone(), inboxes[1 - seat].clone())
        })
    }

    pub fn between(inbox: Inbox, other: Inbox) -> Self {
        Self { inbox, other, overflowed: false }
    }
}

impl Transport for MemoryTransport {
    fn poll(&mut self, _: Instant) -> Option<Event> {
        self.inbox.pop()
    }

    fn send(&mut self, command: Command) {
        match command {
            _ if self.overflowed => {}
            Command::Datagram(remote, bytes) => {
                self.other.push(Event::Datagram(remote, bytes));
            }
            Command::Message(remote, bytes) => {
                self.overflowed = !self.other.push(Event::Message(remote, bytes));
                if self.overflowed {
                    self.other.push(Event::Failed(ConnectError::bad_peer(Inbox::OVERFLOW)));
                }
            }
            _ => {}
        }
    }
}
