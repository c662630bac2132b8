//! What a race does to its players' ratings, and undoing that.

use slipframe_netcode::league::protocol::Unrated;
use slipframe_rollback::Outcome;
use sqlx::{AnyConnection, query, query_scalar};

use super::players::{Player, holders_players, is_banned, lock};
use super::races::StoredRace;
use super::standings::place;
use super::{DAY, Store, StoreError, now};
use crate::rating::{self, Rating};

pub enum Struck {
    Time,
    Race,
    Already,
    NotFound,
}

pub(super) fn word_for(unrated: Unrated) -> &'static str {
    match unrated {
        Unrated::OverBudget => "over_budget",
        Unrated::Banned => "banned",
        Unrated::NewcomersForfeit => "newcomers_forfeit",
    }
}

pub(super) fn unrated_from_word(word: Option<String>) -> Option<Unrated> {
    let all = [Unrated::OverBudget, Unrated::Banned, Unrated::NewcomersForfeit];
    all.into_iter().find(|it| Some(word_for(*it)) == word.as_deref())
}

/// Whether a race counts for the player who has won it, or who has not.
pub(super) fn counts(unrated: Option<Unrated>, has_won: bool) -> bool {
    unrated.is_none_or(|it| it == Unrated::NewcomersForfeit && !has_won)
}

/// In the order of their ids, so that two transactions never wait for each other.
pub(super) async fn lock_both(
    transaction: &mut AnyConnection,
    ids: [i64; 2],
) -> sqlx::Result<[Player; 2]> {
    let first = lock(transaction, ids[0].min(ids[1])).await?;
    let second = lock(transaction, ids[0].max(ids[1])).await?;
    Ok(if first.id == ids[0] { [first, second] } else { [second, first] })
}

async fn has_been_banned(transaction: &mut AnyConnection, player: &Player) -> sqlx::Result<bool> {
    let found = query(concat!("SELECT 1 FROM players WHERE holder_id = $1 AND ", is_banned!()));
    Ok(found.bind(player.holder_id).fetch_optional(transaction).await?.is_some())
}

async fn has_finished_a_race(
    transaction: &mut AnyConnection,
    player: &Player,
) -> sqlx::Result<bool> {
    let found = query(concat!(
        "SELECT 1 FROM entries JOIN races r ON r.id = race_id WHERE player_id IN ",
        holders_players!(),
        " AND rival_id IS NOT NULL AND outcome = 'finished' LIMIT 1"
    ));
    Ok(found.bind(player.holder_id).fetch_optional(transaction).await?.is_some())
}

pub(super) async fn why_unrated(
    transaction: &mut AnyConnection,
    players: &[Player; 2],
    outcome: Outcome,
    over_budget: [bool; 2],
) -> sqlx::Result<Option<Unrated>> {
    let Some(winner) = outcome.winner() else { return Ok(None) };
    let is_forfeit = matches!(outcome, Outcome::Forfeit { .. });
    Ok(if has_been_banned(transaction, &players[winner]).await? {
        Some(Unrated::Banned)
    } else if over_budget[winner] {
        Some(Unrated::OverBudget)
    } else if is_forfeit && !has_finished_a_race(transaction, &players[1 - winner]).await? {
        Some(Unrated::NewcomersForfeit)
    } else {
        None
    })
}

/// How many of today's races between these two have moved a rating.
async fn count_repeats(
    transaction: &mut AnyConnection,
    players: &[Player; 2],
) -> sqlx::Result<u32> {
    let count = query_scalar::<_, i64>(concat!(
        "SELECT COUNT(*) FROM entries e WHERE player_id IN ",
        holders_players!(),
        " AND ended_at > $2 AND rival_id IN (SELECT id FROM players WHERE holder_id = $3) \
         AND EXISTS (SELECT 1 FROM entries WHERE race_id = e.race_id AND rating_change <> 0)"
    ));
    let count = count.bind(players[0].holder_id).bind(now() - DAY).bind(players[1].holder_id);
    Ok(count.fetch_one(transaction).await? as u32)
}

/// Updates the players for whom the race counts, and gives both their ratings.
pub(super) async fn rate(
    transaction: &mut AnyConnection,
    players: &[Player; 2],
    outcome: Outcome,
    unrated: Option<Unrated>,
) -> sqlx::Result<[Rating; 2]> {
    let (mut ratings, winner) = (players.each_ref().map(|player| player.rating), outcome.winner());
    if outcome == Outcome::Abandoned {
        return Ok(ratings);
    }
    let after = rating::after_race(ratings, winner, count_repeats(transaction, players).await?);
    for seat in (0..2).filter(|seat| counts(unrated, winner == Some(*seat))) {
        let Rating { rating, deviation, volatility } = after[seat];
        let update = query(
            "UPDATE players SET rating = $1, deviation = $2, volatility = $3, rated_at = $4, \
             wins = wins + $5, losses = losses + $6 WHERE id = $7",
        );
        (update.bind(rating).bind(deviation).bind(volatility).bind(now()))
            .bind(i64::from(winner == Some(seat)))
            .bind(i64::from(winner == Some(1 - seat)))
            .bind(players[seat].id)
            .execute(&mut *transaction)
            .await?;
        place(transaction, players[seat].id).await?;
        ratings[seat] = after[seat];
    }
    Ok(ratings)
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
    for seat in (0..2).filter(|seat| counts(race.unrated, race.winner == Some(*seat))) {
        let update = query(
            "UPDATE players SET rating = rating - $1, wins = wins - $2, losses = losses - $3 \
             WHERE id = $4",
        );
        (update.bind(race.seats[seat].change))
            .bind(i64::from(race.winner == Some(seat)))
            .bind(i64::from(race.winner == Some(1 - seat)))
            .bind(race.seats[seat].player_id)
            .execute(&mut *transaction)
            .await?;
        place(transaction, race.seats[seat].player_id).await?;
    }
    Ok(true)
}

impl Store {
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

    /// Strikes each race in which a rival lost points to this holder, and gives how many there were.
    pub async fn strike_gains_of(&self, holder: i64) -> Result<u32, StoreError> {
        let races = query_scalar::<_, String>(concat!(
            "SELECT own.race_id FROM entries own JOIN entries rival ON rival.race_id = own.race_id \
             WHERE rival.seat <> own.seat AND rival.rating_change < 0 AND own.player_id IN ",
            holders_players!()
        ));
        let mut struck = 0;
        for race_id in self.in_time(races.bind(holder).fetch_all(&self.readers)).await? {
            struck += u32::from(matches!(self.strike(&race_id).await?, Struck::Race));
        }
        Ok(struck)
    }
}
