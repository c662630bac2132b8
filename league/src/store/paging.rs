//! Lists a page at a time. A page begins beside a row and not at a number, so a late one costs no
//! more than the first.

use std::fmt;

use sqlx::AssertSqlSafe;

pub const MAX_ROWS: u32 = 200;

/// A row at the edge of a neighbouring page.
#[derive(Clone, Copy)]
pub(super) struct Cursor {
    /// What the list is sorted by, and what breaks its ties.
    pub key: f64,
    pub tie: i64,
    rank: u32,
}

impl Cursor {
    fn read(text: &str) -> Option<Self> {
        let [key, tie, rank] = text.split('_').collect::<Vec<_>>().try_into().ok()?;
        let key = key.parse().ok().filter(|key: &f64| key.is_finite())?;
        Some(Self { key, tie: tie.parse().ok()?, rank: rank.parse().ok()? })
    }
}

impl fmt::Display for Cursor {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}_{}_{}", self.key, self.tie, self.rank)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Order {
    Ascending,
    Descending,
}

#[derive(Clone, Copy)]
pub struct Window {
    rows: u32,
    pub(super) from: Option<Cursor>,
    /// The page ends just before `from`.
    is_backward: bool,
}

pub struct Page<T> {
    pub rows: Vec<T>,
    /// Both are safe in a URL.
    pub previous: Option<String>,
    pub next: Option<String>,
    pub window: Window,
}

impl<T> Page<T> {
    pub fn whole(rows: Vec<T>) -> Self {
        Self { rows, previous: None, next: None, window: Window::first(MAX_ROWS) }
    }

    /// The list may well have rows, but none here.
    pub fn is_past_the_end(&self) -> bool {
        self.rows.is_empty() && self.window.from.is_some()
    }

    pub fn with_rows<U>(self, rows: Vec<U>) -> Page<U> {
        Page { rows, previous: self.previous, next: self.next, window: self.window }
    }
}

impl Window {
    pub fn first(rows: u32) -> Self {
        Self { rows, from: None, is_backward: false }
    }

    pub fn new(rows: u32, after: Option<&str>) -> Result<Self, String> {
        let read = |text| Cursor::read(text).ok_or("`after` is not the `next` of any page");
        Ok(Self { from: after.map(read).transpose()?, ..Self::first(rows) })
    }

    pub fn before(rows: u32, previous: &str) -> Result<Self, String> {
        let from = Cursor::read(previous).ok_or("`before` is not the start of any page")?;
        Ok(Self { rows, from: Some(from), is_backward: true })
    }

    pub fn rows(self) -> u32 {
        self.rows
    }

    /// One more than is shown, which tells whether there is another page.
    pub(super) fn limit(self) -> i64 {
        i64::from(self.rows) + 1
    }

    /// For a list that is sorted by a time alone, newest first.
    pub(super) fn time(self) -> i64 {
        self.from.map_or(i64::MAX, |from| from.tie)
    }

    /// Fills in `{past}`, which compares a row with the cursor, and `{order}`.
    pub(super) fn sql(self, order: Order, query: &'static str) -> AssertSqlSafe<String> {
        let rises = (order == Order::Ascending) != self.is_backward;
        let (past, order) = if rises { (">", "ASC") } else { ("<", "DESC") };
        AssertSqlSafe(query.replace("{past}", past).replace("{order}", order))
    }

    /// `read` is given each row and its rank, and also returns the row's key and tie-break.
    pub(super) fn page<R, T>(
        self,
        mut found: Vec<R>,
        read: impl Fn(R, u32) -> (T, f64, i64),
    ) -> Page<T> {
        let has_more = found.len() > self.rows as usize;
        found.truncate(self.rows as usize);
        let edge = self.from.map_or(0, |from| from.rank);
        let (mut rank, has_previous, has_next) = if self.is_backward {
            found.reverse();
            (if has_more { edge.saturating_sub(self.rows + 1) } else { 0 }, has_more, true)
        } else {
            (edge, self.from.is_some(), has_more)
        };
        let placed = found.into_iter().map(|row| {
            rank = rank.saturating_add(1);
            let (row, key, tie) = read(row, rank);
            (row, Cursor { key, tie, rank })
        });
        let (rows, cursors): (Vec<_>, Vec<_>) = placed.unzip();
        Page {
            rows,
            previous: cursors.first().filter(|_| has_previous).map(Cursor::to_string),
            next: cursors.last().filter(|_| has_next).map(Cursor::to_string),
            window: self,
        }
    }
}
