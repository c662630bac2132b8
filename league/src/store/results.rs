//! Storing a race and rating it, in one transaction.

use serde::{Deserialize, Serialize};
use slipframe_netcode::league::protocol::{RatingChange, Unrated};
use slipframe_rollback::refereed::Ruling;
use slipframe_rollback::{Outcome, Replay};
use slipframe_rules::RaceFrameRules;
use sqlx::{AnyConnection, query, query_as, query_scalar};

use super::deletion::leave_replay;
use super::players::Status;
use super::rating::{lock_both, rate, unrated_from_word, why_unrated, word_for};
use super::{Store, StoreError, now};
use crate::rating::{self, Rating};
use crate::story::Story;
use crate::tracks;

/// A stored ruling has these in place of names, which can change.
pub(super) const SEAT_NAMES: [&str; 2] = ["The first player", "The second player"];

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
    /// By seat.
    #[serde(default)]
    pub over_budget: [bool; 2],
    /// Of each player's newest races.
    pub kept_replays: u32,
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
            ruling: ruling.map(|ruling| ruling.explain(&SEAT_NAMES.map(String::from)).to_string()),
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
        unrated: Option<Unrated>,
    ) -> sqlx::Result<()> {
        let ended_at = now();
        let insert = query(
            "INSERT INTO races (id, track, rules, laps, outcome, winner, ruling, checksum, frames, \
             story, ended_at, struck, unrated) \
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, 0, $12)",
        );
        (insert.bind(&self.id).bind(&self.track).bind(self.rules).bind(self.laps))
            .bind(self.outcome.name())
            .bind(self.outcome.winner().map(|seat| seat as i64))
            .bind(self.ruling.clone())
            .bind(&self.checksum)
            .bind(self.frames)
            .bind(&self.story)
            .bind(ended_at)
            .bind(unrated.map(word_for))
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
    let entries = query_as::<_, (f64, f64, f64, Option<String>)>(
        "SELECT rating, deviation, rating_change, unrated FROM entries JOIN races ON id = race_id \
         WHERE race_id = $1 ORDER BY seat",
    );
    let entries = entries.bind(race_id).fetch_all(transaction).await?;
    let shown = |(points, deviation, change, unrated)| RatingChange {
        rating: rating::shown(points, deviation),
        change: rating::shown_change(points, change),
        unrated: unrated_from_word(unrated),
    };
    Ok(<[_; 2]>::try_from(entries).ok().map(|entries| entries.map(shown)))
}

async fn settle(
    transaction: &mut AnyConnection,
    FinishedRace { record, players: ids, over_budget, kept_replays }: &FinishedRace,
) -> sqlx::Result<[RatingChange; 2]> {
    let players = lock_both(transaction, *ids).await?;
    if let Some(changes) = stored_changes(transaction, &record.id).await? {
        return Ok(changes);
    }
    let unrated = why_unrated(transaction, &players, record.outcome, *over_budget).await?;
    let after = rate(transaction, &players, record.outcome, unrated).await?;
    let entries = [0, 1].map(|seat| Entry {
        seat,
        player: ids[seat],
        rival: Some(ids[1 - seat]),
        rating: after[seat],
        change: after[seat].rating - players[seat].rating.rating,
    });
    record.insert(transaction, &entries, unrated).await?;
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

impl Store {
    pub(super) async fn settle(
        &self,
        race: &FinishedRace,
    ) -> Result<[RatingChange; 2], StoreError> {
        let mut transaction = self.begin().await?;
        let changes = self.in_time(settle(&mut transaction, race)).await?;
        self.commit(transaction).await.map(|()| changes)
    }
}
