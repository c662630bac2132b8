//! The host's connections to its spectators.

use super::connection::{Happening, Outgoing, Report};
use super::connection_set::ConnectionSet;
use super::room::Room;
use super::signal::Signal;
use crate::transport::{Event, Remote};
use matchbox_socket::PeerId;
use std::collections::BTreeMap;
use std::time::Duration;

const MAX_SPECTATORS: usize = 8;
const MIN_CALL_INTERVAL: Duration = Duration::from_secs(2);
const TURNED_OFF: &str = "spectating is turned off in this room";

#[derive(Default)]
pub(super) struct Spectators {
    admitting: bool,
    seats: BTreeMap<u32, (PeerId, ConnectionSet)>,
    last_number: u32,
    /// Those sent away, who are ignored until they leave the room.
    dismissed: Vec<PeerId>,
}

impl Spectators {
    pub fn admit(&mut self, room: &Room, admitting: bool) {
        self.admitting = admitting;
        while let Some(&number) = self.seats.keys().next().filter(|_| !admitting) {
            self.dismiss(room, number, TURNED_OFF);
        }
    }

    pub fn receive(&mut self, room: &mut Room, sender: PeerId, signal: Signal) {
        let number = self.number_of(sender);
        match signal {
            _ if self.dismissed.contains(&sender) => {}
            Signal::Watch if !self.admitting => self.turn_away(room, sender, TURNED_OFF),
            Signal::Watch if number.is_none() && self.seats.len() == MAX_SPECTATORS => {
                self.turn_away(room, sender, "the room already has eight spectators");
            }
            Signal::Watch => {
                self.last_number += 1;
                let number = number.unwrap_or(self.last_number);
                let (_, connections) =
                    self.seats.entry(number).or_insert_with(|| (sender, ConnectionSet::default()));
                if !connections.attempted_within(MIN_CALL_INTERVAL) {
                    room.connect(connections, Remote::Spectator(number), sender, None);
                }
            }
            Signal::Call { attempt, step } => {
                if let Some(connection) =
                    number.and_then(|number| self.seats.get_mut(&number)?.1.get_mut(attempt))
                {
                    connection.signal(step);
                }
            }
            _ => {}
        }
    }

    pub fn report(&mut self, room: &Room, number: u32, report: Report) {
        let Some((id, connections)) = self.seats.get_mut(&number) else { return };
        if let Happening::Signal(step) = report.news {
            room.signal(*id, None, Signal::Call { attempt: report.attempt, step });
        } else if let Err(cause) = room.deliver(connections, report, true) {
            self.dismiss(room, number, &format!("this spectator sent {cause}"));
        }
    }

    pub fn send(&self, number: u32, outgoing: Outgoing) {
        if let Some((_, connections)) = self.seats.get(&number) {
            connections.send(outgoing);
        }
    }

    pub fn dismiss(&mut self, room: &Room, number: u32, reason: &str) {
        if let Some(id) = self.vacate(room, number) {
            tracing::info!("dropped a spectator: {reason}");
            self.turn_away(room, id, reason);
        }
    }

    /// We are back in the room. The outage was ours, so whoever was dropped meanwhile may ask again.
    pub fn forgive(&mut self) {
        self.dismissed.clear();
    }

    pub fn member_left(&mut self, room: &Room, id: PeerId) {
        self.dismissed.retain(|dismissed| *dismissed != id);
        if let Some(number) = self.number_of(id) {
            self.vacate(room, number);
        }
    }

    /// Frees the seats of those whose connections have all closed or timed out.
    pub fn upkeep(&mut self, room: &Room) {
        self.seats.retain(|&number, (_, connections)| {
            connections.drop_stale_attempts();
            if connections.is_idle() {
                room.inbox.push(Event::SpectatorLeft(number));
            }
            !connections.is_idle()
        });
    }

    fn number_of(&self, id: PeerId) -> Option<u32> {
        self.seats.iter().find(|(_, (seated, _))| *seated == id).map(|(number, _)| *number)
    }

    fn vacate(&mut self, room: &Room, number: u32) -> Option<PeerId> {
        let (id, _) = self.seats.remove(&number)?;
        room.inbox.push(Event::SpectatorLeft(number));
        Some(id)
    }

    fn turn_away(&mut self, room: &Room, id: PeerId, reason: &str) {
        room.signal(id, None, Signal::Dismissed(reason.to_owned()));
        self.dismissed.push(id);
    }
}
