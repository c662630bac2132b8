//! A table of numbers, however it was saved: any common separator and decimal mark, with or
//! without a header, under a title, among blank rows and `#` comments.

mod degrees;
pub(crate) mod number;

use slipframe_message::{Message, ToValue, message, shown_as_message};
use slipframe_rules::{Decimal, TrackError};

use crate::line_counter::LineCounter;

/// On a tie the earlier one wins: a comma may be a decimal mark, and a space may be padding.
const SEPARATORS: [u8; 5] = *b"\t;|, ";
/// How much of a file is read to learn its layout.
const SAMPLE_ROWS: usize = 200;
const SAMPLE_BYTES: usize = 64 * 1024;
/// As many columns as a spreadsheet has.
const MAX_CELLS: usize = 16_384;

/// Why a CSV file was refused. The message names the cause, and the line if there is one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TableError {
    /// Counted from 1. Zero blames no line.
    line: u32,
    cause: Message,
}

impl TableError {
    pub(crate) fn at(line: u32, cause: Message) -> Self {
        Self { line, cause }
    }

    /// The cause, with its line.
    pub fn message(&self) -> Message {
        TrackError::from(self.clone()).message()
    }
}

shown_as_message!(TableError);

impl std::error::Error for TableError {}

impl From<TableError> for TrackError {
    fn from(TableError { line, cause }: TableError) -> Self {
        Self::at(line, cause)
    }
}

/// The start of a user's text, quoted and escaped for a message.
pub(crate) fn quote(text: &str) -> String {
    format!("{:?}", text.chars().take(40).collect::<String>())
}

pub(crate) struct Row {
    pub line: u32,
    cells: csv::StringRecord,
    separator: u8,
    decimal_mark: char,
}

impl Row {
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).unwrap_or_default()
    }

    /// The columns that hold something.
    pub fn filled_columns(&self) -> impl Iterator<Item = usize> {
        (0..self.cells.len()).filter(|&column| !self.cell(column).is_empty())
    }

    /// Its cells as column names: `# X (m)` and `x_m` both become `xm`.
    pub fn names(&self) -> Vec<String> {
        // A logger may put a column's unit and range after a bar.
        let name = |cell: &str| {
            cell.split('|')
                .next()
                .unwrap_or_default()
                .to_lowercase()
                .replace(|c: char| !c.is_alphanumeric(), "")
        };
        self.cells.iter().map(name).collect()
    }

    /// `what` is what an error calls the cell.
    pub fn number(&self, column: usize, what: impl ToValue) -> Result<Decimal, TableError> {
        let cell = self.cell(column);
        number::parse(cell, self.decimal_mark).ok_or_else(|| {
            let other_mark = if self.decimal_mark == '.' { ',' } else { '.' };
            self.error(if cell.is_empty() {
                message!("csv-cell-missing", "{what} is missing", what)
            } else if number::parse(cell, other_mark).is_some() {
                let (cell, mark) = (quote(cell), self.decimal_mark);
                message!(
                    "csv-cell-wrong-mark",
                    "{what} is {cell}, but the file's decimal mark is '{mark}'",
                    what,
                    cell,
                    mark
                )
            } else {
                message!(
                    "csv-cell-no-number",
                    "{what} is {cell}, which is not a number, or is too large",
                    what,
                    cell = quote(cell)
                )
            })
        })
    }

    /// As [`number`](Self::number), or with a hemisphere's letter, or in minutes and seconds.
    pub fn degrees(&self, column: usize, what: impl ToValue) -> Result<Decimal, TableError> {
        degrees::parse(self.cell(column), self.decimal_mark)
            .map_or_else(|| self.number(column, what), Ok)
    }

    /// As [`degrees`](Self::degrees), for a search, in which many a cell is no number.
    pub fn degrees_if_any(&self, column: usize) -> Option<Decimal> {
        let (cell, mark) = (self.cell(column), self.decimal_mark);
        degrees::parse(cell, mark).or_else(|| number::parse(cell, mark))
    }

    pub fn error(&self, cause: Message) -> TableError {
        TableError::at(self.line, cause)
    }

    pub fn without_marks_in(mut self, column: usize) -> Self {
        let bare = self.cell(column).replace(self.decimal_mark, "");
        let cells = self.cells.iter().enumerate();
        self.cells =
            cells.map(|(at, cell)| if at == column { bare.as_str() } else { cell }).collect();
        self
    }

    pub fn has_numbers(&self) -> bool {
        self.numbers().next().is_some()
    }

    pub fn is_split_at_spaces(&self) -> bool {
        self.separator == b' '
    }

    /// The last row of `text` before this one.
    pub fn row_above(&self, text: &str) -> Option<Self> {
        let earlier = rows(text, self.separator, self.decimal_mark);
        earlier.take_while(|row| row.line < self.line).filter(|row| !row.is_units()).last()
    }

    fn is_comment(&self) -> bool {
        // A spreadsheet's error values, such as #N/A and #REF!, stand among numbers.
        let first = self.cell(0);
        first.starts_with('#')
            && first != "#N/A"
            && !(first.ends_with('!') && self.numbers().count() > 0)
    }

    fn is_units(&self) -> bool {
        self.names().iter().all(|name| matches!(name.as_str(), "" | "m" | "metres" | "meters"))
    }

    fn numbers(&self) -> impl Iterator<Item = &str> {
        let is_degrees =
            |cell| ['.', ','].into_iter().any(|mark| degrees::parse(cell, mark).is_some());
        self.cells.iter().filter(move |cell| number::is_numeric(cell) || is_degrees(cell))
    }
}

/// Returns the header, if `is_header` knows one of the first rows by its names, and the data.
pub(crate) fn read(
    text: &str,
    is_header: impl Fn(&[String]) -> bool,
) -> Result<(Option<Row>, impl Iterator<Item = Row>), TableError> {
    let start = &text[..text.floor_char_boundary(SAMPLE_BYTES)];
    let sample = |separator| rows(start, separator, '.').take(SAMPLE_ROWS);
    let numbers_found = |&separator: &u8| -> usize {
        sample(separator).filter(|row| !row.is_comment()).map(|row| row.numbers().count()).sum()
    };
    let separator = SEPARATORS.into_iter().rev().max_by_key(numbers_found).unwrap_or(b',');
    refuse_wide_rows(text, separator)?;

    let header = sample(separator).find(|row| is_header(&row.names()));
    let header_line = header.as_ref().map(|header| header.line);
    let is_preamble = move |row: &Row| match header_line {
        Some(line) => row.line <= line || row.is_units(),
        None => row.numbers().count() < 2,
    };
    let data = move |text, mark| {
        rows(text, separator, mark).filter(|row| !row.is_comment()).skip_while(is_preamble)
    };
    let mark = decimal_mark(data(start, '.').take(SAMPLE_ROWS), separator);
    Ok((header, data(text, mark)))
}

/// An empty cell costs the reader many times its one byte, so cells are counted before any is kept.
fn refuse_wide_rows(text: &str, separator: u8) -> Result<(), TableError> {
    use csv_core::ReadFieldResult::{End, Field, InputEmpty, OutputFull};
    let mut reader = csv_core::ReaderBuilder::new().delimiter(separator).build();
    let (mut offset, mut row_start, mut cells, mut discarded) = (0, 0, 0, [0; 1024]);
    while cells < MAX_CELLS {
        let (result, bytes_read, _) = reader.read_field(&text.as_bytes()[offset..], &mut discarded);
        offset += bytes_read;
        match result {
            Field { record_end: true } => (row_start, cells) = (offset, 0),
            Field { record_end: false } => cells += 1,
            InputEmpty | OutputFull => {}
            End => return Ok(()),
        }
    }
    let line = LineCounter::new(text).line_at(row_start);
    Err(TableError::at(line, message!("csv-too-many-cells", "the row has more than 16,384 cells")))
}

/// Whether, in a column of whole numbers, what looks like the decimal mark groups thousands:
/// `1.200` is no whole number otherwise, and `1.000` among bare numbers is not written as they are.
pub(crate) fn groups_thousands(rows: impl Iterator<Item = Row>, column: usize) -> bool {
    let (mut is_needed, mut has_bare, mut has_marked) = (false, false, false);
    for row in rows {
        let (cell, mark) = (row.cell(column), row.decimal_mark);
        let other_mark = if mark == '.' { ',' } else { '.' };
        match (cell.contains(mark), number::parse(cell, other_mark)) {
            (false, _) => has_bare |= cell != "0",
            (true, Some(number)) if number.frac() == 0 && row.separator != b',' => {
                (has_marked, is_needed) = (true, is_needed || number % 1000 != 0);
            }
            (true, _) => return false,
        }
    }
    is_needed || has_bare && has_marked
}

/// The mark under which more cells are numbers. `1,234` is one either way: a fraction among
/// semicolons, where the comma is the usual decimal mark.
fn decimal_mark(rows: impl Iterator<Item = Row>, separator: u8) -> char {
    let (mut with_point, mut with_comma, mut has_point) = (0, 0, false);
    for row in rows {
        for cell in row.numbers() {
            let fits =
                |mark| number::parse(cell, mark).or_else(|| degrees::parse(cell, mark)).is_some();
            with_point += usize::from(fits('.'));
            with_comma += usize::from(fits(','));
            has_point |= cell.contains('.');
        }
    }
    let is_comma_usual = separator == b';' && !has_point;
    if with_comma > with_point || with_comma == with_point && is_comma_usual { ',' } else { '.' }
}

fn rows(text: &str, separator: u8, decimal_mark: char) -> impl Iterator<Item = Row> {
    let mut lines = LineCounter::new(text);
    csv::ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .trim(csv::Trim::All)
        .from_reader(text.as_bytes())
        .into_records()
        // Reading rows of any length from a `str` has no way to fail.
        .map_while(Result::ok)
        .filter(|cells| !cells.as_slice().is_empty())
        .map(move |mut cells| {
            // The reader's own line count is off after blank lines and CRLF.
            let line = lines.line_at(cells.position().map_or(0, |at| at.byte() as usize));
            if separator == b' ' {
                cells = without_padding(&cells);
            }
            Row { line, cells, separator, decimal_mark }
        })
}

/// Runs of spaces separate once, and a `#` before a header stays with the first name.
fn without_padding(cells: &csv::StringRecord) -> csv::StringRecord {
    let words = cells.iter().filter(|cell| !cell.is_empty()).collect::<Vec<_>>().join(" ");
    words.replacen("# ", "#", 1).split(' ').collect()
}
