//! Setting times, and fetching them and their ghosts.

use std::time::Instant;

use slipframe_league_client::protocol::{Board, MAX_TRIAL_LAPS, Notice, Time, Timed};
use slipframe_rules::{CarChoice, RaceOptions};
use tokio::time::timeout_at;
use tracing::info;

use super::accounts;
use crate::node::Node;
use crate::refusal::Refusal;
use crate::store::{BoardEntry, Entered, Window};
use crate::tracks;
use crate::trial::Trial;
use crate::visitor::Visitor;

const TIMES_A_PAGE: u32 = 10;

fn shown(entry: BoardEntry) -> Time {
    let BoardEntry { rank, name, car, lap_ms, race_id, .. } = entry;
    Time { rank, name, car, lap_ms, race_id }
}

pub async fn page(node: &Node, track: u64, after: Option<String>) -> Result<Notice, Refusal> {
    let track = tracks::with_hash(track).ok_or(Refusal::UnknownTrack)?;
    let window = Window::new(TIMES_A_PAGE, after.as_deref()).map_err(Refusal::BadRequest)?;
    let page = node.store.board(&tracks::key(track), window).await?;
    Ok(Notice::Board(Board { times: page.rows.into_iter().map(shown).collect(), next: page.next }))
}

pub async fn replay(node: &Node, race_id: &str) -> Result<Notice, Refusal> {
    node.store.replay(race_id).await?.map(Notice::Replay).ok_or(Refusal::NoReplay)
}

pub async fn time_trial(
    node: &Node,
    visitor: &mut Visitor,
    track: u64,
    car: CarChoice,
    laps: u8,
) -> Result<Notice, Refusal> {
    let track = tracks::with_hash(track).ok_or(Refusal::UnknownTrack)?;
    if !(1..=MAX_TRIAL_LAPS).contains(&laps) {
        return Err(Refusal::TrialLaps);
    }
    let player = accounts::player(node, visitor).await?;
    let rules = tracks::rules(track, RaceOptions { laps, ..RaceOptions::default() }, [car; 2]);
    let mut trial = Trial::new(Instant::now(), rules, &player.name);
    loop {
        let batch = timeout_at(trial.deadline().into(), visitor.next_inputs()).await;
        let batch = batch.map_err(|_| trial.lateness())??;
        if trial.receive(Instant::now(), &batch)? {
            break;
        }
    }
    let run = trial.finish();
    let is_best = match node.store.enter_time(player.id, &run).await? {
        Entered::Best => true,
        Entered::Slower => false,
        Entered::Duplicate => return Err(Refusal::Duplicate),
        Entered::PlayerGone => return Err(Refusal::Unknown),
    };
    let lap_ms = run.best_lap().ms;
    info!(name = player.name, track = track.name(), lap_ms, is_best, "timed");
    let entry =
        node.store.own_time(player.id, &tracks::key(track)).await?.ok_or(Refusal::Unknown)?;
    Ok(Notice::Timed(Timed { lap_ms, is_best, entry: shown(entry) }))
}
