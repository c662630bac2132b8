//! Deleting a player, and nothing of anybody else's.

use slipframe_rollback::refereed::rename_player;
use sqlx::{AnyConnection, query, query_as, query_scalar};

use super::players::{Status, banned_key, lock};
use super::results::drop_replay_unless_kept;
use super::{Store, StoreError};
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

async fn forget(transaction: &mut AnyConnection, id: i64, key: Option<String>) -> sqlx::Result<()> {
    let update = query(
        "UPDATE players SET status = 'deleted', public_key = $1, name = NULL, folded_name = NULL, \
         name_shape = NULL, joined_at = NULL WHERE id = $2",
    );
    update.bind(key).bind(id).execute(&mut *transaction).await?;
    for statement in [
        "DELETE FROM races WHERE id IN (SELECT race_id FROM times WHERE player_id = $1)",
        "DELETE FROM fingerprints WHERE player_id = $1",
    ] {
        query(statement).bind(id).execute(&mut *transaction).await?;
    }
    Ok(())
}

impl Store {
    /// The player goes in the last transaction, so one who is cut off can ask again.
    pub async fn delete_player(&self, id: i64, key: &str) -> Result<(), StoreError> {
        let mut rest = Some(0);
        while let Some(ended_after) = rest {
            let mut transaction = self.begin().await?;
            let step = async {
                let is_banned = lock(&mut transaction, id).await?.status == Status::Banned;
                let rest = leave_some_replays(&mut transaction, id, ended_after).await?;
                if rest.is_none() {
                    forget(&mut transaction, id, is_banned.then(|| banned_key(key))).await?;
                }
                Ok(rest)
            };
            rest = self.in_time(step).await?;
            self.commit(transaction).await?;
        }
        Ok(())
    }
}
