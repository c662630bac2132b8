//! The tracks that players have published. In `removed`, 1 is the operator's doing and 2 the author's.

use serde::{Deserialize, Serialize};
use slipframe_rules::Track;
use sqlx::{AnyConnection, query, query_as, query_scalar};

use super::paging::{Order, Page, Window};
use super::players::{Player, holders_players, name_or_deleted};
use super::{Store, StoreError, now, weeks};
use crate::drawings::Map;
use crate::names::without_direction_overrides;
use crate::tracks::{self, Card};

/// A track that its author has just lapped.
#[derive(Serialize, Deserialize)]
pub struct Publication {
    hash: String,
    title: String,
    code: String,
    length_mm: u32,
    map: String,
    /// How many its author may have.
    pub(super) limit: u32,
}

impl Publication {
    pub fn new(track: &Track, code: String, limit: u32) -> Self {
        let map = serde_json::to_string(&Map::of(track)).expect("it is only text");
        let (hash, title) = (tracks::key(track), track.name().to_owned());
        Self { hash, title, code, length_mm: track.length_mm(), map, limit }
    }

    pub(super) fn bytes(&self) -> usize {
        self.code.len() + self.map.len()
    }
}

pub enum Held {
    Code(String),
    /// By the operator.
    Removed,
    /// By its author.
    Withdrawn,
    Never,
}

pub enum Withdrawal {
    /// With the track's name.
    Done(String),
    NotTheAuthor,
    TrackOfTheWeek,
}

type Row = (String, String, i64, String, i64, Option<String>, i64);

macro_rules! tracks_where {
    ($rest:literal) => {
        concat!(
            "SELECT hash, title, length_mm, map, author_id, name, published_at ",
            "FROM tracks CROSS JOIN players WHERE id = author_id AND removed = 0 AND ",
            $rest
        )
    };
}

fn card((key, name, length_mm, map, author_id, author, _): Row) -> Card {
    let (map, author) = (serde_json::from_str(&map).unwrap_or_default(), name_or_deleted(author));
    let name = without_direction_overrides(name);
    Card { key, name, length_mm: length_mm as u32, map, author: Some((author_id, author)) }
}

/// Those that the operator has removed count too.
pub(super) async fn count_by(connection: &mut AnyConnection, author: &Player) -> sqlx::Result<u32> {
    let count = query_scalar::<_, i64>(concat!(
        "SELECT COUNT(*) FROM tracks WHERE removed <> 2 AND author_id IN ",
        holders_players!()
    ));
    Ok(count.bind(author.holder_id).fetch_one(connection).await? as u32)
}

pub(super) async fn held(connection: &mut AnyConnection, key: &str) -> sqlx::Result<Held> {
    let found = query_as("SELECT code, removed FROM tracks WHERE hash = $1");
    Ok(match found.bind(key).fetch_optional(connection).await? {
        Some((code, 0_i64)) => Held::Code(code),
        Some((_, 2)) => Held::Withdrawn,
        Some(_) => Held::Removed,
        None => Held::Never,
    })
}

/// A closed week keeps its results, but no replay, as that holds the track.
async fn delete_times(transaction: &mut AnyConnection, key: &str) -> sqlx::Result<()> {
    for statement in [
        "DELETE FROM races WHERE track = $1 \
         AND NOT EXISTS (SELECT 1 FROM entries WHERE race_id = id AND seat = 1) \
         AND NOT EXISTS (SELECT 1 FROM week_times WHERE race_id = id)",
        "DELETE FROM times WHERE track = $1",
        "DELETE FROM replays WHERE race_id IN (SELECT race_id FROM week_times WHERE track = $1)",
    ] {
        query(statement).bind(key).execute(&mut *transaction).await?;
    }
    Ok(())
}

/// Gives false if somebody has published it meanwhile.
pub(super) async fn insert(
    transaction: &mut AnyConnection,
    author: i64,
    Publication { hash, title, code, length_mm, map, .. }: &Publication,
) -> sqlx::Result<bool> {
    let insert = query(
        "INSERT INTO tracks (hash, author_id, title, code, length_mm, map, published_at, removed) \
         VALUES ($1, $2, $3, $4, $5, $6, $7, 0) ON CONFLICT DO NOTHING",
    );
    let insert = insert.bind(hash).bind(author).bind(title).bind(code);
    let insert = insert.bind(i64::from(*length_mm)).bind(map).bind(now());
    Ok(insert.execute(transaction).await?.rows_affected() == 1)
}

impl Store {
    pub async fn published_by(&self, author: &Player) -> Result<u32, StoreError> {
        self.in_time(async { count_by(&mut *self.readers.acquire().await?, author).await }).await
    }

    pub async fn track_code(&self, hash: u64) -> Result<Held, StoreError> {
        let key = tracks::key_of(hash);
        self.in_time(async { held(&mut *self.readers.acquire().await?, &key).await }).await
    }

    pub async fn track_card(&self, hash: u64) -> Result<Option<Card>, StoreError> {
        let found = query_as(tracks_where!("hash = $1")).bind(tracks::key_of(hash));
        Ok(self.in_time(found.fetch_optional(&self.readers)).await?.map(card))
    }

    /// Newest first.
    pub async fn published(&self, window: Window) -> Result<Page<Card>, StoreError> {
        let sql = tracks_where!("published_at {past} $1 ORDER BY published_at {order} LIMIT $2");
        let found = query_as::<_, Row>(window.sql(Order::Descending, sql));
        let found = found.bind(window.time()).bind(window.limit()).fetch_all(&self.readers);
        Ok(window.page(self.in_time(found).await?, |row, _| {
            let published_at = row.6;
            (card(row), 0.0, published_at)
        }))
    }

    /// Its times and its weeks go too. Gives its name, if there is such a track.
    pub async fn remove_track(&self, hash: u64) -> Result<Option<String>, StoreError> {
        let (key, mut transaction) = (tracks::key_of(hash), self.writers.begin().await?);
        let mark = query_scalar("UPDATE tracks SET removed = 1 WHERE hash = $1 RETURNING title");
        let Some(name) = mark.bind(&key).fetch_optional(&mut *transaction).await? else {
            return Ok(None);
        };
        query("DELETE FROM weeks WHERE track = $1").bind(&key).execute(&mut *transaction).await?;
        delete_times(&mut transaction, &key).await?;
        transaction.commit().await?;
        Ok(Some(name))
    }

    /// Only its hash and name stay, so that it cannot come back with an empty board.
    pub async fn withdraw_track(
        &self,
        hash: u64,
        author: &Player,
    ) -> Result<Withdrawal, StoreError> {
        let (key, mut transaction) = (tracks::key_of(hash), self.begin().await?);
        let withdrawing = async {
            let mark = query_scalar(concat!(
                "UPDATE tracks SET removed = 2, code = '', map = '' \
                 WHERE hash = $2 AND removed = 0 AND author_id IN ",
                holders_players!(),
                " RETURNING title"
            ));
            let mark = mark.bind(author.holder_id).bind(&key).fetch_optional(&mut *transaction);
            let Some(title) = mark.await? else { return Ok(Withdrawal::NotTheAuthor) };
            let this_week = weeks::start_of_week(now());
            let planned =
                query("SELECT 1 FROM weeks WHERE track = $1 AND starts_at >= $2").bind(&key);
            if planned.bind(this_week).fetch_optional(&mut *transaction).await?.is_some() {
                return Ok(Withdrawal::TrackOfTheWeek);
            }
            delete_times(&mut transaction, &key).await.map(|()| Withdrawal::Done(title))
        };
        let withdrawal = self.in_time(withdrawing).await?;
        if let Withdrawal::Done(_) = withdrawal {
            self.commit(transaction).await?;
        }
        Ok(withdrawal)
    }
}
