//! Players.

use slipframe_netcode::league::protocol;
use sqlx::{AnyConnection, query};

use super::{DAY, Store, StoreError, now};
use crate::names::{self, Name};
use crate::rating::{self, NEWCOMER, Rating};

const SEARCHED_PLAYERS: i64 = 500;

#[derive(Clone, Copy, PartialEq)]
pub enum Status {
    Active,
    Banned,
    Deleted,
}

impl Status {
    pub fn word(self) -> &'static str {
        match self {
            Self::Active => "active",
            Self::Banned => "banned",
            Self::Deleted => "deleted",
        }
    }
}

pub struct Player {
    pub id: i64,
    /// The first player that this key was, if it has left and joined again. Limits go by this.
    pub holder_id: i64,
    pub status: Status,
    pub name: String,
    /// As it is today: its deviation has grown with each of the idle days.
    pub rating: Rating,
    /// When it will have grown by another day.
    pub(super) grows_at: i64,
    pub(super) standing: f64,
    pub wins: u32,
    pub losses: u32,
}

pub(super) type Row = (i64, i64, String, Option<String>, f64, f64, f64, i64, f64, i64, i64);

macro_rules! player_columns {
    () => {
        "id, holder_id, status, name, rating, deviation, volatility, rated_at, standing, wins, losses"
    };
}

macro_rules! players_where {
    ($rest:literal) => {
        sqlx::query_as::<_, super::players::Row>(concat!(
            "SELECT ",
            super::players::player_columns!(),
            " FROM players WHERE ",
            $rest
        ))
    };
}

/// The ids of every player that the holder `$1` has been.
macro_rules! holders_players {
    () => {
        "(SELECT id FROM players WHERE holder_id = $1)"
    };
}

/// One who has left keeps a key only if they were banned.
macro_rules! is_banned {
    () => {
        "(status = 'banned' OR (status = 'deleted' AND public_key IS NOT NULL))"
    };
}

pub(super) use {holders_players, is_banned, player_columns};

pub(super) fn name_or_deleted(name: Option<String>) -> String {
    name.unwrap_or_else(|| names::DELETED.to_owned())
}

impl From<Row> for Player {
    fn from(row: Row) -> Self {
        let (id, holder_id, status, name, rating, deviation, volatility, rated_at, ..) = row;
        let (.., standing, wins, losses) = row;
        let known = [Status::Active, Status::Deleted].into_iter().find(|it| it.word() == status);
        let idle_days: u32 = ((now() - rated_at) / DAY).try_into().unwrap_or(0);
        Self {
            id,
            holder_id,
            status: known.unwrap_or(Status::Banned),
            name: name_or_deleted(name),
            rating: rating::after_idle(Rating { rating, deviation, volatility }, idle_days),
            grows_at: rated_at + (i64::from(idle_days) + 1) * DAY,
            standing,
            wins: wins as u32,
            losses: losses as u32,
        }
    }
}

impl Player {
    pub fn has_raced(&self) -> bool {
        self.wins + self.losses > 0
    }

    pub fn shown_rating(&self) -> protocol::Rating {
        rating::shown(self.rating.rating, self.rating.deviation)
    }
}

/// Reads a player, and keeps other transactions from changing them. A write that changes nothing
/// does that in both databases.
pub(super) async fn lock(transaction: &mut AnyConnection, id: i64) -> sqlx::Result<Player> {
    let locking =
        concat!("UPDATE players SET wins = wins WHERE id = $1 RETURNING ", player_columns!());
    sqlx::query_as::<_, Row>(locking).bind(id).fetch_one(transaction).await.map(Player::from)
}

/// What stays of the key of a player who was banned and has left, so that the ban holds.
pub(super) fn banned_key(key: &str) -> String {
    format!("banned {}", blake3::hash(key.as_bytes()))
}

/// What stays, for a while, of the key of any player who has left.
pub(super) fn former_key(key: &str) -> String {
    blake3::hash(key.as_bytes()).to_string()
}

/// Gives false if a unique column is taken.
fn unless_taken(written: Result<(), StoreError>) -> Result<bool, StoreError> {
    match written {
        Err(StoreError::Taken) => Ok(false),
        written => written.map(|()| true),
    }
}

impl Store {
    pub async fn player(&self, id: i64) -> Result<Option<Player>, StoreError> {
        let found = players_where!("id = $1").bind(id).fetch_optional(&self.readers);
        Ok(self.in_time(found).await?.map(Player::from))
    }

    /// A deleted one is found only if they were banned.
    pub async fn player_with_key(&self, key: &str) -> Result<Option<Player>, StoreError> {
        let found = players_where!("public_key IN ($1, $2)").bind(key).bind(banned_key(key));
        let found = found.fetch_optional(&self.readers);
        Ok(self.in_time(found).await?.map(Player::from))
    }

    /// Those whose names clash with this one.
    pub async fn players_called(&self, name: &Name) -> Result<Vec<Player>, StoreError> {
        let found = players_where!("folded_name = $1 OR name_shape = $2")
            .bind(&name.folded)
            .bind(&name.shape);
        Ok(self
            .in_time(found.fetch_all(&self.readers))
            .await?
            .into_iter()
            .map(Player::from)
            .collect())
    }

    /// Those whose names hold this text in any letter case: the shortest names first, and then the best.
    pub async fn search_players(&self, text: &Name) -> Result<Vec<Player>, StoreError> {
        let literal = text.folded.replace('!', "!!").replace('%', "!%").replace('_', "!_");
        let found = players_where!(
            "status = 'active' AND LOWER(folded_name) LIKE LOWER($1) ESCAPE '!' \
             ORDER BY LENGTH(folded_name), standing DESC, id LIMIT $2"
        );
        let found = found.bind(format!("%{literal}%")).bind(SEARCHED_PLAYERS);
        let found = self.in_time(found.fetch_all(&self.readers)).await?;
        // A folded name has "rn" for "m", so the database also finds "am" in "Barney".
        Ok(found
            .into_iter()
            .map(Player::from)
            .filter(|player| text.is_part_of(&player.name))
            .collect())
    }

    /// For the operator. It reads every row, and so finds a name whose spellings are an earlier release's.
    pub async fn player_named(&self, name: &str) -> Result<Option<Player>, StoreError> {
        let found = players_where!("name = $1").bind(name).fetch_optional(&self.readers);
        Ok(self.in_time(found).await?.map(Player::from))
    }

    pub async fn joined_at(&self, id: i64) -> Result<Option<String>, StoreError> {
        let address = sqlx::query_scalar("SELECT joined_at FROM players WHERE id = $1").bind(id);
        self.in_time(address.fetch_one(&self.readers)).await
    }

    pub async fn set_joined_at(&self, id: i64, address: &str) -> Result<(), StoreError> {
        let update =
            query("UPDATE players SET joined_at = $1 WHERE id = $2 AND status <> 'deleted'");
        self.write(update.bind(address).bind(id)).await
    }

    /// Gives false if the name or the key has just been taken.
    pub async fn sign_up(&self, key: &str, name: &Name, address: &str) -> Result<bool, StoreError> {
        let insert = query(
            "INSERT INTO players (id, status, public_key, name, folded_name, name_shape, rating, \
             deviation, volatility, rated_at, wins, losses, joined_at, holder_id) \
             VALUES ($1, 'active', $2, $3, $4, $5, $6, $7, $8, $9, 0, 0, $10, \
             COALESCE((SELECT MIN(holder_id) FROM players WHERE former_key = $11), $1))",
        );
        let insert = (insert.bind(rand::random_range(1..i64::MAX)).bind(key))
            .bind(&name.text)
            .bind(&name.folded)
            .bind(&name.shape)
            .bind(NEWCOMER.rating)
            .bind(NEWCOMER.deviation)
            .bind(NEWCOMER.volatility)
            .bind(now())
            .bind(address)
            .bind(former_key(key));
        unless_taken(self.write(insert).await)
    }

    /// Gives false if the name has just been taken.
    pub async fn rename(&self, id: i64, name: &Name) -> Result<bool, StoreError> {
        let update = query(
            "UPDATE players SET name = $1, folded_name = $2, name_shape = $3 \
             WHERE id = $4 AND status = 'active'",
        );
        let update = update.bind(&name.text).bind(&name.folded).bind(&name.shape).bind(id);
        unless_taken(self.write(update).await)
    }

    pub async fn set_status(&self, id: i64, status: Status) -> Result<(), StoreError> {
        let update = query("UPDATE players SET status = $1 WHERE id = $2 AND status <> 'deleted'");
        self.write(update.bind(status.word()).bind(id)).await
    }

    pub async fn set_key(&self, id: i64, key: &str) -> Result<(), StoreError> {
        let update =
            query("UPDATE players SET public_key = $1 WHERE id = $2 AND status <> 'deleted'");
        self.write(update.bind(key).bind(id)).await
    }
}
