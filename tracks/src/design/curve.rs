//! A draft's centre line, which it has even while it is no valid track.

use kurbo::{Point, Vec2};
use slipframe_rules::{Draft, Item, ItemKind, curve_between};

use crate::line::{self, Station, metres};

/// Past the limit on a lap. A longer draft gets no curve, which bounds the work.
const MAX_LENGTH_M: f64 = 110_000.0;

/// The closed line through a draft's points.
#[derive(Clone, Default)]
pub struct Curve {
    /// The first is there again at the end.
    stations: Vec<Station>,
    /// For each: how far along it is, and the last of the draft's points up to it.
    marks: Vec<(f64, usize)>,
}

/// A spot, by the road.
#[derive(Clone, Copy, Debug)]
pub struct Location {
    /// From the start line.
    pub along: f64,
    /// To the left of the centre line.
    pub offset: f64,
    /// Of the road there.
    pub half_width: f64,
    /// The index of the last point before it.
    pub knot: usize,
}

pub(super) fn place(at: [i64; 2]) -> Point {
    Point::new(metres(at[0]), metres(at[1]))
}

impl Curve {
    /// Empty if the draft has too few points for a loop.
    pub fn of(draft: &Draft) -> Self {
        let knots: Vec<_> = draft.knots.iter().map(|knot| draft.point(knot)).collect();
        let corners: Vec<_> = knots.iter().copied().map(Station::from).collect();
        if knots.len() < 3 || line::length(&line::closed(&corners)) > MAX_LENGTH_M {
            return Self::default();
        }
        let piece = |index: usize| {
            let around = [knots.len() - 1, 0, 1, 2].map(|step| knots[(index + step) % knots.len()]);
            curve_between(around).map(move |point| (Station::from(point), index))
        };
        let (mut curve, mut along) = (Self::default(), 0.0);
        for (station, knot) in (0..knots.len()).flat_map(piece).chain([(corners[0], 0)]) {
            along += curve.stations.last().map_or(0.0, |last| last.at.distance(station.at));
            curve.stations.push(station);
            curve.marks.push((along, knot));
        }
        curve
    }

    /// In metres.
    pub fn length(&self) -> f64 {
        self.marks.last().map_or(0.0, |(along, _)| *along)
    }

    /// Each point about 4 m on, with the road's half width there. The first comes again at the end.
    pub fn points(&self) -> impl Iterator<Item = (Point, f64)> {
        self.stations.iter().map(|it| (it.at, it.widths.unwrap_or_default()[0]))
    }

    fn step(&self, index: usize) -> Vec2 {
        let step = self.stations[index + 1].at - self.stations[index].at;
        step / step.hypot().max(1e-9)
    }

    /// The nearest spot.
    pub fn locate(&self, point: Point) -> Option<Location> {
        self.locate_heading(point, Vec2::ZERO)
    }

    /// The nearest spot at which the road does not run against or across `heading`.
    pub(super) fn locate_heading(&self, point: Point, heading: Vec2) -> Option<Location> {
        let steps = 0..self.stations.len().saturating_sub(1);
        let agreeing = steps.filter(|at| self.step(*at).dot(heading) >= heading.hypot() * 0.2);
        let (index, spot) = line::nearest_among(&self.stations, agreeing, point)?;
        let ((along, knot), station) = (self.marks[index], self.stations[index]);
        Some(Location {
            along: along + station.at.distance(spot),
            offset: point.distance(spot).copysign(self.step(index).cross(point - spot)),
            half_width: station.widths.unwrap_or_default()[0],
            knot,
        })
    }

    /// A spot, and the way that the road runs there. `along` wraps round the lap.
    pub fn at(&self, along: f64, offset: f64) -> Option<(Point, Vec2)> {
        let along = along.rem_euclid(self.length());
        let passed = self.marks.partition_point(|(mark, _)| *mark <= along);
        let index = passed.checked_sub(1)?.min(self.stations.len() - 2);
        let way = self.step(index);
        Some((
            self.stations[index].at + way * (along - self.marks[index].0) + way.turn_90() * offset,
            way,
        ))
    }

    /// An item's middle.
    pub fn middle_of(&self, item: &Item) -> Option<Point> {
        let numbers: Vec<_> = item.numbers.iter().copied().map(metres).collect();
        let (along, offset) = match item.kind {
            ItemKind::Dirt | ItemKind::Ice => (numbers[0].midpoint(numbers[1]), 0.0),
            ItemKind::BoostPad | ItemKind::Obstacle => (numbers[0], numbers[1]),
        };
        Some(self.at(along.min(self.length()), offset)?.0)
    }
}
