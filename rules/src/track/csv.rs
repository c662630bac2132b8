//! Reads a centre line from CSV: x, y, and the road's width to the right and to the left.

use super::Scale;
use super::outline::{self, MAX_POINTS, Outline, Point, USUAL_RUN_OFF_MM, USUAL_WIDTH_MM, metres};
use crate::text::table::{self, Row};
use crate::text::{Flaw, quote};

/// A closing step this many times the longest other step is a gap, not a straight.
const OPEN_LOOP_RATIO: i64 = 3;

struct Columns {
    x: usize,
    y: usize,
    widths: Widths,
    /// How many columns a row may fill.
    count: usize,
}

enum Widths {
    Sides { right: usize, left: usize },
    Whole(usize),
    Unstated,
}

pub(super) fn read(text: &str, scale: Scale) -> Result<Outline, Flaw> {
    let (header, rows) =
        table::read(text, |names| axis(names, "x").and(axis(names, "y")).is_some());
    let mut rows = rows.peekable();
    let first = rows.peek().ok_or_else(|| {
        Flaw::new("too few points: the file has no rows of numbers (x, y, right width, left width)")
    })?;
    let columns = match &header {
        Some(header) => named_columns(header)?,
        None => unnamed_columns(first)?,
    };
    let mut points = Vec::new();
    for row in rows {
        // One more than the limit may be the first point again.
        if points.len() > MAX_POINTS {
            return Err(outline::too_many_points());
        }
        points.push(point(&row, &columns, scale)?);
    }
    let gap = open_gap(&points);
    let outline = Outline::new(points, USUAL_RUN_OFF_MM, scale)?;
    gap.map_or(Ok(outline), Err)
}

fn axis(names: &[String], axis: &str) -> Option<usize> {
    let is_unit = |unit| matches!(unit, "" | "m" | "metres" | "meters" | "refm");
    names.iter().position(|name| name.strip_prefix(axis).is_some_and(is_unit))
}

fn named_columns(header: &Row) -> Result<Columns, Flaw> {
    let names = header.names();
    let find = |word: &str| {
        let mut matching = (0..names.len()).filter(|&column| names[column].contains(word));
        match (matching.next(), matching.next()) {
            (Some(one), Some(other)) => {
                let (one, other) = (quote(header.cell(one)), quote(header.cell(other)));
                Err(header.flaw(format!(
                    "{one} and {other} could both be the \"{word}\" column; keep one"
                )))
            }
            (found, _) => Ok(found),
        }
    };
    let widths = match (find("right")?, find("left")?) {
        (Some(right), Some(left)) => Some(Widths::Sides { right, left }),
        (None, None) if header.filled_columns().count() == 2 => Some(Widths::Unstated),
        (None, None) => find("width")?.map(Widths::Whole),
        _ => None,
    };
    let widths = widths.ok_or_else(|| {
        header.flaw(
            "the widths need the columns w_tr_right_m and w_tr_left_m, or one named width; \
             x and y alone give a road 12 m wide",
        )
    })?;
    let [x, y] = ["x", "y"].map(|name| axis(&names, name).expect("a header has both axes"));
    Ok(Columns { x, y, widths, count: names.len() })
}

fn unnamed_columns(first: &Row) -> Result<Columns, Flaw> {
    let (x, y, widths, last) = match first.filled_columns().collect::<Vec<_>>()[..] {
        [x, y] => (x, y, Widths::Unstated, y),
        [x, y, right, left] => (x, y, Widths::Sides { right, left }, left),
        ref others => {
            return Err(first.flaw(format!(
                "{} columns are ambiguous without a header such as x_m,y_m,w_tr_right_m,w_tr_left_m",
                others.len()
            )));
        }
    };
    Ok(Columns { x, y, widths, count: last + 1 })
}

fn point(row: &Row, columns: &Columns, scale: Scale) -> Result<Point, Flaw> {
    if row.filled_columns().any(|column| column >= columns.count) {
        return Err(row.flaw(format!(
            "the row has more than the file's {} columns; decimal commas need semicolons between them",
            columns.count
        )));
    }
    let length = |column, what| row.number(column, what).map(|metres| scale.millimetres(metres));
    let (x, y) = (length(columns.x, "x")?, length(columns.y, "y")?);
    let [right, left] = match columns.widths {
        Widths::Sides { right, left } => {
            [length(right, "the right width")?, length(left, "the left width")?]
        }
        Widths::Whole(whole) => [length(whole, "the width")? / 2; 2],
        Widths::Unstated => [USUAL_WIDTH_MM / 2; 2],
    };
    Ok(Point { x, y, left, right, line: row.line })
}

fn open_gap(points: &[Point]) -> Option<Flaw> {
    let (first, last) = (points.first()?, points.last()?);
    let longest_step = points.windows(2).map(|pair| pair[0].distance(&pair[1])).max()?;
    let gap = last.distance(first);
    (gap > OPEN_LOOP_RATIO * longest_step && gap > last.left + last.right).then(|| {
        let (gap, step) = (metres(gap), metres(longest_step));
        let cause = format!("the loop is open: the last point is {gap} from the first, and no other step is over {step}");
        Flaw::at(last.line, cause)
    })
}
