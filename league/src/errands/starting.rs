//! Starting a race, once both players have accepted it.
//!
//! They accept before they learn the rival and the track, so nobody can pick their races. A player
//! who does not answer is in no race, and so loses none.

use std::sync::Arc;
use std::time::{Duration, Instant};

use slipframe_netcode::league::protocol::Notice;
use slipframe_rollback::RoomCode;
use tokio::sync::{mpsc, oneshot};
use tokio::time::timeout;

use super::racing;
use crate::node::Node;
use crate::race::{Driver, Race};
use crate::refusal::Refusal;
use crate::seating::{Challenger, Instruction};
use crate::tally::Counted;
use crate::visitor::Visitor;

const ACCEPT_LIMIT: Duration = Duration::from_secs(10);
/// If one player takes longer than this, the other's link may have died since, and both are asked
/// again. It is more than twice the longest round trip.
const ANSWER_HOLDS_FOR: Duration = Duration::from_millis(1500);

async fn offer(visitor: &mut Visitor) -> Result<(), Refusal> {
    visitor.send(&Notice::RivalFound).await?;
    visitor.confirm_presence().await
}

/// Gives false if the second player has gone.
async fn offer_to_both(first: &mut Visitor, second: &Challenger) -> Result<bool, Refusal> {
    loop {
        let (asked_at, (accepts, has_accepted)) = (Instant::now(), oneshot::channel());
        let _ = second.instructions.send(Instruction::Offer(accepts));
        offer(first).await?;
        if first.wait_for(has_accepted).await?.is_err() || second.instructions.is_closed() {
            return Ok(false);
        } else if asked_at.elapsed() < ANSWER_HOLDS_FOR {
            return Ok(true);
        }
    }
}

/// The first player's part. `None` if there is no race.
pub async fn lead(
    node: &Arc<Node>,
    visitor: &mut Visitor,
    code: &RoomCode,
    (driver, seat): (Driver, Arc<Counted<i64>>),
    second: Challenger,
) -> Result<Option<Arc<Race>>, Refusal> {
    if !timeout(ACCEPT_LIMIT, offer_to_both(visitor, &second)).await.unwrap_or(Ok(false))? {
        return Ok(None);
    }
    // The wait for a rival may have been long.
    node.check_can_referee()?;
    let (work, drivers) = (node.stopping.begin_work()?, [driver, second.driver]);
    let watch_code = node.seating().free_watch_code();
    let codes = [code.clone(), watch_code];
    let race =
        Arc::new(Race::new(Instant::now(), &mut rand::rng(), &node.settings, drivers, codes));

    let mut seating = node.seating();
    seating.check_room(code, node.settings.max_ranked_races)?;
    // One of the two has lost their connection, and waits on a new one.
    if seating.waiting.get(code).is_some_and(|waiter| race.tags().contains(&waiter.tag)) {
        return Ok(None);
    }
    seating.add(&race);
    tokio::spawn(racing::referee(node.clone(), race.clone(), [seat, second.seat], work));
    let _ = second.instructions.send(Instruction::Start(race.clone()));
    Ok(Some(race))
}

/// The second player's part.
pub async fn follow(
    visitor: &mut Visitor,
    mut instructions: mpsc::UnboundedReceiver<Instruction>,
) -> Result<Option<Arc<Race>>, Refusal> {
    while let Some(instruction) = visitor.wait_for(instructions.recv()).await? {
        match instruction {
            Instruction::Offer(accepts) => {
                offer(visitor).await?;
                let _ = accepts.send(());
            }
            Instruction::Start(race) => return Ok(Some(race)),
        }
    }
    Ok(None)
}
