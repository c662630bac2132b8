//! Reading the files that people write, without floats.

pub(crate) mod number;
pub(crate) mod table;

use std::fmt;

/// What is wrong with a file, and on which line if one line is to blame.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Flaw {
    /// Counted from 1. Zero blames no line.
    pub line: u32,
    pub cause: String,
    /// What to do about a file, or nothing.
    pub advice: String,
    pub trouble: Trouble,
    /// Where on a track, in millimetres from its first point.
    pub place: Option<[i64; 2]>,
}

/// What is wrong with a track's shape. A file and an editor call for different advice.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Trouble {
    /// The lap is under the limit.
    Short,
    /// The road is.
    Narrow,
    /// The lap or the road is over it.
    Large,
    /// A corner turns on the spot.
    Sharp,
    /// Parts of the road leave each other no room.
    Crowded,
    /// Anything else.
    Other,
}

impl Flaw {
    pub fn new(cause: impl Into<String>) -> Self {
        Self::at(0, cause)
    }

    pub fn at(line: u32, cause: impl Into<String>) -> Self {
        let (advice, trouble) = (String::new(), Trouble::Other);
        Self { line, cause: cause.into(), advice, trouble, place: None }
    }

    pub fn of_kind(self, trouble: Trouble, advice: impl Into<String>) -> Self {
        Self { trouble, advice: advice.into(), ..self }
    }
}

impl fmt::Display for Flaw {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.line > 0 {
            write!(formatter, "line {}: ", self.line)?;
        }
        let joint = if self.advice.is_empty() { "" } else { "; " };
        write!(formatter, "{}{joint}{}", self.cause, self.advice)
    }
}

impl std::error::Error for Flaw {}

/// Refuses an oversized file, and drops a byte order mark.
pub(crate) fn accept(text: &str, max_bytes: usize) -> Result<&str, Flaw> {
    if text.len() > max_bytes {
        return Err(Flaw::new(format!("the file is larger than {} kB", max_bytes / 1024)));
    }
    Ok(text.trim_start_matches('\u{feff}'))
}

/// The start of a user's text, quoted and escaped for a message.
pub(crate) fn quote(text: &str) -> String {
    format!("{:?}", text.chars().take(40).collect::<String>())
}

/// Turns byte offsets into line numbers, in one pass as long as the offsets rise.
pub(crate) struct LineCounter<'a> {
    text: &'a [u8],
    offset: usize,
    line: u32,
}

impl<'a> LineCounter<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text: text.as_bytes(), offset: 0, line: 1 }
    }

    /// The line of the first character from `offset` on that is not a line break.
    pub fn line_at(&mut self, offset: usize) -> u32 {
        while let Some(&byte) = self.text.get(self.offset) {
            if self.offset >= offset && !b"\r\n".contains(&byte) {
                break;
            }
            self.offset += 1;
            let is_break =
                byte == b'\n' || byte == b'\r' && self.text.get(self.offset) != Some(&b'\n');
            self.line += u32::from(is_break);
        }
        self.line
    }
}
