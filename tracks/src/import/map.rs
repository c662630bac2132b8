//! From the lines of a map, a drawing or a log to the track.

use kurbo::{Point, Vec2};
use slipframe_message::{Message, message};
use slipframe_rules::{Scale, TrackError, Trouble};

use super::contents::{Contents, FileLine, Kind};
use super::earth::{self, Projection};
use super::format::Format;
use super::lap::{self, Origin};
use super::outlines::Search;
use super::{Import, LineOfFile, advice, decimal, geo_json, gpx, kml, labels, log, svg};
use crate::line::{self, Station, metres};

/// A day's log may also hold the drive to the circuit. So many of its lines are tried for laps.
const MAX_TRIED_LINES: usize = 6;
/// A pit lane runs this near the straight, in the direction of the race.
const PIT_LANE_REACH_M: f64 = 80.0;
/// To pick from.
const MAX_SHOWN_LINES: usize = 100;
const MAX_SHOWN_POINTS: usize = 300;
/// A point that is out of order makes two such turns, within so many points.
const REVERSAL_TURN: f64 = 2.1;
const REVERSAL_POINTS: usize = 20;

pub(super) struct Map {
    contents: Contents,
    format: Format,
    scale: Scale,
    /// A map's lines are in true metres, at which laps are found. A drawing's are scaled already.
    projection: Option<Projection>,
}

/// A track, and what it was made of.
pub(super) struct Lap {
    pub import: Import,
    pub sources: Vec<usize>,
    laps_averaged: usize,
}

impl Map {
    pub fn read(format: Format, text: &str, scale: Scale) -> Result<Self, TrackError> {
        let mut contents = match format {
            Format::Gpx => gpx::read(text),
            Format::Kml => kml::read(text),
            Format::GeoJson => geo_json::read(text),
            _ => svg::read(text, advice::factor(scale)),
        }?;
        let lines = contents.lines.iter_mut().map(|line| &mut line.stations).collect();
        let projection = (format != Format::Svg).then(|| earth::project(lines)).transpose()?;
        // A pit lane leaves the road and joins it again. A loop only has such a name.
        for line in contents.lines.iter_mut().filter(|line| line.kind == Kind::PitLane) {
            if line::gap(&line.stations) < line::length(&line.stations) / 20.0 {
                line.kind = Kind::Road;
            }
        }
        Ok(Self { contents, format, scale, projection })
    }

    /// What the lines' coordinates are still to be multiplied by.
    fn factor(&self) -> f64 {
        if self.projection.is_some() { advice::factor(self.scale) } else { 1.0 }
    }

    fn longest_lines(&self, count: usize) -> Vec<usize> {
        let lengths = self.contents.lines.iter().map(|it| line::length(&it.stations));
        let mut lengths: Vec<_> = lengths.enumerate().filter(|(_, length)| *length > 0.0).collect();
        lengths.sort_by(|one, other| other.1.total_cmp(&one.1));
        lengths.into_iter().take(count).map(|(number, _)| number).collect()
    }

    pub fn shown_lines(&self, used: &[usize]) -> Vec<LineOfFile> {
        let factor = self.factor();
        let shown = |number: usize| {
            let stations = &self.contents.lines[number].stations;
            let some = stations
                .iter()
                .step_by(stations.len().div_ceil(MAX_SHOWN_POINTS))
                .chain(stations.last());
            let points = some.map(|station| station.scaled(factor).at).collect();
            LineOfFile { number, points, is_used: used.contains(&number) }
        };
        self.longest_lines(MAX_SHOWN_LINES).into_iter().map(shown).collect()
    }

    pub fn lap(&self, usual_name: &str, picked: Option<usize>) -> Result<Lap, TrackError> {
        let mut lap = self.lap_along(usual_name, picked);
        let others = self.longest_lines(MAX_TRIED_LINES);
        if lap.is_err() && picked.is_none() && self.projection.is_some() && others.len() > 1 {
            let tried =
                others.into_iter().filter_map(|it| self.lap_along(usual_name, Some(it)).ok());
            lap = tried.into_iter().find(|lap| lap.laps_averaged > 1).map_or(lap, Ok);
        }
        let Some(damage) = &self.contents.damage else { return lap };
        let mut lap =
            lap.map_err(|error| if error.trouble.is_some() { error } else { damage.clone() })?;
        lap.import.notes.push(message!(
            "import-partly-read",
            "Only a part of the file could be read ({damage}).",
            damage
        ));
        Ok(lap)
    }

    fn lap_along(&self, usual_name: &str, picked: Option<usize>) -> Result<Lap, TrackError> {
        let (lines, mut notes) = (&self.contents.lines[..], Vec::new());
        if self.format == Format::Svg {
            notes.push(message!(
                "svg-unit",
                "One unit of the drawing is taken for {scale} m.",
                scale = self.scale
            ));
        }
        let is_log = self.format == Format::Gpx;
        let chain = Search { lines, picked, may_be_edges: !is_log }.circuit(&mut notes)?;
        let parts = || chain.sources.iter().map(|number| &lines[*number]);
        let (mut road, laps_averaged) = match self.projection {
            Some(_) => log::one_lap(chain.stations.clone(), &mut notes),
            None => (log::without_spikes(chain.stations.clone(), false), 0),
        };
        if !is_log && laps_averaged < 2 && !parts().any(|part| part.is_one_way) {
            self.orient(&mut road, parts().find_map(|part| part.is_clockwise), &mut notes);
        }
        let factor = self.factor();
        road.iter_mut().for_each(|station| *station = station.scaled(factor));
        let name = labels::name_of_lap(parts());
        let built =
            line::build(name.as_deref().unwrap_or(usual_name), road.iter().copied(), self.scale);
        let origin = match parts().map(|part| part.kind).collect::<Vec<_>>()[..] {
            _ if is_log => Origin::Recorded,
            [Kind::Area { .. }] => Origin::SelfClosing,
            _ => Origin::Drawn,
        };
        let placed = |error| self.placed(error, road.first(), parts());
        let track = lap::checked(built, &road, origin, &mut notes).map_err(placed)?;
        let centre = road[0].at - Station::from(track.centre_line()[0]).at;
        let track = lap::drivable(track, &mut notes).map_err(placed)?;
        Ok(Lap { import: Import { track, notes, centre }, sources: chain.sources, laps_averaged })
    }

    /// For a lap whose lines do not say which way they are driven.
    fn orient(&self, road: &mut [Station], stated: Option<bool>, notes: &mut Vec<Message>) {
        if road.len() < 3 {
            return;
        }
        let is_clockwise = line::is_clockwise(road);
        let pit_lanes =
            self.contents.lines.iter().filter(|it| it.kind == Kind::PitLane && it.is_one_way);
        let longest = pit_lanes
            .map(|it| &it.stations)
            .max_by(|one, other| line::length(one).total_cmp(&line::length(other)));
        let by_pit_lane = longest.filter(|it| it.len() > 1).and_then(|pit_lane| {
            let (middle, heading) = line::halfway(pit_lane);
            let (step, spot) = line::nearest(road, middle);
            let onward = road[step + 1].at - road[step].at;
            let is_parallel = heading.dot(onward).abs() > 2.0 * heading.cross(onward).abs();
            (is_parallel && spot.distance(middle) < PIT_LANE_REACH_M)
                .then_some(is_clockwise == (heading.dot(onward) > 0.0))
        });
        match stated.or(by_pit_lane) {
            Some(wanted) if wanted == is_clockwise => {}
            Some(_) if line::gap(road) == 0.0 => road.reverse(),
            Some(_) => road[1..].reverse(),
            None if is_clockwise => notes.push(message!(
                "import-runs-clockwise",
                "The file does not say which way to drive, so the lap runs clockwise. Reverse, in the editor, turns it round."
            )),
            None => notes.push(message!(
                "import-runs-anticlockwise",
                "The file does not say which way to drive, so the lap runs anticlockwise. Reverse, in the editor, turns it round."
            )),
        }
    }

    /// Says where a fault is in the file's own terms, as a line of its text may hold the whole lap.
    fn placed<'a>(
        &self,
        mut error: TrackError,
        first: Option<&Station>,
        parts: impl Iterator<Item = &'a FileLine>,
    ) -> TrackError {
        let Some(([x, y], first)) = error.place.zip(first) else { return error };
        let spot =
            ((first.at + Vec2::new(metres(x), metres(y))).to_vec2() / self.factor()).to_point();
        let cause = error.cause;
        error.cause = match self.projection {
            Some(projection) => {
                let Point { x: longitude, y: latitude } = projection.degrees(spot);
                let points = points_at(spot, parts, error.trouble == Some(Trouble::Sharp));
                message!(
                    "import-near-degrees",
                    "{points}, near latitude {latitude} and longitude {longitude}: {cause}",
                    points,
                    latitude = decimal(latitude, 5),
                    longitude = decimal(longitude, 5),
                    cause
                )
            }
            None => {
                let Vec2 { x, y } = spot.to_vec2() / advice::factor(self.scale);
                let (x, y) = (decimal(x, 0), decimal(0.0 - y, 0));
                message!("import-near-place", "near x {x} and y {y}: {cause}", x, y, cause)
            }
        };
        error
    }
}

/// Such as "points 11 to 13".
fn points_at<'a>(
    spot: Point,
    parts: impl Iterator<Item = &'a FileLine>,
    is_sharp: bool,
) -> Message {
    let points =
        parts.flat_map(|part| (0..part.stations.len()).map(move |at| (&part.stations, at)));
    let distance = |(line, at): &(&Vec<Station>, usize)| line[*at].at.distance(spot);
    let Some((line, nearest)) =
        points.min_by(|one, other| distance(one).total_cmp(&distance(other)))
    else {
        return message!("import-some-point", "a point");
    };
    let near = nearest.saturating_sub(REVERSAL_POINTS).max(1)
        ..(nearest + REVERSAL_POINTS).min(line.len() - 1);
    let reverses = |at: &usize| {
        let turn = line::turn(line[*at].at - line[at - 1].at, line[at + 1].at - line[*at].at);
        is_sharp && turn.abs() > REVERSAL_TURN
    };
    let blamed = near.filter(reverses).chain([nearest]);
    match [blamed.clone().min(), blamed.max()].map(|at| at.unwrap_or(nearest) + 1) {
        [number, last] if number == last => message!("import-point", "point {number}", number),
        [first, last] => message!("import-points", "points {first} to {last}", first, last),
    }
}
