//! Reading races back.

use slipframe_netcode::league::protocol::Unrated;
use sqlx::any::AnyRow;
use sqlx::{Row, query, query_as, query_scalar};

use super::paging::{Order, Page, Window};
use super::players::{Player, holders_players, name_or_deleted};
use super::rating::{counts, unrated_from_word};
use super::results::SEAT_NAMES;
use super::{DAY, Store, StoreError, now};
use crate::story::Story;

pub struct StoredRace {
    pub id: String,
    pub track: String,
    pub laps: u32,
    pub outcome: String,
    pub winner: Option<usize>,
    pub ruling: Option<String>,
    pub checksum: String,
    pub frames: u32,
    pub story: Story,
    pub ended_at: i64,
    pub is_struck: bool,
    pub unrated: Option<Unrated>,
    pub has_replay: bool,
    /// One for a time trial.
    pub seats: Vec<Seat>,
}

pub struct Seat {
    pub player_id: i64,
    pub name: String,
    pub car: String,
    pub rating: f64,
    pub deviation: f64,
    pub change: f64,
}

/// A ranked race, from one player's side.
pub struct Meeting {
    pub race_id: String,
    pub track: String,
    pub rival_id: i64,
    pub rival: String,
    pub outcome: String,
    pub has_won: Option<bool>,
    pub is_struck: bool,
    pub is_rated: bool,
    pub rating: f64,
    pub change: f64,
    pub ended_at: i64,
}

/// PostgreSQL would fail on some other text, such as a zero byte.
pub(super) fn is_race_id(text: &str) -> bool {
    text.len() == 32 && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// A row for each seat.
macro_rules! seats_where {
    ($rest:literal) => {
        concat!(
            "SELECT r.id, track, laps, outcome, winner, ruling, checksum, frames, story, r.ended_at, \
             struck, unrated, (SELECT COUNT(*) FROM replays WHERE race_id = r.id) AS replays, seat, \
             player_id, name, car, e.rating, e.deviation, rating_change FROM races r \
             JOIN entries e ON e.race_id = r.id JOIN players p ON p.id = player_id WHERE ",
            $rest
        )
    };
}

fn seat_in(row: &AnyRow) -> sqlx::Result<Seat> {
    Ok(Seat {
        player_id: row.try_get("player_id")?,
        name: name_or_deleted(row.try_get("name")?),
        car: row.try_get("car")?,
        rating: row.try_get("rating")?,
        deviation: row.try_get("deviation")?,
        change: row.try_get("rating_change")?,
    })
}

fn race_in(rows: &[AnyRow]) -> sqlx::Result<StoredRace> {
    let (row, seats) = (&rows[0], rows.iter().map(seat_in).collect::<sqlx::Result<Vec<_>>>()?);
    let number = |column: &str| row.try_get::<i64, _>(column);
    let with_name = |ruling: String| {
        let named = SEAT_NAMES.iter().zip(&seats).find_map(|(stand_in, seat)| {
            Some(format!("{}{}", seat.name, ruling.strip_prefix(stand_in)?))
        });
        named.unwrap_or(ruling)
    };
    Ok(StoredRace {
        id: row.try_get("id")?,
        track: row.try_get("track")?,
        laps: number("laps")? as u32,
        outcome: row.try_get("outcome")?,
        winner: row.try_get::<Option<i64>, _>("winner")?.map(|seat| usize::from(seat != 0)),
        ruling: row.try_get::<Option<String>, _>("ruling")?.map(with_name),
        checksum: row.try_get("checksum")?,
        frames: number("frames")? as u32,
        story: serde_json::from_str(&row.try_get::<String, _>("story")?).unwrap_or_default(),
        ended_at: number("ended_at")?,
        is_struck: number("struck")? != 0,
        unrated: unrated_from_word(row.try_get("unrated")?),
        has_replay: number("replays")? != 0,
        seats,
    })
}

fn races_in(rows: &[AnyRow]) -> sqlx::Result<Vec<StoredRace>> {
    rows.chunk_by(|_, next| next.try_get("seat").is_ok_and(|seat: i64| seat != 0))
        .map(race_in)
        .collect()
}

impl Store {
    pub async fn race(&self, id: &str) -> Result<Option<StoredRace>, StoreError> {
        if !is_race_id(id) {
            return Ok(None);
        }
        let found = query(seats_where!("r.id = $1 ORDER BY seat")).bind(id.to_ascii_lowercase());
        Ok(races_in(&self.in_time(found.fetch_all(&self.readers)).await?)?.pop())
    }

    /// Ranked races that have ended, newest first.
    pub async fn races(&self, window: Window) -> Result<Page<StoredRace>, StoreError> {
        let sql = seats_where!(
            "r.id IN (SELECT race_id FROM entries WHERE seat = 1 AND ended_at {past} $1 \
             ORDER BY ended_at {order} LIMIT $2) ORDER BY r.ended_at {order}, r.id, seat"
        );
        let found =
            query(window.sql(Order::Descending, sql)).bind(window.time()).bind(window.limit());
        let found = races_in(&self.in_time(found.fetch_all(&self.readers)).await?)?;
        Ok(window.page(found, |race, _| {
            let ended_at = race.ended_at;
            (race, 0.0, ended_at)
        }))
    }

    pub async fn replay(&self, race_id: &str) -> Result<Option<Vec<u8>>, StoreError> {
        if !is_race_id(race_id) {
            return Ok(None);
        }
        let found = query_scalar("SELECT bytes FROM replays WHERE race_id = $1");
        self.in_time(found.bind(race_id.to_ascii_lowercase()).fetch_optional(&self.readers)).await
    }

    /// In the last 24 hours.
    pub async fn races_today(&self, player: &Player) -> Result<u32, StoreError> {
        let count = query_scalar::<_, i64>(concat!(
            "SELECT COUNT(*) FROM entries WHERE ended_at > $2 AND rival_id IS NOT NULL AND player_id IN ",
            holders_players!()
        ));
        let count = count.bind(player.holder_id).bind(now() - DAY).fetch_one(&self.readers);
        Ok(self.in_time(count).await? as u32)
    }

    /// Since midnight UTC.
    pub async fn wins_over_budget_today(&self, player: &Player) -> Result<u32, StoreError> {
        let count = query_scalar::<_, i64>(concat!(
            "SELECT COUNT(*) FROM entries e JOIN races r ON r.id = race_id WHERE e.ended_at >= $2 \
             AND unrated = 'over_budget' AND winner = seat AND player_id IN ",
            holders_players!()
        ));
        let count = count.bind(player.holder_id).bind(now() / DAY * DAY).fetch_one(&self.readers);
        Ok(self.in_time(count).await? as u32)
    }

    /// Newest first.
    pub async fn meetings(&self, player: i64, window: Window) -> Result<Page<Meeting>, StoreError> {
        type Text = Option<String>;
        type Row = (String, String, i64, Text, String, Option<i64>, i64, i64, Text, f64, f64, i64);
        let found = query_as::<_, Row>(window.sql(Order::Descending,
            "SELECT race_id, track, rival_id, name, outcome, winner, seat, struck, unrated, e.rating, \
             rating_change, e.ended_at FROM entries e JOIN races r ON r.id = race_id \
             JOIN players p ON p.id = rival_id WHERE player_id = $1 AND e.ended_at {past} $2 \
             ORDER BY e.ended_at {order} LIMIT $3",
        ));
        let found =
            found.bind(player).bind(window.time()).bind(window.limit()).fetch_all(&self.readers);
        Ok(window.page(self.in_time(found).await?, |row, _| {
            let (
                race_id,
                track,
                rival_id,
                rival,
                outcome,
                winner,
                seat,
                struck,
                unrated,
                rating,
                change,
                ended_at,
            ) = row;
            let meeting = Meeting {
                race_id,
                track,
                rival_id,
                rival: name_or_deleted(rival),
                outcome,
                has_won: winner.map(|winner| winner == seat),
                is_struck: struck != 0,
                is_rated: counts(unrated_from_word(unrated), winner == Some(seat)),
                rating,
                change,
                ended_at,
            };
            (meeting, 0.0, ended_at)
        }))
    }
}
