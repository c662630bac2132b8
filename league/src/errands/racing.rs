//! Finding a rival, and carrying a player's end of a ranked race.

use std::collections::hash_map::Entry;
use std::sync::Arc;
use std::time::{Duration, Instant};

use slipframe_league_client::protocol::Notice;
use slipframe_rollback::RoomCode;
use slipframe_rules::CarChoice;
use tokio::sync::oneshot;
use tokio::time::{sleep, timeout};

use super::accounts;
use crate::matchmaking::Seeker;
use crate::node::Node;
use crate::race::{Driver, Race};
use crate::refusal::Refusal;
use crate::seating::{Seating, Waiter, watch_code};
use crate::store::Player;
use crate::visitor::Visitor;

/// Leaves room for lateness inside a player's rollback window.
const MAX_ROUND_TRIP: Duration = Duration::from_millis(600);
const NO_SHOW_LIMIT: Duration = Duration::from_secs(10);
/// Longer than a player goes on trying to reconnect.
const KEPT_AFTER_END: Duration = Duration::from_secs(40);

/// A player who may race now, and their round trip.
async fn admit(node: &Node, visitor: &mut Visitor) -> Result<(Player, Duration), Refusal> {
    let player = accounts::player(node, visitor).await?;
    let limit = node.settings.max_races_per_day;
    if node.store.races_today(player.id).await? >= limit {
        return Err(Refusal::DailyRaces(limit));
    }
    match visitor.measure_round_trip().await? {
        far if far > MAX_ROUND_TRIP => {
            Err(Refusal::TooFar(far.as_millis(), MAX_ROUND_TRIP.as_millis()))
        }
        round_trip => Ok((player, round_trip)),
    }
}

pub async fn queue(node: &Node, visitor: &mut Visitor) -> Result<Notice, Refusal> {
    let (player, round_trip) = admit(node, visitor).await?;
    let (matched, mut code) = oneshot::channel();
    let seeker = Seeker { rating: player.rating, round_trip, since: Instant::now() };
    match node.seating().queue.entry(player.id) {
        Entry::Occupied(_) => return Err(Refusal::SameKey),
        Entry::Vacant(place) => place.insert((seeker, matched)),
    };
    let found = async {
        visitor.send(&Notice::Waiting).await?;
        visitor.wait_for(&mut code).await?.map_err(|_| Refusal::Gone)
    };
    let found = found.await;
    // The place is still ours only if no code has been sent.
    let mut seating = node.seating();
    if found.is_err() && code.try_recv().is_err() {
        seating.queue.remove(&player.id);
    }
    Ok(Notice::Matched(found?.to_string()))
}

enum Arrival {
    First(oneshot::Receiver<Arc<Race>>),
    Second(Arc<Race>),
}

fn arrive(node: &Arc<Node>, code: &RoomCode, driver: Driver) -> Result<Arrival, Refusal> {
    let seating: &mut Seating = &mut node.seating();
    if seating.by_code.contains_key(code) {
        return Err(Refusal::CodeInUse);
    } else if seating.running >= node.settings.max_ranked_races {
        return Err(Refusal::Full);
    }
    let first = match seating.waiting.entry(code.clone()) {
        Entry::Occupied(first) if first.get().driver.id == driver.id => {
            return Err(Refusal::SameKey);
        }
        Entry::Occupied(first) => first.remove(),
        Entry::Vacant(place) => {
            let (start, race) = oneshot::channel();
            place.insert(Waiter { driver, start });
            return Ok(Arrival::First(race));
        }
    };
    let race = Arc::new(Race::new(
        &node.settings,
        [first.driver, driver],
        [code.clone(), watch_code(code)],
    ));
    seating.add(&race);
    // A waiter takes itself off the list under this lock, so it is still listening.
    let _ = first.start.send(race.clone());
    tokio::spawn(referee(node.clone(), race.clone()));
    Ok(Arrival::Second(race))
}

async fn referee(node: Arc<Node>, race: Arc<Race>) {
    let ratings = race.run(&node.store, node.id, node.settings.kept_replays.get()).await;
    // Before the players hear, as they may want the same code again at once.
    node.seating().free_codes(&race);
    race.announce(ratings);
    sleep(KEPT_AFTER_END).await;
    node.seating().by_id.remove(&race.id);
}

pub async fn meet(
    node: &Arc<Node>,
    visitor: &mut Visitor,
    code: RoomCode,
    car: CarChoice,
    is_matched: bool,
) -> Result<Notice, Refusal> {
    let (Player { id, name, .. }, _) = admit(node, visitor).await?;
    let driver = Driver { id, name, car, key: accounts::key(visitor)?.to_owned() };
    let (race, seat) = match arrive(node, &code, driver)? {
        Arrival::Second(race) => (race, 1),
        Arrival::First(start) => {
            let patience = if is_matched { NO_SHOW_LIMIT } else { Duration::MAX };
            match await_rival(node, visitor, &code, start, patience).await? {
                Some(race) => (race, 0),
                None => return Ok(Notice::NoShow),
            }
        }
    };
    visitor.send(&race.start(seat)).await?;
    drive(visitor, &race, seat, 0).await
}

async fn await_rival(
    node: &Node,
    visitor: &mut Visitor,
    code: &RoomCode,
    mut start: oneshot::Receiver<Arc<Race>>,
    patience: Duration,
) -> Result<Option<Arc<Race>>, Refusal> {
    let waited = async {
        visitor.send(&Notice::Waiting).await?;
        visitor.wait_for(timeout(patience, &mut start)).await
    };
    let waited = match waited.await {
        Ok(Ok(race)) => return Ok(race.ok()),
        waited => waited.map(drop),
    };
    let mut seating = node.seating();
    let race = start.try_recv().ok();
    if race.is_none() {
        seating.waiting.remove(code);
    }
    waited.map(|()| race)
}

/// It needs no database, so a race goes on while that is down.
pub async fn resume(
    node: &Node,
    visitor: &mut Visitor,
    race_id: &str,
    frames: u32,
) -> Result<Notice, Refusal> {
    let race = node.seating().by_id.get(race_id).cloned();
    let Some(race) = race else {
        let is_stored = node.store.race(race_id).await?.is_some();
        return Err(if is_stored { Refusal::RaceOver } else { Refusal::RaceLost });
    };
    let key = accounts::key(visitor)?;
    let seat =
        race.drivers.iter().position(|driver| driver.key == key).ok_or(Refusal::CodeInUse)?;
    drive(visitor, &race, seat, frames).await
}

/// Gives the result. A connection that ends sooner decides nothing: the referee's clock does.
async fn drive(
    visitor: &mut Visitor,
    race: &Race,
    seat: usize,
    mut sent: u32,
) -> Result<Notice, Refusal> {
    let mut changes = race.changes();
    loop {
        changes.mark_unchanged();
        while let Some(notice) = race.news(seat, &mut sent) {
            match notice {
                Notice::Result { .. } => return Ok(notice),
                frames => visitor.send(&frames).await?,
            }
        }
        tokio::select! {
            batch = visitor.next_inputs() => race.receive(seat, &batch?),
            _ = changes.changed() => {}
        }
    }
}
