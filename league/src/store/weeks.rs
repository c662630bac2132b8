//! The track of the week. Whichever node first needs a week picks its track, and the row that it
//! writes holds for all.

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::Offset;
use sqlx::{AnyConnection, query, query_as, query_scalar};

use super::paging::{Order, Page, Window};
use super::{DAY, Store, StoreError, now};
use crate::tracks;

const WEEK: i64 = 7 * DAY;
/// 1 January 1970 was a Thursday.
const FIRST_MONDAY: i64 = 4 * DAY;
/// One player alone cannot put a track on the front page.
const PLAYERS_OF_A_CANDIDATE: i64 = 3;

#[derive(Clone)]
pub struct Week {
    /// Midnight UTC on a Monday.
    pub starts_at: i64,
    pub track: String,
    pub track_name: String,
}

impl Week {
    pub fn ends_at(&self) -> i64 {
        self.starts_at + WEEK
    }

    /// 0 once it has closed.
    pub fn seconds_left(&self) -> u32 {
        ((self.ends_at() - now()).max(0) as u64).div_ceil(1_000_000) as u32
    }

    pub fn monday(&self) -> Date {
        let start = Timestamp::from_microsecond(self.starts_at).unwrap_or_default();
        Offset::UTC.to_datetime(start).date()
    }
}

pub enum WeekSet {
    Done(Week),
    UnknownTrack,
    HasTimes,
}

pub(super) fn start_of_week(at: i64) -> i64 {
    at - (at - FIRST_MONDAY).rem_euclid(WEEK)
}

type Row = (i64, String, Option<String>);

macro_rules! weeks_where {
    ($rest:literal) => {
        concat!(
            "SELECT starts_at, track, (SELECT title FROM tracks WHERE hash = track) FROM weeks WHERE ",
            $rest
        )
    };
}

fn week((starts_at, track, title): Row) -> Week {
    Week { starts_at, track_name: tracks::shown_name(&track, title), track }
}

async fn find(connection: &mut AnyConnection, starts_at: i64) -> sqlx::Result<Option<Week>> {
    let found = query_as(weeks_where!("starts_at = $1")).bind(starts_at);
    Ok(found.fetch_optional(connection).await?.map(week))
}

/// Of the published tracks that have not had a week, the one on which most players have a time.
async fn most_driven(connection: &mut AnyConnection) -> sqlx::Result<Option<String>> {
    let found = query_scalar(
        "SELECT hash FROM (SELECT hash, published_at, (SELECT COUNT(*) FROM times CROSS JOIN players p \
         WHERE track = hash AND p.id = player_id AND p.status = 'active') AS drivers \
         FROM tracks JOIN players ON id = author_id WHERE removed = 0 AND status = 'active' \
         AND hash NOT IN (SELECT track FROM weeks)) candidates \
         WHERE drivers >= $1 ORDER BY drivers DESC, published_at LIMIT 1",
    );
    found.bind(PLAYERS_OF_A_CANDIDATE).fetch_optional(connection).await
}

async fn longest_unused(connection: &mut AnyConnection) -> sqlx::Result<String> {
    let used =
        query_as::<_, (String, i64)>("SELECT track, MAX(starts_at) FROM weeks GROUP BY track");
    let used = used.fetch_all(connection).await?;
    let last_use = |key: &String| used.iter().find(|(track, _)| track == key).map(|(_, at)| *at);
    Ok(tracks::ALL.iter().map(tracks::key).min_by_key(last_use).expect("there are tracks"))
}

/// Gives false if the league has no such track. Otherwise it cannot be withdrawn until the commit.
async fn hold_track(transaction: &mut AnyConnection, key: &str) -> sqlx::Result<bool> {
    let locking = query("UPDATE tracks SET removed = 0 WHERE hash = $1 AND removed = 0").bind(key);
    let is_built_in = tracks::hash_of(key).and_then(tracks::with_hash).is_some();
    Ok(is_built_in || locking.execute(transaction).await?.rows_affected() == 1)
}

/// Every other week may have a published track, so that the built-in ones come round too.
pub(super) async fn find_or_pick(
    transaction: &mut AnyConnection,
    starts_at: i64,
) -> sqlx::Result<Week> {
    if let Some(week) = find(transaction, starts_at).await? {
        return Ok(week);
    }
    let published = if starts_at / WEEK % 2 == 0 { most_driven(transaction).await? } else { None };
    let track = match published {
        Some(track) if hold_track(transaction, &track).await? => track,
        _ => longest_unused(transaction).await?,
    };
    let insert =
        query("INSERT INTO weeks (starts_at, track) VALUES ($1, $2) ON CONFLICT DO NOTHING");
    insert.bind(starts_at).bind(track).execute(&mut *transaction).await?;
    find(transaction, starts_at).await?.ok_or(sqlx::Error::RowNotFound)
}

/// Gives false if the week has another track. Otherwise that cannot change until the commit.
pub(super) async fn hold(
    transaction: &mut AnyConnection,
    starts_at: i64,
    track: &str,
) -> sqlx::Result<bool> {
    let locking = query("UPDATE weeks SET track = track WHERE starts_at = $1 AND track = $2");
    Ok(locking.bind(starts_at).bind(track).execute(transaction).await?.rows_affected() == 1)
}

async fn set(transaction: &mut AnyConnection, starts_at: i64, key: &str) -> sqlx::Result<WeekSet> {
    if !hold_track(transaction, key).await? {
        return Ok(WeekSet::UnknownTrack);
    }
    let upsert = query(
        "INSERT INTO weeks (starts_at, track) VALUES ($1, $2) \
         ON CONFLICT (starts_at) DO UPDATE SET track = $2",
    );
    upsert.bind(starts_at).bind(key).execute(&mut *transaction).await?;
    let driven = query_scalar::<_, String>(
        "SELECT track FROM week_times CROSS JOIN players WHERE starts_at = $1 AND track <> $2 \
         AND id = player_id AND status = 'active' LIMIT 1",
    );
    // Times on a built-in track that a release has since redrawn cannot hold the week up.
    if let Some(old) = driven.bind(starts_at).bind(key).fetch_optional(&mut *transaction).await?
        && hold_track(transaction, &old).await?
    {
        return Ok(WeekSet::HasTimes);
    }
    let delete = query("DELETE FROM week_times WHERE starts_at = $1 AND track <> $2");
    delete.bind(starts_at).bind(key).execute(&mut *transaction).await?;
    find_or_pick(transaction, starts_at).await.map(WeekSet::Done)
}

impl Store {
    pub async fn this_week(&self) -> Result<Week, StoreError> {
        let starts_at = start_of_week(now());
        if let Some(week) = self.week_from(starts_at).await? {
            return Ok(week);
        }
        let mut transaction = self.begin().await?;
        let week = self.in_time(find_or_pick(&mut transaction, starts_at)).await?;
        self.commit(transaction).await.map(|()| week)
    }

    /// One that has yet to start stays a secret.
    pub async fn week_from(&self, starts_at: i64) -> Result<Option<Week>, StoreError> {
        let found =
            self.in_time(async { find(&mut *self.readers.acquire().await?, starts_at).await });
        Ok(found.await?.filter(|_| starts_at <= now()))
    }

    /// Those in which somebody set a time, newest first.
    pub async fn closed_weeks(&self, window: Window) -> Result<Page<Week>, StoreError> {
        let sql = weeks_where!(
            "starts_at < $1 AND starts_at {past} $2 AND EXISTS (SELECT 1 FROM week_times t \
             CROSS JOIN players WHERE t.starts_at = weeks.starts_at AND id = player_id \
             AND status = 'active') ORDER BY starts_at {order} LIMIT $3"
        );
        let found = query_as::<_, Row>(window.sql(Order::Descending, sql));
        let found = found.bind(start_of_week(now())).bind(window.time()).bind(window.limit());
        Ok(window.page(self.in_time(found.fetch_all(&self.readers)).await?, |row, _| {
            let starts_at = row.0;
            (week(row), 0.0, starts_at)
        }))
    }

    pub async fn set_week(&self, track: u64, is_next: bool) -> Result<WeekSet, StoreError> {
        let (starts_at, key) =
            (start_of_week(now()) + WEEK * i64::from(is_next), tracks::key_of(track));
        let mut transaction = self.begin().await?;
        let done = self.in_time(set(&mut transaction, starts_at, &key)).await?;
        if let WeekSet::Done(_) = done {
            self.commit(transaction).await?;
        }
        Ok(done)
    }
}
