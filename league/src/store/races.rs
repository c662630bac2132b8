//! Reading races back.

use slipframe_netcode::league::protocol::Unrated;
use sqlx::{query_as, query_scalar};

use super::paging::{Page, Window};
use super::players::{Player, holders_players, name_or_deleted};
use super::rating::{counts, unrated_from_word};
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

impl Store {
    pub async fn race(&self, id: &str) -> Result<Option<StoredRace>, StoreError> {
        type Text = Option<String>;
        type Row =
            (String, i64, String, Option<i64>, Text, String, i64, String, i64, i64, Text, i64);
        type SeatRow = (i64, Option<String>, String, f64, f64, f64);
        if !is_race_id(id) {
            return Ok(None);
        }
        let id = id.to_ascii_lowercase();
        let race = query_as::<_, Row>(
            "SELECT track, laps, outcome, winner, ruling, checksum, frames, story, ended_at, struck, \
             unrated, (SELECT COUNT(*) FROM replays WHERE race_id = id) FROM races WHERE id = $1",
        );
        let Some(race) = self.in_time(race.bind(&id).fetch_optional(&self.readers)).await? else {
            return Ok(None);
        };
        let seats = query_as::<_, SeatRow>(
            "SELECT player_id, name, car, e.rating, e.deviation, rating_change \
             FROM entries e JOIN players p ON p.id = player_id WHERE race_id = $1 ORDER BY seat",
        );
        let seats = self.in_time(seats.bind(&id).fetch_all(&self.readers)).await?;
        let seat = |(player_id, name, car, rating, deviation, change): SeatRow| Seat {
            player_id,
            name: name_or_deleted(name),
            car,
            rating,
            deviation,
            change,
        };
        let (
            track,
            laps,
            outcome,
            winner,
            ruling,
            checksum,
            frames,
            story,
            ended_at,
            struck,
            unrated,
            replays,
        ) = race;
        // A time may have been beaten between the two queries.
        Ok((!seats.is_empty()).then(|| StoredRace {
            id,
            track,
            laps: laps as u32,
            outcome,
            winner: winner.map(|seat| usize::from(seat != 0)),
            ruling,
            checksum,
            frames: frames as u32,
            story: serde_json::from_str(&story).unwrap_or_default(),
            ended_at,
            is_struck: struck != 0,
            unrated: unrated_from_word(unrated),
            has_replay: replays != 0,
            seats: seats.into_iter().map(seat).collect(),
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
        let found = query_as::<_, Row>(
            "SELECT race_id, track, rival_id, name, outcome, winner, seat, struck, unrated, e.rating, \
             rating_change, e.ended_at FROM entries e JOIN races r ON r.id = race_id \
             JOIN players p ON p.id = rival_id WHERE player_id = $1 AND e.ended_at < $2 \
             ORDER BY e.ended_at DESC LIMIT $3",
        );
        let before = window.after.map_or(i64::MAX, |after| after.tie);
        let found = found.bind(player).bind(before).bind(window.limit()).fetch_all(&self.readers);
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
