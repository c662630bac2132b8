//! All the ways to one remote, as one: the server's relay, and the WebRTC connection while it works.

use super::connection::{Happening, Outgoing, Report};
use super::connection_set::ConnectionSet;
use super::message_stream::{Carrier, MessageStream};
use super::room::Room;
use super::signal::Paths;
use crate::path::Path;
use crate::transport::{Event, Inbox, MAX_MESSAGE_BYTES, Remote, Transfer};
use matchbox_socket::PeerId;
use slipframe_signaling::PathHealth;
use std::time::{Duration, Instant};

/// A second's worth at 128 kbit/s.
const PLAYER_WINDOW_BYTES: usize = 16_000;
/// Eight of these share the WebSocket that may be carrying the match.
const SPECTATOR_WINDOW_BYTES: usize = 4000;
/// While the server carries datagrams too, the link sees no loss and would send faster than SCTP can.
const COPY_INTERVAL: Duration = Duration::from_millis(45);

/// What the remote sent that it must not.
pub(super) type Misbehaviour = &'static str;

pub(super) struct Channel {
    remote: Remote,
    /// Whether this end makes the calls.
    pub hosting: bool,
    pub connections: ConnectionSet,
    /// `None` until their first signal.
    pub their_paths: Option<Paths>,
    /// Their id on the server, while we are both there and it is known to be theirs.
    proven_id: Option<PeerId>,
    pub is_open: bool,
    health: PathHealth,
    messages: MessageStream,
    reported_path: Option<Path>,
    reported_transfer: Option<Transfer>,
}

impl Channel {
    pub fn new(remote: Remote, hosting: bool) -> Self {
        let messages = match remote {
            Remote::Player => MessageStream::new(PLAYER_WINDOW_BYTES, MAX_MESSAGE_BYTES),
            // A spectator has nothing to say that needs a message.
            Remote::Spectator(_) => MessageStream::new(SPECTATOR_WINDOW_BYTES, 0),
        };
        Self {
            remote,
            hosting,
            connections: ConnectionSet::default(),
            their_paths: None,
            proven_id: None,
            is_open: false,
            health: PathHealth::default(),
            messages,
            reported_path: None,
            reported_transfer: None,
        }
    }

    pub fn proven_id(&self) -> Option<PeerId> {
        self.proven_id
    }

    pub fn set_proven_id(&mut self, room: &Room, id: Option<PeerId>) {
        if std::mem::replace(&mut self.proven_id, id) != id {
            self.messages.restart(Carrier::Server);
        }
        if self.relay_id(room).is_some() && !self.is_open {
            self.open(room);
        }
        self.upkeep(room);
    }

    fn open(&mut self, room: &Room) {
        self.is_open = true;
        room.inbox.push(Event::Connected { remote: self.remote, hosting: self.hosting });
        if self.remote == Remote::Player {
            room.tell_of_server();
        }
    }

    /// Where to relay to, if both ends and the server allow that.
    pub fn relay_id(&self, room: &Room) -> Option<PeerId> {
        let both_relay =
            room.paths_to(self.remote).server && self.their_paths.is_some_and(|their| their.server);
        self.proven_id.filter(|_| both_relay)
    }

    pub fn allows_direct(&self, room: &Room) -> bool {
        room.paths_to(self.remote).direct && self.their_paths.is_none_or(|their| their.direct)
    }

    /// Whether there is a direct connection that is worth keeping, as far as this layer can tell.
    pub fn has_direct(&self, room: &Room) -> bool {
        self.connections.is_connected()
            && (self.relay_id(room).is_none() || self.health.is_in_use(Instant::now()))
    }

    pub fn backlog_bytes(&self) -> usize {
        self.messages.backlog_bytes()
    }

    pub fn send(&mut self, room: &Room, outgoing: Outgoing) {
        let now = Instant::now();
        match outgoing {
            Outgoing::Message(bytes) => {
                self.messages.send(now, &bytes);
                self.flush_messages(room, now);
            }
            Outgoing::Datagram(bytes) => {
                let relay_id = self.relay_id(room).filter(|_| !self.health.is_trusted(now));
                let takes_copy = self.health.has_rested(now, COPY_INTERVAL);
                if self.has_direct(room) && (relay_id.is_none() || takes_copy) {
                    self.connections.send(Outgoing::Datagram(self.health.wrap(now, &bytes)));
                }
                if let Some(id) = relay_id {
                    room.relay(id, false, &bytes);
                }
            }
        }
    }

    fn flush_messages(&mut self, room: &Room, now: Instant) {
        let relay_id = self.relay_id(room);
        while let Some(id) = relay_id
            && let Some(piece) = self.messages.poll_piece(Carrier::Server)
        {
            room.relay(id, true, &piece);
        }
        let goes_direct = self.connections.is_connected()
            && (relay_id.is_none() || (self.health.works(now) && self.messages.wants_direct(now)));
        while goes_direct && let Some(piece) = self.messages.poll_piece(Carrier::Direct) {
            self.connections.send(Outgoing::Message(piece));
        }
    }

    fn send_receipts(&mut self, room: &Room) {
        if let Some(id) = self.relay_id(room)
            && let Some(receipt) = self.messages.poll_receipt(Carrier::Server)
        {
            room.relay(id, true, &receipt);
        }
        if self.connections.is_connected()
            && let Some(receipt) = self.messages.poll_receipt(Carrier::Direct)
        {
            self.connections.send(Outgoing::Message(receipt));
        }
    }

    pub fn receive_relayed(
        &mut self,
        room: &Room,
        reliable: bool,
        payload: Vec<u8>,
    ) -> Result<(), Misbehaviour> {
        if reliable {
            return self.receive_segment(room, Carrier::Server, &payload);
        }
        room.inbox.push(Event::Datagram(self.remote, payload));
        Ok(())
    }

    /// Takes what one of the WebRTC connections reports.
    pub fn receive_report(&mut self, room: &Room, report: Report) -> Result<(), Misbehaviour> {
        let Report { attempt, news, .. } = report;
        let proves_use = match news {
            Happening::Opened => self.hosting,
            Happening::Message(_) | Happening::Datagram(_) => true,
            _ => false,
        };
        let is_replacement = self.connections.has_connected;
        if proves_use && self.connections.adopt(attempt, self.hosting) {
            self.messages.restart(Carrier::Direct);
            if !self.is_open {
                self.open(room);
            } else if is_replacement && self.remote == Remote::Player {
                room.inbox.push(Event::Rerouted);
            }
            self.upkeep(room);
        }
        match news {
            Happening::Closed => self.connections.remove(attempt),
            Happening::Relayed(relayed) => self.connections.set_relayed(attempt, relayed),
            _ if !self.connections.is_using(attempt) => {}
            Happening::Misbehaved(cause) => return Err(cause),
            Happening::Datagram(bytes) => {
                let now = Instant::now();
                if let Some(datagram) = self.health.unwrap(now, &bytes) {
                    room.inbox.push(Event::Datagram(self.remote, datagram.to_vec()));
                }
                if self.health.owes_answer() {
                    self.connections.send(Outgoing::Datagram(self.health.wrap(now, &[])));
                }
            }
            Happening::Message(bytes) => self.receive_segment(room, Carrier::Direct, &bytes)?,
            Happening::Signal(_) | Happening::Opened => {}
        }
        Ok(())
    }

    fn receive_segment(
        &mut self,
        room: &Room,
        carrier: Carrier,
        segment: &[u8],
    ) -> Result<(), Misbehaviour> {
        let now = Instant::now();
        let arrived = self.messages.receive(now, carrier, segment)?;
        if let Some(transfer) = arrived.transfer.filter(|_| self.remote == Remote::Player)
            && self.reported_transfer.replace(transfer) != Some(transfer)
        {
            room.inbox.push(Event::Transfer(transfer));
        }
        if arrived.is_receipt_due {
            self.send_receipts(room);
        }
        for message in arrived.messages {
            if !room.inbox.push(Event::Message(self.remote, message)) {
                return Err(Inbox::OVERFLOW);
            }
        }
        self.flush_messages(room, now);
        Ok(())
    }

    /// Probes the direct path, sends what has been waiting, and tells the protocol of a new path.
    pub fn upkeep(&mut self, room: &Room) {
        let (now, can_relay) = (Instant::now(), self.relay_id(room).is_some());
        self.connections.drop_stale_attempts();
        if can_relay && self.connections.is_connected() && self.health.needs_probe(now) {
            self.connections.send(Outgoing::Datagram(self.health.wrap(now, &[])));
        }
        self.send_receipts(room);
        self.flush_messages(room, now);
        let path = match self.has_direct(room) {
            // Losing the server does not make a dead connection the path.
            true if self.reported_path == Some(Path::Server) && !self.health.is_in_use(now) => {
                return;
            }
            true if self.connections.is_relayed() => Path::Turn,
            true => Path::Direct,
            false if can_relay => Path::Server,
            false => return,
        };
        if self.remote == Remote::Player && self.reported_path.replace(path) != Some(path) {
            room.inbox.push(Event::Path(path));
        }
    }
}
