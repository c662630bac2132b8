//! Reads a table of points: a centre line, perhaps with widths, or two borders.

use std::borrow::Borrow;

use slipframe_message::{Message, message};
use slipframe_rules::{Decimal, MAX_POINTS, RoadPoint, Scale, TrackError, USUAL_WIDTH_MM};

use super::columns::{self, Column, Columns, Widths};
use super::reading::{Quantity, followed_by};
use crate::import::contents::check_point_count;
use crate::table::{self, Row, TableError};

/// What a column may call the border that each row is on.
const BORDER_LABELS: [[&str; 2]; 2] = [["left", "right"], ["inner", "outer"]];

/// What loggers and spreadsheets write for a place while the receiver has no fix.
const NO_FIX: [&str; 8] = ["", "nan", "null", "none", "na", "n/a", "#n/a", "-"];
/// What a column of its own may say of the longitude and of the latitude. The last two are negative.
const HEMISPHERES: [[&str; 4]; 2] = [["e", "east", "w", "west"], ["n", "north", "s", "south"]];

/// What a CSV file holds.
pub(super) struct Table {
    /// A centre line, or two borders.
    pub lines: Vec<Vec<Spot>>,
    /// Places are a longitude and a latitude, and not metres.
    pub is_degrees: bool,
    /// What each column has been taken for.
    pub reading: Message,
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

/// The header, the row of units under it, and the rest.
fn parts(text: &str) -> Result<([Option<Row>; 2], impl Iterator<Item = Row>), TableError> {
    let (header, rows) = table::read(text, columns::is_header)?;
    let mut rows = rows.peekable();
    // Under its names a logger writes their units, and then perhaps their sources.
    let [units, ..] = [(); 3].map(|()| rows.next_if(|row| header.is_some() && !row.has_numbers()));
    Ok(([header, units], rows))
}

/// All the rows of a track, or evenly spread ones of a long log, whose rows would fill the memory.
/// Also tells whether they are all.
fn sample(rows: impl Iterator<Item = Row>) -> Result<(Vec<Row>, bool), TrackError> {
    let (mut kept, mut stride) = (Vec::new(), 1);
    for (index, row) in rows.enumerate() {
        check_point_count(index + 1)?;
        kept.extend((index % stride == 0).then_some(row));
        // One more than a track's limit may be the first point again.
        if kept.len() > MAX_POINTS + 1 {
            (kept, stride) = (kept.into_iter().step_by(2).collect(), stride * 2);
        }
    }
    Ok((kept, stride == 1))
}

pub(super) fn read(text: &str) -> Result<Table, TrackError> {
    let ([header, units], rows) = parts(text)?;
    let (rows, are_all) = sample(rows)?;
    let first = rows.first().ok_or_else(|| {
        TrackError::new(message!(
            "csv-no-rows",
            "too few points: the file has no rows of numbers (x, y, right width, left width)"
        ))
    })?;
    let has_cones = header.iter().flat_map(Row::names).any(|name| name.starts_with("cone"));
    if has_cones || label_column(&rows, ["blue", "yellow"]).is_some() {
        return Err(TrackError::new(message!(
            "csv-cone-map",
            "this is a cone map, not a lap: give the line between the cones, in driving order"
        )));
    }
    let (columns, reading) = match &header {
        Some(header) => columns::named(header, units.as_ref(), &rows)?,
        None => columns::unnamed(first.row_above(text), &rows)?,
    };
    let sides = BORDER_LABELS.into_iter().find_map(|it| Some((label_column(&rows, it)?, it)));
    let sides = sides.filter(|(column, _)| {
        are_all
            && columns.lines.len() == 1
            && header.is_some()
            && is_in_two_runs_or_pairs(&rows, *column)
    });
    let readers = columns.lines.iter().map(|place| SpotReader::new(&columns, *place, &rows));
    let (mut lines, mut more) = (Vec::new(), None);
    for reader in readers {
        if reader.hemispheres.iter().any(Option::is_some) {
            more = Some(message!(
                "csv-hemispheres",
                "The hemispheres are read from their own columns, though."
            ));
        }
        if let Some((column, labels)) = sides {
            for label in labels {
                let own = rows.iter().filter(|row| row.cell(column).eq_ignore_ascii_case(label));
                lines.push(reader.line(own)?);
            }
            more = Some(message!("csv-two-borders", "The rows are of two borders."));
        } else {
            lines.push(if are_all {
                reader.line(rows.iter())
            } else {
                reader.line(parts(text)?.1)
            }?);
        }
    }
    Ok(Table { lines, is_degrees: columns.is_degrees, reading: followed_by(reading, more) })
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

/// Reads one line's columns.
struct SpotReader<'a> {
    columns: &'a Columns,
    place: [Column; 2],
    /// For each of those, the column that has its hemisphere.
    hemispheres: [Option<usize>; 2],
}

fn is_among(words: &[&str], cell: &str) -> bool {
    words.iter().any(|word| cell.eq_ignore_ascii_case(word))
}

impl<'a> SpotReader<'a> {
    fn new(columns: &'a Columns, place: [Column; 2], rows: &[Row]) -> Self {
        let with_fix = || {
            rows.iter().filter(|row| row.degrees_if_any(place[0].index).is_some_and(|it| it != 0))
        };
        let hemispheres = HEMISPHERES.map(|words| {
            let mut filled = with_fix().next().filter(|_| columns.is_degrees)?.filled_columns();
            let has_only_words = |column: &usize| {
                let cells = with_fix().map(|row| row.cell(*column));
                cells.filter(|cell| !cell.is_empty()).all(|cell| is_among(&words, cell))
            };
            filled.find(has_only_words)
        });
        Self { columns, place, hemispheres }
    }

    fn line(&self, rows: impl Iterator<Item = impl Borrow<Row>>) -> Result<Vec<Spot>, TableError> {
        let (mut rows, mut spots) = (rows.peekable(), Vec::new());
        while let Some(row) = rows.next() {
            let cells = self.place.map(|column| row.borrow().cell(column.index));
            // Each session of a day may begin with the header again.
            let has_no_fix =
                cells.iter().all(|cell| is_among(&NO_FIX, cell)) || !row.borrow().has_numbers();
            // A logger that is switched off stops in mid-row.
            let is_cut = cells.contains(&"") && rows.peek().is_none();
            // One border may have fewer points than the other.
            let is_past_border = self.columns.lines.len() == 2 && cells == [""; 2];
            if !(is_past_border || self.columns.is_degrees && (has_no_fix || is_cut)) {
                spots.push(self.spot(row.borrow())?);
            }
        }
        Ok(spots)
    }

    fn coordinate(&self, row: &Row, axis: usize) -> Result<Decimal, TableError> {
        let Column { index, factor } = self.place[axis];
        let what = Quantity::axes(self.columns.is_degrees)[axis];
        if !self.columns.is_degrees {
            return Ok(row.number(index, what)? * factor);
        }
        let degrees = row.degrees(index, what)? * factor;
        let hemisphere = self.hemispheres[axis].map_or("", |column| row.cell(column));
        let is_negative = is_among(&HEMISPHERES[axis][2..], hemisphere);
        Ok(if is_negative { -degrees.abs() } else { degrees })
    }

    fn spot(&self, row: &Row) -> Result<Spot, TableError> {
        let count = self.columns.count;
        if row.filled_columns().any(|column| column >= count) {
            return Err(row.error(message!(
                "csv-row-too-long",
                "the row has more than the file's {count} columns; decimal commas need semicolons between them",
                count
            )));
        }
        let at = [self.coordinate(row, 0)?, self.coordinate(row, 1)?];
        let number = |column: Column, what| Ok(row.number(column.index, what)? * column.factor);
        let widths = match self.columns.widths {
            Widths::Sides([right, left]) => Widths::Sides([
                number(right, Quantity::RightWidth)?,
                number(left, Quantity::LeftWidth)?,
            ]),
            Widths::Whole(whole) => Widths::Whole(number(whole, Quantity::Width)?),
            Widths::Unstated => Widths::Unstated,
        };
        Ok(Spot { at, widths, line: row.line })
    }
}

impl Table {
    /// The centre line, if the file gives it as it is raced.
    pub fn centre_line(&self, scale: Scale) -> Option<Vec<RoadPoint>> {
        let [line] = &self.lines[..] else { return None };
        (!self.is_degrees).then(|| line.iter().map(|spot| spot.point(scale)).collect())
    }
}
