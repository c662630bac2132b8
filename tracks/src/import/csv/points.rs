//! Reads a table of points: a centre line, perhaps with widths, or two borders.

use slipframe_rules::{Decimal, MAX_POINTS, RoadPoint, Scale, TrackError, USUAL_WIDTH_MM};

use super::columns::{self, Column, Columns, Widths};
use crate::table::{self, Row, TableError};

/// What a column may call the border that each row is on.
const BORDER_LABELS: [[&str; 2]; 2] = [["left", "right"], ["inner", "outer"]];

/// What a CSV file holds.
pub(super) struct Table {
    /// A centre line, or two borders.
    pub lines: Vec<Vec<Spot>>,
    /// Places are a longitude and a latitude, and not metres.
    pub is_degrees: bool,
    /// What each column has been taken for.
    pub reading: String,
}

/// One row of a line.
#[derive(Clone, Copy, Debug)]
pub(super) struct Spot {
    /// Eastwards and northwards.
    pub at: [Decimal; 2],
    /// In metres.
    pub widths: Widths<Decimal>,
    /// Of the file.
    pub line: u32,
}

impl Spot {
    /// In millimetres. Its place is of no use if it is in degrees.
    fn point(&self, scale: Scale) -> RoadPoint {
        let [x, y] = self.at.map(|metres| scale.millimetres(metres));
        let [right, left] = match self.widths {
            Widths::Sides(sides) => sides.map(|metres| scale.millimetres(metres)),
            Widths::Whole(whole) => [scale.millimetres(whole) / 2; 2],
            Widths::Unstated => [USUAL_WIDTH_MM / 2; 2],
        };
        RoadPoint { x, y, left, right, line: self.line }
    }
}

pub(super) fn read(text: &str) -> Result<Table, TrackError> {
    let (header, rows) = table::read(text, columns::is_header)?;
    let mut rows = rows.peekable();
    // Under its names a logger writes their units, and then perhaps their sources.
    let [units, ..] = [(); 3].map(|()| rows.next_if(|row| header.is_some() && !row.has_numbers()));
    // One more than the limit may be the first point again.
    let rows: Vec<_> = rows.take(MAX_POINTS + 2).collect();
    if rows.len() > MAX_POINTS + 1 {
        return Err(TrackError::too_many_points());
    }
    let first = rows.first().ok_or_else(|| {
        TrackError::new(
            "too few points: the file has no rows of numbers (x, y, right width, left width)",
        )
    })?;
    let has_cones = header.iter().flat_map(Row::names).any(|name| name.starts_with("cone"));
    if has_cones || label_column(&rows, ["blue", "yellow"]).is_some() {
        return Err(TrackError::new(
            "this is a cone map, not a lap: give the line between the cones, in driving order",
        ));
    }
    let columns = match &header {
        Some(header) => columns::named(header, units.as_ref(), &rows)?,
        None => columns::unnamed(first.row_above(text), &rows)?,
    };
    let sides = BORDER_LABELS.into_iter().find_map(|it| Some((label_column(&rows, it)?, it)));
    let (lines, more) = match sides.filter(|_| columns.lines.len() == 1 && header.is_some()) {
        Some((column, labels)) if is_in_two_runs_or_pairs(&rows, column) => {
            let border = |label| {
                let own = rows.iter().filter(|row| row.cell(column).eq_ignore_ascii_case(label));
                line(own, &columns, columns.lines[0])
            };
            (labels.into_iter().map(border).collect(), " The rows are of two borders.")
        }
        _ => {
            let lines = columns.lines.iter().map(|place| line(rows.iter(), &columns, *place));
            (lines.collect::<Result<_, _>>(), "")
        }
    };
    Ok(Table { lines: lines?, is_degrees: columns.is_degrees, reading: columns.reading + more })
}

/// A column that has both labels.
fn label_column(rows: &[Row], labels: [&str; 2]) -> Option<usize> {
    let is = |row: &Row, column, label| row.cell(column).eq_ignore_ascii_case(label);
    let seen =
        rows.iter().find_map(|row| row.filled_columns().find(|at| is(row, *at, labels[0])))?;
    rows.iter().any(|row| is(row, seen, labels[1])).then_some(seen)
}

/// A centre line can have a column of its corners' directions, which changes now and then.
fn is_in_two_runs_or_pairs(rows: &[Row], column: usize) -> bool {
    let runs = rows.chunk_by(|one, next| one.cell(column) == next.cell(column)).count();
    runs <= 3 || runs == rows.len()
}

fn line<'a>(
    rows: impl Iterator<Item = &'a Row>,
    columns: &Columns,
    place: [Column; 2],
) -> Result<Vec<Spot>, TableError> {
    // One border may have fewer points than the other, and a receiver may have no fix.
    let may_lack = columns.lines.len() == 2 || columns.is_degrees;
    let rows =
        rows.filter(|row| !(may_lack && place.iter().all(|it| row.cell(it.index).is_empty())));
    rows.map(|row| spot(row, columns, place)).collect()
}

fn spot(row: &Row, columns: &Columns, [x, y]: [Column; 2]) -> Result<Spot, TableError> {
    if row.filled_columns().any(|column| column >= columns.count) {
        return Err(row.error(format!(
            "the row has more than the file's {} columns; decimal commas need semicolons between them",
            columns.count
        )));
    }
    let number = |column: Column, what| Ok(row.number(column.index, what)? * column.factor);
    let names = if columns.is_degrees { ["the longitude", "the latitude"] } else { ["x", "y"] };
    let at = [number(x, names[0])?, number(y, names[1])?];
    let widths = match columns.widths {
        Widths::Sides([right, left]) => {
            Widths::Sides([number(right, "the right width")?, number(left, "the left width")?])
        }
        Widths::Whole(whole) => Widths::Whole(number(whole, "the width")?),
        Widths::Unstated => Widths::Unstated,
    };
    Ok(Spot { at, widths, line: row.line })
}

impl Table {
    /// The centre line, if the file gives it as it is raced.
    pub fn centre_line(&self, scale: Scale) -> Option<Vec<RoadPoint>> {
        let [line] = &self.lines[..] else { return None };
        (!self.is_degrees).then(|| line.iter().map(|spot| spot.point(scale)).collect())
    }
}
