//! The races that are running now, on every node.

use std::time::Duration;

use slipframe_rollback::RoomCode;
use sqlx::{query, query_as};

use super::paging::{Order, Page, Window};
use super::players::{is_banned, name_or_deleted};
use super::races::is_race_id;
use super::{Store, StoreError, now};

pub const LIVE_RENEWAL: Duration = Duration::from_secs(3);
/// In microseconds. A node that has missed so many renewals has died.
const EXPIRY: i64 = 4 * LIVE_RENEWAL.as_micros() as i64;

pub struct LiveRace {
    pub race_id: String,
    pub watch_code: String,
    pub track: String,
    pub players: [i64; 2],
}

pub struct Listing {
    pub race_id: String,
    pub watch_code: String,
    pub track: String,
    pub players: [(i64, String); 2],
    pub started_at: i64,
}

type Row = (String, String, String, i64, Option<String>, i64, Option<String>, i64);

macro_rules! listings_where {
    ($rest:literal) => {
        concat!(
            "SELECT race_id, watch_code, track, a.id, a.name, b.id, b.name, started_at FROM live_races \
             JOIN players a ON a.id = first_id JOIN players b ON b.id = second_id WHERE seen_at > $1 AND ",
            $rest
        )
    };
}

fn listing(row: Row) -> Listing {
    let (race_id, watch_code, track, first_id, first, second_id, second, started_at) = row;
    let players = [(first_id, name_or_deleted(first)), (second_id, name_or_deleted(second))];
    Listing { race_id, watch_code, track, players, started_at }
}

impl Store {
    pub async fn list_live(&self, node: i64, race: &LiveRace) -> Result<(), StoreError> {
        let insert = query(
            "INSERT INTO live_races (race_id, node, watch_code, track, first_id, second_id, \
             started_at, seen_at) VALUES ($1, $2, $3, $4, $5, $6, $7, $7)",
        );
        let insert = insert.bind(&race.race_id).bind(node).bind(&race.watch_code).bind(&race.track);
        let insert = insert.bind(race.players[0]).bind(race.players[1]).bind(now());
        self.write(insert).await
    }

    /// Renews this node's races, but for those that are over and could not be stored.
    pub async fn renew_live(
        &self,
        node: i64,
        running: impl Fn(&str) -> bool,
    ) -> Result<(), StoreError> {
        let mut transaction = self.begin().await?;
        self.in_time(async {
            let renew = query_as::<_, (String,)>(
                "UPDATE live_races SET seen_at = $1 WHERE node = $2 RETURNING race_id",
            );
            for (race_id,) in renew.bind(now()).bind(node).fetch_all(&mut *transaction).await? {
                if !running(&race_id) {
                    query("DELETE FROM live_races WHERE race_id = $1")
                        .bind(race_id)
                        .execute(&mut *transaction)
                        .await?;
                }
            }
            let expire =
                query("DELETE FROM live_races WHERE seen_at < $1").bind(now() - 100 * EXPIRY);
            expire.execute(&mut *transaction).await.map(drop)
        })
        .await?;
        self.commit(transaction).await
    }

    /// The races on this node in which a banned player is driving, each with that player's seat.
    pub async fn banned_seats(&self, node: i64) -> Result<Vec<(String, u8)>, StoreError> {
        let found = query_as::<_, (String, i64, i64)>(concat!(
            "SELECT l.race_id, seated.id, first_id FROM live_races l CROSS JOIN players seated \
             WHERE node = $1 AND seated.id IN (first_id, second_id) \
             AND EXISTS (SELECT 1 FROM players WHERE holder_id = seated.holder_id AND ",
            is_banned!(),
            ")"
        ));
        let found = self.in_time(found.bind(node).fetch_all(&self.readers)).await?;
        Ok(found.into_iter().map(|(race, id, first)| (race, u8::from(id != first))).collect())
    }

    pub async fn live_race(&self, race_id: &str) -> Result<Option<Listing>, StoreError> {
        if !is_race_id(race_id) {
            return Ok(None);
        }
        let found = query_as(listings_where!("race_id = $2")).bind(now() - EXPIRY);
        let found = found.bind(race_id.to_ascii_lowercase()).fetch_optional(&self.readers);
        Ok(self.in_time(found).await?.map(listing))
    }

    /// The newer, if they are in two.
    pub async fn live_race_of(&self, player: i64) -> Result<Option<Listing>, StoreError> {
        let sql = listings_where!("$2 IN (first_id, second_id) ORDER BY started_at DESC LIMIT 1");
        let found = query_as(sql).bind(now() - EXPIRY).bind(player).fetch_optional(&self.readers);
        Ok(self.in_time(found).await?.map(listing))
    }

    /// While the database is down, any race may be.
    pub async fn may_be_live(&self, race_id: &str) -> bool {
        !matches!(self.live_race(race_id).await, Ok(None))
    }

    /// Whether the player with this key is in a race on any other node.
    pub async fn is_racing_elsewhere(&self, key: &str, node: i64) -> Result<bool, StoreError> {
        let found = query(
            "SELECT 1 FROM players CROSS JOIN live_races WHERE public_key = $1 \
             AND id IN (first_id, second_id) AND node <> $2 AND seen_at > $3",
        );
        let found = found.bind(key).bind(node).bind(now() - EXPIRY);
        Ok(self.in_time(found.fetch_optional(&self.readers)).await?.is_some())
    }

    pub async fn is_watchable(&self, watch_code: &RoomCode) -> Result<bool, StoreError> {
        let found = query("SELECT 1 FROM live_races WHERE watch_code = $1 AND seen_at > $2");
        let found = found.bind(watch_code.to_string()).bind(now() - EXPIRY);
        Ok(self.in_time(found.fetch_optional(&self.readers)).await?.is_some())
    }

    /// Newest first.
    pub async fn live(&self, window: Window) -> Result<Page<Listing>, StoreError> {
        let sql = listings_where!("started_at {past} $2 ORDER BY started_at {order} LIMIT $3");
        let found = query_as::<_, Row>(window.sql(Order::Descending, sql)).bind(now() - EXPIRY);
        let found = found.bind(window.time()).bind(window.limit()).fetch_all(&self.readers);
        Ok(window.page(self.in_time(found).await?, |row, _| {
            let started_at = row.7;
            (listing(row), 0.0, started_at)
        }))
    }
}
