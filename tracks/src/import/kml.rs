//! The paths, polygons and recordings of a KML file, as Google Earth saves them.

use std::io::{Cursor, Read};

use kurbo::Point;
use slipframe_message::message;
use slipframe_rules::TrackError;

use super::contents::{Contents, FileLine, Kind, check_point_count, lines_or_points};
use super::labels;
use super::xml::{self, Element, Node};
use crate::line::Station;
use crate::table::quote;

/// A small archive could otherwise ask for any amount of work.
const MAX_UNPACKED_BYTES: u64 = 64 << 20;

/// The KML in a KMZ file, which is a ZIP archive. `None` for any other file.
pub(super) fn unpack(bytes: &[u8]) -> Option<Result<Vec<u8>, TrackError>> {
    let mut archive =
        zip::ZipArchive::new(Cursor::new(bytes.starts_with(b"PK").then_some(bytes)?)).ok()?;
    let is_kml = |name: &str| name.to_ascii_lowercase().ends_with(".kml");
    let index = archive.file_names().position(|name| name.is_ok_and(|it| is_kml(&it)))?;
    let mut unpacked = Vec::new();
    let entry = archive.by_index(index).map_err(std::io::Error::from);
    Some(match entry.and_then(|it| it.take(MAX_UNPACKED_BYTES + 1).read_to_end(&mut unpacked)) {
        Ok(count) if count as u64 <= MAX_UNPACKED_BYTES => Ok(unpacked),
        Ok(_) => Err(TrackError::new(message!(
            "kml-archive-too-large",
            "the archive holds more than 64 MiB; unzip it first"
        ))),
        Err(error) => Err(TrackError::new(message!(
            "kml-archive-damaged",
            "the archive cannot be unpacked: {cause}",
            cause = error
        ))),
    })
}

#[derive(Default)]
struct Reader<'a> {
    /// From the root down.
    open: Vec<Element<'a>>,
    text: String,
    lines: Vec<FileLine>,
    points: Vec<Station>,
    point_count: usize,
    /// The placemark's name, and the number of its first line.
    placemark: (Option<String>, usize),
    polygons: usize,
}

pub(super) fn read(text: &str) -> Result<Contents, TrackError> {
    let mut reader = Reader::default();
    let cut_at = xml::walk(text, |node| {
        match node {
            Node::Start(element) => reader.start(element),
            Node::Text(text) => reader.text.push_str(text),
            Node::End => reader.end()?,
        }
        check_point_count(reader.point_count + reader.lines.len())
    })?;
    let Reader { lines, points, .. } = reader;
    let lines = lines_or_points(lines, points);
    Ok(Contents { lines, damage: cut_at.map(xml::cut_short) })
}

impl<'a> Reader<'a> {
    fn is_in(&self, name: &str) -> bool {
        self.open.last().is_some_and(|parent| parent.is(name))
    }

    fn start(&mut self, element: Element<'a>) {
        if element.is("Placemark") {
            self.placemark = (None, self.lines.len());
        } else if element.is("Polygon") {
            self.polygons += 1;
        } else if element.is("MultiTrack") || element.is("Track") && !self.is_in("MultiTrack") {
            self.lines.push(FileLine { is_one_way: true, ..FileLine::default() });
        }
        self.open.push(element);
        self.text.clear();
    }

    fn end(&mut self) -> Result<(), TrackError> {
        let element = self.open.pop().expect("each end has its start");
        let text = std::mem::take(&mut self.text);
        if element.is("name") && self.is_in("Placemark") {
            self.placemark.0 = Some(text.trim().to_owned());
        } else if element.is("Placemark") {
            self.name_lines();
        } else if element.is("coord") && self.is_in("Track") && !text.trim().is_empty() {
            let numbers = text.split([' ', '\t', '\r', '\n', ',']).filter(|it| !it.is_empty());
            let fix = station(numbers, &element)?;
            self.lines.last_mut().expect("the track has begun").stations.push(fix);
            self.point_count += 1;
        } else if element.is("coordinates") {
            let stations = stations(&text, &element)?;
            self.point_count += stations.len();
            if self.is_in("LineString") {
                self.lines.push(stations.into());
            } else if self.is_in("LinearRing") {
                let kind = Kind::Area { shape: self.polygons, is_even_odd: true };
                self.lines.push(FileLine { kind, ..stations.into() });
            } else if self.is_in("Point") {
                self.points.extend(stations);
            }
        }
        Ok(())
    }

    fn name_lines(&mut self) {
        let (name, first) = std::mem::replace(&mut self.placemark, (None, self.lines.len()));
        let is_pit_lane = name.as_deref().is_some_and(labels::is_pit_lane);
        let name = name.as_deref().and_then(labels::usable_name);
        for line in &mut self.lines[first..] {
            line.name = name.clone();
            line.kind = if is_pit_lane { Kind::PitLane } else { line.kind };
        }
    }
}

/// Spaces part the points and commas their numbers, though people put spaces by the commas too.
fn stations(text: &str, element: &Element) -> Result<Vec<Station>, TrackError> {
    let mut tidy = String::new();
    for word in text.split_whitespace() {
        let goes_on = tidy.is_empty() || tidy.ends_with(',') || word.starts_with(',');
        tidy.extend([if goes_on { "" } else { " " }, word]);
    }
    check_point_count(tidy.split_whitespace().count())?;
    tidy.split_whitespace().map(|point| station(point.split(','), element)).collect()
}

fn station<'a>(
    numbers: impl Iterator<Item = &'a str>,
    element: &Element,
) -> Result<Station, TrackError> {
    let numbers: Vec<_> = numbers.take(4).collect();
    if let [x, y] | [x, y, _] = numbers[..]
        && let (Ok(x), Ok(y)) = (x.parse(), y.parse())
    {
        return Ok(Station { at: Point::new(x, y), widths: None, line: element.line });
    }
    Err(element.flaw(message!(
        "kml-bad-point",
        "{point} is not a longitude, a latitude and a height, with decimal points",
        point = quote(&numbers.join(","))
    )))
}
