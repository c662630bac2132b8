//! The part of a migration that SQL cannot do. Each row is taken off its list in the transaction that
//! upgrades it, so two nodes, or one that is killed, do each once.

use slipframe_rollback::Replay;
use sqlx::{AnyConnection, query, query_as, query_scalar};

use super::fingerprints::keep_stretches;
use super::{Store, StoreError};
use crate::names::Name;
use crate::story::Story;
use crate::stretches::Stretches;

const ROWS_A_TRANSACTION: usize = 20;

/// Of two players whose names have come to read the same, the second keeps its old spellings.
async fn upgrade_name(transaction: &mut AnyConnection, id: i64) -> sqlx::Result<()> {
    let done = query("DELETE FROM names_to_upgrade WHERE player_id = $1").bind(id);
    done.execute(&mut *transaction).await?;
    let name = query_scalar::<_, Option<String>>("SELECT name FROM players WHERE id = $1").bind(id);
    let Some(name) = name.fetch_one(&mut *transaction).await? else { return Ok(()) };
    let update = query(
        "UPDATE players SET folded_name = $1, name_shape = $2 WHERE id = $3 AND NOT EXISTS \
         (SELECT 1 FROM players WHERE id <> $3 AND (folded_name = $1 OR name_shape = $2))",
    );
    let Name { folded, shape, .. } = Name::of(&name);
    update.bind(folded).bind(shape).bind(id).execute(transaction).await.map(drop)
}

/// Nothing says which of a run's fingerprints is which lap's. They are kept and dropped together.
async fn upgrade_ghost(transaction: &mut AnyConnection, race_id: &str) -> sqlx::Result<()> {
    let done = query("DELETE FROM ghosts_to_upgrade WHERE race_id = $1").bind(race_id);
    done.execute(&mut *transaction).await?;
    let run = query_as::<_, (Vec<u8>, String)>(
        "SELECT bytes, story FROM replays JOIN races ON id = race_id WHERE race_id = $1",
    );
    let Some((bytes, story)) = run.bind(race_id).fetch_optional(&mut *transaction).await? else {
        return Ok(());
    };
    let (Ok(replay), Ok(story)) =
        (Replay::from_bytes(&bytes), serde_json::from_str::<Story>(&story))
    else {
        return Ok(());
    };
    let fingerprints = query_scalar::<_, String>(
        "SELECT fingerprint FROM fingerprints WHERE race_id = $1 \
         AND player_id = (SELECT player_id FROM times WHERE race_id = $1) ORDER BY fingerprint",
    );
    let fingerprints = fingerprints.bind(race_id).fetch_all(&mut *transaction).await?;
    let laps = Stretches::of_laps(&replay, &story.lap_times_ms[0]);
    for (fingerprint, lap) in fingerprints.iter().cycle().zip(laps) {
        keep_stretches(transaction, fingerprint, &lap.sample).await?;
    }
    Ok(())
}

impl Store {
    pub(super) async fn upgrade_rows(&self) -> Result<(), StoreError> {
        let names = query_scalar::<_, i64>("SELECT player_id FROM names_to_upgrade ORDER BY 1");
        for ids in names.fetch_all(&self.readers).await?.chunks(ROWS_A_TRANSACTION) {
            let mut transaction = self.begin_unlimited().await?;
            for id in ids {
                upgrade_name(&mut transaction, *id).await?;
            }
            transaction.commit().await?;
        }
        let ghosts = query_scalar::<_, String>("SELECT race_id FROM ghosts_to_upgrade ORDER BY 1");
        for ids in ghosts.fetch_all(&self.readers).await?.chunks(ROWS_A_TRANSACTION) {
            let mut transaction = self.begin_unlimited().await?;
            for id in ids {
                upgrade_ghost(&mut transaction, id).await?;
            }
            transaction.commit().await?;
        }
        self.refresh_standings(0).await
    }

    /// A node of the last release may sign players up until its turn comes to be upgraded.
    pub(super) async fn adopt_players_of_older_nodes(&self) -> Result<(), StoreError> {
        self.write(query("UPDATE players SET holder_id = id WHERE holder_id = 0")).await
    }
}
