//! A track as it is hashed and stored: a closed centre line with widths, in whole millimetres.

use slipframe_message::{Value, message};
use xxhash_rust::xxh3::Xxh3;

use super::Scale;
use super::error::{Advice, TrackError, Trouble};
use super::features::{self, Feature};

/// Of a centre line, in any format.
pub const MAX_POINTS: usize = 100_000;
const MIN_POINTS: usize = 4;
/// A closing step this many times the longest other step is a gap, not a straight.
const OPEN_LOOP_RATIO: i64 = 3;
pub(super) const MAX_LENGTH_MM: i64 = 100_000_000;
const MIN_LENGTH_MM: i64 = 120_000;
/// Two cars side by side, and a little air.
pub(super) const MIN_WIDTH_MM: i64 = 5_000;
const MAX_HALF_WIDTH_MM: i64 = 30_000;
const MAX_RUN_OFF_MM: i64 = 15_000;
/// Of a road whose file gives none.
pub const USUAL_WIDTH_MM: i64 = 12_000;
/// The same for its run-off.
pub(super) const USUAL_RUN_OFF_MM: i64 = 6_000;

/// A point of a centre line, in millimetres.
#[derive(Clone, Copy, Debug)]
pub struct RoadPoint {
    /// Eastwards.
    pub x: i64,
    /// Northwards.
    pub y: i64,
    /// The road's width to the left of the point.
    pub left: i64,
    /// And to the right.
    pub right: i64,
    /// The line of the file that it came from, for messages, or 0.
    pub line: u32,
}

impl RoadPoint {
    pub(super) fn distance(&self, other: &Self) -> i64 {
        let (x, y) = (i128::from(self.x - other.x), i128::from(self.y - other.y));
        ((x * x + y * y) as u128).isqrt() as i64
    }

    /// The point `part / whole` of the way to `other`.
    pub(super) fn towards(&self, other: &Self, part: i64, whole: i64) -> Self {
        let mix = |from: i64, to: i64| from + (to - from) * part / whole;
        Self {
            x: mix(self.x, other.x),
            y: mix(self.y, other.y),
            left: mix(self.left, other.left),
            right: mix(self.right, other.right),
            line: if part * 2 < whole { self.line } else { other.line },
        }
    }
}

/// Each item of a closed loop with the one after it.
pub(super) fn steps<T>(ring: &[T]) -> impl Iterator<Item = (&T, &T)> {
    ring.iter().zip(ring.iter().cycle().skip(1))
}

pub(super) fn length_mm(points: &[RoadPoint]) -> i64 {
    steps(points).fold(0, |length, (from, to)| length.saturating_add(from.distance(to)))
}

/// Millimetres as metres, for a message.
pub(super) fn metres(mm: i64) -> Value {
    let (sign, mm) = (if mm < 0 { "-" } else { "" }, mm.abs());
    let exact = format!("{sign}{}.{:03}", mm / 1000, mm % 1000);
    Value::Decimal(exact.trim_end_matches('0').trim_end_matches('.').to_owned())
}

/// Refuses a line whose ends are too far apart for a lap.
pub fn check_closed(points: &[RoadPoint]) -> Result<(), TrackError> {
    let [first, .., last] = points else { return Ok(()) };
    let longest_step = points.windows(2).map(|it| it[0].distance(&it[1])).fold(0, i64::max);
    let gap = last.distance(first);
    if gap > OPEN_LOOP_RATIO * longest_step && gap > last.left + last.right {
        let (gap, step) = (metres(gap), metres(longest_step));
        let cause = message!(
            "track-open-loop",
            "the loop is open: the last point is {gap} m from the first, and no other step is over {step} m",
            gap,
            step
        );
        return Err(TrackError::at(last.line, cause));
    }
    Ok(())
}

/// Drops repeats, the first point at the end among them, and checks the count, length and widths.
/// `scale` has been applied already.
pub(super) fn clean(
    mut points: Vec<RoadPoint>,
    scale: Scale,
) -> Result<Vec<RoadPoint>, TrackError> {
    if let Some(point) = points.iter().find(|point| point.left.min(point.right) < 0) {
        let width = metres(point.left.min(point.right));
        let cause = message!("track-negative-width", "a width is negative: {width} m", width);
        return Err(TrackError::at(point.line, cause));
    }
    points.dedup_by_key(|point| (point.x, point.y));
    if matches!(points[..], [first, .., last] if (first.x, first.y) == (last.x, last.y)) {
        points.pop();
    }
    if points.len() > MAX_POINTS {
        return Err(TrackError::too_many_points());
    }
    if points.len() < MIN_POINTS {
        let (needed, count) = (MIN_POINTS, points.len());
        return Err(TrackError::new(message!(
            "track-too-few-points",
            "too few points: a track needs {needed}, and this has {count}",
            needed,
            count
        )));
    }
    if length_mm(&points) > MAX_LENGTH_MM {
        let longest = steps(&points).max_by_key(|(from, to)| from.distance(to));
        let stray = longest.filter(|(from, to)| from.distance(to) > MAX_LENGTH_MM / 2);
        return Err(match stray {
            Some((from, to)) if to.line != 0 => {
                let (distance, line) = (metres(from.distance(to)), from.line);
                let cause = message!(
                    "track-stray-point",
                    "the lap is longer than 100 km: this point is {distance} m from line {line}",
                    distance,
                    line
                );
                TrackError::at(to.line, cause)
            }
            _ => TrackError::new(message!("track-too-long", "the lap is longer than 100 km"))
                .of_shape(Trouble::Large, Some(Advice::Shrink)),
        });
    }
    check_widths(&points, scale)?;
    for point in &mut points {
        point.left = point.left.min(MAX_HALF_WIDTH_MM);
        point.right = point.right.min(MAX_HALF_WIDTH_MM);
    }
    Ok(points)
}

fn check_widths(points: &[RoadPoint], scale: Scale) -> Result<(), TrackError> {
    let width = |point: &&RoadPoint| point.left + point.right;
    if let Some(point) = points.iter().min_by_key(width).filter(|point| width(point) < MIN_WIDTH_MM)
    {
        let (actual, needed) = (metres(width(&point)), metres(MIN_WIDTH_MM));
        let cause = message!(
            "track-too-narrow",
            "the road is {actual} m wide, too narrow for two cars, which need {needed} m",
            actual,
            needed
        );
        let advice = scale.to_reach(width(&point), 2 * MIN_WIDTH_MM).map(Advice::Scale);
        return Err(TrackError::at(point.line, cause).of_shape(Trouble::Narrow, advice));
    }
    // A road that only the scale makes too wide is no mistake, and is trimmed instead.
    let widest = scale.apply(MAX_HALF_WIDTH_MM).max(MAX_HALF_WIDTH_MM);
    match points.iter().find(|point| point.left.max(point.right) > widest) {
        Some(point) => {
            let (actual, limit) = (metres(point.left.max(point.right)), metres(MAX_HALF_WIDTH_MM));
            let cause = message!(
                "track-too-wide",
                "the road reaches {actual} m to one side, and the limit is {limit} m",
                actual,
                limit
            );
            Err(TrackError::at(point.line, cause).of_shape(Trouble::Large, Some(Advice::Shrink)))
        }
        None => Ok(()),
    }
}

pub(super) struct Outline {
    points: Vec<RoadPoint>,
    run_off_mm: i64,
    features: Vec<Feature>,
}

impl Outline {
    /// Checks the limits, and centres the track on the origin. A lap of 100 km then stays within
    /// 25 km of it, which `Fixed` can hold.
    pub fn new(points: Vec<RoadPoint>, run_off_mm: i64, scale: Scale) -> Result<Self, TrackError> {
        let mut points = clean(points, scale)?;
        let length = length_mm(&points);
        if length < MIN_LENGTH_MM {
            let (actual, needed) = (metres(length), metres(MIN_LENGTH_MM));
            let cause = message!(
                "track-too-short",
                "the lap is {actual} m long, and needs {needed} m",
                actual,
                needed
            );
            let advice = scale.to_reach(length, 2 * MIN_LENGTH_MM).map(Advice::Scale);
            return Err(TrackError::new(cause).of_shape(Trouble::Short, advice));
        }
        if !(0..=MAX_RUN_OFF_MM).contains(&run_off_mm) {
            let (actual, limit) = (metres(run_off_mm), metres(MAX_RUN_OFF_MM));
            return Err(TrackError::new(message!(
                "track-bad-run-off",
                "run_off is {actual} m, outside 0 to {limit} m",
                actual,
                limit
            )));
        }
        let middle = |axis: fn(&RoadPoint) -> i64| {
            let (low, high) = (points.iter().map(axis).min(), points.iter().map(axis).max());
            // Whole metres: centring twice then moves nothing.
            low.unwrap_or(0).midpoint(high.unwrap_or(0)) / 1000 * 1000
        };
        let (x, y) = (middle(|point| point.x), middle(|point| point.y));
        for point in &mut points {
            (point.x, point.y) = (point.x - x, point.y - y);
        }
        Ok(Self { points, run_off_mm, features: Vec::new() })
    }

    pub fn with_features(self, features: Vec<Feature>) -> Result<Self, TrackError> {
        Ok(Self { features: features::clean(features, length_mm(&self.points))?, ..self })
    }

    /// The other way round, from the same start line.
    pub fn reversed(&self) -> Result<Self, TrackError> {
        let turned =
            |point: &RoadPoint| RoadPoint { left: point.right, right: point.left, ..*point };
        let mut points: Vec<_> = self.points.iter().map(turned).collect();
        points[1..].reverse();
        let lap_mm = length_mm(&points);
        let features = self.features.iter().map(|feature| feature.reversed(lap_mm)).collect();
        Self::new(points, self.run_off_mm, Scale::default())?.with_features(features)
    }

    pub fn scaled(&self, scale: Scale) -> Result<Self, TrackError> {
        let resize = |point: &RoadPoint| {
            let [x, y, left, right] =
                [point.x, point.y, point.left, point.right].map(|mm| scale.apply(mm));
            RoadPoint { x, y, left, right, line: 0 }
        };
        Self::new(self.points.iter().map(resize).collect(), self.run_off_mm, scale)?
            .with_features(self.features.iter().map(|feature| feature.scaled(scale)).collect())
    }

    pub fn features(&self) -> &[Feature] {
        &self.features
    }

    pub fn points(&self) -> &[RoadPoint] {
        &self.points
    }

    pub fn run_off_mm(&self) -> i64 {
        self.run_off_mm
    }

    pub fn hash(&self) -> u64 {
        let mut hasher = Xxh3::new();
        let values =
            self.points.iter().flat_map(|point| [point.x, point.y, point.left, point.right]);
        let features = (self.features.iter())
            .flat_map(|feature| [feature.kind as i64].into_iter().chain(feature.values()));
        for value in values.chain([self.run_off_mm]).chain(features) {
            hasher.update(&value.to_le_bytes());
        }
        hasher.digest()
    }
}
