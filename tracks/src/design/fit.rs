//! Finds a few points whose curve follows a line.

use kurbo::{Point, Vec2};
use slipframe_rules::{Draft, Gate, ItemKind, Knot, Track, curve_between};

use super::edits::{self, MIN_KNOTS, knot, tidy};
use super::{check, toml};
use crate::line::{self, Station, metres, millimetres};

const STEP_M: f64 = 2.0;
/// How far a copy may stray from its track. The next is tried unless that gives a valid one...
const TOLERANCES_M: [f64; 3] = [0.8, 0.3, 0.1];
/// ...whose length is this near.
const LENGTH_SHARE: f64 = 0.01;
/// An error in the width counts for this share of one in the place.
const WIDTH_WEIGHT: f64 = 0.5;
/// Of the line, between two points.
const SAMPLES: usize = 24;
const MAX_ROUNDS: usize = 60;
/// A stroke is smoothed in steps of so many pixels, so many times, and followed this closely.
const STROKE_STEP_PX: f64 = 6.0;
const STROKE_PASSES: usize = 10;
const STROKE_TOLERANCE_PX: f64 = 3.0;

/// A draft of any track. A built-in one gives its own points, and another as few as follow it.
pub fn copy_of(track: &Track) -> Draft {
    if let Some((file, is_reversed)) = track.built_in_file() {
        let draft = toml::read(file).expect("built-in tracks are valid");
        let draft = if is_reversed { edits::reverse(&draft) } else { draft };
        return Draft { name: Some(track.name().to_owned()), ..draft };
    }
    let roads = [along_gates(track), along_given_line(track)];
    let road = &roads[0];
    let mut widths: Vec<_> = road.iter().map(|it| tidy(width(it))).collect();
    widths.sort_unstable();
    let bare =
        Draft { width: widths[widths.len() / 2], author_ms: None, ..track.draft_without_road() };
    let fitted = |road: &[Station], tolerance| {
        let mut draft = Draft { knots: fit(road, tolerance, bare.width), ..bare.clone() };
        let stretch = super::Curve::of(&draft).length() / metres(track.length_mm().into());
        for item in &mut draft.items {
            let ends = if matches!(item.kind, ItemKind::Dirt | ItemKind::Ice) { 2 } else { 1 };
            item.numbers[..ends]
                .iter_mut()
                .for_each(|along| *along = tidy(metres(*along) * stretch));
        }
        draft
    };
    let mut best = (f64::MAX, None);
    for (road, tolerance) in TOLERANCES_M.into_iter().flat_map(|it| roads.iter().zip([it; 2])) {
        let draft = fitted(road, tolerance);
        let Ok(copy) = check(&draft) else { continue };
        let error = (f64::from(copy.length_mm()) / f64::from(track.length_mm()) - 1.0).abs();
        if error < LENGTH_SHARE {
            return draft;
        } else if error < best.0 {
            best = (error, Some(draft));
        }
    }
    best.1.unwrap_or_else(|| fitted(road, TOLERANCES_M[0]))
}

fn width(station: &Station) -> f64 {
    station.widths.map_or(0.0, |[right, left]| right + left)
}

fn given_line(track: &Track) -> Vec<Station> {
    let given: Vec<_> = track.centre_line().iter().copied().map(Station::from).collect();
    let mut even = line::even(&line::closed(&given), STEP_M);
    even.pop();
    even
}

/// A draft's road is as wide to each side.
fn centred(station: Station, forward: Vec2) -> Station {
    let aside = station.widths.map_or(0.0, |[right, left]| (left - right) / 2.0);
    Station { at: station.at + forward.turn_90() * aside / forward.hypot().max(1e-9), ..station }
}

/// The gates are smooth, but a barrier may have narrowed them. So the widths are the file's.
fn along_gates(track: &Track) -> Vec<Station> {
    let (given, gates) = (given_line(track), track.gates());
    let station = |(index, gate): (usize, &Gate)| {
        let ([x, y], [east, north]) = (gate.centre().to_num(), gate.forward().to_num());
        let beside = given[index * given.len() / gates.len()];
        centred(Station { at: Point::new(x, y), ..beside }, Vec2::new(east, north))
    };
    gates.iter().enumerate().map(station).collect()
}

/// For a track of tight corners, which the gates cut.
fn along_given_line(track: &Track) -> Vec<Station> {
    let given = given_line(track);
    let at = |index: usize| given[index % given.len()].at;
    (0..given.len())
        .map(|index| centred(given[index], at(index + 1) - at(index + given.len() - 1)))
        .collect()
}

/// The points of a smooth loop along a rough stroke of the mouse. `None` if it is too small for one.
pub fn sketched(stroke: &[Point], metres_a_pixel: f64) -> Option<Vec<Knot>> {
    let stroke: Vec<_> = stroke.iter().copied().map(Station::from).collect();
    let step = STROKE_STEP_PX * metres_a_pixel;
    let mut ring = line::even(&stroke, step);
    if ring.len() < 24 {
        return None;
    }
    // A hand runs on past where it began. It is cut where its ends come nearest.
    let ends = ring.len() / 5;
    let pairs =
        (0..ends).flat_map(|first| (ring.len() - ends..ring.len()).map(move |last| (first, last)));
    let cost = |&(first, last): &(usize, usize)| {
        ring[first].at.distance(ring[last].at) + (first + ring.len() - last) as f64 * step * 0.1
    };
    let (first, last) = pairs.min_by(|one, other| cost(one).total_cmp(&cost(other)))?;
    ring = line::even(&line::closed(&ring[first..last]), step);
    ring.pop();
    let ring = (0..STROKE_PASSES).fold(ring, |ring, _| line::smoothed(&ring));
    let mut ring = line::even(&line::closed(&ring), STEP_M);
    ring.pop();
    (ring.len() >= 2 * MIN_KNOTS).then(|| fit(&ring, STROKE_TOLERANCE_PX * metres_a_pixel, 0))
}

/// A loop, and the indices of those of its points that have been chosen.
struct Fit<'a> {
    ring: &'a [Station],
    chosen: Vec<usize>,
}

impl Fit<'_> {
    /// How far the curve from one chosen point to the next strays, and the index at which it does most.
    fn error(&self, piece: usize) -> (f64, usize) {
        let count = self.chosen.len();
        let around = [count - 1, 0, 1, 2].map(|step| self.chosen[(piece + step) % count]);
        let curve = curve_between(around.map(|at| self.ring[at].rounded())).map(Station::from);
        let curve: Vec<_> = curve.chain([self.ring[around[2]]]).collect();
        let span = (around[2] + self.ring.len() - around[1]) % self.ring.len();
        let error = |step: usize| {
            let index = (around[1] + step) % self.ring.len();
            let station = &self.ring[index];
            let (near, spot) = line::nearest(&curve, station.at);
            let widening =
                station.widths.map_or(0.0, |_| (width(station) - width(&curve[near])).abs());
            (spot.distance(station.at).max(widening * WIDTH_WEIGHT), index)
        };
        let inner = (2..span.saturating_sub(1)).step_by(span.div_ceil(SAMPLES).max(1));
        inner.map(error).max_by(|one, other| one.0.total_cmp(&other.0)).unwrap_or((0.0, 0))
    }

    /// A point bends its neighbours' curves too, so each round adds only to the worst of any three.
    fn add_points(&mut self, tolerance: f64) {
        for _ in 0..MAX_ROUNDS {
            let count = self.chosen.len();
            let errors: Vec<_> = (0..count).map(|piece| self.error(piece)).collect();
            let is_worst = |piece: &usize| {
                let beside = [count - 1, 1].map(|step| errors[(piece + step) % count].0);
                errors[*piece].0 > tolerance && beside.iter().all(|it| errors[*piece].0 >= *it)
            };
            self.chosen.extend((0..count).filter(is_worst).map(|piece| errors[piece].1));
            self.chosen.sort_unstable();
            if self.chosen.len() == count {
                break;
            }
        }
    }

    /// The first stays, as it is the start line.
    fn drop_spare_points(&mut self, tolerance: f64) {
        for index in (1..self.chosen.len()).rev() {
            let (dropped, count) = (self.chosen.remove(index), self.chosen.len());
            let mut bent = (0..3).map(|back| (index + count - back) % count);
            if count < MIN_KNOTS || bent.any(|piece| self.error(piece).0 > tolerance) {
                self.chosen.insert(index, dropped);
            }
        }
    }
}

fn fit(ring: &[Station], tolerance: f64, usual_width: i64) -> Vec<Knot> {
    let mut fit =
        Fit { ring, chosen: (0..MIN_KNOTS).map(|at| at * ring.len() / MIN_KNOTS).collect() };
    fit.add_points(tolerance);
    fit.drop_spare_points(tolerance);
    let chosen = |index: &usize| {
        let own = ring[*index].widths.map(|_| tidy(width(&ring[*index])));
        knot(
            ring[*index].at,
            own.filter(|own| (own - usual_width).abs() > millimetres(tolerance) / 2),
        )
    };
    fit.chosen.iter().map(chosen).collect()
}
