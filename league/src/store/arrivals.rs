//! Which node a proxy last chose for a player who waits, for each path.

use slipframe_netcode::league::protocol::{BEGINNING_SUFFIX, SOCKET_SUFFIX};
use sqlx::{query, query_scalar};

use super::{DAY, Store, StoreError, now};

/// A proxy treats the two suffixes alike. The hash is short, however long the path is.
fn place(path: &str) -> String {
    blake3::hash(path.replace(BEGINNING_SUFFIX, SOCKET_SUFFIX).as_bytes()).to_string()
}

impl Store {
    pub async fn note_arrival(&self, path: &str, node: i64) -> Result<(), StoreError> {
        let upsert = query(
            "INSERT INTO arrivals (place, node, arrived_at) VALUES ($1, $2, $3) \
             ON CONFLICT (place) DO UPDATE SET node = $2, arrived_at = $3",
        );
        self.write(upsert.bind(place(path)).bind(node).bind(now())).await
    }

    pub async fn node_of_last_arrival(&self, path: &str) -> Result<Option<i64>, StoreError> {
        let found = query_scalar("SELECT node FROM arrivals WHERE place = $1").bind(place(path));
        self.in_time(found.fetch_optional(&self.readers)).await
    }

    pub(super) async fn forget_old_arrivals(&self) -> Result<(), StoreError> {
        self.write(query("DELETE FROM arrivals WHERE arrived_at < $1").bind(now() - DAY / 24)).await
    }
}
