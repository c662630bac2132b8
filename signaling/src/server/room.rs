//! One room: two seats, a gallery, and who hears of whom.

use std::time::Instant;

use matchbox_protocol::{JsonPeerEvent, PeerId};

use super::address::Source;
use super::closing::Closing;
use super::outbox::Outbox;
use crate::protocol::{IceServers, JoinQuery, Member, Notice, Role};

const SEATS: usize = 2;

/// A connection, as the hub knows it.
pub struct Client {
    pub id: PeerId,
    pub source: Source,
    pub outbox: Outbox,
}

pub struct Guest {
    pub client: Client,
    /// None for a plain matchbox client.
    pub query: Option<JoinQuery>,
}

struct Reservation {
    ticket: String,
    until: Instant,
}

#[derive(Default)]
pub struct Room {
    /// In order of arrival.
    guests: Vec<Guest>,
    reservations: Vec<Reservation>,
}

impl Guest {
    fn role(&self) -> Role {
        self.query.as_ref().map_or(Role::Play, |query| query.role)
    }

    fn is_seated(&self) -> bool {
        self.role() != Role::Watch
    }

    fn holds(&self, ticket: &str) -> bool {
        self.ticket() == Some(ticket)
    }

    fn ticket(&self) -> Option<&str> {
        self.query.as_ref().map(|query| query.ticket.as_str())
    }

    /// Everybody sees players. Only Slipframe's players see spectators.
    fn sees(&self, other: &Guest) -> bool {
        other.is_seated() || (self.is_seated() && self.query.is_some())
    }

    fn member(&self) -> Member {
        Member { id: self.client.id, seated: self.is_seated() }
    }
}

impl Room {
    pub fn is_empty(&self) -> bool {
        self.guests.is_empty()
    }

    pub fn clients(&mut self) -> impl Iterator<Item = &mut Client> {
        self.guests.iter_mut().map(|guest| &mut guest.client)
    }

    /// The earlier connection that `newcomer` would replace.
    pub fn predecessor(&self, newcomer: &Guest) -> Option<&Client> {
        let ticket = newcomer.ticket()?;
        let guest = self.guests.iter().find(|guest| guest.holds(ticket))?;
        Some(&guest.client)
    }

    /// Whatever the newcomer's own ticket holds does not count against it.
    pub fn check_place(
        &self,
        newcomer: &Guest,
        max_spectators: u8,
        now: Instant,
    ) -> Result<(), Closing> {
        let is_own = |ticket: Option<&str>| ticket.is_some() && ticket == newcomer.ticket();
        if !newcomer.is_seated() {
            let is_rival = |guest: &&Guest| !guest.is_seated() && !is_own(guest.ticket());
            if self.guests.iter().filter(is_rival).count() >= max_spectators.into() {
                return Err(Closing::GalleryFull(max_spectators));
            }
        } else if !self.seat_holders(now).any(is_own) {
            if newcomer.role() == Role::Join && !self.guests.iter().any(Guest::is_seated) {
                return Err(Closing::NoSuchRoom);
            }
            if self.seat_holders(now).count() >= SEATS {
                return Err(Closing::RoomFull);
            }
        }
        Ok(())
    }

    /// The ticket of each seat that is taken or reserved.
    fn seat_holders(&self, now: Instant) -> impl Iterator<Item = Option<&str>> {
        let players = self.guests.iter().filter(|guest| guest.is_seated());
        let reserved = self.reservations.iter().filter(move |r| r.until > now);
        (players.map(Guest::ticket)).chain(reserved.map(|r| Some(r.ticket.as_str())))
    }

    pub fn enter(&mut self, mut newcomer: Guest, ice: IceServers, now: Instant) {
        self.reservations
            .retain(|reserved| reserved.until > now && !newcomer.holds(&reserved.ticket));

        let id = newcomer.client.id;
        if newcomer.query.is_some() {
            let visible = self.guests.iter().filter(|guest| newcomer.sees(guest));
            let members = visible.map(Guest::member).collect();
            (newcomer.client.outbox).send(&Notice::Welcome { id, members, ice });
        } else {
            newcomer.client.outbox.send(&JsonPeerEvent::IdAssigned(id));
        }
        for guest in self.guests.iter_mut().filter(|guest| guest.sees(&newcomer)) {
            match guest.query {
                Some(_) => guest.client.outbox.send(&Notice::Joined(newcomer.member())),
                None => guest.client.outbox.send(&JsonPeerEvent::NewPeer(id)),
            }
        }
        // Most rooms hold one or two, and a Vec would start with space for four.
        self.guests.reserve_exact(1);
        self.guests.push(newcomer);
    }

    /// Keeps the seat for a player who has a ticket and an opponent.
    pub fn reserve_seat(&mut self, id: PeerId, now: Instant, until: Instant) {
        if self.seat_holders(now).count() == SEATS
            && let Some(guest) = self.position(id).map(|index| &self.guests[index])
            && guest.is_seated()
            && let Some(ticket) = guest.ticket().map(str::to_owned)
        {
            self.reservations.push(Reservation { ticket, until });
        }
    }

    /// None if that connection has already been replaced.
    pub fn remove(&mut self, id: PeerId) -> Option<Client> {
        let leaver = self.guests.remove(self.position(id)?);
        for guest in self.guests.iter_mut().filter(|guest| guest.sees(&leaver)) {
            // matchbox spells this the same way.
            guest.client.outbox.send(&Notice::PeerLeft(id));
        }
        Some(leaver.client)
    }

    /// Returns whether the signal was passed on. One for somebody who is not here is no error,
    /// because it may have crossed with the news of their leaving.
    pub fn relay(&mut self, from: PeerId, to: PeerId, signal: String) -> Result<bool, Closing> {
        let (Some(from), Some(to)) = (self.position(from), self.position(to)) else {
            return Ok(false);
        };
        let Ok([sender, receiver]) = self.guests.get_disjoint_mut([from, to]) else {
            return Ok(false);
        };
        if !sender.sees(receiver) || !receiver.sees(sender) {
            return Ok(false);
        }
        // Otherwise a spectator could have a player dropped, by filling its queue.
        if !sender.is_seated() && !receiver.client.outbox.fits_in_first_half(&signal) {
            return Err(Closing::Crowding);
        }
        receiver.client.outbox.send_text(signal);
        Ok(true)
    }

    fn position(&self, id: PeerId) -> Option<usize> {
        self.guests.iter().position(|guest| guest.client.id == id)
    }
}
