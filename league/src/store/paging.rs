//! Lists a page at a time. A page begins after a row and not at a number, so a late one costs no
//! more than the first.

const MAX_ROWS: u32 = 200;

/// The last row of the page before.
#[derive(Clone, Copy)]
pub(super) struct Cursor {
    /// What the list is sorted by, and what breaks its ties.
    pub key: f64,
    pub tie: i64,
    rank: u32,
}

#[derive(Clone, Copy)]
pub struct Window {
    rows: u32,
    pub(super) after: Option<Cursor>,
}

pub struct Page<T> {
    pub rows: Vec<T>,
    /// Safe in a URL.
    pub next: Option<String>,
}

impl Window {
    pub fn first(rows: u32) -> Self {
        Self { rows, after: None }
    }

    pub fn new(rows: u32, after: Option<&str>) -> Result<Self, String> {
        if !(1..=MAX_ROWS).contains(&rows) {
            return Err(format!("`limit` goes from 1 to {MAX_ROWS}"));
        }
        let read = |text: &str| {
            let [key, tie, rank] = text.split('_').collect::<Vec<_>>().try_into().ok()?;
            let key = key.parse().ok().filter(|key: &f64| key.is_finite())?;
            Some(Cursor { key, tie: tie.parse().ok()?, rank: rank.parse().ok()? })
        };
        let after = after.map(|text| read(text).ok_or("`after` is not the `next` of any page"));
        Ok(Self { rows, after: after.transpose()? })
    }

    /// One more than is shown, which tells whether there is another page.
    pub(super) fn limit(self) -> i64 {
        i64::from(self.rows) + 1
    }

    /// `read` is given each row and its rank, and also returns the row's key and tie-break.
    pub(super) fn page<R, T>(
        self,
        found: Vec<R>,
        read: impl Fn(R, u32) -> (T, f64, i64),
    ) -> Page<T> {
        let has_more = found.len() > self.rows as usize;
        let (mut rank, mut next) = (self.after.map_or(0, |after| after.rank), None);
        let rows = found.into_iter().take(self.rows as usize).map(|row| {
            rank = rank.saturating_add(1);
            let (row, key, tie) = read(row, rank);
            next = Some((key, tie, rank));
            row
        });
        let rows = rows.collect();
        Page {
            rows,
            next: next.filter(|_| has_more).map(|(key, tie, rank)| format!("{key}_{tie}_{rank}")),
        }
    }
}
