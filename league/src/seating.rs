//! Who on this node waits for a rival, and which races are running.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use slipframe_netcode::league::protocol::{RivalTag, random_watch_code};
use slipframe_rollback::RoomCode;
use tokio::sync::{mpsc, oneshot};

use crate::matchmaking::{self, Seeker, rival_tag};
use crate::race::{Driver, Race};
use crate::refusal::Refusal;
use crate::tally::Counted;

/// How long a matched player waits for the other. Neither is matched again within it.
pub const NO_SHOW_LIMIT: Duration = Duration::from_secs(10);
/// So one who never comes cannot keep another from all races. A whole race takes longer.
const SAME_RIVAL_PAUSE: Duration = Duration::from_secs(30);

/// The first of two to come with a code.
pub struct Waiter {
    pub tag: RivalTag,
    /// If the league matched them.
    pub rival: Option<RivalTag>,
    pub arrival: oneshot::Sender<Challenger>,
}

/// The second. The first's task starts the race, and tells the second's what to do.
pub struct Challenger {
    pub driver: Driver,
    pub seat: Arc<Counted<i64>>,
    pub instructions: mpsc::UnboundedSender<Instruction>,
}

pub enum Instruction {
    /// Have the player accept the race, and answer when they have.
    Offer(oneshot::Sender<()>),
    Start(Arc<Race>),
}

pub struct Queued {
    pub seeker: Seeker,
    pub key: String,
    pub matched: oneshot::Sender<(RoomCode, RivalTag)>,
}

#[derive(Default)]
pub struct Seating {
    /// By player.
    pub queue: HashMap<i64, Queued>,
    pub waiting: HashMap<RoomCode, Waiter>,
    /// Running races, under both the players' code and the spectators'.
    pub by_code: HashMap<RoomCode, Arc<Race>>,
    /// These stay a while after their end, for a player whose connection broke.
    pub by_id: HashMap<String, Arc<Race>>,
    /// The same races, for a player who has accepted one and may not know its id.
    by_tag: HashMap<RivalTag, Arc<Race>>,
    running: usize,
    /// By player: when, and a number that the rival shares. A node cannot know whether they came.
    last_matches: HashMap<i64, (Instant, u64)>,
}

impl Seating {
    /// Sends each pair to a fresh code, which may be another node's.
    pub fn match_queue(&mut self, now: Instant) {
        self.last_matches.retain(|_, (at, _)| now - *at < SAME_RIVAL_PAUSE);
        let seeker = |(player, queued): (&i64, &Queued)| match self.last_matches.get(player) {
            Some((at, _)) if now - *at < NO_SHOW_LIMIT => None,
            last => Some((*player, Seeker { last_match: last.map(|it| it.1), ..queued.seeker })),
        };
        let (players, seekers): (Vec<_>, Vec<_>) = self.queue.iter().filter_map(seeker).unzip();
        for pair in matchmaking::pair(now, &seekers) {
            let number = rand::random();
            self.last_matches.extend(pair.map(|at| (players[at], (now, number))));
            let code = long_code();
            let pair = pair.map(|at| self.queue.remove(&players[at]).expect("it is in one pair"));
            let [first, second] = pair.each_ref().map(|queued| rival_tag(&code, &queued.key));
            for (queued, rival) in pair.into_iter().zip([second, first]) {
                // If one has just gone, the other finds nobody at the code, and queues again.
                let _ = queued.matched.send((code.clone(), rival));
            }
        }
    }

    pub fn check_room(&self, code: &RoomCode, max_races: usize) -> Result<(), Refusal> {
        if self.by_code.contains_key(code) {
            return Err(Refusal::CodeInUse);
        }
        if self.running < max_races { Ok(()) } else { Err(Refusal::Full) }
    }

    /// The race at `code` that this key has accepted, and whose start it may have missed.
    pub fn unstarted_seat(&self, code: &RoomCode, key: &str) -> Option<(Arc<Race>, usize)> {
        let race = self.by_tag.get(&rival_tag(code, key))?;
        race.seat_of(key).filter(|seat| race.may_lack_start(*seat)).map(|seat| (race.clone(), seat))
    }

    pub fn free_watch_code(&self) -> RoomCode {
        let mut codes = std::iter::repeat_with(random_watch_code);
        codes.find(|code| !self.by_code.contains_key(code)).expect("they never run out")
    }

    pub fn add(&mut self, race: &Arc<Race>) {
        self.by_code.extend(race.codes().map(|code| (code.clone(), race.clone())));
        self.by_id.insert(race.id.clone(), race.clone());
        self.by_tag.extend(race.tags().map(|tag| (tag, race.clone())));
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

    pub fn forget(&mut self, race: &Race) {
        self.by_id.remove(&race.id);
        for tag in race.tags() {
            // A rematch under the same code has the same tags.
            if self.by_tag.get(&tag).is_some_and(|it| it.id == race.id) {
                self.by_tag.remove(&tag);
            }
        }
    }
}

fn long_code() -> RoomCode {
    format!("{}{}", RoomCode::random(), RoomCode::random()).parse().expect("it is made of codes")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rating::NEWCOMER;

    #[test]
    fn one_who_never_comes_holds_a_player_up_only_once() {
        let (start, mut seating) = (Instant::now(), Seating::default());
        let mut left_after = |seconds, comers: &[i64]| {
            for player in comers {
                let seeker = Seeker {
                    rating: NEWCOMER,
                    round_trip: Duration::ZERO,
                    since: start,
                    last_match: None,
                };
                seating.queue.insert(
                    *player,
                    Queued { seeker, key: String::new(), matched: oneshot::channel().0 },
                );
            }
            seating.match_queue(start + Duration::from_secs(seconds));
            seating.queue.len()
        };
        assert_eq!([left_after(0, &[1, 2]), left_after(1, &[1, 3])], [0, 2]);
        left_after(10, &[]);
        assert_eq!([left_after(21, &[1, 3]), left_after(41, &[])], [2, 0]);
    }
}
