//! The boards: each player's best lap of each track, under rules that drive as today's do.

use serde::{Deserialize, Serialize};
use slipframe_rules::PLAIN_RACE_VERSION;
use sqlx::{AnyConnection, query, query_as, query_scalar};

use super::paging::{Page, Window};
use super::players::{Status, lock};
use super::published::{self, Held, Publication};
use super::results::{Entry, RaceRecord};
use super::{Store, StoreError, fingerprints};
use crate::names::without_direction_overrides;
use crate::tracks;
use crate::trial::{Lap, Run};

const RULES: i64 = PLAIN_RACE_VERSION as i64;
pub const MAX_TIMES_A_PLAYER: i64 = 500;

pub struct BoardEntry {
    pub rank: u32,
    pub player_id: i64,
    pub name: String,
    pub track: String,
    pub track_name: String,
    pub car: String,
    pub lap_ms: u32,
    pub set_at: i64,
    pub race_id: String,
}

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
    Best,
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

type Row = (i64, String, String, String, i64, i64, String, Option<String>);

macro_rules! times_where {
    ($rest:literal) => {
        query_as::<_, Row>(concat!(
            "SELECT player_id, name, track, car, lap_ms, set_at, race_id, ",
            "(SELECT title FROM tracks WHERE hash = track) ",
            // SQLite keeps the order of a cross join, and so starts from the board's index.
            "FROM times CROSS JOIN players WHERE id = player_id AND status = 'active' AND ",
            $rest
        ))
    };
}

fn entry(
    (player_id, name, track, car, lap_ms, set_at, race_id, title): Row,
    rank: u32,
) -> BoardEntry {
    let built_in = || tracks::name_of(&track).to_owned();
    let (track_name, lap_ms) =
        (title.map_or_else(built_in, without_direction_overrides), lap_ms as u32);
    BoardEntry { rank, player_id, name, track, track_name, car, lap_ms, set_at, race_id }
}

async fn count_times(transaction: &mut AnyConnection, player: i64) -> sqlx::Result<i64> {
    let count = query_scalar("SELECT COUNT(*) FROM times WHERE player_id = $1 AND rules = $2");
    count.bind(player).bind(RULES).fetch_one(transaction).await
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
            true => Entered::Best,
            false => Entered::Duplicate,
        });
    } else if fingerprints::is_copied(transaction, lap, player.holder_id).await? {
        return Ok(Entered::Copied);
    }
    let mut entered = Entered::Best;
    if let Some(publication) = &trial.publication {
        if published::count_by(transaction, &player).await? >= publication.limit {
            return Ok(Entered::TooManyTracks);
        } else if published::insert(transaction, id, publication).await? {
            entered = Entered::Published;
        }
    }
    let board = record.rules.min(RULES);
    let held = query_as::<_, (i64, String)>(
        "SELECT lap_ms, race_id FROM times WHERE player_id = $1 AND track = $2 AND rules = $3",
    );
    let held = held.bind(id).bind(&record.track).bind(board);
    if let Some((held_ms, race_id)) = held.fetch_optional(&mut *transaction).await? {
        if held_ms <= i64::from(lap.ms) {
            return Ok(Entered::Slower);
        }
        query("DELETE FROM races WHERE id = $1").bind(race_id).execute(&mut *transaction).await?;
    } else if count_times(transaction, id).await? >= MAX_TIMES_A_PLAYER {
        return Ok(Entered::TooManyTimes);
    }
    let entry = Entry { seat: 0, player: id, rival: None, rating: player.rating, change: 0.0 };
    record.insert(transaction, &[entry], None).await?;
    let insert = query(
        "INSERT INTO times (player_id, track, rules, lap_ms, set_at, car, race_id) \
         VALUES ($1, $2, $3, $4, $5, $6, $7)",
    );
    (insert.bind(id).bind(&record.track).bind(board).bind(i64::from(lap.ms)))
        .bind(record.finished_at)
        .bind(&record.cars[0])
        .bind(&record.id)
        .execute(&mut *transaction)
        .await?;
    for lap in &trial.laps {
        fingerprints::keep(transaction, lap, id, record).await?;
    }
    fingerprints::forget_old(transaction, id).await?;
    Ok(entered)
}

impl Store {
    /// Fastest first. Of equal times, the earlier is ahead.
    pub async fn board(&self, track: &str, window: Window) -> Result<Page<BoardEntry>, StoreError> {
        let (lap_ms, set_at) = window.after.map_or((0, 0), |after| (after.key as i64, after.tie));
        let found = times_where!(
            "track = $1 AND rules = $2 AND (lap_ms, set_at) > ($3, $4) ORDER BY lap_ms, set_at LIMIT $5"
        );
        let found = found.bind(track).bind(RULES).bind(lap_ms).bind(set_at).bind(window.limit());
        Ok(window.page(self.in_time(found.fetch_all(&self.readers)).await?, |row, rank| {
            let entry = entry(row, rank);
            let (lap_ms, set_at) = (entry.lap_ms.into(), entry.set_at);
            (entry, lap_ms, set_at)
        }))
    }

    /// With no ranks, which would each cost a count.
    pub async fn times_of(&self, player: i64) -> Result<Vec<BoardEntry>, StoreError> {
        let found = times_where!("player_id = $1 AND rules = $2 ORDER BY set_at DESC")
            .bind(player)
            .bind(RULES);
        let found = self.in_time(found.fetch_all(&self.readers)).await?;
        Ok(found.into_iter().map(|row| entry(row, 0)).collect())
    }

    pub async fn own_time(
        &self,
        player: i64,
        track: &str,
    ) -> Result<Option<BoardEntry>, StoreError> {
        let own = self.times_of(player).await?.into_iter().find(|time| time.track == track);
        let Some(own) = own else { return Ok(None) };
        // The first count needs only the board's index, and few players are banned.
        let ahead = query_scalar::<_, i64>(
            "SELECT (SELECT COUNT(*) FROM times WHERE track = $1 AND rules = $2 \
             AND (lap_ms, set_at) < ($3, $4)) - (SELECT COUNT(*) FROM players CROSS JOIN times \
             WHERE status = 'banned' AND player_id = id AND track = $1 AND rules = $2 \
             AND (lap_ms, set_at) < ($3, $4))",
        );
        let ahead = ahead.bind(track).bind(RULES).bind(i64::from(own.lap_ms)).bind(own.set_at);
        let rank = self.in_time(ahead.fetch_one(&self.readers)).await? as u32 + 1;
        Ok(Some(BoardEntry { rank, ..own }))
    }

    /// Keeps a run in place of the player's last, if its best lap is faster.
    pub(super) async fn enter_time(&self, trial: &FinishedTrial) -> Result<Entered, StoreError> {
        let mut transaction = self.begin().await?;
        let entered = self.in_time(enter(&mut transaction, trial)).await?;
        if let Entered::Best | Entered::Published = entered {
            self.commit(transaction).await?;
        }
        Ok(entered)
    }
}
