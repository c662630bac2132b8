//! Storing a race and rating it, in one transaction, and undoing that.

use serde::{Deserialize, Serialize};
use slipframe_netcode::league::protocol::RatingChange;
use slipframe_rollback::refereed::Ruling;
use slipframe_rollback::{Outcome, Replay};
use slipframe_rules::RaceFrameRules;
use sqlx::{AnyConnection, query, query_as, query_scalar};

use super::deletion::leave_replay;
use super::players::{Player, Status, lock};
use super::races::StoredRace;
use super::{DAY, Store, StoreError, now};
use crate::rating::{self, Rating};
use crate::story::Story;
use crate::tracks;

/// A race or a time trial, as its referee had it.
#[derive(Serialize, Deserialize)]
pub struct RaceRecord {
    pub(super) id: String,
    pub(super) finished_at: i64,
    pub(super) track: String,
    pub(super) rules: i64,
    pub(super) cars: [String; 2],
    laps: i64,
    outcome: Outcome,
    ruling: Option<String>,
    checksum: String,
    frames: i64,
    story: String,
    replay: Vec<u8>,
}

#[derive(Serialize, Deserialize)]
pub struct FinishedRace {
    pub record: RaceRecord,
    /// By seat.
    pub players: [i64; 2],
    /// Of each player's newest races.
    pub kept_replays: u32,
}

pub enum Struck {
    Time,
    Race,
    Already,
    NotFound,
}

/// One seat of a race, with the rating that it left.
pub(super) struct Entry {
    pub seat: usize,
    pub player: i64,
    pub rival: Option<i64>,
    pub rating: Rating,
    pub change: f64,
}

impl RaceRecord {
    pub fn new(
        replay: &Replay<RaceFrameRules>,
        checksum: u64,
        story: &Story,
        ruling: Option<Ruling>,
    ) -> Self {
        let rules = replay.game();
        Self {
            id: replay.match_id().to_string(),
            finished_at: now(),
            track: tracks::key(rules.track()),
            rules: rules.version().into(),
            cars: rules.cars().map(|car| car.model.to_string()),
            laps: rules.options().laps.into(),
            outcome: replay.stated_outcome().expect("a race is stored once it is over"),
            // With no name in it, as names change.
            ruling: ruling.map(|ruling| {
                ruling.explain(&["first", "second"].map(|it| format!("The {it} player")))
            }),
            checksum: format!("{checksum:016x}"),
            frames: replay.frames().into(),
            story: serde_json::to_string(story).expect("it is only numbers"),
            replay: replay.bytes().to_vec(),
        }
    }

    pub(super) fn bytes(&self) -> usize {
        self.replay.len() + self.story.len()
    }

    pub(super) async fn insert(
        &self,
        transaction: &mut AnyConnection,
        entries: &[Entry],
    ) -> sqlx::Result<()> {
        let ended_at = now();
        let insert = query(
            "INSERT INTO races (id, track, rules, laps, outcome, winner, ruling, checksum, frames, \
             story, ended_at, struck) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, 0)",
        );
        (insert.bind(&self.id).bind(&self.track).bind(self.rules).bind(self.laps))
            .bind(self.outcome.name())
            .bind(self.outcome.winner().map(|seat| seat as i64))
            .bind(self.ruling.clone())
            .bind(&self.checksum)
            .bind(self.frames)
            .bind(&self.story)
            .bind(ended_at)
            .execute(&mut *transaction)
            .await?;
        let insert = query("INSERT INTO replays (race_id, bytes) VALUES ($1, $2)");
        insert.bind(&self.id).bind(&self.replay).execute(&mut *transaction).await?;
        for entry in entries {
            let insert = query(
                "INSERT INTO entries (race_id, seat, player_id, rival_id, car, rating, deviation, \
                 rating_change, keeps_replay, ended_at) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, 1, $9)",
            );
            (insert.bind(&self.id).bind(entry.seat as i64).bind(entry.player).bind(entry.rival))
                .bind(&self.cars[entry.seat])
                .bind(entry.rating.rating)
                .bind(entry.rating.deviation)
                .bind(entry.change)
                .bind(ended_at)
                .execute(&mut *transaction)
                .await?;
        }
        Ok(())
    }
}

/// In the order of their ids, so that two transactions never wait for each other.
async fn lock_both(transaction: &mut AnyConnection, ids: [i64; 2]) -> sqlx::Result<[Player; 2]> {
    let first = lock(transaction, ids[0].min(ids[1])).await?;
    let second = lock(transaction, ids[0].max(ids[1])).await?;
    Ok(if first.id == ids[0] { [first, second] } else { [second, first] })
}

/// Updates both players, and gives their new ratings.
async fn rate(
    transaction: &mut AnyConnection,
    players: &[Player; 2],
    winner: Option<usize>,
) -> sqlx::Result<[Rating; 2]> {
    let repeats = query_scalar::<_, i64>(
        "SELECT COUNT(*) FROM entries \
         WHERE player_id = $1 AND ended_at > $2 AND rival_id = $3 AND rating_change <> 0",
    );
    let repeats = repeats.bind(players[0].id).bind(now() - DAY).bind(players[1].id);
    let repeats = repeats.fetch_one(&mut *transaction).await?;
    let idle_days = |player: &Player| (now() - player.rated_at) as f64 / DAY as f64;
    let before =
        players.each_ref().map(|player| rating::after_idle(player.rating, idle_days(player)));
    let after = rating::after_race(before, winner, repeats as u32);
    for (seat, rating) in after.iter().enumerate() {
        let update = query(
            "UPDATE players SET rating = $1, deviation = $2, volatility = $3, rated_at = $4, \
             wins = wins + $5, losses = losses + $6 WHERE id = $7",
        );
        (update.bind(rating.rating).bind(rating.deviation).bind(rating.volatility).bind(now()))
            .bind(i64::from(winner == Some(seat)))
            .bind(i64::from(winner == Some(1 - seat)))
            .bind(players[seat].id)
            .execute(&mut *transaction)
            .await?;
    }
    Ok(after)
}

/// A replay goes once it is among the newest of neither player.
async fn drop_old_replays(
    transaction: &mut AnyConnection,
    player: i64,
    kept: u32,
) -> sqlx::Result<()> {
    let released = query_scalar::<_, String>(
        "UPDATE entries SET keeps_replay = 0 WHERE player_id = $1 AND keeps_replay = 1 \
         AND rival_id IS NOT NULL AND ended_at <= (SELECT ended_at FROM entries WHERE player_id = $1 \
         AND keeps_replay = 1 AND rival_id IS NOT NULL ORDER BY ended_at DESC LIMIT 1 OFFSET $2) \
         RETURNING race_id",
    );
    for race_id in released.bind(player).bind(i64::from(kept)).fetch_all(&mut *transaction).await? {
        drop_replay_unless_kept(transaction, &race_id).await?;
    }
    Ok(())
}

pub(super) async fn drop_replay_unless_kept(
    transaction: &mut AnyConnection,
    race_id: &str,
) -> sqlx::Result<()> {
    let delete = query(
        "DELETE FROM replays WHERE race_id = $1 \
         AND NOT EXISTS (SELECT 1 FROM entries WHERE race_id = $1 AND keeps_replay = 1)",
    );
    delete.bind(race_id).execute(transaction).await.map(drop)
}

async fn stored_changes(
    transaction: &mut AnyConnection,
    race_id: &str,
) -> sqlx::Result<Option<[RatingChange; 2]>> {
    let entries = query_as::<_, (f64, f64, f64)>(
        "SELECT rating, deviation, rating_change FROM entries WHERE race_id = $1 ORDER BY seat",
    );
    let entries = entries.bind(race_id).fetch_all(transaction).await?;
    let shown = |(points, deviation, change)| RatingChange {
        rating: rating::shown(points, deviation),
        change: rating::shown_change(points, change),
    };
    Ok(<[_; 2]>::try_from(entries).ok().map(|entries| entries.map(shown)))
}

async fn settle(
    transaction: &mut AnyConnection,
    FinishedRace { record, players: ids, kept_replays }: &FinishedRace,
) -> sqlx::Result<[RatingChange; 2]> {
    let players = lock_both(transaction, *ids).await?;
    if let Some(changes) = stored_changes(transaction, &record.id).await? {
        return Ok(changes);
    }
    let after = match record.outcome {
        Outcome::Abandoned => players.each_ref().map(|player| player.rating),
        outcome => rate(transaction, &players, outcome.winner()).await?,
    };
    let entries = [0, 1].map(|seat| Entry {
        seat,
        player: ids[seat],
        rival: Some(ids[1 - seat]),
        rating: after[seat],
        change: after[seat].rating - players[seat].rating.rating,
    });
    record.insert(transaction, &entries).await?;
    for (seat, player) in players.iter().enumerate() {
        match player.status {
            Status::Deleted => leave_replay(transaction, &record.id, seat).await?,
            _ => drop_old_replays(transaction, player.id, *kept_replays).await?,
        }
    }
    let unlist = query("DELETE FROM live_races WHERE race_id = $1").bind(&record.id);
    unlist.execute(&mut *transaction).await?;
    Ok(stored_changes(transaction, &record.id).await?.expect("both entries were just made"))
}

/// Gives false if it had been struck already.
async fn take_points_back(
    transaction: &mut AnyConnection,
    race: &StoredRace,
) -> sqlx::Result<bool> {
    lock_both(transaction, [0, 1].map(|seat| race.seats[seat].player_id)).await?;
    let mark = query("UPDATE races SET struck = 1 WHERE id = $1 AND struck = 0").bind(&race.id);
    if mark.execute(&mut *transaction).await?.rows_affected() == 0 {
        return Ok(false);
    }
    for (seat, entry) in race.seats.iter().enumerate() {
        let update = query(
            "UPDATE players SET rating = rating - $1, wins = wins - $2, losses = losses - $3 \
             WHERE id = $4",
        );
        (update.bind(entry.change))
            .bind(i64::from(race.winner == Some(seat)))
            .bind(i64::from(race.winner == Some(1 - seat)))
            .bind(entry.player_id)
            .execute(&mut *transaction)
            .await?;
    }
    Ok(true)
}

impl Store {
    pub(super) async fn settle(
        &self,
        race: &FinishedRace,
    ) -> Result<[RatingChange; 2], StoreError> {
        let mut transaction = self.begin().await?;
        let changes = self.in_time(settle(&mut transaction, race)).await?;
        self.commit(transaction).await.map(|()| changes)
    }

    /// Takes a race's points back. Later races stay as they were rated.
    pub async fn strike(&self, race_id: &str) -> Result<Struck, StoreError> {
        let Some(race) = self.race(race_id).await? else { return Ok(Struck::NotFound) };
        if race.seats.len() == 1 {
            let delete = query("DELETE FROM races WHERE id = $1").bind(race_id);
            return self.write(delete).await.map(|()| Struck::Time);
        }
        let mut transaction = self.begin().await?;
        let is_new = self.in_time(take_points_back(&mut transaction, &race)).await?;
        self.commit(transaction).await?;
        Ok(if is_new { Struck::Race } else { Struck::Already })
    }
}
