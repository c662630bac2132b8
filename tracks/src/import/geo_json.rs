//! The lines of a GeoJSON file.

use geojson::{Feature, GeoJson, GeometryValue, Position};
use kurbo::Point;
use slipframe_rules::{MAX_POINTS, TrackError};

use super::format::unread;
use crate::line::Station;

/// The parser takes many times the memory of its text, so a file is counted first.
const MAX_LISTS: usize = 2 * MAX_POINTS;

#[derive(Default)]
struct Found {
    name: Option<String>,
    lines: Vec<Vec<Station>>,
    /// A log may be a feature a fix.
    points: Vec<Station>,
}

/// With the name of the first line that has one.
pub(super) fn lines(text: &str) -> Result<(Option<String>, Vec<Vec<Station>>), TrackError> {
    if text.bytes().filter(|byte| *byte == b'[').count() > MAX_LISTS {
        return Err(TrackError::too_many_points());
    } else if !text.contains("\"coordinates\"") || text.contains("\"Topology\"") {
        return Err(unread("JSON but not GeoJSON"));
    }
    let parsed = serde_json::from_str(text).map_err(|error| {
        let cause: String = error.to_string().chars().take(200).collect();
        TrackError::new(format!(
            "this is not valid GeoJSON: {}",
            cause.replace(char::is_control, " ")
        ))
    })?;
    let mut found = Found::default();
    match &parsed {
        GeoJson::Geometry(geometry) => found.add(&geometry.value),
        GeoJson::Feature(feature) => found.add_feature(feature),
        GeoJson::FeatureCollection(all) => all.features.iter().for_each(|it| found.add_feature(it)),
    }
    Ok((found.name, if found.lines.is_empty() { vec![found.points] } else { found.lines }))
}

/// One with too few numbers is refused along with others that are not on the Earth.
fn station(position: &Position) -> Station {
    let [x, y] = position.as_slice().first_chunk().copied().unwrap_or([f64::NAN; 2]);
    Point::new(x, y).into()
}

impl Found {
    fn add_feature(&mut self, feature: &Feature) {
        feature.geometry.iter().for_each(|geometry| self.add(&geometry.value));
        let mut properties = feature.properties.iter().flatten();
        if self.name.is_none() && !self.lines.is_empty() {
            let name = properties.find(|(key, _)| key.eq_ignore_ascii_case("name"));
            self.name = name.and_then(|(_, name)| name.as_str()).map(str::to_owned);
        }
    }

    fn add(&mut self, geometry: &GeometryValue) {
        let line = |positions: &Vec<Position>| positions.iter().map(station).collect();
        match geometry {
            GeometryValue::Point { coordinates } => self.points.push(station(coordinates)),
            GeometryValue::MultiPoint { coordinates } => {
                self.points.extend(line(coordinates) as Vec<_>)
            }
            GeometryValue::LineString { coordinates } => self.lines.push(line(coordinates)),
            GeometryValue::MultiLineString { coordinates }
            | GeometryValue::Polygon { coordinates } => {
                self.lines.extend(coordinates.iter().map(line))
            }
            GeometryValue::MultiPolygon { coordinates } => {
                self.lines.extend(coordinates.iter().flatten().map(line));
            }
            GeometryValue::GeometryCollection { geometries } => {
                geometries.iter().for_each(|geometry| self.add(&geometry.value));
            }
        }
    }
}
