//! Deleting a player, and nothing of anybody else's.

use slipframe_rollback::refereed::rename_player;
use sqlx::{AnyConnection, query, query_as, query_scalar};

use super::players::{Status, banned_key, former_key, lock};
use super::results::drop_replay_unless_kept;
use super::{DAY, Store, StoreError, now};
use crate::names;

/// So that a long history fits the time that a transaction has.
const REPLAYS_A_TRANSACTION: i64 = 50;

/// The replay stays while the rival keeps it, without the name of the player in `seat`.
pub(super) async fn leave_replay(
    transaction: &mut AnyConnection,
    race_id: &str,
    seat: usize,
) -> sqlx::Result<()> {
    // Locked first, as the rival may be leaving too.
    let locking = "UPDATE replays SET race_id = race_id WHERE race_id = $1 RETURNING bytes";
    let bytes: Option<Vec<u8>> =
        query_scalar(locking).bind(race_id).fetch_optional(&mut *transaction).await?;
    let release = query("UPDATE entries SET keeps_replay = 0 WHERE race_id = $1 AND seat = $2");
    release.bind(race_id).bind(seat as i64).execute(&mut *transaction).await?;
    let change = match bytes.map(|bytes| rename_player(&bytes, seat, names::DELETED)) {
        Some(Ok(renamed)) => {
            query("UPDATE replays SET bytes = $1 WHERE race_id = $2").bind(renamed)
        }
        // One that is damaged is of no use, and may still hold the name.
        Some(Err(_)) | None => query("DELETE FROM replays WHERE race_id = $1"),
    };
    change.bind(race_id).execute(&mut *transaction).await?;
    drop_replay_unless_kept(transaction, race_id).await
}

/// Gives when the last of them ended, if there may be more.
async fn leave_some_replays(
    transaction: &mut AnyConnection,
    player: i64,
    ended_after: i64,
) -> sqlx::Result<Option<i64>> {
    let races = query_as::<_, (String, i64, i64)>(
        "SELECT e.race_id, seat, ended_at FROM entries e JOIN replays r ON r.race_id = e.race_id \
         WHERE player_id = $1 AND ended_at > $2 AND rival_id IS NOT NULL ORDER BY ended_at LIMIT $3",
    );
    let races = races.bind(player).bind(ended_after).bind(REPLAYS_A_TRANSACTION);
    let races = races.fetch_all(&mut *transaction).await?;
    for (race_id, seat, _) in &races {
        leave_replay(transaction, race_id, usize::from(*seat != 0)).await?;
    }
    Ok(races.get(REPLAYS_A_TRANSACTION as usize - 1).map(|(.., ended_at)| *ended_at))
}

/// The hashes of their laps stay, or their ghosts could be entered by whoever had fetched them.
async fn forget(
    transaction: &mut AnyConnection,
    id: i64,
    key: &str,
    is_banned: bool,
) -> sqlx::Result<()> {
    let update = query(
        "UPDATE players SET status = 'deleted', public_key = $1, name = NULL, folded_name = NULL, \
         name_shape = NULL, joined_at = NULL, former_key = $2, left_at = $3 WHERE id = $4",
    );
    let update = update.bind(is_banned.then(|| banned_key(key))).bind(former_key(key));
    update.bind(now()).bind(id).execute(&mut *transaction).await?;
    let times = query(
        "DELETE FROM races WHERE id IN (SELECT race_id FROM entries WHERE player_id = $1 AND rival_id IS NULL)",
    );
    times.bind(id).execute(transaction).await.map(drop)
}

impl Store {
    /// After two days, only the limit on published tracks has anything to count.
    pub(super) async fn forget_former_keys(&self) -> Result<(), StoreError> {
        let update = query(
            "UPDATE players SET former_key = NULL WHERE former_key IS NOT NULL AND left_at < $1 \
             AND NOT EXISTS (SELECT 1 FROM players same JOIN tracks ON author_id = same.id \
             WHERE same.holder_id = players.holder_id AND removed <> 2)",
        );
        self.write(update.bind(now() - 2 * DAY)).await
    }

    /// The player goes in the last transaction, so one who is cut off can ask again.
    pub async fn delete_player(&self, id: i64, key: &str) -> Result<(), StoreError> {
        let mut rest = Some(0);
        while let Some(ended_after) = rest {
            let mut transaction = self.begin().await?;
            let step = async {
                let is_banned = lock(&mut transaction, id).await?.status == Status::Banned;
                let rest = leave_some_replays(&mut transaction, id, ended_after).await?;
                if rest.is_none() {
                    forget(&mut transaction, id, key, is_banned).await?;
                }
                Ok(rest)
            };
            rest = self.in_time(step).await?;
            self.commit(transaction).await?;
        }
        Ok(())
    }
}
