//! Reading the boards: each player's best lap of a track, ever or within a week.

use sqlx::{query_as, query_scalar};

use super::paging::{Order, Page, Window};
use super::times::RULES;
use super::weeks::Week;
use super::{Store, StoreError};
use crate::tracks;

#[derive(Clone, Copy)]
pub enum Board<'a> {
    /// By its key, under rules that drive as today's do.
    Track(&'a str),
    Week(&'a Week),
}

impl Board<'_> {
    /// What picks its rows: their track, and their rules or their week.
    pub(super) fn keys(&self) -> (&str, i64) {
        match self {
            Self::Track(key) => (key, RULES),
            Self::Week(week) => (&week.track, week.starts_at),
        }
    }
}

/// One statement for either kind of board. Between the two parts stands its table, with the
/// condition that its [`Board::keys`] are `$1` and `$2`.
macro_rules! on_board {
    ($board:expr, $start:expr, $rest:expr) => {
        match $board {
            Board::Track(_) => concat!($start, "times WHERE track = $1 AND rules = $2", $rest),
            Board::Week(_) => {
                concat!($start, "week_times WHERE track = $1 AND starts_at = $2", $rest)
            }
        }
    };
}
pub(super) use on_board;

pub struct BoardEntry {
    pub rank: u32,
    pub player_id: i64,
    pub name: String,
    pub track: String,
    pub track_name: String,
    pub car: String,
    pub lap_ms: u32,
    pub set_at: i64,
    pub race_id: String,
}

type Row = (i64, String, String, String, i64, i64, String, Option<String>);

macro_rules! entries_from {
    () => {
        "SELECT player_id, (SELECT name FROM players WHERE id = player_id), track, car, lap_ms, \
         set_at, race_id, (SELECT title FROM tracks WHERE hash = track) FROM "
    };
}

macro_rules! and_is_active {
    ($rest:literal) => {
        concat!(" AND (SELECT status FROM players WHERE id = player_id) = 'active' ", $rest)
    };
}

fn entry(
    (player_id, name, track, car, lap_ms, set_at, race_id, title): Row,
    rank: u32,
) -> BoardEntry {
    let (track_name, lap_ms) = (tracks::shown_name(&track, title), lap_ms as u32);
    BoardEntry { rank, player_id, name, track, track_name, car, lap_ms, set_at, race_id }
}

impl Store {
    /// Fastest first. Of equal times, the earlier is ahead.
    pub async fn board(
        &self,
        board: Board<'_>,
        window: Window,
    ) -> Result<Page<BoardEntry>, StoreError> {
        let (lap_ms, set_at) = window.from.map_or((0, 0), |from| (from.key as i64, from.tie));
        let sql = on_board!(
            board,
            entries_from!(),
            and_is_active!(
                "AND (lap_ms, set_at) {past} ($3, $4) ORDER BY lap_ms {order}, set_at {order} LIMIT $5"
            )
        );
        let (track, which) = board.keys();
        let found = query_as::<_, Row>(window.sql(Order::Ascending, sql)).bind(track).bind(which);
        let found = found.bind(lap_ms).bind(set_at).bind(window.limit());
        Ok(window.page(self.in_time(found.fetch_all(&self.readers)).await?, |row, rank| {
            let entry = entry(row, rank);
            let (lap_ms, set_at) = (entry.lap_ms.into(), entry.set_at);
            (entry, lap_ms, set_at)
        }))
    }

    pub async fn fastest(&self, board: Board<'_>) -> Result<Option<BoardEntry>, StoreError> {
        Ok(self.board(board, Window::first(1)).await?.rows.pop())
    }

    /// With no ranks, which would each cost a count.
    pub async fn times_of(&self, player: i64) -> Result<Vec<BoardEntry>, StoreError> {
        let found = query_as::<_, Row>(concat!(
            entries_from!(),
            "times WHERE player_id = $1 AND rules = $2",
            and_is_active!("ORDER BY set_at DESC")
        ));
        let found = self.in_time(found.bind(player).bind(RULES).fetch_all(&self.readers)).await?;
        Ok(found.into_iter().map(|row| entry(row, 0)).collect())
    }

    pub async fn own_time(
        &self,
        player: i64,
        board: Board<'_>,
    ) -> Result<Option<BoardEntry>, StoreError> {
        let (track, which) = board.keys();
        let own = query_as(on_board!(board, entries_from!(), and_is_active!("AND player_id = $3")));
        let own = own.bind(track).bind(which).bind(player).fetch_optional(&self.readers);
        let Some(own) = self.in_time(own).await?.map(|row| entry(row, 0)) else { return Ok(None) };
        // The first count needs only the board's index, and few players are banned.
        let counts = [
            on_board!(board, "SELECT COUNT(*) FROM ", " AND (lap_ms, set_at) < ($3, $4)"),
            on_board!(
                board,
                "SELECT COUNT(*) FROM players CROSS JOIN ",
                " AND status = 'banned' AND player_id = id AND (lap_ms, set_at) < ($3, $4)"
            ),
        ];
        let [ahead, banned] = counts.map(|sql| {
            let count = query_scalar::<_, i64>(sql).bind(track).bind(which);
            self.in_time(
                count.bind(i64::from(own.lap_ms)).bind(own.set_at).fetch_one(&self.readers),
            )
        });
        Ok(Some(BoardEntry { rank: (ahead.await? - banned.await?).max(0) as u32 + 1, ..own }))
    }
}
