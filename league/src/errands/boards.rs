//! Setting times, and fetching them and their ghosts.

use std::pin::pin;
use std::sync::Arc;
use std::time::Instant;

use slipframe_netcode::league::protocol::{self, MAX_TRIAL_LAPS, Notice, Time, Timed};
use slipframe_rollback::refereed::InputLink;
use slipframe_rules::{CarChoice, QuantizedInput, RaceOptions, Track};
use tokio::time::timeout;
use tracing::info;

use super::accounts;
use crate::node::Node;
use crate::refusal::Refusal;
use crate::saving::{SAVE_LIMIT, Saving};
use crate::stopping::Work;
use crate::store::{
    Board, BoardEntry, Entered, Finished, FinishedTrial, Player, Publication, Stored, Window,
};
use crate::trial::{Run, TICK, Trial, TrialFault};
use crate::visitor::Visitor;
use crate::{catalogue, tracks};

pub const ROWS_A_PAGE: u32 = 10;

fn shown(entry: BoardEntry) -> Time {
    let BoardEntry { rank, name, car, lap_ms, race_id, .. } = entry;
    Time { rank, name, car, lap_ms, race_id }
}

async fn page(node: &Node, board: Board<'_>, after: Option<String>) -> Result<Notice, Refusal> {
    let window = Window::new(ROWS_A_PAGE, after.as_deref()).map_err(Refusal::BadRequest)?;
    let page = node.store.board(board, window).await?;
    let times = page.rows.into_iter().map(shown).collect();
    Ok(Notice::Board(protocol::Board { times, next: page.next }))
}

pub async fn of_track(node: &Node, track: u64, after: Option<String>) -> Result<Notice, Refusal> {
    let card = catalogue::card(node, &tracks::key_of(track)).await?.ok_or(Refusal::UnknownTrack)?;
    page(node, Board::Track(&card.key), after).await
}

pub async fn of_week(node: &Node, id: i64, after: Option<String>) -> Result<Notice, Refusal> {
    let week = node.store.week_from(id).await?.ok_or(Refusal::UnknownWeek)?;
    page(node, Board::Week(&week), after).await
}

pub async fn this_week(node: &Node) -> Result<Notice, Refusal> {
    let week = node.store.this_week().await?;
    let last_winner = match node.store.closed_weeks(Window::first(1)).await?.rows.first() {
        Some(last) => node.store.fastest(Board::Week(last)).await?.map(|entry| entry.name),
        None => None,
    };
    Ok(Notice::Week(protocol::Week {
        id: week.starts_at,
        track: tracks::hash_of(&week.track).ok_or(Refusal::UnknownTrack)?,
        seconds_left: week.seconds_left(),
        track_name: week.track_name,
        last_winner,
    }))
}

pub async fn replay(node: &Node, race_id: &str) -> Result<Notice, Refusal> {
    node.store.replay(race_id).await?.map(Notice::Replay).ok_or(Refusal::NoReplay)
}

pub async fn time_trial(
    node: &Arc<Node>,
    visitor: &mut Visitor,
    track: u64,
    car: CarChoice,
    laps: u8,
) -> Result<Notice, Refusal> {
    if !(1..=MAX_TRIAL_LAPS).contains(&laps) {
        return Err(Refusal::TrialLaps);
    }
    node.admit(visitor.source)?;
    let player = accounts::player(node, visitor).await?;
    let track = catalogue::track(node, &player, track).await?.ok_or(Refusal::UnknownTrack)?;
    let run = referee_run(node, visitor, &player, &track, car, laps).await?;
    enter(node, visitor, &player, run, None).await
}

pub async fn referee_run(
    node: &Node,
    visitor: &mut Visitor,
    player: &Player,
    track: &Track,
    car: CarChoice,
    laps: u8,
) -> Result<(Run, Work), Refusal> {
    let work = node.stopping.begin_work()?;
    let rules = tracks::rules(track, RaceOptions { laps, ..RaceOptions::default() }, [car; 2]);
    let mut trial = Trial::new(Instant::now(), rules, &player.name);
    info!(name = player.name, track = track.name(), "time trial starts");
    match follow_run(node, visitor, &mut trial).await {
        Ok(()) => Ok((trial.finish(), work)),
        Err(foul @ Refusal::Trial(TrialFault::Rushed | TrialFault::BadInputs)) => Err(foul),
        // A board ranks one lap, and those before a pause or a lost link were driven in time.
        Err(cause) => Ok((trial.finished_laps().ok_or(cause)?, work)),
    }
}

async fn follow_run(node: &Node, visitor: &mut Visitor, trial: &mut Trial) -> Result<(), Refusal> {
    let (mut link, mut held) = (InputLink::new(Instant::now()), Vec::<QuantizedInput>::new());
    loop {
        let datagram =
            node.stopping.until_out_of_time(timeout(TICK, visitor.next_datagram())).await?;
        let now = Instant::now();
        let Ok(datagram) = datagram else {
            trial.tick(now)?;
            continue;
        };
        let arrived =
            link.receive(now, &datagram?, &[], &held).map_err(|_| TrialFault::BadInputs)?;
        if trial.receive(now, &arrived.inputs)? {
            return Ok(());
        }
        held.extend(arrived.inputs);
        link.transmit(now, &[], &held).into_iter().for_each(|it| visitor.send_datagram(now, it));
    }
}

pub async fn enter(
    node: &Arc<Node>,
    visitor: &mut Visitor,
    player: &Player,
    (run, work): (Run, Work),
    publication: Option<Publication>,
) -> Result<Notice, Refusal> {
    let track = run.result.replay.game().track();
    if run.best_lap().stretches.are_the_authors(track) {
        return Err(Refusal::CopiedFromAuthor);
    }
    let finished = Finished::Trial(FinishedTrial::new(player.id, &run, publication));
    let (bytes, mut saving) = (finished.bytes(), Saving::begin(node, finished, work.clone()));
    let mut stored = pin!(saving.wait(SAVE_LIMIT));
    let stored = match visitor.wait_for(&mut stored).await {
        Ok(stored) => stored,
        // Hanging up must not be a way round the limit on storage.
        Err(_) => stored.await,
    };
    if let Err(_) | Ok(Stored::Trial(Entered::Kept | Entered::Published)) = stored {
        node.storage.charge(Instant::now(), visitor.source, bytes);
    }
    let entered = match stored {
        Ok(Stored::Trial(entered)) => entered,
        Ok(Stored::Race(_)) => unreachable!("a time trial was saved"),
        Err(cause) => return Ok(Notice::NotYetStored(cause.into())),
    };
    let (is_kept, has_published) = match entered {
        Entered::Published => (true, true),
        Entered::Kept => (true, false),
        Entered::Slower => (false, false),
        Entered::Duplicate => return Err(Refusal::Duplicate),
        Entered::Copied => return Err(Refusal::CopiedFromPlayer),
        Entered::PlayerGone => return Err(Refusal::Unknown),
        Entered::TrackGone => return Err(Refusal::RemovedTrack),
        Entered::TrackWithdrawn => return Err(Refusal::WithdrawnTrack),
        Entered::TooManyTimes => return Err(Refusal::Times),
        Entered::TooManyTracks => return Err(Refusal::Tracks(node.settings.max_tracks_per_player)),
    };
    let (lap_ms, key) = (run.best_lap().ms, tracks::key(track));
    let entry = node.store.own_time(player.id, Board::Track(&key)).await?;
    let entry = shown(entry.ok_or(Refusal::Unknown)?);
    let is_best = is_kept && entry.race_id == run.result.replay.match_id().to_string();
    info!(name = player.name, track = track.name(), lap_ms, is_best, has_published, "timed");
    let week = node.store.this_week().await?;
    let week_entry = match week.track == key {
        true => node.store.own_time(player.id, Board::Week(&week)).await?.map(shown),
        false => None,
    };
    Ok(Notice::Timed(Timed { lap_ms, is_best, has_published, entry, week_entry }))
}
