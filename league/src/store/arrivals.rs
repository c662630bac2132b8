//! Which node the last player to wait at each code came to.

use slipframe_rollback::RoomCode;
use sqlx::{query, query_scalar};

use super::{DAY, Store, StoreError, now};

/// Friends' codes are theirs to know.
fn place(code: &RoomCode) -> String {
    blake3::hash(code.to_string().as_bytes()).to_string()
}

impl Store {
    pub async fn note_arrival(&self, code: &RoomCode, node: i64) -> Result<(), StoreError> {
        let upsert = query(
            "INSERT INTO arrivals (place, node, arrived_at) VALUES ($1, $2, $3) \
             ON CONFLICT (place) DO UPDATE SET node = $2, arrived_at = $3",
        );
        self.write(upsert.bind(place(code)).bind(node).bind(now())).await
    }

    pub async fn node_of_last_arrival(&self, code: &RoomCode) -> Result<Option<i64>, StoreError> {
        let found = query_scalar("SELECT node FROM arrivals WHERE place = $1").bind(place(code));
        self.in_time(found.fetch_optional(&self.readers)).await
    }

    pub(super) async fn forget_old_arrivals(&self) -> Result<(), StoreError> {
        self.write(query("DELETE FROM arrivals WHERE arrived_at < $1").bind(now() - DAY / 24)).await
    }
}
