//! All the rooms and waiting players of one node, and the limits on how many there are.
//!
//! One lock covers them. Nothing waits or does I/O while it holds that lock.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, Instant};

use governor::{DefaultKeyedRateLimiter, Quota};
use matchbox_protocol::PeerId;

use super::address::{Census, Source};
use super::closing::Closing;
use super::quick_match::{QuickMatch, Waiter};
use super::room::{Client, Guest, Room};
use super::route::{Route, Seeker};
use super::settings::Limits;
use crate::RoomCode;
use crate::protocol::{IceServers, Limit, Notice};

pub struct Hub {
    limits: Limits,
    joins: DefaultKeyedRateLimiter<Source>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    rooms: HashMap<RoomCode, Room>,
    quick_match: QuickMatch,
    /// Counts exactly the clients in `rooms` and `quick_match`, and those of a site.
    census: Census,
    stopping: bool,
}

pub struct Occupancy {
    pub connections: usize,
    pub rooms: usize,
    pub waiting: usize,
}

impl Hub {
    pub fn new(limits: Limits) -> Self {
        Self {
            limits,
            joins: DefaultKeyedRateLimiter::keyed(Quota::per_minute(limits.max_joins_per_minute)),
            state: Mutex::default(),
        }
    }

    /// A refusal changes nothing: a connection that the client meant to replace stays.
    pub fn admit(&self, client: Client, route: &Route, ice: IceServers) -> Result<(), Closing> {
        let mut state = self.let_in(client.source)?;
        match route {
            Route::Room(code, query) => {
                state.enter_room(code, Guest::new(client, query.clone()), ice, &self.limits)
            }
            Route::Quick(seeker) => state.seek_partner(client, seeker, &self.limits),
        }
    }

    pub fn admit_to_site(&self, source: Source) -> Result<(), Closing> {
        let mut state = self.let_in(source)?;
        state.check_counts(source, None, &self.limits)?;
        state.census.add(source);
        Ok(())
    }

    pub fn leave_site(&self, source: Source) {
        self.lock().census.remove(source);
    }

    pub fn has_client_at(&self, source: Source) -> bool {
        self.lock().census.count(source) > 0
    }

    pub fn count_join(&self, source: Source) -> Result<(), Closing> {
        let limit = self.limits.max_joins_per_minute.get();
        self.joins.check_key(&source).map_err(|_| Closing::Limit(Limit::JoinRate(limit)))
    }

    fn let_in(&self, source: Source) -> Result<MutexGuard<'_, State>, Closing> {
        self.count_join(source)?;
        Some(self.lock()).filter(|state| !state.stopping).ok_or(Closing::Stopping)
    }

    /// None if the route leads to no open room.
    pub fn in_room<T>(&self, route: &Route, act: impl FnOnce(&mut Room) -> T) -> Option<T> {
        match route {
            Route::Room(code, _) => self.lock().rooms.get_mut(code).map(act),
            Route::Quick(_) => None,
        }
    }

    /// `silence` is zero unless it is the cause.
    pub fn leave(&self, route: &Route, id: PeerId, cause: &Closing, silence: Duration) {
        let mut state = self.lock();
        let leaver = match route {
            Route::Room(code, _) => state.leave_room(code, id, cause, silence, &self.limits),
            Route::Quick(seeker) => state.quick_match.remove(&seeker.version, id),
        };
        if let Some(leaver) = leaver {
            state.census.remove(leaver.source);
        }
    }

    /// Closes every connection at once, so that none is told of another's leaving: matchbox
    /// would take that for the end of a WebRTC link that still works.
    pub fn stop(&self) {
        let state = &mut *self.lock();
        state.stopping = true;
        let guests = state.rooms.values().flat_map(Room::clients);
        for client in guests.chain(state.quick_match.clients()) {
            client.outbox.close(Closing::Stopping);
        }
    }

    pub fn forget_quiet_addresses(&self) {
        self.joins.retain_recent();
        self.joins.shrink_to_fit();
    }

    pub fn occupancy(&self) -> Occupancy {
        let state = self.lock();
        Occupancy {
            connections: state.census.total(),
            rooms: state.rooms.len(),
            waiting: state.quick_match.waiting(),
        }
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect("nothing panics under this lock")
    }
}

impl State {
    fn enter_room(
        &mut self,
        code: &RoomCode,
        mut guest: Guest,
        ice: IceServers,
        limits: &Limits,
    ) -> Result<(), Closing> {
        let now = Instant::now();
        let unopened = Room::default();
        let room = self.rooms.get(code).unwrap_or(&unopened);
        let predecessor = room.predecessor(&guest);
        self.check_counts(guest.client.source, predecessor, limits)?;
        room.check_place(&guest, limits.max_spectators, now)?;
        if room.is_empty() && self.rooms.len() >= limits.max_rooms {
            return Err(Closing::Limit(Limit::Rooms));
        }

        let predecessor = predecessor.map(|client| client.id);
        let room = self.rooms.entry(code.clone()).or_default();
        room.resume(&mut guest, now);
        if let Some(replaced) = predecessor.and_then(|id| room.remove(id, Duration::ZERO)) {
            replaced.outbox.close(Closing::Replaced);
            self.census.remove(replaced.source);
        }
        self.census.add(guest.client.source);
        room.enter(guest, ice, !limits.no_relay, now);
        Ok(())
    }

    fn leave_room(
        &mut self,
        code: &RoomCode,
        id: PeerId,
        cause: &Closing,
        silence: Duration,
        limits: &Limits,
    ) -> Option<Client> {
        let room = self.rooms.get_mut(code)?;
        if cause.may_be_outage() {
            let now = Instant::now();
            room.reserve_seat(id, now, now + limits.reservation());
        }
        let leaver = room.remove(id, silence);
        if room.is_empty() {
            self.rooms.remove(code);
        }
        leaver
    }

    fn seek_partner(
        &mut self,
        client: Client,
        seeker: &Seeker,
        limits: &Limits,
    ) -> Result<(), Closing> {
        self.check_counts(client.source, None, limits)?;
        if let Some(partner) = self.quick_match.take_partner(seeker) {
            self.census.remove(partner.client.source);
            let room = self.unused_code();
            send_to_room(partner.client, &room, &seeker.tag);
            send_to_room(client, &room, &partner.seeker.tag);
        } else if self.quick_match.is_full(&seeker.version) {
            return Err(Closing::Limit(Limit::QuickMatchFull));
        } else {
            self.census.add(client.source);
            client.outbox.send(&Notice::Services { relay: !limits.no_relay });
            let seeker = seeker.clone();
            self.quick_match.wait(Waiter { client, seeker });
        }
        Ok(())
    }

    fn check_counts(
        &self,
        source: Source,
        replacing: Option<&Client>,
        limits: &Limits,
    ) -> Result<(), Closing> {
        let per_address = limits.max_connections_per_address;
        if self.census.count(source) >= per_address
            && replacing.is_none_or(|old| old.source != source)
        {
            return Err(Closing::Limit(Limit::AddressConnections(per_address)));
        }
        if self.census.total() >= limits.max_connections && replacing.is_none() {
            return Err(Closing::Limit(Limit::Connections));
        }
        Ok(())
    }

    fn unused_code(&self) -> RoomCode {
        loop {
            let code = RoomCode::random();
            if !self.rooms.contains_key(&code) {
                return code;
            }
        }
    }
}

fn send_to_room(client: Client, room: &RoomCode, partner: &str) {
    client.outbox.send(&Notice::Matched { room: room.to_string(), partner: partner.to_owned() });
    client.outbox.close(Closing::Matched);
}
