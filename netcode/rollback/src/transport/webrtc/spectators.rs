//! The host's channels to its spectators.

use super::channel::{Channel, Misbehaviour};
use super::connection::{Happening, Outgoing, Report};
use super::room::Room;
use super::signal::{Envelope, Signal};
use crate::transport::{Dismissal, Event, Remote};
use matchbox_socket::PeerId;
use std::collections::BTreeMap;
use std::time::{Duration, Instant};

const MAX_SPECTATORS: usize = 8;
const MIN_ASK_INTERVAL: Duration = Duration::from_secs(2);
/// Between calls to any two spectators, so that their handshakes do not fill the uplink.
const CALL_SPACING: Duration = Duration::from_millis(400);
/// A call can fill a narrow uplink, so a spectator's first waits for the guest's, for up to this long.
const WAIT_FOR_GUEST: Duration = Duration::from_secs(8);
/// Several times what a broadcast sends ahead of a spectator's receipts.
const MAX_BACKLOG_BYTES: usize = 512 << 10;

struct Seat {
    id: PeerId,
    /// Tells the spectator whether this is still the channel that it knows.
    admission: u64,
    channel: Channel,
    asked_at: Option<Instant>,
    wants_call_since: Option<Instant>,
}

#[derive(Default)]
pub(super) struct Spectators {
    /// `None` until the program has said.
    admitting: Option<bool>,
    seats: BTreeMap<u32, Seat>,
    last_number: u32,
    /// Whether anybody has asked to watch, and so has the room's code.
    pub has_been_asked: bool,
    called_at: Option<Instant>,
    /// Those sent away, who are ignored until they leave the room.
    dismissed: Vec<PeerId>,
}

impl Spectators {
    pub fn admit(&mut self, room: &Room, admitting: bool) {
        self.admitting = Some(admitting);
        while let Some(&number) = self.seats.keys().next().filter(|_| !admitting) {
            self.dismiss(room, number, Dismissal::TurnedOff);
        }
    }

    pub fn receive(&mut self, room: &Room, sender: PeerId, envelope: Envelope) {
        let number = self.number_of(sender);
        self.has_been_asked |= matches!(envelope.signal, Signal::Watch);
        match envelope.signal {
            _ if self.dismissed.contains(&sender) => {}
            // They ask again in a moment.
            Signal::Watch if self.admitting.is_none() => {}
            Signal::Watch if self.admitting == Some(false) => {
                self.turn_away(room, sender, Dismissal::TurnedOff)
            }
            Signal::Watch if number.is_none() && self.seats.len() == MAX_SPECTATORS => {
                self.turn_away(room, sender, Dismissal::Full);
            }
            Signal::Watch if number.is_none() && !room.spectator_paths().meets(envelope.paths) => {
                self.turn_away(room, sender, Dismissal::NoPath);
            }
            Signal::Watch => {
                self.last_number += u32::from(number.is_none());
                let number = number.unwrap_or(self.last_number);
                let remote = Remote::Spectator(number);
                let seat = self.seats.entry(number).or_insert_with(|| {
                    let mut channel = Channel::new(remote, true);
                    channel.their_paths = Some(envelope.paths);
                    let admission = rand::random();
                    Seat { id: sender, admission, channel, asked_at: None, wants_call_since: None }
                });
                if seat.asked_at.is_none_or(|at| at.elapsed() >= MIN_ASK_INTERVAL) {
                    seat.asked_at = Some(Instant::now());
                    seat.admit(room);
                    let since = seat.wants_call_since.or(seat.asked_at);
                    // A call that had to wait may be only just under way.
                    let is_calling = seat.channel.connections.attempted_within(MIN_ASK_INTERVAL);
                    seat.wants_call_since =
                        since.filter(|_| seat.channel.allows_direct(room) && !is_calling);
                }
            }
            Signal::Call { attempt, step } => {
                let seat = number.and_then(|number| self.seats.get_mut(&number));
                if let Some(connection) =
                    seat.and_then(|seat| seat.channel.connections.get_mut(attempt))
                {
                    connection.signal(step);
                }
            }
            _ => {}
        }
    }

    pub fn report(&mut self, room: &Room, number: u32, report: Report) {
        let Some(seat) = self.seats.get_mut(&number) else { return };
        if let Happening::Signal(step) = report.news {
            return room.signal(seat.id, None, Signal::Call { attempt: report.attempt, step });
        }
        seat.wants_call_since.take_if(|_| matches!(report.news, Happening::Opened));
        let received = seat.channel.receive_report(room, report);
        self.dismiss_for(room, number, received);
    }

    pub fn receive_relayed(&mut self, room: &Room, sender: PeerId, reliable: bool, bytes: Vec<u8>) {
        let is_theirs = |(_, seat): &(_, &mut Seat)| seat.channel.relay_id(room) == Some(sender);
        if let Some((&number, seat)) = self.seats.iter_mut().find(is_theirs) {
            let received = seat.channel.receive_relayed(room, reliable, bytes);
            self.dismiss_for(room, number, received);
        }
    }

    pub fn send(&mut self, room: &Room, number: u32, outgoing: Outgoing) {
        let Some(Seat { channel, .. }) = self.seats.get_mut(&number) else { return };
        channel.send(room, outgoing);
        if channel.backlog_bytes() > MAX_BACKLOG_BYTES {
            self.dismiss_for(room, number, Err("receipts for what it had not been sent"));
        }
    }

    fn dismiss_for(&mut self, room: &Room, number: u32, received: Result<(), Misbehaviour>) {
        if let Err(cause) = received {
            self.dismiss(room, number, Dismissal::Misbehaved(cause.to_owned()));
        }
    }

    pub fn dismiss(&mut self, room: &Room, number: u32, reason: Dismissal) {
        if let Some(id) = self.vacate(room, number) {
            tracing::info!("dropped a spectator: {reason}");
            self.turn_away(room, id, reason);
        }
    }

    /// We have a new connection to the server, or none.
    pub fn membership_changed(&mut self, room: &Room) {
        // The outage was ours, so whoever was dropped meanwhile may ask again.
        self.dismissed.clear();
        for seat in self.seats.values_mut() {
            seat.channel.set_proven_id(room, None);
            if room.members().any(|member| member.id == seat.id) {
                seat.admit(room);
            }
        }
    }

    pub fn member_left(&mut self, room: &Room, id: PeerId) {
        self.dismissed.retain(|dismissed| *dismissed != id);
        if let Some(number) = self.number_of(id) {
            self.vacate(room, number);
        }
    }

    /// Makes the next call, and frees the seats of those to whom there is no path left.
    pub fn upkeep(&mut self, room: &mut Room, is_calling_guest: bool) {
        self.call_next(room, is_calling_guest);
        self.seats.retain(|&number, Seat { channel, wants_call_since, .. }| {
            channel.upkeep(room);
            let has_gone = wants_call_since.is_none()
                && channel.connections.is_idle()
                && channel.relay_id(room).is_none();
            if has_gone {
                room.inbox.push(Event::SpectatorLeft(number));
            }
            !has_gone
        });
    }

    fn call_next(&mut self, room: &mut Room, is_calling_guest: bool) {
        let is_due = |seat: &Seat| {
            let waits = is_calling_guest && seat.channel.connections.tries_since_it_worked() == 0;
            seat.wants_call_since.is_some_and(|at| !waits || at.elapsed() >= WAIT_FOR_GUEST)
        };
        if self.called_at.is_none_or(|at| at.elapsed() >= CALL_SPACING)
            && let Some((&number, seat)) = self.seats.iter_mut().find(|(_, seat)| is_due(seat))
        {
            (seat.wants_call_since, self.called_at) = (None, Some(Instant::now()));
            room.connect(&mut seat.channel.connections, Remote::Spectator(number), seat.id, None);
        }
    }

    fn number_of(&self, id: PeerId) -> Option<u32> {
        self.seats.iter().find(|(_, seat)| seat.id == id).map(|(number, _)| *number)
    }

    fn vacate(&mut self, room: &Room, number: u32) -> Option<PeerId> {
        let seat = self.seats.remove(&number)?;
        room.inbox.push(Event::SpectatorLeft(number));
        Some(seat.id)
    }

    fn turn_away(&mut self, room: &Room, id: PeerId, reason: Dismissal) {
        room.signal(id, None, Signal::Dismissed(reason));
        self.dismissed.push(id);
    }
}

impl Seat {
    fn admit(&mut self, room: &Room) {
        room.signal(self.id, None, Signal::Admit(self.admission));
        self.channel.set_proven_id(room, Some(self.id));
    }
}
