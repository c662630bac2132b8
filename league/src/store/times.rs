//! Entering a time trial on the boards.

use serde::{Deserialize, Serialize};
use slipframe_rules::PLAIN_RACE_VERSION;
use sqlx::{AnyConnection, query, query_scalar};

use super::boards::{Board, on_board};
use super::players::{Status, lock};
use super::published::{self, Held, Publication};
use super::results::{Entry, RaceRecord, drop_replay_unless_kept};
use super::{Store, StoreError, fingerprints, weeks};
use crate::trial::{Lap, Run};

pub(super) const RULES: i64 = PLAIN_RACE_VERSION as i64;
pub const MAX_TIMES_A_PLAYER: i64 = 500;
/// Of a player's runs that have left the boards. Older ones keep only their times.
const KEPT_BEATEN_REPLAYS: usize = 20;

#[derive(Serialize, Deserialize)]
pub struct FinishedTrial {
    pub(super) record: RaceRecord,
    player: i64,
    best_lap: Lap,
    laps: Vec<Lap>,
    publication: Option<Publication>,
}

impl FinishedTrial {
    /// What it adds to the database beside its record.
    pub(super) fn bytes(&self) -> usize {
        const BYTES_A_STRETCH: usize = 50;
        let stretches: usize = self.laps.iter().map(|lap| lap.stretches.sample.len()).sum();
        stretches * BYTES_A_STRETCH + self.publication.as_ref().map_or(0, Publication::bytes)
    }

    pub fn new(player: i64, run: &Run, publication: Option<Publication>) -> Self {
        let record =
            RaceRecord::new(&run.result.replay, run.result.state.checksum(), &run.story, None);
        Self {
            record,
            player,
            best_lap: run.best_lap().clone(),
            laps: run.laps.clone(),
            publication,
        }
    }
}

pub enum Entered {
    /// It is the player's best, ever or of the week.
    Kept,
    /// With its track.
    Published,
    Slower,
    TooManyTimes,
    TooManyTracks,
    TrackGone,
    TrackWithdrawn,
    Duplicate,
    /// From another player's lap.
    Copied,
    /// Banned or deleted during the run.
    PlayerGone,
}

async fn count_times(transaction: &mut AnyConnection, player: i64) -> sqlx::Result<i64> {
    let count = query_scalar("SELECT COUNT(*) FROM times WHERE player_id = $1 AND rules = $2");
    count.bind(player).bind(RULES).fetch_one(transaction).await
}

async fn time_on(
    transaction: &mut AnyConnection,
    board: Board<'_>,
    player: i64,
) -> sqlx::Result<Option<i64>> {
    let (track, which) = board.keys();
    let held = query_scalar(on_board!(board, "SELECT lap_ms FROM ", " AND player_id = $3"));
    held.bind(track).bind(which).bind(player).fetch_optional(transaction).await
}

async fn replace_time(
    transaction: &mut AnyConnection,
    board: Board<'_>,
    trial: &FinishedTrial,
) -> sqlx::Result<()> {
    let ((track, which), record) = (board.keys(), &trial.record);
    let delete = query(on_board!(board, "DELETE FROM ", " AND player_id = $3"));
    delete.bind(track).bind(which).bind(trial.player).execute(&mut *transaction).await?;
    let insert = query(match board {
        Board::Track(_) => {
            "INSERT INTO times (track, rules, player_id, lap_ms, set_at, car, race_id) \
             VALUES ($1, $2, $3, $4, $5, $6, $7)"
        }
        Board::Week(_) => {
            "INSERT INTO week_times (track, starts_at, player_id, lap_ms, set_at, car, race_id) \
             VALUES ($1, $2, $3, $4, $5, $6, $7)"
        }
    });
    let insert =
        insert.bind(track).bind(which).bind(trial.player).bind(i64::from(trial.best_lap.ms));
    let insert = insert.bind(record.finished_at).bind(&record.cars[0]).bind(&record.id);
    insert.execute(transaction).await.map(drop)
}

async fn drop_beaten_replays(transaction: &mut AnyConnection, player: i64) -> sqlx::Result<()> {
    let beaten = query_scalar::<_, String>(
        "SELECT race_id FROM entries e WHERE player_id = $1 AND keeps_replay = 1 AND rival_id IS NULL \
         AND NOT EXISTS (SELECT 1 FROM times WHERE race_id = e.race_id) \
         AND NOT EXISTS (SELECT 1 FROM week_times WHERE race_id = e.race_id) ORDER BY ended_at DESC",
    );
    let beaten = beaten.bind(player).fetch_all(&mut *transaction).await?;
    for race_id in beaten.iter().skip(KEPT_BEATEN_REPLAYS) {
        let release = query("UPDATE entries SET keeps_replay = 0 WHERE race_id = $1");
        release.bind(race_id).execute(&mut *transaction).await?;
        drop_replay_unless_kept(transaction, race_id).await?;
    }
    Ok(())
}

async fn enter(transaction: &mut AnyConnection, trial: &FinishedTrial) -> sqlx::Result<Entered> {
    let (record, id, lap) = (&trial.record, trial.player, &trial.best_lap);
    let player = lock(transaction, id).await?;
    if player.status != Status::Active {
        return Ok(Entered::PlayerGone);
    }
    match published::held(transaction, &record.track).await? {
        Held::Removed => return Ok(Entered::TrackGone),
        Held::Withdrawn => return Ok(Entered::TrackWithdrawn),
        _ => {}
    }
    if !fingerprints::keep(transaction, lap, id, record).await? {
        return Ok(match fingerprints::is_of_this_run(transaction, lap, record).await? {
            true if trial.publication.is_some() => Entered::Published,
            true => Entered::Kept,
            false => Entered::Duplicate,
        });
    } else if fingerprints::is_copied(transaction, lap, player.holder_id).await? {
        return Ok(Entered::Copied);
    }
    let mut entered = Entered::Kept;
    if let Some(publication) = &trial.publication {
        if published::count_by(transaction, &player).await? >= publication.limit {
            return Ok(Entered::TooManyTracks);
        } else if published::insert(transaction, id, publication).await? {
            entered = Entered::Published;
        }
    }
    let week = weeks::find_or_pick(transaction, weeks::start_of_week(record.finished_at)).await?;
    let held_ms = time_on(transaction, Board::Track(&record.track), id).await?;
    if held_ms.is_none() && count_times(transaction, id).await? >= MAX_TIMES_A_PLAYER {
        return Ok(Entered::TooManyTimes);
    }
    let beats = |held_ms: Option<i64>| held_ms.is_none_or(|held_ms| i64::from(lap.ms) < held_ms);
    let is_best = beats(held_ms);
    let is_weeks_best = weeks::hold(transaction, week.starts_at, &record.track).await?
        && beats(time_on(transaction, Board::Week(&week), id).await?);
    // A result may have waited on disk through an upgrade that changed how cars drive.
    if record.rules < RULES || !is_best && !is_weeks_best {
        return Ok(Entered::Slower);
    }
    // The same inputs give the same id, and a run can outlast its fingerprints.
    if query("SELECT 1 FROM races WHERE id = $1")
        .bind(&record.id)
        .fetch_optional(&mut *transaction)
        .await?
        .is_some()
    {
        return Ok(Entered::Duplicate);
    }
    let entry = Entry { seat: 0, player: id, rival: None, rating: player.rating, change: 0.0 };
    record.insert(transaction, &[entry], None).await?;
    if is_best {
        replace_time(transaction, Board::Track(&record.track), trial).await?;
    }
    if is_weeks_best {
        replace_time(transaction, Board::Week(&week), trial).await?;
    }
    drop_beaten_replays(transaction, id).await?;
    for lap in &trial.laps {
        fingerprints::keep(transaction, lap, id, record).await?;
    }
    fingerprints::forget_old(transaction, id).await?;
    Ok(entered)
}

impl Store {
    /// Keeps a run if its best lap is faster than the player's last on a board.
    pub(super) async fn enter_time(&self, trial: &FinishedTrial) -> Result<Entered, StoreError> {
        let mut transaction = self.begin().await?;
        let entered = self.in_time(enter(&mut transaction, trial)).await?;
        if let Entered::Kept | Entered::Published = entered {
            self.commit(transaction).await?;
        }
        Ok(entered)
    }
}
