//! Tells a file's format from its contents, and names those that we do not read.

use slipframe_rules::TrackError;

use super::xml;
use crate::code;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Format {
    Toml,
    Table,
    GeoJson,
    Gpx,
    Kml,
    Svg,
    Code,
}

const SIGNATURES: &[(&[u8], &str)] = &[
    (b"\x89PNG", "a PNG picture"),
    (b"\xff\xd8\xff", "a JPEG picture"),
    (b"GIF8", "a GIF picture"),
    (b"%PDF", "a PDF document"),
    (b"PK\x03\x04", "a ZIP archive, as XLSX and ODS files are"),
    (b"\x1f\x8b", "a gzip archive, as SVGZ files are"),
    (b"\xd0\xcf\x11\xe0", "an XLS workbook"),
    (b"\x00\x00\x27\x0a", "a shapefile"),
    (b"\x93NUMPY", "a NumPy array"),
    (b"SQLite format", "a GeoPackage or another SQLite database"),
];
const XML_ROOTS: &[(&str, &str)] = &[
    ("TrainingCenterDatabase", "TCX"),
    ("osm", "OpenStreetMap XML"),
    ("OpenDRIVE", "OpenDRIVE"),
    ("html", "a web page (download the raw file)"),
];
const UNREAD_EXTENSIONS: &str = "dxf dwg yaml yml nmea fit igc vbo wkt pgm bmp webp tif tiff mat \
    pkl parquet ai eps ini obj";

pub(super) fn unread(what: &str) -> TrackError {
    let known = "TOML, CSV, GeoJSON, GPX, KML or SVG";
    TrackError::new(format!("this is {what}, which is not read: a track is {known}"))
}

pub(super) fn of(extension: &str, bytes: &[u8], text: &str) -> Result<Format, TrackError> {
    if let Some((_, what)) = SIGNATURES.iter().find(|(start, _)| bytes.starts_with(start)) {
        return Err(unread(what));
    }
    let start = text.trim_start();
    let is_tag = |rest: &str| rest.starts_with(['?', '!']) || start.trim_end().ends_with('>');
    Ok(if extension.eq_ignore_ascii_case("toml") {
        Format::Toml
    } else if start.starts_with('{') {
        Format::GeoJson
    } else if code::is_in(text) {
        Format::Code
    } else if start.strip_prefix('<').is_some_and(is_tag)
        || ["gpx", "kml", "svg"].iter().any(|known| extension.eq_ignore_ascii_case(known))
    {
        match xml::root_name(text)?.to_ascii_lowercase().as_str() {
            "gpx" => Format::Gpx,
            "kml" | "document" | "folder" | "placemark" => Format::Kml,
            "svg" => Format::Svg,
            root => {
                let known = XML_ROOTS.iter().find(|(name, _)| name.eq_ignore_ascii_case(root));
                return Err(unread(known.map_or("XML of another kind", |(_, what)| what)));
            }
        }
    } else {
        Format::Table
    })
}

/// For a file that has failed as a table, which is what any unknown file is tried as.
pub(super) fn name_if_unread(format: Format, extension: &str, text: &str) -> Option<TrackError> {
    let (extension, start) = (extension.to_ascii_lowercase(), text.trim_start());
    let has_points = |line: &str| line.replace(' ', "").starts_with("points=[");
    Some(match format {
        Format::Table if UNREAD_EXTENSIONS.split(' ').any(|known| known == extension) => {
            unread(&format!("a file of type {}", extension.to_ascii_uppercase()))
        }
        Format::Table if start.starts_with("$G") => unread("an NMEA log"),
        Format::Table if extension.ends_with("json") => {
            TrackError::new("this is not valid GeoJSON, which begins with {")
        }
        Format::Table if text.contains('\0') => unread("a binary file"),
        Format::Table if text.lines().any(has_points) => {
            TrackError::new("this looks like TOML, whose file's name must end in .toml")
        }
        _ => return None,
    })
}
