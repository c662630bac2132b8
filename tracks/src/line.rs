//! Lines of points in metres, and the measures that imports and designs share.

use kurbo::{ParamCurve, ParamCurveNearest, Point, Rect, Vec2};
use slipframe_rules::{RoadPoint, Scale, Track, TrackError, USUAL_WIDTH_MM};

/// Bounds the work on a line of any length.
const MAX_EVEN_POINTS: f64 = 200_000.0;

/// A point of a road.
#[derive(Clone, Copy, Debug)]
pub struct Station {
    pub at: Point,
    /// To the right and to the left, if the file says.
    pub widths: Option<[f64; 2]>,
    /// Of the file, or 0.
    pub line: u32,
}

pub fn millimetres(metres: f64) -> i64 {
    // Far past any limit, and safe to add up.
    (metres.clamp(-1e12, 1e12) * 1000.0).round() as i64
}

pub fn metres(millimetres: i64) -> f64 {
    millimetres as f64 / 1000.0
}

impl From<Point> for Station {
    fn from(at: Point) -> Self {
        Self { at, widths: None, line: 0 }
    }
}

impl From<RoadPoint> for Station {
    fn from(point: RoadPoint) -> Self {
        let at = Point::new(metres(point.x), metres(point.y));
        Self { at, widths: Some([point.right, point.left].map(metres)), line: point.line }
    }
}

impl Station {
    pub fn rounded(&self) -> RoadPoint {
        let [right, left] = self.widths.map_or([USUAL_WIDTH_MM / 2; 2], |it| it.map(millimetres));
        let [x, y] = [self.at.x, self.at.y].map(millimetres);
        RoadPoint { x, y, left, right, line: self.line }
    }

    pub fn scaled(self, factor: f64) -> Self {
        let widths = self.widths.map(|widths| widths.map(|width| width * factor));
        Self { at: (self.at.to_vec2() * factor).to_point(), widths, ..self }
    }

    fn towards(&self, other: &Self, share: f64) -> Self {
        let mix = |(own, other): ([f64; 2], [f64; 2])| {
            [0, 1].map(|side| own[side] + (other[side] - own[side]) * share)
        };
        let widths = self.widths.zip(other.widths).map(mix);
        Self { at: self.at.lerp(other.at, share), widths, line: self.line }
    }
}

pub fn steps(line: &[Station]) -> impl Iterator<Item = Vec2> + Clone {
    line.windows(2).map(|pair| pair[1].at - pair[0].at)
}

/// From the first point to the last, without the way back.
pub fn length(line: &[Station]) -> f64 {
    steps(line).map(Vec2::hypot).sum()
}

pub fn gap(line: &[Station]) -> f64 {
    line.first().zip(line.last()).map_or(0.0, |(first, last)| first.at.distance(last.at))
}

pub fn bounds(line: &[Station]) -> Rect {
    let spots = line.iter().map(|station| Rect::from_points(station.at, station.at));
    spots.reduce(|all, one| all.union(one)).unwrap_or_default()
}

/// With its first point again at the end.
pub fn closed(line: &[Station]) -> Vec<Station> {
    line.iter().chain(line.first()).copied().collect()
}

/// In radians, positive to the left.
pub fn turn(from: Vec2, to: Vec2) -> f64 {
    from.cross(to).atan2(from.dot(to))
}

/// How much it turns in all, to either side, in full turns.
pub fn full_turns(line: &[Station]) -> f64 {
    let turns = steps(line).zip(steps(line).skip(1)).map(|(from, to)| turn(from, to).abs());
    turns.sum::<f64>() / std::f64::consts::TAU
}

pub fn is_clockwise(ring: &[Station]) -> bool {
    let swept = |pair: &[Station]| (pair[0].at - ring[0].at).cross(pair[1].at - ring[0].at);
    ring.windows(2).map(swept).sum::<f64>() < 0.0
}

/// The spot halfway along a line of two points or more, and its heading there.
pub fn halfway(line: &[Station]) -> (Point, Vec2) {
    let mut left = length(line) / 2.0;
    for (station, step) in line.iter().zip(steps(line)) {
        if step.hypot() > left {
            return (station.at + step * (left / step.hypot()), step);
        }
        left -= step.hypot();
    }
    (line[0].at, Vec2::ZERO)
}

/// Points about `step` apart, from the line's first to its last.
pub fn even(line: &[Station], step: f64) -> Vec<Station> {
    let total = length(line);
    let count = (total / step).round().clamp(1.0, MAX_EVEN_POINTS) as usize;
    let (mut points, mut walked) = (Vec::new(), 0.0);
    for pair in line.windows(2) {
        let piece = pair[0].at.distance(pair[1].at);
        while let due = points.len() as f64 * total / count as f64
            && due < walked + piece
            && points.len() < count
        {
            points.push(pair[0].towards(&pair[1], (due - walked) / piece));
        }
        walked += piece;
    }
    points.extend(line.last());
    points
}

/// The index of the step that comes nearest to `point`, and its nearest spot.
pub fn nearest(line: &[Station], point: Point) -> (usize, Point) {
    nearest_among(line, 0..line.len() - 1, point).unwrap_or((0, line[0].at))
}

pub fn nearest_among(
    line: &[Station],
    indices: impl Iterator<Item = usize>,
    point: Point,
) -> Option<(usize, Point)> {
    let measure = |index: usize| {
        let step = kurbo::Line::new(line[index].at, line[index + 1].at);
        let nearest = step.nearest(point, 0.0);
        (nearest.distance_sq, index, step.eval(nearest.t))
    };
    let best = indices.map(measure).min_by(|one, other| one.0.total_cmp(&other.0));
    best.map(|(_, index, spot)| (index, spot))
}

/// For each point of `line`, the nearest spot on a loop that runs beside it, either way round.
/// Only the next few steps are tried, so a crossing leads nowhere else.
pub fn alongside(line: &[Station], other: &[Station]) -> Vec<Point> {
    const REACH: usize = 16;
    let (count, mut index) = (other.len() - 1, nearest(other, line[0].at).0);
    let follow = |station: &Station| {
        let near = (0..=2 * REACH).map(|step| (index + REACH * (count - 1) + step) % count);
        let spot;
        (index, spot) = nearest_among(other, near, station.at).expect("there are steps to try");
        spot
    };
    line.iter().map(follow).collect()
}

/// Moves each point of a loop halfway to the middle of its neighbours.
pub fn smoothed(ring: &[Station]) -> Vec<Station> {
    let at = |index: usize| ring[index % ring.len()].at;
    let moved = |(index, station): (usize, &Station)| {
        let middle = at(index + ring.len() - 1).midpoint(at(index + 1));
        Station { at: station.at.midpoint(middle), ..*station }
    };
    ring.iter().enumerate().map(moved).collect()
}

/// The track along a road, to which `scale` has been applied.
pub fn build(
    name: &str,
    road: impl IntoIterator<Item = Station>,
    scale: Scale,
) -> Result<Track, TrackError> {
    Track::from_centre_line(name, road.into_iter().map(|it| it.rounded()).collect(), scale)
}
