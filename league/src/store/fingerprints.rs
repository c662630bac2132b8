//! What is kept of each lap so that a copy of it is known: a hash of the whole, and a sample of its
//! [stretches](crate::stretches).

use std::collections::HashMap;

use sqlx::{AnyConnection, AssertSqlSafe, query, query_as};

use super::players::holders_players;
use super::results::RaceRecord;
use crate::stretches;
use crate::trial::Lap;

/// Of one player's laps whose replays have gone.
const KEPT: i64 = 1000;
const HASHES_A_QUERY: usize = 256;

/// Gives false if another lap has had this fingerprint.
pub(super) async fn keep(
    transaction: &mut AnyConnection,
    lap: &Lap,
    player: i64,
    record: &RaceRecord,
) -> sqlx::Result<bool> {
    let insert = query(
        "INSERT INTO fingerprints (fingerprint, player_id, race_id, stored_at) \
         VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING",
    );
    let insert =
        insert.bind(&lap.fingerprint).bind(player).bind(&record.id).bind(record.finished_at);
    let is_new = insert.execute(&mut *transaction).await?.rows_affected() == 1;
    if is_new {
        keep_stretches(transaction, &lap.fingerprint, &lap.stretches.sample).await?;
    }
    Ok(is_new)
}

pub(super) async fn keep_stretches(
    transaction: &mut AnyConnection,
    fingerprint: &str,
    sample: &[i64],
) -> sqlx::Result<()> {
    for hash in sample {
        let insert = query(
            "INSERT INTO stretches (fingerprint, hash) VALUES ($1, $2) ON CONFLICT DO NOTHING",
        );
        insert.bind(fingerprint).bind(hash).execute(&mut *transaction).await?;
    }
    Ok(())
}

/// From a lap that is not this holder's own.
pub(super) async fn is_copied(
    transaction: &mut AnyConnection,
    lap: &Lap,
    holder: i64,
) -> sqlx::Result<bool> {
    // Always as many, so that the database prepares one statement.
    let marks: Vec<_> = (0..HASHES_A_QUERY).map(|at| format!("${}", at + 2)).collect();
    let sql = format!(
        "SELECT s.fingerprint, COUNT(*), \
         (SELECT COUNT(*) FROM stretches sample WHERE sample.fingerprint = s.fingerprint) \
         FROM stretches s CROSS JOIN fingerprints f WHERE hash IN ({}) \
         AND f.fingerprint = s.fingerprint AND player_id NOT IN {} GROUP BY s.fingerprint",
        marks.join(", "),
        holders_players!()
    );
    let mut shared = HashMap::<String, i64>::new();
    for hashes in lap.stretches.all.chunks(HASHES_A_QUERY) {
        let found = query_as::<_, (String, i64, i64)>(AssertSqlSafe(sql.clone())).bind(holder);
        let hashes = hashes.iter().cycle().take(HASHES_A_QUERY);
        let found = hashes.fold(found, |found, hash| found.bind(hash));
        for (original, count, sample_size) in found.fetch_all(&mut *transaction).await? {
            let shared = shared.entry(original).or_default();
            *shared += count;
            if stretches::is_copy(*shared as usize, sample_size as usize) {
                return Ok(true);
            }
        }
    }
    Ok(false)
}

/// The date tells this run from a copy of it.
pub(super) async fn is_of_this_run(
    transaction: &mut AnyConnection,
    lap: &Lap,
    record: &RaceRecord,
) -> sqlx::Result<bool> {
    let found = query("SELECT 1 FROM fingerprints WHERE fingerprint = $1 AND stored_at = $2");
    let found = found.bind(&lap.fingerprint).bind(record.finished_at);
    Ok(found.fetch_optional(transaction).await?.is_some())
}

pub(super) async fn forget_old(transaction: &mut AnyConnection, player: i64) -> sqlx::Result<()> {
    let delete = query(
        "DELETE FROM fingerprints WHERE player_id = $1 AND stored_at <= (SELECT stored_at \
         FROM fingerprints WHERE player_id = $1 ORDER BY stored_at DESC LIMIT 1 OFFSET $2) \
         AND race_id NOT IN (SELECT race_id FROM entries WHERE player_id = $1 AND keeps_replay = 1)",
    );
    delete.bind(player).bind(KEPT).execute(transaction).await.map(drop)
}
