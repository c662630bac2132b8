//! Tells a file's format from its contents, and names those that we do not read.

use slipframe_message::{Message, message};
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

/// How a file begins, and what it then is.
type Signature = (&'static [u8], fn() -> Message);

const SIGNATURES: &[Signature] = &[
    (b"\x89PNG", || message!("import-is-png", "this is a PNG picture")),
    (b"\xff\xd8\xff", || message!("import-is-jpeg", "this is a JPEG picture")),
    (b"GIF8", || message!("import-is-gif", "this is a GIF picture")),
    (b"%PDF", || message!("import-is-pdf", "this is a PDF document")),
    (b"PK\x03\x04", || {
        message!("import-is-zip", "this is a ZIP archive, as XLSX and ODS files are")
    }),
    (b"\x1f\x8b", || message!("import-is-gzip", "this is a gzip archive, as SVGZ files are")),
    (b"\xd0\xcf\x11\xe0", || message!("import-is-xls", "this is an XLS workbook")),
    (b"\x00\x00\x27\x0a", || message!("import-is-shapefile", "this is a shapefile")),
    (b"\x93NUMPY", || message!("import-is-numpy", "this is a NumPy array")),
    (b"SQLite format", || {
        message!("import-is-sqlite", "this is a GeoPackage or another SQLite database")
    }),
];
const UNREAD_EXTENSIONS: &str = "dxf dwg yaml yml nmea fit igc vbo wkt pgm bmp webp tif tiff mat \
    pkl parquet ai eps ini obj";

/// `verdict` is a clause that says what the file is.
pub(super) fn unread(verdict: Message) -> TrackError {
    TrackError::new(message!(
        "import-unread-format",
        "{verdict}, which is not read: a track is TOML, CSV, GeoJSON, GPX, KML or SVG",
        verdict
    ))
}

fn other_xml(root: &str) -> Message {
    match root {
        "trainingcenterdatabase" => message!("import-is-tcx", "this is TCX"),
        "osm" => message!("import-is-osm", "this is OpenStreetMap XML"),
        "opendrive" => message!("import-is-opendrive", "this is OpenDRIVE"),
        "html" => message!("import-is-web-page", "this is a web page (download the raw file)"),
        _ => message!("import-is-other-xml", "this is XML of another kind"),
    }
}

pub(super) fn of(extension: &str, bytes: &[u8], text: &str) -> Result<Format, TrackError> {
    if let Some((_, verdict)) = SIGNATURES.iter().find(|(start, _)| bytes.starts_with(start)) {
        return Err(unread(verdict()));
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
            root => return Err(unread(other_xml(root))),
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
            unread(message!(
                "import-is-of-type",
                "this is a file of type {extension}",
                extension = extension.to_ascii_uppercase()
            ))
        }
        Format::Table if start.starts_with("$G") => {
            unread(message!("import-is-nmea", "this is an NMEA log"))
        }
        Format::Table if extension.ends_with("json") => TrackError::new(message!(
            "geojson-bad-start",
            "this is not valid GeoJSON, which begins with {brace}",
            brace = '{'
        )),
        Format::Table if text.contains('\0') => {
            unread(message!("import-is-binary", "this is a binary file"))
        }
        Format::Table if text.lines().any(has_points) => TrackError::new(message!(
            "import-misnamed-toml",
            "this looks like TOML, whose file's name must end in .toml"
        )),
        _ => return None,
    })
}
