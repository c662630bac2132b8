//! Copies a whole league from one database to another, of either kind.

use futures_util::TryStreamExt;
use sqlx::{AssertSqlSafe, Executor, Row, SqlSafeStr, query};

use super::{Store, StoreError};

#[derive(Clone, Copy)]
enum Kind {
    Integer,
    Real,
    Text,
    Bytes,
}
use Kind::{Bytes, Integer, Real, Text};

/// Each table after those that it refers to. A test holds this against the migrations.
#[rustfmt::skip]
const TABLES: &[(&str, &[(&str, Kind)])] = &[
    ("players", &[
        ("id", Integer), ("status", Text), ("public_key", Text), ("name", Text),
        ("folded_name", Text), ("name_shape", Text), ("rating", Real), ("deviation", Real),
        ("volatility", Real), ("rated_at", Integer), ("wins", Integer), ("losses", Integer),
        ("joined_at", Text), ("holder_id", Integer), ("former_key", Text), ("left_at", Integer),
        ("standing", Real), ("standing_until", Integer),
    ]),
    ("races", &[
        ("id", Text), ("track", Text), ("rules", Integer), ("laps", Integer), ("outcome", Text),
        ("winner", Integer), ("ruling", Text), ("checksum", Text), ("frames", Integer),
        ("story", Text), ("ended_at", Integer), ("struck", Integer), ("unrated", Text),
    ]),
    ("replays", &[("race_id", Text), ("bytes", Bytes)]),
    ("entries", &[
        ("race_id", Text), ("seat", Integer), ("player_id", Integer), ("rival_id", Integer),
        ("car", Text), ("rating", Real), ("deviation", Real), ("rating_change", Real),
        ("keeps_replay", Integer), ("ended_at", Integer),
    ]),
    ("times", &[
        ("player_id", Integer), ("track", Text), ("rules", Integer), ("lap_ms", Integer),
        ("set_at", Integer), ("car", Text), ("race_id", Text),
    ]),
    ("fingerprints", &[
        ("fingerprint", Text), ("player_id", Integer), ("race_id", Text), ("stored_at", Integer),
    ]),
    ("tracks", &[
        ("hash", Text), ("author_id", Integer), ("title", Text), ("code", Text),
        ("length_mm", Integer), ("map", Text), ("published_at", Integer), ("removed", Integer),
    ]),
    ("league_key", &[("id", Integer), ("secret", Text)]),
    ("stretches", &[("fingerprint", Text), ("hash", Integer)]),
    ("weeks", &[("starts_at", Integer), ("track", Text)]),
    ("week_times", &[
        ("starts_at", Integer), ("player_id", Integer), ("track", Text), ("lap_ms", Integer),
        ("set_at", Integer), ("car", Text), ("race_id", Text),
    ]),
];

impl Store {
    /// Reads one moment of this league, and writes all of it or none. Gives the number of rows.
    pub async fn copy_to(&self, other: &Self) -> Result<u64, StoreError> {
        let (mut from, mut to) = (self.readers.begin().await?, other.writers.begin().await?);
        if !self.is_sqlite {
            from.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ").await?;
        }
        // An empty league that has been started has a key of its own, which no player knows.
        if query("SELECT id FROM league_key").fetch_optional(&mut *from).await?.is_some() {
            to.execute("DELETE FROM league_key").await?;
        }
        // It may have picked a track of the week too.
        to.execute("DELETE FROM weeks").await?;
        let mut count = 0;
        for (table, columns) in TABLES {
            let names = columns.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(", ");
            let marks =
                (1..=columns.len()).map(|at| format!("${at}")).collect::<Vec<_>>().join(", ");
            let insert = AssertSqlSafe(format!("INSERT INTO {table} ({names}) VALUES ({marks})"))
                .into_sql_str();
            let mut rows =
                query(AssertSqlSafe(format!("SELECT {names} FROM {table}"))).fetch(&mut *from);
            while let Some(row) = rows.try_next().await? {
                let mut insert = query(insert.clone());
                for (at, (_, kind)) in columns.iter().enumerate() {
                    insert = match kind {
                        Integer => insert.bind(row.try_get::<Option<i64>, _>(at)?),
                        Real => insert.bind(row.try_get::<f64, _>(at)?),
                        Text => insert.bind(row.try_get::<Option<String>, _>(at)?),
                        Bytes => insert.bind(row.try_get::<Vec<u8>, _>(at)?),
                    };
                }
                insert.execute(&mut *to).await?;
                count += 1;
            }
        }
        to.commit().await?;
        Ok(count)
    }
}

#[cfg(test)]
mod tests {
    use sqlx::query_scalar;

    use super::*;
    use crate::store::Database;

    #[tokio::test]
    async fn a_backup_has_every_column_but_those_of_what_is_under_way() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::connect(&Database::File(folder.path().join("a?b #%41.db"))).unwrap();
        store.open().await.unwrap();
        assert!(folder.path().join("a?b #%41.db").exists());
        let columns = query_scalar::<_, String>(
            "SELECT t.name || '.' || c.name FROM sqlite_schema t, pragma_table_info(t.name) c \
             WHERE t.type = 'table' AND t.name NOT IN ('live_races', 'arrivals', '_sqlx_migrations') \
             AND t.name NOT LIKE '%to_upgrade' \
             ORDER BY t.rowid, c.cid",
        );
        let copied = TABLES.iter().flat_map(|(table, columns)| {
            columns.iter().map(move |(column, _)| format!("{table}.{column}"))
        });
        assert_eq!(columns.fetch_all(&store.readers).await.unwrap(), copied.collect::<Vec<_>>());
    }
}
