//! The order of the players.

use sqlx::{AnyConnection, query, query_as, query_scalar};

use super::paging::{Order, Page, Window};
use super::players::{Player, Row, Status, lock, player_columns};
use super::{Store, StoreError};
use crate::rating;

const PLAYERS_A_TRANSACTION: usize = 200;

/// Call it whenever a player's rating or results have changed.
pub(super) async fn place(transaction: &mut AnyConnection, id: i64) -> sqlx::Result<()> {
    let player = lock(transaction, id).await?;
    let can_fall = player.has_raced() && player.rating.deviation < rating::NEWCOMER.deviation;
    let update = query("UPDATE players SET standing = $1, standing_until = $2 WHERE id = $3");
    let update = update.bind(rating::standing(player.rating, player.has_raced()));
    update.bind(can_fall.then_some(player.grows_at)).bind(id).execute(transaction).await.map(drop)
}

impl Store {
    /// Best first, each with their rank if they have raced.
    pub async fn standings(
        &self,
        window: Window,
    ) -> Result<Page<(Option<u32>, Player)>, StoreError> {
        let (standing, id) = window.from.map_or((f64::MAX, 0), |from| (from.key, from.tie));
        let sql = concat!(
            "SELECT ",
            player_columns!(),
            " FROM players WHERE status = 'active' AND (standing, id) {past} ($1, $2) \
             ORDER BY standing {order}, id {order} LIMIT $3"
        );
        let found = query_as::<_, Row>(window.sql(Order::Descending, sql));
        let found = found.bind(standing).bind(id).bind(window.limit()).fetch_all(&self.readers);
        Ok(window.page(self.in_time(found).await?, |row, rank| {
            let player = Player::from(row);
            let (standing, id) = (player.standing, player.id);
            ((player.has_raced().then_some(rank), player), standing, id)
        }))
    }

    /// `None` for one who has no place in the standings.
    pub async fn rank_of(&self, player: &Player) -> Result<Option<u32>, StoreError> {
        if player.status != Status::Active || !player.has_raced() {
            return Ok(None);
        }
        let ahead = query_scalar::<_, i64>(
            "SELECT COUNT(*) FROM players WHERE status = 'active' AND (standing, id) > ($1, $2)",
        );
        let ahead = ahead.bind(player.standing).bind(player.id).fetch_one(&self.readers);
        Ok(Some(self.in_time(ahead).await? as u32 + 1))
    }

    /// Places again those whose standing had run out `by` then, as they had been away for another day.
    pub(super) async fn refresh_standings(&self, by: i64) -> Result<(), StoreError> {
        let due = query_scalar::<_, i64>("SELECT id FROM players WHERE standing_until <= $1");
        let mut due = due.bind(by).fetch_all(&self.readers).await?;
        // In the order in which a race locks its players.
        due.sort_unstable();
        for ids in due.chunks(PLAYERS_A_TRANSACTION) {
            let mut transaction = self.begin_unlimited().await?;
            for id in ids {
                place(&mut transaction, *id).await?;
            }
            transaction.commit().await?;
        }
        Ok(())
    }
}
