//! Running a ranked race, and carrying each player's end of it.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use slipframe_league_client::protocol::{Notice, Request};
use tokio::time::{sleep, timeout};

use super::accounts;
use crate::node::Node;
use crate::race::Race;
use crate::refusal::Refusal;
use crate::tally::Counted;
use crate::visitor::Visitor;

/// How long the players wait for a database that is down at the finish.
const SAVE_LIMIT: Duration = Duration::from_secs(15);
const UNSAVED: &str = "its database is down, so the race counts only if that comes back in time";
/// Longer than a player goes on trying to reconnect.
const KEPT_AFTER_END: Duration = Duration::from_secs(40);

pub async fn referee(node: Arc<Node>, race: Arc<Race>, seats: [Arc<Counted<i64>>; 2]) {
    let record = race.run(&node.store, node.id).await;
    let mut storing = pin!(race.store(&node.store, &record, node.settings.kept_replays.get()));
    let stored = timeout(SAVE_LIMIT, &mut storing).await;
    // Before the players hear, as they may want the same code again at once.
    node.seating().free_codes(&race);
    drop(seats);
    race.announce(stored.as_ref().ok().copied().flatten().ok_or(UNSAVED));
    if stored.is_err()
        && let Some(ratings) = storing.await
    {
        race.announce(Ok(ratings));
    }
    sleep(KEPT_AFTER_END).await;
    node.seating().by_id.remove(&race.id);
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
        // Another node may have it, and then the player's next try may get there.
        if node.store.is_live(race_id).await.unwrap_or(true) {
            return Err(Refusal::Gone);
        }
        let is_stored = node.store.race(race_id).await?.is_some();
        return Err(if is_stored { Refusal::RaceOver } else { Refusal::RaceLost });
    };
    let key = accounts::key(visitor)?;
    let seat =
        race.drivers.iter().position(|driver| driver.key == key).ok_or(Refusal::CodeInUse)?;
    drive(visitor, &race, seat, frames).await
}

/// Gives the result. A connection that ends sooner decides nothing: the referee's clock does.
pub async fn drive(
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
            request = visitor.next_request() => match request? {
                Request::Inputs(batch) => race.receive(seat, &batch),
                Request::Pong | Request::Piece(_) => race.hear(seat),
            },
            _ = changes.changed() => {}
        }
    }
}
