//! Streams a ranked race to a spectator, as a room's host would.

use std::time::Duration;

use slipframe_netcode::league::protocol::{Notice, is_watch_code};
use slipframe_rollback::RoomCode;
use slipframe_rollback::refereed::Referee;
use slipframe_rules::RaceFrameRules;
use tokio::time::sleep;

use crate::node::Node;
use crate::refusal::Refusal;
use crate::visitor::Visitor;

const MAX_SPECTATORS: u32 = 100;
/// A replay grows five times a second.
const FEED_PERIOD: Duration = Duration::from_millis(100);
const SEARCH_PERIOD: Duration = Duration::from_millis(500);
/// Periods with nothing new, after which the spectator is told that we are still here.
const IDLE_PERIODS: u32 = 10;

pub async fn watch(node: &Node, visitor: &mut Visitor, code: &RoomCode) -> Result<Notice, Refusal> {
    let empty_feed = |is_over| Notice::Feed(Referee::<RaceFrameRules>::empty_feed(is_over));
    let race = loop {
        if let Some(race) = node.seating().by_code.get(code).cloned() {
            break race;
        } else if is_watch_code(code) {
            // With the database down, only the race's own node knows of it.
            let is_elsewhere = node.store.is_watchable(code).await.unwrap_or(true);
            return is_elsewhere.then_some(Notice::Elsewhere).ok_or(Refusal::NothingToWatch);
        }
        visitor.wait_for(sleep(SEARCH_PERIOD)).await?;
    };
    let place = node.spectators.add(race.id.clone(), MAX_SPECTATORS);
    let _place = place.ok_or(Refusal::Spectators(MAX_SPECTATORS))?;
    let (mut sent, mut idle_periods) = (0, 0);
    loop {
        match race.feed(&mut sent) {
            (Some(more), _) => {
                visitor.send(&Notice::Feed(more)).await?;
                idle_periods = 0;
            }
            (None, true) => return Ok(empty_feed(true)),
            (None, false) => {
                visitor.wait_for(sleep(FEED_PERIOD)).await?;
                idle_periods += 1;
                if idle_periods % IDLE_PERIODS == 0 {
                    visitor.send(&empty_feed(false)).await?;
                }
            }
        }
    }
}
