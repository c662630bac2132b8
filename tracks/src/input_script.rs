//! Both players' inputs as CSV, to export from a replay or to write by hand.

use std::fmt::{Display, Write};

use slipframe_message::Message;
use slipframe_rules::{QuantizedInput, RaceState};

use crate::table::{self, Row, TableError, number, quote};

type Button =
    (&'static str, fn(QuantizedInput) -> bool, fn(QuantizedInput, bool) -> QuantizedInput);

const BUTTONS: [Button; 8] = [
    ("throttle", QuantizedInput::throttle, QuantizedInput::with_throttle),
    ("brake", QuantizedInput::brake, QuantizedInput::with_brake),
    ("handbrake", QuantizedInput::handbrake, QuantizedInput::with_handbrake),
    ("boost", QuantizedInput::boost, QuantizedInput::with_boost),
    ("fire", QuantizedInput::fire, QuantizedInput::with_fire),
    ("respawn", QuantizedInput::respawn, QuantizedInput::with_respawn),
    ("resign", QuantizedInput::resigns, QuantizedInput::with_resign),
    ("apart", QuantizedInput::apart, QuantizedInput::with_apart),
];
const APART: usize = 7;
/// A file with no header needs an export's columns before `stop`. Later ones came with rules 2.
const COLUMNS_NEEDED: usize = 17;

const ON: [&str; 4] = ["1", "true", "yes", "x"];

#[derive(Clone, Copy, PartialEq)]
enum Column {
    Frame,
    Steer { seat: usize },
    Button { seat: usize, button: usize },
    Stop,
}

impl Column {
    /// Every column, in the order of an export.
    fn all() -> impl Iterator<Item = Self> {
        let player = |seat| {
            let buttons = (0..APART).map(move |button| Self::Button { seat, button });
            [Self::Steer { seat }].into_iter().chain(buttons)
        };
        let apart = [0, 1].map(|seat| Self::Button { seat, button: APART });
        [Self::Frame].into_iter().chain(player(0)).chain(player(1)).chain([Self::Stop]).chain(apart)
    }

    fn name(self) -> String {
        match self {
            Self::Frame => "frame".into(),
            Self::Steer { seat } => format!("p{}_steer", seat + 1),
            Self::Button { seat, button } => format!("p{}_{}", seat + 1, BUTTONS[button].0),
            Self::Stop => "stop".into(),
        }
    }

    /// A control with no player in front is the first player's.
    fn named(name: &str) -> Option<Self> {
        let spellings = [name.replace("player", "p"), format!("p1{name}")];
        Self::all().find(|column| spellings.contains(&column.name().replace('_', "")))
    }
}

/// The inputs of a race, read from CSV. Each row holds until the next.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InputScript {
    rows: Vec<(u32, [QuantizedInput; 2])>,
    stop_frame: Option<u32>,
}

impl InputScript {
    /// The largest file to read for [`Self::parse`].
    pub const MAX_FILE_BYTES: usize = 64 << 20;

    /// Reads a file with a `frame` column and any of the columns that [`Self::to_csv`] writes.
    pub fn parse(text: &str) -> Result<Self, TableError> {
        let is_header = |names: &[String]| {
            names.iter().filter_map(|name| Column::named(name)).nth(1).is_some()
                || names.first().is_some_and(|name| name == "frame")
        };
        let (header, rows) = table::read(text, is_header)?;
        let mut rows = rows.peekable();
        let first = rows
            .peek()
            .ok_or_else(|| TableError::at(0, Message::quoting("the file has no rows of inputs")))?;
        let columns = match &header {
            Some(header) => named_columns(header)?,
            None => unnamed_columns(first)?,
        };
        let names = header.as_ref().map(Row::names);
        let width = names.as_ref().map_or(columns.len(), Vec::len);
        let unknown = unknown_columns(&names.unwrap_or_default());
        let mut script = Self { rows: Vec::new(), stop_frame: None };
        let frames =
            columns.iter().find(|(_, column)| *column == Column::Frame).map_or(0, |it| it.0);
        let is_grouped = table::groups_thousands(table::read(text, is_header)?.1, frames);
        for row in rows {
            let row = if is_grouped { row.without_marks_in(frames) } else { row };
            if row.filled_columns().any(|index| index >= width) {
                return Err(refusal(
                    &row,
                    format!("the row has more than the file's {width} columns"),
                ));
            }
            if let Some(header) = &header {
                refuse_misspelt_controls(header, &row, &unknown)?;
            }
            script.push(&row, &columns)?;
        }
        Ok(script)
    }

    /// The inputs that take a state whose frame count is `frame` to the next.
    pub fn inputs_at(&self, frame: u32) -> [QuantizedInput; 2] {
        let started = &self.rows[..self.rows.partition_point(|&(from, _)| from <= frame)];
        started.last().map(|&(_, inputs)| inputs).unwrap_or_default()
    }

    /// The frame of the last row.
    pub fn last_frame(&self) -> u32 {
        self.rows.last().map_or(0, |&(frame, _)| frame)
    }

    /// After how many frames the run ends, if the file says so.
    pub fn stop_frame(&self) -> Option<u32> {
        self.stop_frame
    }

    /// Writes a row for the first frame, the last, and each on which an input changes. With
    /// `stop`, one more row says that the run ends there.
    pub fn to_csv(inputs: &[[QuantizedInput; 2]], stop: bool) -> String {
        let mut csv = Column::all().map(Column::name).collect::<Vec<_>>().join(",");
        let mut write_row = |frame: usize, inputs: [QuantizedInput; 2], stops: bool| {
            for column in Column::all() {
                let written = match column {
                    Column::Frame => write!(csv, "\n{frame}"),
                    Column::Steer { seat } => write!(csv, ",{}", inputs[seat].steer()),
                    Column::Button { seat, button } => {
                        write!(csv, ",{}", u8::from(BUTTONS[button].1(inputs[seat])))
                    }
                    Column::Stop => write!(csv, ",{}", u8::from(stops)),
                };
                written.expect("writing to a string cannot fail");
            }
        };
        for (frame, &pair) in inputs.iter().enumerate() {
            if frame == 0 || frame + 1 == inputs.len() || pair != inputs[frame - 1] {
                write_row(frame, pair, false);
            }
        }
        if stop || inputs.is_empty() {
            write_row(inputs.len(), Default::default(), stop);
        }
        csv + "\n"
    }

    fn push(&mut self, row: &Row, columns: &[(usize, Column)]) -> Result<(), TableError> {
        if let Some(frame) = self.stop_frame {
            return Err(refusal(row, format!("the run has already stopped, at frame {frame}")));
        }
        let (mut frame, mut stops) = (0, false);
        let mut inputs = [QuantizedInput::default(); 2];
        for &(index, column) in columns {
            let whole = |low, high| whole_number(row, index, column, low, high);
            match column {
                Column::Frame => frame = whole(0, RaceState::MAX_FRAMES.into())? as u32,
                Column::Steer { seat } => {
                    let lock = i64::from(QuantizedInput::MAX_STEER);
                    inputs[seat] = inputs[seat].with_steer(whole(-lock, lock)? as i8);
                }
                Column::Button { seat, button } => {
                    inputs[seat] = BUTTONS[button].2(inputs[seat], whole(0, 1)? == 1);
                }
                Column::Stop => stops = whole(0, 1)? == 1,
            }
        }
        if let Some((before, _)) = self.rows.last().filter(|(before, _)| *before >= frame) {
            return Err(refusal(
                row,
                format!("frame {frame} follows frame {before}; frames must rise"),
            ));
        }
        self.rows.push((frame, inputs));
        self.stop_frame = stops.then_some(frame);
        Ok(())
    }
}

/// Only the lab reads input files, so nothing translates what is wrong with one.
fn refusal(row: &Row, cause: impl Display) -> TableError {
    row.error(Message::quoting(cause))
}

fn named_columns(header: &Row) -> Result<Vec<(usize, Column)>, TableError> {
    let mut columns: Vec<(usize, Column)> = Vec::new();
    for (index, name) in header.names().iter().enumerate() {
        let cell = quote(header.cell(index));
        match Column::named(name) {
            Some(column) if columns.iter().any(|&(_, seen)| seen == column) => {
                return Err(refusal(header, format!("the column {cell} appears twice")));
            }
            Some(column) => columns.push((index, column)),
            None => {}
        }
    }
    if columns.iter().all(|&(_, column)| column != Column::Frame) {
        return Err(refusal(header, "there is no frame column"));
    }
    Ok(columns)
}

fn unknown_columns(names: &[String]) -> Vec<usize> {
    let is_note = |name: &str| matches!(name.trim_end_matches('s'), "" | "note" | "comment");
    (0..names.len())
        .filter(|&index| Column::named(&names[index]).is_none() && !is_note(&names[index]))
        .collect()
}

/// Other columns may hold text. One with a control's values is probably a misspelt control, which
/// would silently do nothing.
fn refuse_misspelt_controls(header: &Row, row: &Row, unknown: &[usize]) -> Result<(), TableError> {
    let is_value = |cell| number::is_numeric(cell) || is_any(cell, &ON);
    match unknown.iter().find(|&&index| is_value(row.cell(index))) {
        Some(&index) => {
            let known = Column::all().map(Column::name).collect::<Vec<_>>().join(", ");
            Err(refusal(
                header,
                format!("{} is not a column; use note, {known}", quote(header.cell(index))),
            ))
        }
        None => Ok(()),
    }
}

fn is_any(cell: &str, words: &[&str]) -> bool {
    words.iter().any(|word| cell.eq_ignore_ascii_case(word))
}

/// Without a header, only an export's full set of columns is unambiguous.
fn unnamed_columns(first: &Row) -> Result<Vec<(usize, Column)>, TableError> {
    if first.filled_columns().count() < COLUMNS_NEEDED {
        return Err(refusal(
            first,
            "the columns need a header, such as frame,p1_steer,p1_throttle",
        ));
    }
    Ok(Column::all().enumerate().collect())
}

fn whole_number(
    row: &Row,
    index: usize,
    column: Column,
    low: i64,
    high: i64,
) -> Result<i64, TableError> {
    let cell = row.cell(index);
    let is_switch = (low, high) == (0, 1);
    if is_switch && is_any(cell, &ON) {
        return Ok(1);
    }
    if column != Column::Frame && is_any(cell, &["0", ""])
        || is_switch && is_any(cell, &["false", "no"])
    {
        return Ok(0);
    }
    let name = column.name();
    let number = row.number(index, &name)?;
    if number.frac() != 0 || !(low..=high).contains(&number) {
        let cell = quote(cell);
        return Err(refusal(
            row,
            format!("{name} is {cell}, not a whole number from {low} to {high}"),
        ));
    }
    Ok(number.to_num())
}
