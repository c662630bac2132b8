//! One room: two seats, its spectators, and who hears of whom.

use std::time::{Duration, Instant};

use matchbox_protocol::{JsonPeerEvent, PeerId};

use super::address::Source;
use super::closing::Closing;
use super::outbox::{Item, Outbox};
use super::udp::UdpSender;
use crate::protocol::{IceServers, JoinQuery, Limit, Member, Notice, Relayed, Role};

const SEATS: usize = 2;

/// A connection, as the hub knows it.
pub struct Client {
    pub id: PeerId,
    pub source: Source,
    pub outbox: Outbox,
    /// None for one that does not seal.
    pub udp: Option<UdpSender>,
}

pub struct Guest {
    pub client: Client,
    /// None for a stock matchbox client.
    query: Option<JoinQuery>,
    /// What a player last said.
    is_playing: bool,
}

struct Reservation {
    ticket: String,
    until: Instant,
    was_playing: bool,
}

/// What became of a signal or packet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Delivery {
    Queued,
    /// Queued in place of an older unreliable packet.
    DisplacedOlder,
    /// This is no error, because it may have crossed with the news of their leaving.
    NoReceiver,
}

#[derive(Default)]
pub struct Room {
    /// In order of arrival.
    guests: Vec<Guest>,
    reservations: Vec<Reservation>,
}

impl Guest {
    pub fn new(client: Client, query: Option<JoinQuery>) -> Self {
        Self { client, query, is_playing: false }
    }

    fn is_stock(&self) -> bool {
        self.query.is_none()
    }

    /// Outside a match a kept seat would only lock out a guest who starts the game again.
    fn frees_seats(&self) -> bool {
        self.is_seated() && !self.is_stock() && !self.is_playing
    }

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
        other.is_seated() || (self.is_seated() && !self.is_stock())
    }

    fn member(&self) -> Member {
        Member { id: self.client.id, seated: self.is_seated() }
    }

    /// A sender that would fill the queue is closed, so that it cannot have the receiver closed.
    /// Only spectators and stock clients are not guarded from a player.
    fn queue_from(&self, sender: &Guest, item: Item) -> Result<Delivery, Closing> {
        let outbox = &self.client.outbox;
        if !self.is_stock() && !outbox.fits_in_share(&item, sender.client.id) {
            if self.is_seated() {
                return Err(Closing::Limit(Limit::ShareUsedUp));
            }
            // Otherwise it could have a player closed, by asking for answers that it does not read.
            outbox.close_for_backlog();
            return Ok(Delivery::NoReceiver);
        }
        if !sender.is_seated() && !outbox.fits_in_first_half(&item) {
            return Err(Closing::Limit(Limit::Crowding));
        }
        outbox.push(item, Some(sender.client.id));
        Ok(Delivery::Queued)
    }
}

impl Room {
    pub fn is_empty(&self) -> bool {
        self.guests.is_empty()
    }

    /// Whether both seats are taken or reserved.
    pub fn is_full(&self, now: Instant) -> bool {
        self.seat_holders(now).count() >= SEATS
    }

    pub fn clients(&self) -> impl Iterator<Item = &Client> {
        self.guests.iter().map(|guest| &guest.client)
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
            if self.is_full(now) {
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

    /// A player who comes back with a ticket is still in the match that it was playing.
    pub fn resume(&self, newcomer: &mut Guest, now: Instant) {
        let Some(ticket) = newcomer.ticket() else { return };
        newcomer.is_playing = self.guests.iter().any(|old| old.holds(ticket) && old.is_playing)
            || (self.reservations.iter())
                .any(|kept| kept.ticket == ticket && kept.until > now && kept.was_playing);
    }

    pub fn enter(&mut self, newcomer: Guest, ice: IceServers, relay: bool, now: Instant) {
        self.reservations.retain(|reserved| {
            reserved.until > now && !newcomer.holds(&reserved.ticket) && !newcomer.frees_seats()
        });

        let Client { id, ref outbox, .. } = newcomer.client;
        if newcomer.is_stock() {
            outbox.send(&JsonPeerEvent::IdAssigned(id));
        } else {
            let members =
                self.guests.iter().filter(|guest| newcomer.sees(guest)).map(Guest::member);
            outbox.send(&Notice::Services { relay });
            outbox.send(&Notice::Welcome { id, members: members.clone().collect(), ice });
            members.for_each(|member| outbox.add_sender(member));
        }
        for guest in self.guests.iter().filter(|guest| guest.sees(&newcomer)) {
            let outbox = &guest.client.outbox;
            if guest.is_stock() {
                outbox.send(&JsonPeerEvent::NewPeer(id));
            } else {
                outbox.send(&Notice::Joined(newcomer.member()));
                outbox.add_sender(newcomer.member());
            }
        }
        // Most rooms hold one or two, and a Vec would start with space for four.
        self.guests.reserve_exact(1);
        self.guests.push(newcomer);
    }

    /// A spectator has no say in it.
    pub fn set_playing(&mut self, id: PeerId, is_playing: bool) {
        if let Some(guest) = self.position(id).map(|index| &mut self.guests[index]) {
            guest.is_playing = is_playing && guest.is_seated();
            if guest.frees_seats() {
                self.reservations.clear();
            }
        }
    }

    /// Keeps the seat for a player who has a ticket, and an opponent who may be waiting for it.
    pub fn reserve_seat(&mut self, id: PeerId, now: Instant, until: Instant) {
        if self.is_full(now)
            && let Some(guest) = self.position(id).map(|index| &self.guests[index])
            && guest.is_seated()
            && !self.guests.iter().any(|other| other.client.id != id && other.frees_seats())
            && let Some(ticket) = guest.ticket().map(str::to_owned)
        {
            self.reservations.push(Reservation { ticket, until, was_playing: guest.is_playing });
        }
    }

    /// None if that connection has already been replaced.
    pub fn remove(&mut self, id: PeerId, silence: Duration) -> Option<Client> {
        let leaver = self.guests.remove(self.position(id)?);
        let silent_ms = silence.as_millis().try_into().unwrap_or(u32::MAX);
        for guest in self.guests.iter().filter(|guest| guest.sees(&leaver)) {
            let outbox = &guest.client.outbox;
            if guest.is_stock() {
                outbox.send(&JsonPeerEvent::PeerLeft(id));
            } else {
                outbox.remove_sender(id);
                let inconclusive = silent_ms > 0
                    && guest.client.source.is_local()
                    && !leaver.client.source.is_local();
                outbox.send(&Notice::Left { id, silent_ms, inconclusive });
            }
        }
        Some(leaver.client)
    }

    pub fn signal(&self, from: PeerId, to: PeerId, signal: String) -> Result<Delivery, Closing> {
        match self.in_sight(from, to) {
            Some((sender, receiver)) => receiver.queue_from(sender, Item::Text(signal)),
            None => Ok(Delivery::NoReceiver),
        }
    }

    pub fn relay(&self, from: PeerId, packet: Relayed, now: Instant) -> Result<Delivery, Closing> {
        let ends = self.in_sight(from, packet.peer);
        let Some((sender, receiver)) = ends.filter(|(_, receiver)| !receiver.is_stock()) else {
            return Ok(Delivery::NoReceiver);
        };
        let bytes = Relayed { peer: from, ..packet }.encode();
        if packet.reliable {
            receiver.queue_from(sender, Item::Packet(bytes))
        } else if receiver.client.outbox.push_unreliable(bytes, from, now) {
            Ok(Delivery::DisplacedOlder)
        } else {
            Ok(Delivery::Queued)
        }
    }

    pub fn udp_sender(&self, from: PeerId, to: PeerId) -> Option<UdpSender> {
        self.in_sight(from, to)?.1.client.udp.clone()
    }

    /// The two, if both are here and see each other.
    fn in_sight(&self, from: PeerId, to: PeerId) -> Option<(&Guest, &Guest)> {
        let sender = &self.guests[self.position(from)?];
        let receiver = &self.guests[self.position(to)?];
        (from != to && sender.sees(receiver) && receiver.sees(sender)).then_some((sender, receiver))
    }

    fn position(&self, id: PeerId) -> Option<usize> {
        self.guests.iter().position(|guest| guest.client.id == id)
    }
}
