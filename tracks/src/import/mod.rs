//! A track from the file that somebody has.
//!
//! A reader gives the file's `contents`. In `map`, `outlines` picks the circuit among them, `borders` or
//! `ribbon` finds the middle of a road, and `log` makes one lap of a recording. The rules then check
//! it like any track, and `lap` adds what they cannot know.

mod advice;
mod area;
mod borders;
mod contents;
mod csv;
mod earth;
mod format;
mod geo_json;
mod gpx;
mod joining;
mod kml;
mod labels;
mod lap;
mod log;
mod map;
mod outlines;
mod own_draft;
mod ribbon;
mod svg;
mod xml;

pub use own_draft::own_draft;

use kurbo::{Point, Vec2};
use slipframe_message::{Message, Value, message};
use slipframe_rules::{Scale, Track, TrackError};

use self::format::Format;
use self::map::Map;
use crate::line::{self, Station};
use crate::text::{Text, remark_on_name};
use crate::{code, test_lap};

/// Of the files that can hold a track.
pub const EXTENSIONS: &[&str] =
    &["toml", "csv", "geojson", "json", "gpx", "kml", "kmz", "svg", "track"];

/// The largest file that [`read`] takes: two hours of 60 rows a second, at 600 bytes a row.
pub const MAX_FILE_BYTES: usize = 256 << 20;

/// A track, and how its file was read.
#[derive(Debug)]
#[non_exhaustive]
pub struct Import {
    /// What the file gives.
    pub track: Track,
    /// Each guess, as a sentence.
    pub notes: Vec<Message>,
    /// Where the track's middle lies among the [`LineOfFile`]s.
    pub centre: Vec2,
}

/// A line of a map or a drawing, for a player to pick.
#[derive(Clone, Debug)]
pub struct LineOfFile {
    /// For [`read_along`].
    pub number: usize,
    /// Enough of them to show it, in metres.
    pub points: Vec<Point>,
    /// The track follows it.
    pub is_used: bool,
}

impl LineOfFile {
    /// In metres.
    pub fn distance(&self, to: Point) -> f64 {
        let stations: Vec<_> = self.points.iter().copied().map(Station::from).collect();
        line::nearest(&stations, to).1.distance(to)
    }
}

/// A file may have lines to pick from even if it is refused.
pub struct Reading {
    /// As [`read`] gives it.
    pub import: Result<Import, TrackError>,
    /// The longest first.
    pub lines: Vec<LineOfFile>,
}

/// Reads a file of any format. Its name is also the track's, unless it gives one.
pub fn read(file_name: &str, bytes: &[u8], scale: Scale) -> Result<Import, TrackError> {
    read_along(file_name, bytes, scale, None).import
}

/// As [`read`], but the lap follows the `picked` line of an earlier reading at this scale.
pub fn read_along(file_name: &str, bytes: &[u8], scale: Scale, picked: Option<usize>) -> Reading {
    let (stem, extension) = file_name.rsplit_once('.').unwrap_or((file_name, ""));
    let (format, text) = match format_and_text(extension, bytes) {
        Ok(found) => found,
        Err(error) => return Reading { import: Err(error), lines: Vec::new() },
    };
    let attempt = |scale, lines: &mut _| read_as(format, stem, &text, (scale, picked), lines);
    let mut lines = Vec::new();
    let import = attempt(scale, &mut lines).map_err(|error| {
        let track_at = |scale| attempt(scale, &mut Vec::new()).ok().map(|it| it.track);
        format::name_if_unread(format, extension, &text)
            .unwrap_or_else(|| advice::tried(error, scale, text.len(), track_at))
    });
    Reading { import, lines }
}

fn format_and_text(extension: &str, bytes: &[u8]) -> Result<(Format, String), TrackError> {
    if bytes.len() > MAX_FILE_BYTES {
        let limit = MAX_FILE_BYTES >> 20;
        return Err(TrackError::new(message!(
            "import-too-large",
            "the file is larger than {limit} MiB",
            limit
        )));
    }
    let unpacked = kml::unpack(bytes).transpose()?;
    let bytes = unpacked.as_deref().unwrap_or(bytes);
    let text = Text::decode(bytes).text;
    Ok((format::of(extension, bytes, &text)?, text))
}

fn read_as(
    format: Format,
    stem: &str,
    text: &str,
    (scale, picked): (Scale, Option<usize>),
    lines: &mut Vec<LineOfFile>,
) -> Result<Import, TrackError> {
    let plain = |track, notes| Import { track, notes, centre: Vec2::ZERO };
    let mut import = match format {
        Format::Toml => plain(test_lap::checked(Track::from_toml(stem, text, scale)?)?, Vec::new()),
        Format::Code => plain(code::read(text)?.track()?.scaled(scale)?, Vec::new()),
        Format::Table => {
            let mut notes = Vec::new();
            plain(csv::read(stem, text, scale, &mut notes)?, notes)
        }
        Format::Gpx | Format::Kml | Format::GeoJson | Format::Svg => {
            let map = Map::read(format, text, scale)?;
            let lap = map.lap(stem, picked);
            *lines = map.shown_lines(lap.as_ref().map_or(&[], |lap| &lap.sources));
            lap?.import
        }
    };
    let Import { track, notes, .. } = &mut import;
    if track.length_mm() > advice::LONGEST_LIKELY_MM
        && scale == Scale::default()
        && format != Format::Toml
    {
        notes.push(message!(
            "import-unlikely-length",
            "Few circuits are so long. If its unit is not metres, give --scale."
        ));
    }
    notes.extend(remark_on_name(track.name()));
    Ok(import)
}

/// For a message, rounded to so many places.
fn decimal(number: f64, places: usize) -> Value {
    Value::Decimal(format!("{number:.places$}"))
}
