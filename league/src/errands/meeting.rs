//! Finding a rival, and starting a race once both are there.

use std::collections::hash_map::Entry;
use std::sync::Arc;
use std::time::{Duration, Instant};

use slipframe_league_client::protocol::{Notice, RivalTag};
use slipframe_rollback::RoomCode;
use slipframe_rules::CarChoice;
use tokio::sync::oneshot;
use tokio::time::timeout;

use super::{accounts, racing};
use crate::matchmaking::Seeker;
use crate::node::Node;
use crate::race::{Driver, Race};
use crate::refusal::Refusal;
use crate::seating::{Challenger, NO_SHOW_LIMIT, Queued, Waiter, rival_tag, watch_code};
use crate::store::Player;
use crate::visitor::Visitor;

/// Leaves room for lateness inside a player's rollback window.
const MAX_ROUND_TRIP: Duration = Duration::from_millis(600);
/// Two, as a race that a player has left may take a while to end.
const MAX_RACES_AT_ONCE: u32 = 2;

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
    let seeker =
        Seeker { rating: player.rating, round_trip, since: Instant::now(), last_match: None };
    let key = accounts::key(visitor)?.to_owned();
    match node.seating().queue.entry(player.id) {
        Entry::Occupied(_) => return Err(Refusal::SameKey),
        Entry::Vacant(place) => place.insert(Queued { seeker, key, matched }),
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
    let (code, rival) = found?;
    Ok(Notice::Matched { code: code.to_string(), rival })
}

enum Arrival {
    First(oneshot::Receiver<Challenger>),
    Second(Waiter),
}

fn arrive(
    node: &Node,
    code: &RoomCode,
    tag: RivalTag,
    rival: Option<RivalTag>,
) -> Result<Arrival, Refusal> {
    let mut seating = node.seating();
    seating.check_room(code, node.settings.max_ranked_races)?;
    match seating.waiting.entry(code.clone()) {
        Entry::Occupied(first) if first.get().tag == tag => Err(Refusal::SameKey),
        Entry::Occupied(first) => {
            let accepts = |wanted: Option<RivalTag>, tag| wanted.is_none_or(|it| it == tag);
            let agree = accepts(first.get().rival, tag) && accepts(rival, first.get().tag);
            agree.then(|| Arrival::Second(first.remove())).ok_or(Refusal::CodeInUse)
        }
        Entry::Vacant(place) => {
            let (arrival, challenger) = oneshot::channel();
            place.insert(Waiter { tag, rival, arrival });
            Ok(Arrival::First(challenger))
        }
    }
}

pub async fn meet(
    node: &Arc<Node>,
    visitor: &mut Visitor,
    code: RoomCode,
    car: CarChoice,
    rival: Option<RivalTag>,
) -> Result<Notice, Refusal> {
    let (Player { id, name, .. }, _) = admit(node, visitor).await?;
    let driver = Driver { id, name, car, key: accounts::key(visitor)?.to_owned() };
    let seat = node.seats.add(id, MAX_RACES_AT_ONCE);
    let seat = Arc::new(seat.ok_or(Refusal::RacesAtOnce(MAX_RACES_AT_ONCE))?);
    let patience = if rival.is_some() { NO_SHOW_LIMIT } else { Duration::MAX };
    // It goes round again whenever the other player turns out to have gone.
    let (race, place) = loop {
        match arrive(node, &code, rival_tag(&code, &driver.key), rival) {
            Err(Refusal::CodeInUse) if rival.is_some() => return Ok(Notice::NoShow),
            Err(refusal) => return Err(refusal),
            Ok(Arrival::Second(first)) => {
                let (start, race) = oneshot::channel();
                let challenger = Challenger { driver: driver.clone(), seat: seat.clone(), start };
                drop(first.arrival.send(challenger));
                if let Ok(race) = visitor.wait_for(race).await? {
                    break (race, 1);
                }
            }
            Ok(Arrival::First(arrival)) => {
                let Some(second) = await_rival(node, visitor, &code, arrival, patience).await?
                else {
                    return Ok(Notice::NoShow);
                };
                // A player whose link died while they waited must not lose a race for it.
                visitor.confirm_presence().await?;
                if !second.start.is_closed() {
                    let race = begin(node, &code, [driver, second.driver])?;
                    tokio::spawn(racing::referee(
                        node.clone(),
                        race.clone(),
                        [seat.clone(), second.seat],
                    ));
                    drop(second.start.send(race.clone()));
                    break (race, 0);
                }
            }
        }
    };
    drop(seat);
    visitor.send(&race.start(place)).await?;
    racing::drive(visitor, &race, place, 0).await
}

fn begin(node: &Node, code: &RoomCode, drivers: [Driver; 2]) -> Result<Arc<Race>, Refusal> {
    let race = Arc::new(Race::new(&node.settings, drivers, [code.clone(), watch_code(code)]));
    let mut seating = node.seating();
    seating.check_room(code, node.settings.max_ranked_races)?;
    seating.add(&race);
    Ok(race)
}

async fn await_rival(
    node: &Node,
    visitor: &mut Visitor,
    code: &RoomCode,
    mut arrival: oneshot::Receiver<Challenger>,
    patience: Duration,
) -> Result<Option<Challenger>, Refusal> {
    let waited = async {
        visitor.send(&Notice::Waiting).await?;
        visitor.wait_for(timeout(patience, &mut arrival)).await
    };
    let waited = waited.await;
    drop(arrival);
    // The place is still ours if nobody listens at it.
    if let Entry::Occupied(place) = node.seating().waiting.entry(code.clone())
        && place.get().arrival.is_closed()
    {
        place.remove();
    }
    Ok(waited?.ok().and_then(Result::ok))
}
