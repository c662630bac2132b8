//! What each kind of connection does, once it has logged in.

mod accounts;
mod boards;
mod meeting;
mod publishing;
mod racing;
mod routing;
mod starting;
mod watching;

use std::sync::Arc;

use slipframe_netcode::league::protocol::{Errand, Notice};
use slipframe_rollback::RoomCode;
use slipframe_rules::CarChoice;
use slipframe_signaling::RoomCodeError;
use tracing::{info, warn};

use crate::node::Node;
use crate::refusal::Refusal;
use crate::visitor::Visitor;

pub async fn run(
    node: &Arc<Node>,
    visitor: &mut Visitor,
    code: Result<RoomCode, RoomCodeError>,
    errand: Errand,
) -> Result<Notice, Refusal> {
    let waits = matches!(errand, Errand::Queue | Errand::Race { .. } | Errand::AcceptedRace { .. });
    let done = match dispatch(node, visitor, code, errand).await {
        Err(Refusal::Restarting) if waits && visitor.proxied_path.is_some() => {
            Ok(Notice::DialAgain)
        }
        Err(Refusal::Rerouted) => Ok(Notice::DialAgain),
        done => done,
    };
    match &done {
        Ok(_) | Err(Refusal::Gone) => {}
        Err(Refusal::Database(error)) => warn!(%error, "the database fails"),
        Err(refusal) => info!(reason = refusal.to_string(), "refused"),
    }
    done
}

async fn dispatch(
    node: &Arc<Node>,
    visitor: &mut Visitor,
    code: Result<RoomCode, RoomCodeError>,
    errand: Errand,
) -> Result<Notice, Refusal> {
    let read_code = |code: Result<RoomCode, RoomCodeError>| {
        code.map_err(|error| Refusal::BadRequest(error.to_string()))
    };
    let code = read_code(code)?;
    let read_car = |car: [u8; 2]| CarChoice::from_bytes(&car).map_err(Refusal::BadRequest);
    Ok(match errand {
        Errand::Look => accounts::look(node, visitor).await?,
        Errand::SignUp(name) => accounts::sign_up(node, visitor, &name).await?,
        Errand::Rename(name) => accounts::rename(node, visitor, &name).await?,
        Errand::Delete => accounts::delete(node, visitor).await?,
        Errand::Board { track, after } => boards::of_track(node, track, after).await?,
        Errand::Week => boards::this_week(node).await?,
        Errand::WeekBoard { week, after } => boards::of_week(node, week, after).await?,
        Errand::Replay { race_id } => boards::replay(node, &race_id).await?,
        Errand::Trial { track, car, laps } => {
            boards::time_trial(node, visitor, track, read_car(car)?, laps).await?
        }
        Errand::Publish { track, car, code_bytes } => {
            publishing::publish(node, visitor, track, read_car(car)?, code_bytes as usize).await?
        }
        Errand::Tracks { after } => publishing::list(node, after).await?,
        Errand::Track(hash) => publishing::fetch(node, hash).await?,
        Errand::Queue => meeting::queue(node, visitor).await?,
        Errand::AcceptedRace { code: own, car, rival } => {
            let codes = [code, read_code(own.parse())?];
            meeting::meet_again(node, visitor, codes, read_car(car)?, rival).await?
        }
        Errand::Race { car, rival } => {
            meeting::meet(node, visitor, code, read_car(car)?, rival).await?
        }
        Errand::Resume { race_id, rejoin } => {
            racing::resume(node, visitor, &race_id, rejoin).await?
        }
        Errand::Withdraw(hash) => publishing::withdraw(node, visitor, hash).await?,
        Errand::Watch(code) => watching::watch(node, visitor, &read_code(code.parse())?).await?,
    })
}
