//! Who on this node waits for a rival, and which races are running.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Instant;

use slipframe_rollback::RoomCode;
use tokio::sync::oneshot;

use crate::matchmaking::{self, Seeker};
use crate::race::{Driver, Race};

/// The first of two to come with a code.
pub struct Waiter {
    pub driver: Driver,
    pub start: oneshot::Sender<Arc<Race>>,
}

#[derive(Default)]
pub struct Seating {
    /// By player.
    pub queue: HashMap<i64, (Seeker, oneshot::Sender<RoomCode>)>,
    pub waiting: HashMap<RoomCode, Waiter>,
    /// Running races, under both the players' code and the spectators'.
    pub by_code: HashMap<RoomCode, Arc<Race>>,
    /// These stay a while after their end, for a player whose connection broke.
    pub by_id: HashMap<String, Arc<Race>>,
    pub running: usize,
}

impl Seating {
    /// Sends each pair to a fresh code, which may be another node's.
    pub fn match_queue(&mut self) {
        let (players, seekers): (Vec<_>, Vec<_>) =
            self.queue.iter().map(|(player, (seeker, _))| (*player, *seeker)).unzip();
        for pair in matchmaking::pair(Instant::now(), &seekers) {
            let code = long_code(&RoomCode::random().to_string());
            for (_, matched) in pair.into_iter().filter_map(|at| self.queue.remove(&players[at])) {
                // If one has just gone, the other finds nobody at the code, and queues again.
                let _ = matched.send(code.clone());
            }
        }
    }

    pub fn add(&mut self, race: &Arc<Race>) {
        self.by_code.extend(race.codes().map(|code| (code.clone(), race.clone())));
        self.by_id.insert(race.id.clone(), race.clone());
        self.running += 1;
    }

    pub fn is_running(&self, id: &str) -> bool {
        let race = self.by_id.get(id);
        race.is_some_and(|race| {
            race.codes().any(|code| self.by_code.get(code).is_some_and(|it| it.id == id))
        })
    }

    pub fn free_codes(&mut self, race: &Race) {
        for code in race.codes() {
            self.by_code.remove(code);
        }
        self.running -= 1;
    }
}

fn long_code(start: &str) -> RoomCode {
    format!("{start}{}", RoomCode::random()).parse().expect("it is made of codes")
}

/// The pages show it, so it must not give away the players' own code. nginx chooses a node by the
/// first three characters, so those stay.
pub fn watch_code(code: &RoomCode) -> RoomCode {
    code.to_string().get(..3).map_or_else(|| code.clone(), long_code)
}
