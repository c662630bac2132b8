//! The lines of a GeoJSON file.

use geojson::{Feature, GeoJson, GeometryValue, JsonObject, JsonValue, Position};
use kurbo::Point;
use slipframe_message::{Message, message};
use slipframe_rules::TrackError;

use super::contents::{Contents, FileLine, Kind, check_point_count, lines_or_points};
use super::format::unread;
use super::labels::Tags;
use crate::line::Station;

/// The parser takes many times the memory of its text, so a file is counted first. These allow a
/// list and some values for each point.
const MAX_LISTS_A_POINT: usize = 2;
const MAX_VALUES_A_POINT: usize = 10;

#[derive(Default)]
struct Found {
    contents: Contents,
    points: Vec<Station>,
    polygons: usize,
    has_raceway: bool,
}

pub(super) fn read(text: &str) -> Result<Contents, TrackError> {
    let count = |marks: &[u8]| text.bytes().filter(|byte| marks.contains(byte)).count();
    check_point_count(
        (count(b"[{") / 2 / MAX_LISTS_A_POINT).max(count(b",") / MAX_VALUES_A_POINT),
    )?;
    let parsed = serde_json::from_str(text).map_err(|error| {
        if text.contains("\"Topology\"") && text.contains("\"arcs\"") {
            return unread(message!("import-is-topojson", "this is TopoJSON"));
        } else if !text.contains("\"coordinates\"") {
            return unread(message!("import-is-other-json", "this is JSON but not GeoJSON"));
        }
        let cause: String = error.to_string().chars().take(200).collect();
        let detail = Message::quoting(cause.replace(char::is_control, " "));
        TrackError::new(message!("geojson-invalid", "this is not valid GeoJSON: {detail}", detail))
    })?;
    let mut found = Found::default();
    match &parsed {
        GeoJson::Geometry(geometry) => found.add(&geometry.value),
        GeoJson::Feature(feature) => found.add_feature(feature),
        GeoJson::FeatureCollection(all) => all.features.iter().for_each(|it| found.add_feature(it)),
    }
    let Found { mut contents, points, has_raceway, .. } = found;
    contents.lines = lines_or_points(contents.lines, points);
    for line in contents.lines.iter_mut().filter(|it| it.kind == Kind::SideRoad && !has_raceway) {
        line.kind = Kind::Road;
    }
    Ok(contents)
}

/// One with too few numbers is refused along with others that are not on the Earth.
fn station(position: &Position) -> Station {
    let [x, y] = position.as_slice().first_chunk().copied().unwrap_or([f64::NAN; 2]);
    Point::new(x, y).into()
}

/// Exports of OpenStreetMap keep the tags as properties, or under `tags`, or as GDAL's `other_tags`.
fn tags(properties: &JsonObject) -> Tags {
    let nested = properties.get("tags").and_then(JsonValue::as_object).into_iter().flatten();
    let plain = nested.chain(properties).filter_map(|(key, value)| match value {
        JsonValue::String(text) => Some((key.as_str(), text.clone())),
        JsonValue::Bool(_) | JsonValue::Number(_) => Some((key.as_str(), value.to_string())),
        _ => None,
    });
    let others = properties.get("other_tags").and_then(JsonValue::as_str).unwrap_or_default();
    let others = others.trim_matches('"').split("\",\"").filter_map(|it| it.split_once("\"=>\""));
    let all = others.map(|(key, value)| (key, value.to_owned())).chain(plain);
    Tags(all.map(|(key, value)| (key.to_lowercase(), value)).collect())
}

impl Found {
    fn add_feature(&mut self, feature: &Feature) {
        let first = self.contents.lines.len();
        feature.geometry.iter().for_each(|geometry| self.add(&geometry.value));
        let lines = &mut self.contents.lines[first..];
        let Some(tags) = feature.properties.as_ref().filter(|_| !lines.is_empty()).map(tags) else {
            return;
        };
        let (name, runs_forwards, is_clockwise) =
            (tags.name(), tags.runs_forwards(), tags.is_clockwise());
        // Exports make a polygon of a closed way.
        let kind = tags.kind().or((tags.is_raceway() && lines.len() == 1).then_some(Kind::Road));
        self.has_raceway |= tags.is_raceway() && kind != Some(Kind::PitLane);
        for line in lines {
            // A polygon's points are put in the order that the format asks for, whatever its tags.
            line.is_one_way = runs_forwards.is_some() && line.kind == Kind::Road;
            if line.is_one_way && runs_forwards == Some(false) {
                line.stations.reverse();
            }
            (line.name, line.is_clockwise) = (name.clone(), is_clockwise);
            line.kind = kind.unwrap_or(line.kind);
        }
    }

    fn add_lines(&mut self, lines: &[Vec<Position>], kind: Kind) {
        let line = |positions: &Vec<Position>| FileLine {
            stations: positions.iter().map(station).collect(),
            kind,
            ..FileLine::default()
        };
        self.contents.lines.extend(lines.iter().map(line));
    }

    fn add_polygon(&mut self, rings: &[Vec<Position>]) {
        self.polygons += 1;
        self.add_lines(rings, Kind::Area { shape: self.polygons, is_even_odd: true });
    }

    fn add(&mut self, geometry: &GeometryValue) {
        match geometry {
            GeometryValue::Point { coordinates } => self.points.push(station(coordinates)),
            GeometryValue::MultiPoint { coordinates } => {
                self.points.extend(coordinates.iter().map(station))
            }
            GeometryValue::LineString { coordinates } => {
                self.add_lines(std::slice::from_ref(coordinates), Kind::Road)
            }
            GeometryValue::MultiLineString { coordinates } => {
                self.add_lines(coordinates, Kind::Road)
            }
            GeometryValue::Polygon { coordinates } => self.add_polygon(coordinates),
            GeometryValue::MultiPolygon { coordinates } => {
                coordinates.iter().for_each(|rings| self.add_polygon(rings));
            }
            GeometryValue::GeometryCollection { geometries } => {
                geometries.iter().for_each(|geometry| self.add(&geometry.value));
            }
        }
    }
}
