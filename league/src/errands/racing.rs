//! Running a ranked race, and carrying each player's end of it.

use std::sync::Arc;
use std::time::{Duration, Instant};

use slipframe_netcode::league::protocol::{Notice, RatingChange};
use slipframe_rollback::refereed::RejoinRequest;
use tokio::time::sleep_until;

use super::accounts;
use crate::node::Node;
use crate::race::Race;
use crate::refusal::Refusal;
use crate::saving::{SAVE_LIMIT, Saving};
use crate::stopping::Work;
use crate::store::{Finished, Stored};
use crate::tally::Counted;
use crate::visitor::Visitor;

/// Longer than a player goes on trying to reconnect.
const KEPT_AFTER_END: Duration = Duration::from_secs(40);

fn ratings(stored: Stored) -> [RatingChange; 2] {
    let Stored::Race(ratings) = stored else { unreachable!("a race was saved") };
    ratings
}

pub async fn referee(node: Arc<Node>, race: Arc<Race>, seats: [Arc<Counted<i64>>; 2], work: Work) {
    let kept_replays = node.settings.kept_replays.get();
    let finished =
        Finished::Race(race.run(&node.store, node.id, &node.stopping, kept_replays).await);
    for driver in &race.drivers {
        node.storage.charge(Instant::now(), driver.source, finished.bytes() / 2);
    }
    let mut saving = Saving::begin(&node, finished, work.clone());
    let stored = saving.wait(SAVE_LIMIT).await;
    // Before the players hear, as they may want the same code again at once.
    node.seating().free_codes(&race);
    drop(seats);
    race.announce(stored.map(ratings));
    drop(work);
    let kept_until = Instant::now() + KEPT_AFTER_END;
    if let Ok(stored) = saving.wait(KEPT_AFTER_END).await {
        race.announce(Ok(ratings(stored)));
    }
    sleep_until(kept_until.into()).await;
    node.seating().forget(&race);
}

/// It needs no database, so a race goes on while that is down.
pub async fn resume(
    node: &Node,
    visitor: &mut Visitor,
    race_id: &str,
    rejoin: Option<RejoinRequest>,
) -> Result<Notice, Refusal> {
    let race = node.seating().by_id.get(race_id).cloned();
    let Some(race) = race else {
        if node.store.may_be_live(race_id).await {
            return Ok(Notice::Elsewhere);
        }
        let is_stored = node.store.race(race_id).await?.is_some();
        return Err(if is_stored { Refusal::RaceOver } else { Refusal::RaceLost });
    };
    let seat = race.seat_of(accounts::key(visitor)?).ok_or(Refusal::CodeInUse)?;
    if let Some(request) = rejoin {
        visitor.send(&race.rejoin(Instant::now(), seat, request)).await?;
    }
    drive(visitor, &race, seat).await
}

/// Gives the result. A connection that ends sooner decides nothing: the referee's clock does.
pub async fn drive(visitor: &mut Visitor, race: &Race, seat: usize) -> Result<Notice, Refusal> {
    let (mut changes, connection) = (race.changes(seat), rand::random());
    loop {
        if let Some(result) = race.result(seat) {
            return Ok(result);
        }
        let datagram = tokio::select! {
            biased;
            _ = changes.changed() => None,
            datagram = visitor.next_datagram() => Some(datagram?),
        };
        let now = Instant::now();
        if let Some(datagram) = datagram {
            race.receive(now, seat, connection, &datagram);
        }
        for datagram in race.transmit(now, seat, connection) {
            visitor.send_datagram(now, datagram);
        }
    }
}
