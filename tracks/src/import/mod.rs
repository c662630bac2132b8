//! A track from the file that somebody has.
//!
//! A reader gives lines in metres. `outlines` picks the circuit among them, `log` makes one lap of
//! a recording, and `borders` finds the middle of a road. The rules then check it like any track.

mod advice;
mod borders;
mod csv;
mod earth;
mod format;
mod geo_json;
mod gpx;
mod joining;
mod log;
mod outlines;
mod own_draft;
mod svg;
mod xml;

pub use own_draft::own_draft;

use slipframe_rules::{Scale, Track, TrackError};

use self::format::Format;
use crate::code;
use crate::line::{self, Station};
use crate::text::{Text, remark_on_name};

/// Of the files that can hold a track.
pub const EXTENSIONS: &[&str] = &["toml", "csv", "geojson", "json", "gpx", "svg", "track"];

/// The largest file that [`read`] takes.
pub const MAX_FILE_BYTES: usize = 16 << 20;

/// A track, and how its file was read.
#[derive(Debug)]
#[non_exhaustive]
pub struct Import {
    /// What the file gives.
    pub track: Track,
    /// Each guess, as a sentence.
    pub notes: Vec<String>,
}

/// Reads a file of any format. Its name is also the track's, unless it gives one.
pub fn read(file_name: &str, bytes: &[u8], scale: Scale) -> Result<Import, TrackError> {
    if bytes.len() > MAX_FILE_BYTES {
        let limit = MAX_FILE_BYTES / 1024;
        return Err(TrackError::new(format!("the file is larger than {limit} kB")));
    }
    let (stem, extension) = file_name.rsplit_once('.').unwrap_or((file_name, ""));
    let text = &Text::decode(bytes).text;
    let format = format::of(extension, bytes, text)?;
    let attempt = |scale| read_as(format, stem, text, scale);
    attempt(scale).map_err(|error| match format::name_if_unread(format, extension, text) {
        Some(named) => named,
        None => advice::tried(error, scale, text.len(), |it| attempt(it).ok().map(|it| it.track)),
    })
}

fn read_as(format: Format, stem: &str, text: &str, scale: Scale) -> Result<Import, TrackError> {
    let (mut notes, factor) = (Vec::new(), advice::factor(scale));
    let on_earth = |name: &str, lines, may_be_borders, notes: &mut _| {
        let road = outlines::choose(earth::project(lines)?, may_be_borders, notes)?;
        let lap = log::one_lap(road, notes);
        line::build(name, lap.into_iter().map(|it: Station| it.scaled(factor)), scale)
    };
    let track = match format {
        Format::Toml => Track::from_toml(stem, text, scale)?,
        Format::Code => code::read(text)?.track()?.scaled(scale)?,
        Format::Table => csv::read(stem, text, scale, &mut notes)?,
        Format::Gpx => on_earth(stem, gpx::lines(text)?, false, &mut notes)?,
        Format::GeoJson => {
            let (name, lines) = geo_json::lines(text)?;
            on_earth(name.as_deref().unwrap_or(stem), lines, true, &mut notes)?
        }
        Format::Svg => {
            notes.push(format!("One unit of the drawing is {scale} m; --scale changes that."));
            let road = outlines::choose(svg::lines(text, factor)?, true, &mut notes)?;
            line::build(stem, log::without_spikes(road, false), scale)?
        }
    };
    if track.length_mm() > advice::LONGEST_LIKELY_MM
        && scale == Scale::default()
        && format != Format::Toml
    {
        notes.push("Few circuits are so long. If its unit is not metres, give --scale.".to_owned());
    }
    notes.extend(remark_on_name(track.name()));
    Ok(Import { track, notes })
}
