//! Decides which of a table's columns hold the track.

use slipframe_message::{Message, ToValue, Value, message};
use slipframe_rules::Decimal;

use super::column_names::{self as names, Axis, Role};
use super::reading::{Quantity, followed_by, listed};
use crate::table::{Row, TableError, quote};

const USUAL_HEADER: &str = "x_m,y_m,w_tr_right_m,w_tr_left_m";
/// A circuit spans fewer degrees than this, and far more metres.
const MAX_SPAN_DEGREES: Decimal = Decimal::lit("0.3");
/// Far more than any logger writes. Looking a name up is slow, so later columns are ignored.
const MAX_NAMES: usize = 4096;
const MAX_TOLD_UNUSED: usize = 8;

#[derive(Clone, Copy)]
pub(super) struct Column {
    pub index: usize,
    /// Gives metres or degrees.
    pub factor: Decimal,
}

/// How wide a road is at one point, or which columns say so.
#[derive(Clone, Copy, Debug)]
pub(super) enum Widths<T> {
    /// To the right and to the left.
    Sides([T; 2]),
    /// From edge to edge.
    Whole(T),
    /// The usual width.
    Unstated,
}

pub(super) struct Columns {
    /// x and y, of the centre line or of each border.
    pub lines: Vec<[Column; 2]>,
    pub is_degrees: bool,
    pub widths: Widths<Column>,
    /// How many columns a row may fill.
    pub count: usize,
}

fn plain(index: usize) -> Column {
    Column { index, factor: Decimal::ONE }
}

/// Of the cells that are numbers, but for rows where all of `place` is 0, as it is before a
/// receiver has a fix.
fn range(rows: &[Row], column: Column, place: &[Column]) -> Option<[Decimal; 2]> {
    let number = |row: &Row, column: Column| row.degrees_if_any(column.index);
    let has_fix = |row: &&Row| place.iter().filter_map(|it| number(row, *it)).any(|it| it != 0);
    let values = rows.iter().filter(has_fix).filter_map(|row| number(row, column));
    let ranges = values.map(|value| [value * column.factor; 2]);
    ranges.reduce(|all, one| [all[0].min(one[0]), all[1].max(one[1])])
}

fn span(rows: &[Row], column: Column) -> Decimal {
    range(rows, column, &[column]).map_or(Decimal::ZERO, |[low, high]| high - low)
}

fn could_be_degrees(rows: &[Row], place @ [longitude, latitude]: [Column; 2]) -> bool {
    let fits = |column, limit: i32| {
        range(rows, column, &place).filter(|[low, high]| {
            *high - *low < MAX_SPAN_DEGREES && low.abs().max(high.abs()) <= limit
        })
    };
    // A drawing of under a metre lies about the origin, where the Earth has only sea.
    let both = fits(longitude, 360).zip(fits(latitude, 90));
    both.is_some_and(|(east, north)| east[0].abs().max(north[0].abs()) > 1)
}

pub(super) fn is_header(cells: &[String]) -> bool {
    let roles: Vec<_> =
        cells.iter().take(MAX_NAMES).filter_map(|name| Some(names::meaning(name)?.role)).collect();
    let has = |axes: [Axis; 2], line| axes.iter().all(|it| roles.contains(&Role::Place(*it, line)));
    [[Axis::X, Axis::Y], [Axis::X, Axis::Z], [Axis::Longitude, Axis::Latitude]]
        .into_iter()
        .any(|axes| has(axes, None) || has(axes, Some(0)) && has(axes, Some(1)))
}

struct Header<'a> {
    row: &'a Row,
    known: Vec<(usize, Role, Option<Decimal>)>,
    rows: &'a [Row],
}

impl Header<'_> {
    fn name(&self, column: Column) -> String {
        quote(self.row.cell(column.index).trim_start_matches(['#', ' ']))
    }

    fn all(&self, role: Role, usual: Decimal) -> impl Iterator<Item = Column> {
        let matching = self.known.iter().filter(move |known| known.1 == role);
        matching.map(move |&(index, _, unit)| Column { index, factor: unit.unwrap_or(usual) })
    }

    /// Of several, the one with the plainest name.
    fn place(&self, axis: Axis, line: Option<usize>) -> Option<Column> {
        let names = self.row.names();
        let is_wordy = |column: &Column| {
            let unit = names[column.index].strip_prefix(['x', 'y', 'z']);
            !matches!(unit, Some("" | "m" | "metres" | "meters" | "refm"))
        };
        self.all(Role::Place(axis, line), Decimal::ONE).min_by_key(is_wordy)
    }

    /// In a game's telemetry y is often the height. Then z runs south, as a map is seen from above.
    fn flat(&self, line: Option<usize>) -> Option<[Column; 2]> {
        let [x, y, z] = [Axis::X, Axis::Y, Axis::Z].map(|axis| self.place(axis, line));
        let is_map = |z: &Column| y.is_none_or(|y| span(self.rows, *z) > span(self.rows, y) * 2);
        let south = z.filter(is_map).map(|z| Column { factor: -z.factor, ..z });
        Some([x?, south.or(y)?])
    }

    fn angles(&self, line: Option<usize>) -> Option<[Column; 2]> {
        // "Lat" and "Long" may also be accelerations, which span far more than a circuit's degrees.
        let narrowest = |axis| {
            self.all(Role::Place(axis, line), Decimal::ONE).min_by_key(|it| span(self.rows, *it))
        };
        Some([narrowest(Axis::Longitude)?, narrowest(Axis::Latitude)?])
    }

    fn width(&self, role: Role, usual: Decimal) -> Result<Option<Column>, TableError> {
        match self.all(role, usual).collect::<Vec<_>>()[..] {
            [one, other, ..] => Err(self.row.error(message!(
                "csv-width-twice",
                "{one} and {other} could both be the same width; keep one",
                one = self.name(one),
                other = self.name(other)
            ))),
            ref found => Ok(found.first().copied()),
        }
    }

    /// Those that name no unit have that of x.
    fn widths(&self, unit: Decimal) -> Result<Widths<Column>, TableError> {
        match [self.width(Role::RightWidth, unit)?, self.width(Role::LeftWidth, unit)?] {
            [Some(right), Some(left)] => Ok(Widths::Sides([right, left])),
            [Some(one), None] | [None, Some(one)] => Err(self.row.error(message!(
                "csv-one-side-only",
                "{column} is the width to one side, and the other's is missing",
                column = self.name(one)
            ))),
            [None, None] => Ok(match self.width(Role::Width, unit)? {
                Some(whole) => Widths::Whole(whole),
                None => (self.width(Role::HalfWidth, unit)?)
                    .map_or_else(|| self.likely_widths(unit), |half| Widths::Sides([half; 2])),
            }),
        }
    }

    /// Columns such as `w_trk_left` or `circuit_width`, if there is no other that they could be.
    fn likely_widths(&self, unit: Decimal) -> Widths<Column> {
        let cells = self.row.names();
        let only = |word: &str| {
            let is_likely =
                |at: &usize| cells[*at].contains(word) && !names::is_no_width(&cells[*at]);
            let [index] = (0..cells.len()).filter(is_likely).collect::<Vec<_>>()[..] else {
                return None;
            };
            let column = Column { index, factor: unit };
            range(self.rows, column, &[column])
                .is_some_and(|[low, high]| low > 0 && high <= 60)
                .then_some(column)
        };
        match only("right").zip(only("left")) {
            Some(sides) => Widths::Sides(sides.into()),
            None => only("width").map_or(Widths::Unstated, Widths::Whole),
        }
    }
}

/// Also tells what each column has been taken for. `units` is a row of them under the header.
pub(super) fn named(
    row: &Row,
    units: Option<&Row>,
    rows: &[Row],
) -> Result<(Columns, Message), TableError> {
    let (cells, units) = (row.names(), units.map(Row::names).unwrap_or_default());
    let known = cells.iter().take(MAX_NAMES).enumerate().filter_map(|(index, name)| {
        let meaning = names::meaning(name)?;
        Some((index, meaning.role, meaning.unit.or_else(|| names::unit(units.get(index)?))))
    });
    let mut header = Header { row, known: known.collect(), rows };
    // FastF1's telemetry, whose places are in tenths of a metre.
    if ["sessiontime", "status", "source", "x"].iter().all(|name| cells.iter().any(|it| it == name))
    {
        header.known.iter_mut().for_each(|(_, _, unit)| *unit = Some(Decimal::lit("0.1")));
    }
    let has_widths = !matches!(header.widths(Decimal::ONE), Ok(Widths::Unstated));
    let borders = |find: fn(&Header, Option<usize>) -> Option<[Column; 2]>| {
        let both = find(&header, Some(0)).zip(find(&header, Some(1))).map(<[_; 2]>::from);
        // With no widths beside it, a third line is a racing line.
        let centre = find(&header, None).filter(|_| has_widths || both.is_none());
        centre.map(|centre| vec![centre]).or(both.map(Vec::from))
    };
    let (flat, angles) = (borders(|it, line| it.flat(line)), borders(|it, line| it.angles(line)));
    // Beside a true latitude, x and y are as often a logger's accelerations. A survey has widths.
    let is_log = |angles: &Vec<_>| !has_widths && could_be_degrees(rows, angles[0]);
    let (lines, is_degrees) = match (flat, angles) {
        (_, Some(angles)) if is_log(&angles) => (angles, true),
        (Some(flat), _) => {
            let is_degrees = flat[0][0].factor == 1 && could_be_degrees(rows, flat[0]);
            (flat, is_degrees)
        }
        (None, angles) => (angles.expect("a header has a pair of axes"), true),
    };
    let unit = if is_degrees { Decimal::ONE } else { lines[0][0].factor };
    let widths = if lines.len() == 2 { Widths::Unstated } else { header.widths(unit)? };
    let columns = Columns { lines, is_degrees, widths, count: cells.len() };
    let reading = columns.reading(row, |column| header.name(column).to_value());
    Ok((columns, reading))
}

/// As [`named`]. `above` is the row over the first, which may be names that we do not know.
pub(super) fn unnamed(above: Option<Row>, rows: &[Row]) -> Result<(Columns, Message), TableError> {
    let first = &rows[0];
    let filled: Vec<_> = first.filled_columns().collect();
    let is_telling =
        |name: &String| names::is_another_thing(name) || names::meaning(name).is_some();
    let header = above.filter(|row| {
        let could_be_title = row.is_split_at_spaces() && !row.names().iter().all(is_telling);
        row.filled_columns().eq(filled.iter().copied()) && !row.has_numbers() && !could_be_title
    });
    let cells = header.as_ref().map(Row::names).unwrap_or_default();
    let role = |index: usize| Some(names::meaning(cells.get(index)?)?.role);
    let could_be = |index: usize, axis| match role(index) {
        Some(role) => role == Role::Place(axis, None),
        None => !cells.get(index).is_some_and(|name| names::is_another_thing(name)),
    };
    let is_width = |index: usize, side| match role(index) {
        Some(role) => role == side,
        None => cells.get(index).is_none_or(|it| !names::is_no_width(it) && !is_telling(it)),
    };
    let (x, y, widths) = match (&filled[..], &header) {
        (&[x, y] | &[x, y, _, _], _) if could_be(x, Axis::X) && could_be(y, Axis::Y) => {
            let widths = match filled[2..] {
                [right, left]
                    if is_width(right, Role::RightWidth) && is_width(left, Role::LeftWidth) =>
                {
                    Widths::Sides([right, left].map(plain))
                }
                [left, right]
                    if is_width(right, Role::RightWidth) && is_width(left, Role::LeftWidth) =>
                {
                    Widths::Sides([right, left].map(plain))
                }
                _ => Widths::Unstated,
            };
            (plain(x), plain(y), widths)
        }
        (_, Some(header)) => {
            return Err(header.error(message!(
                "csv-no-axes",
                "no two columns are named x and y, easting and northing, or latitude and longitude"
            )));
        }
        (_, None) => {
            let count = filled.len();
            return Err(first.error(message!(
                "csv-needs-header",
                "{count} columns are ambiguous without a header such as {header}",
                count,
                header = USUAL_HEADER
            )));
        }
    };
    let mut orders = [[y, x], [x, y]].into_iter().filter(|pair| could_be_degrees(rows, *pair));
    let (angles, None) = (orders.next(), orders.next()) else {
        return Err(first.error(message!(
            "csv-degrees-order",
            "these are degrees, but in which order? Put lat,lon or lon,lat on a line above them"
        )));
    };
    let columns = Columns {
        lines: vec![angles.unwrap_or([x, y])],
        is_degrees: angles.is_some(),
        widths: if angles.is_some() { Widths::Unstated } else { widths },
        count: filled[filled.len() - 1] + 1,
    };
    let name = |it: Column| message!("csv-column-number", "column {number}", number = it.index + 1);
    let reading = columns.reading(first, |column| name(column).to_value());
    Ok((columns, reading))
}

impl Columns {
    fn reading(&self, row: &Row, name: impl Fn(Column) -> Value) -> Message {
        let mut uses = Vec::new();
        for (number, line) in self.lines.iter().enumerate() {
            let border = (self.lines.len() == 2).then_some(number);
            let axes = line.iter().zip(Quantity::axes(self.is_degrees));
            uses.extend(axes.map(|(column, axis)| (*column, axis, border)));
        }
        match self.widths {
            Widths::Sides([right, left]) => {
                uses.extend([
                    (right, Quantity::RightWidth, None),
                    (left, Quantity::LeftWidth, None),
                ]);
            }
            Widths::Whole(whole) => uses.push((whole, Quantity::Width, None)),
            Widths::Unstated => {}
        }
        let told = uses.iter().map(|&(it, what, border)| use_of(name(it), it.factor, what, border));
        let list = listed(told).expect("a table has a pair of axes");
        let reading = message!("csv-columns", "Columns: {list}.", list);
        let no_width = (matches!(self.widths, Widths::Unstated) && self.lines.len() == 1)
            .then(|| message!("csv-no-width", "None is a width, so the road is 12 m wide."));
        let unused = row.filled_columns().filter(|at| uses.iter().all(|it| it.0.index != *at));
        let ignored = ignored(unused.map(|index| name(plain(index))));
        followed_by(followed_by(reading, no_width), ignored)
    }
}

fn use_of(mut column: Value, factor: Decimal, what: Quantity, border: Option<usize>) -> Message {
    if factor != 1 {
        let factor = format!("{factor:.7}");
        let factor = Value::Decimal(factor.trim_end_matches('0').trim_end_matches('.').to_owned());
        column = message!("csv-column-times", "{column} times {factor}", column, factor).to_value();
    }
    match border {
        None => message!("csv-use", "{column} is {what}", column, what),
        Some(0) => message!("csv-use-one-border", "{column} is {what} of one border", column, what),
        Some(_) => {
            message!("csv-use-other-border", "{column} is {what} of the other", column, what)
        }
    }
}

fn ignored(mut columns: impl Iterator<Item = Value>) -> Option<Message> {
    let list = listed(columns.by_ref().take(MAX_TOLD_UNUSED))?;
    Some(match columns.next() {
        None => message!("csv-ignored", "Ignored: {list}.", list),
        Some(_) => message!("csv-ignored-and-more", "Ignored: {list} and more.", list),
    })
}
