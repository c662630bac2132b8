//! Stands in for one run of a node's errands: it seats two players, and stores their race.

use std::collections::BTreeMap;
use std::time::Instant;

use rand::rngs::StdRng;
use slipframe_message::Message;
use slipframe_netcode::league::LeagueError;
use slipframe_netcode::league::protocol::{Errand, Notice, Request};
use slipframe_rollback::RoomCode;

use super::network::Connection;
use super::plan::Plan;
use super::world::League;
use crate::race::{Driver, Race};
use crate::saving::SAVE_LIMIT;
use crate::store::{Finished, Stored};

const PING_INTERVAL_MS: u32 = 1000;
/// As in `errands::starting`.
const ANSWER_HOLDS_FOR_MS: u32 = 1500;

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Waiting,
    Offered,
    Accepted,
    Driving,
    HasResult,
}

/// A result that waits for the database.
pub struct Saving {
    finished: Finished,
    since_ms: u32,
    tries: u32,
}

#[derive(Default)]
pub struct Node {
    /// By connection.
    stages: BTreeMap<u64, Stage>,
    offered_at: u32,
    pub race: Option<Race>,
    has_finished: bool,
    pinged_at: u32,
    /// By seat: when a datagram last reached the race, and the longest wait for one.
    pub heard_at: [u32; 2],
    pub longest_silence_ms: [u32; 2],
    pub first_heard_at: [Option<u32>; 2],
}

pub struct Tick<'a> {
    pub league: &'a League,
    pub plan: &'a Plan,
    pub drivers: &'a [Driver; 2],
    pub random: &'a mut StdRng,
    pub now: Instant,
    pub ms: u32,
}

impl Node {
    pub fn is_running_a_race(&self) -> bool {
        self.race.is_some() && !self.has_finished
    }

    /// `saving` is on disk, and so outlasts the node.
    pub fn run(
        &mut self,
        tick: &mut Tick,
        connections: &mut [Connection],
        saving: &mut Option<Saving>,
    ) {
        let pings = tick.ms >= self.pinged_at + PING_INTERVAL_MS;
        self.pinged_at = if pings { tick.ms } else { self.pinged_at };
        let ms = tick.ms;
        let mut open: Vec<_> = (connections.iter_mut())
            .filter(|it| it.is_open_at_node && it.has_logged_in(ms))
            .collect();
        for connection in &mut open {
            self.attend(tick, connection, pings);
        }
        open.retain(|it| it.is_open_at_node);
        self.start_race(tick, &mut open);
        if let Some(race) = self.race.as_ref().filter(|_| !self.has_finished) {
            for (longest, heard_at) in self.longest_silence_ms.iter_mut().zip(self.heard_at) {
                *longest = (*longest).max(ms - heard_at);
            }
            if let Some(finished) = race.tick(tick.now, 1) {
                *saving =
                    Some(Saving { finished: Finished::Race(finished), since_ms: ms, tries: 0 });
                self.has_finished = true;
            }
        }
        self.save(tick, saving);
    }

    fn attend(&mut self, tick: &mut Tick, connection: &mut Connection, pings: bool) {
        let (id, seat, link) = (connection.id, connection.seat, &tick.plan.links[connection.seat]);
        let mut tell = |connection: &mut Connection, heard| {
            connection.tell((tick.ms, link, tick.random), heard);
        };
        let rtt_ms = 2 * link.one_way_ms + 1;
        if pings || connection.errand.is_some() {
            tell(connection, Ok(Notice::Ping { rtt_ms }));
        }
        match (connection.errand.take(), &self.race) {
            (None, _) => {}
            (Some(Errand::Resume { rejoin, .. }), Some(race)) => {
                if let Some(request) = rejoin {
                    tell(connection, Ok(race.rejoin(tick.now, seat, request)));
                }
                self.stages.insert(id, Stage::Driving);
            }
            (Some(Errand::Resume { .. }), None) => {
                tell(
                    connection,
                    Err(LeagueError::Refused(Message::quoting("it has lost the race"))),
                );
            }
            (Some(_), Some(race)) if race.may_lack_start(seat) => {
                tell(connection, Ok(race.start(tick.now, seat)));
                self.stages.insert(id, Stage::Driving);
            }
            (Some(_), _) => {
                tell(connection, Ok(Notice::Waiting));
                self.stages.insert(id, Stage::Waiting);
            }
        }
        let stage = self.stages.get(&id).copied();
        let awaits_answer = !matches!(stage, Some(Stage::Waiting | Stage::Accepted));
        let requests = connection.requests((tick.ms, link, tick.random), awaits_answer);
        if stage == Some(Stage::Offered) && requests.contains(&Request::Pong) {
            self.stages.insert(id, Stage::Accepted);
        }
        let (Some(race), Some(Stage::Driving | Stage::HasResult)) = (&self.race, stage) else {
            return;
        };
        if let Some(result) = race.result(seat) {
            if self.stages.insert(id, Stage::HasResult) == Some(Stage::Driving) {
                connection.tell((tick.ms, link, tick.random), Ok(result));
            } else if !requests.is_empty() {
                connection.tell_by_udp_too((tick.ms, link, tick.random), result);
            }
            return;
        }
        for request in requests {
            if let Request::Datagram(datagram) = request {
                race.receive(tick.now, seat, id, &datagram);
                self.heard_at[seat] = tick.ms;
                self.first_heard_at[seat].get_or_insert(tick.ms);
            }
        }
        for datagram in race.transmit(tick.now, seat, id) {
            connection.tell((tick.ms, link, tick.random), Ok(Notice::Datagram(datagram)));
        }
    }

    fn start_race(&mut self, tick: &mut Tick, open: &mut Vec<&mut Connection>) {
        // Of a player's connections, only the newest counts.
        let newest =
            [0, 1].map(|seat| open.iter().filter(|it| it.seat == seat).map(|it| it.id).max());
        open.retain(|it| newest.contains(&Some(it.id)) && self.stages.contains_key(&it.id));
        if self.race.is_some() || open.len() < 2 - usize::from(tick.plan.cheat.is_some()) {
            return;
        }
        let are_all = |stage| open.iter().all(|it| self.stages[&it.id] == stage);
        let is_fresh = tick.ms < self.offered_at + ANSWER_HOLDS_FOR_MS;
        if are_all(Stage::Accepted) && is_fresh {
            let (settings, codes) =
                (tick.league.settings(tick.plan.laps), [(); 2].map(|()| RoomCode::random()));
            self.race =
                Some(Race::new(tick.now, tick.random, &settings, tick.drivers.clone(), codes));
            self.heard_at = [tick.ms; 2];
        } else if open.iter().any(|it| self.stages[&it.id] == Stage::Offered) {
            return;
        }
        self.offered_at = tick.ms;
        for connection in open {
            let (stage, notice) = match &self.race {
                Some(race) => (Stage::Driving, race.start(tick.now, connection.seat)),
                None => (Stage::Offered, Notice::RivalFound),
            };
            self.stages.insert(connection.id, stage);
            connection.tell((tick.ms, &tick.plan.links[connection.seat], tick.random), Ok(notice));
        }
    }

    fn save(&mut self, tick: &Tick, waiting: &mut Option<Saving>) {
        let Some(saving) = waiting else { return };
        let waited_ms = tick.ms - saving.since_ms;
        let race = self.race.as_ref().filter(|race| race.id == saving.finished.id());
        if waited_ms < tick.plan.database_is_down_ms {
            if u128::from(waited_ms) > SAVE_LIMIT.as_millis() {
                race.iter().for_each(|race| race.announce(Err(Message::quoting("it will count"))));
            }
            return;
        }
        let Stored::Race(ratings) = tick.league.keep(&saving.finished) else { unreachable!() };
        saving.tries += 1;
        if saving.tries > u32::from(tick.plan.loses_a_commit) {
            race.iter().for_each(|race| race.announce(Ok(ratings)));
            *waiting = None;
        }
    }
}
