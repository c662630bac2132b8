//! Finding a rival, in the queue or at a code.

use std::collections::hash_map::Entry;
use std::sync::Arc;
use std::time::{Duration, Instant};

use slipframe_netcode::league::protocol::{Notice, RivalTag, is_watch_code};
use slipframe_rollback::RoomCode;
use slipframe_rules::CarChoice;
use tokio::sync::{mpsc, oneshot};
use tokio::time::timeout;

use super::{accounts, racing, routing, starting};
use crate::matchmaking::{Seeker, rival_tag};
use crate::node::Node;
use crate::race::{Driver, Race};
use crate::refusal::Refusal;
use crate::seating::{Challenger, NO_SHOW_LIMIT, Queued, Waiter};
use crate::store::Player;
use crate::visitor::Visitor;

/// Leaves room for lateness inside a player's rollback window.
const MAX_ROUND_TRIP: Duration = Duration::from_millis(600);
/// Two, as a race that a player has left may take a while to end.
const MAX_RACES_AT_ONCE: u32 = 2;
/// So that a link, real or acted, cannot spoil one stranger's race after another.
const MAX_UNRATED_WINS_A_DAY: u32 = 3;

/// A player who may race now, and their round trip.
async fn admit(node: &Node, visitor: &mut Visitor) -> Result<(Player, Duration), Refusal> {
    node.admit(visitor.source)?;
    let player = accounts::player(node, visitor).await?;
    let limit = node.settings.max_races_per_day;
    if node.store.races_today(&player).await? >= limit {
        return Err(Refusal::DailyRaces(limit));
    }
    match visitor.measure_round_trip(MAX_ROUND_TRIP).await? {
        far if far > MAX_ROUND_TRIP => {
            Err(Refusal::TooFar(far.as_millis(), MAX_ROUND_TRIP.as_millis()))
        }
        round_trip => Ok((player, round_trip)),
    }
}

pub async fn queue(node: &Node, visitor: &mut Visitor) -> Result<Notice, Refusal> {
    let (player, round_trip) = admit(node, visitor).await?;
    if node.store.wins_over_budget_today(&player).await? >= MAX_UNRATED_WINS_A_DAY {
        return Err(Refusal::UnratedWins(MAX_UNRATED_WINS_A_DAY));
    }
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
        routing::wait_here(node, visitor, &mut code).await?.map_err(|_| Refusal::Gone)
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
    /// On a new connection, to a race whose start was lost.
    Again(Arc<Race>, usize),
}

fn arrive(
    node: &Node,
    code: &RoomCode,
    key: &str,
    rival: Option<RivalTag>,
) -> Result<Arrival, Refusal> {
    let (mut seating, tag) = (node.seating(), rival_tag(code, key));
    if let Some((race, seat)) = seating.unstarted_seat(code, key) {
        return Ok(Arrival::Again(race, seat));
    }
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
    if is_watch_code(&code) {
        return Err(Refusal::WatchCode);
    }
    // A race that has begun needs no admission, which might be refused by now.
    let unstarted = node.seating().unstarted_seat(&code, accounts::key(visitor)?);
    let seated = match unstarted {
        Some(seated) => Some(seated),
        None => find_race(node, visitor, &code, car, rival).await?,
    };
    let Some((race, seat)) = seated else { return Ok(Notice::NoShow) };
    visitor.send(&race.start(Instant::now(), seat)).await?;
    racing::drive(visitor, &race, seat).await
}

/// For a player whose race at `code` may have begun, on any node. They dialled for `place`.
pub async fn meet_again(
    node: &Arc<Node>,
    visitor: &mut Visitor,
    [place, code]: [RoomCode; 2],
    car: CarChoice,
    rival: Option<RivalTag>,
) -> Result<Notice, Refusal> {
    let key = accounts::key(visitor)?;
    let is_here = node.seating().unstarted_seat(&code, key).is_some();
    if !is_here && (place != code || node.store.is_racing_elsewhere(key, node.id).await?) {
        return Ok(Notice::Elsewhere);
    }
    meet(node, visitor, code, car, rival).await
}

/// The race and the player's seat in it, or `None` if the matched rival did not come.
async fn find_race(
    node: &Arc<Node>,
    visitor: &mut Visitor,
    code: &RoomCode,
    car: CarChoice,
    rival: Option<RivalTag>,
) -> Result<Option<(Arc<Race>, usize)>, Refusal> {
    let (player, _) = admit(node, visitor).await?;
    let (key, source) = (accounts::key(visitor)?.to_owned(), visitor.source);
    let seat = node.seats.add(player.holder_id, MAX_RACES_AT_ONCE);
    let (id, rating) = (player.id, player.shown_rating());
    let driver = Driver { id, name: player.name, rating, car, key, source };
    let seat = Arc::new(seat.ok_or(Refusal::RacesAtOnce(MAX_RACES_AT_ONCE))?);
    let patience = if rival.is_some() { NO_SHOW_LIMIT } else { Duration::MAX };
    loop {
        let (driver, seat) = (driver.clone(), seat.clone());
        let seated = match arrive(node, code, &driver.key, rival) {
            Err(Refusal::CodeInUse) if rival.is_some() => None,
            Err(refusal) => return Err(refusal),
            Ok(Arrival::Again(race, seat)) => Some((race, seat)),
            Ok(Arrival::Second(first)) => {
                let (instructions, to_follow) = mpsc::unbounded_channel();
                drop(first.arrival.send(Challenger { driver, seat, instructions }));
                starting::follow(visitor, to_follow).await?.map(|race| (race, 1))
            }
            Ok(Arrival::First(arrival)) => {
                match await_rival(node, visitor, code, arrival, patience).await? {
                    Some(second) => {
                        let race = starting::lead(node, visitor, code, (driver, seat), second);
                        race.await?.map(|race| (race, 0))
                    }
                    None => None,
                }
            }
        };
        // A friend is waited for again. A player whom the league matched goes back to the queue.
        if seated.is_some() || rival.is_some() {
            return Ok(seated);
        }
    }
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
        routing::wait_here(node, visitor, timeout(patience, &mut arrival)).await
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
