//! Turns an outline, however coarse or noisy, into a smooth centre line with even steps.

use super::outline::{RoadPoint, length_mm, steps};

pub(super) const SPACING_MM: i64 = 2_000;
/// Enough to hide the corners of a surveyed polyline, and noise of a few decimetres.
const SMOOTHING_PASSES: usize = 6;
const EASING_ROUNDS: usize = 10;
const EASING_PASSES: usize = 4;
/// How many points to either side of a sharp one are eased with it.
const EASING_REACH: usize = 4;
/// Corners are eased towards the road's half width as a radius, within these bounds.
const EASED_RADIUS_MM: (i64, i64) = (5_000, 10_000);
/// A scribble can shrink to nothing. The corridor then refuses what is left.
const MIN_POINTS: i64 = 8;

pub(super) fn trace(outline: &[RoadPoint]) -> Vec<RoadPoint> {
    let mut spine = resample(outline);
    for _ in 0..SMOOTHING_PASSES {
        spine = smooth(&spine, |_| true);
    }
    spine = resample(&spine);
    for _ in 0..EASING_ROUNDS {
        let Some(near_sharp) = near_sharp_corners(&spine) else {
            break;
        };
        for _ in 0..EASING_PASSES {
            spine = smooth(&spine, |index| near_sharp[index]);
        }
        spine = resample(&spine);
    }
    spine
}

/// Points at equal distances along the line, starting from its first.
fn resample(line: &[RoadPoint]) -> Vec<RoadPoint> {
    let length = length_mm(line);
    let count = ((length + SPACING_MM / 2) / SPACING_MM).max(MIN_POINTS);
    let mut points = vec![line[0]];
    let mut walked = 0;
    for (from, to) in steps(line) {
        let step = from.distance(to);
        loop {
            let due = points.len() as i64 * length / count;
            if due >= walked + step {
                break;
            }
            points.push(from.towards(to, due - walked, step));
        }
        walked += step;
    }
    points
}

/// The second difference at a point: how far it is from its neighbours' midpoint, doubled.
fn bend(line: &[RoadPoint], index: usize, value: fn(&RoadPoint) -> i64) -> i64 {
    let (before, after) =
        (&line[(index + line.len() - 1) % line.len()], &line[(index + 1) % line.len()]);
    value(before) + value(after) - 2 * value(&line[index])
}

/// Moves each chosen point halfway to the midpoint of its neighbours.
fn smooth(line: &[RoadPoint], is_chosen: impl Fn(usize) -> bool) -> Vec<RoadPoint> {
    let moved = |index: usize| {
        let mean =
            |value: fn(&RoadPoint) -> i64| value(&line[index]) + bend(line, index, value) / 4;
        RoadPoint {
            x: mean(|point| point.x),
            y: mean(|point| point.y),
            left: mean(|point| point.left),
            right: mean(|point| point.right),
            line: line[index].line,
        }
    };
    (0..line.len()).map(|index| if is_chosen(index) { moved(index) } else { line[index] }).collect()
}

/// Marks the points around every corner that is too sharp for its road, if there is one.
fn near_sharp_corners(spine: &[RoadPoint]) -> Option<Vec<bool>> {
    let mut marks = vec![false; spine.len()];
    for (index, point) in spine.iter().enumerate() {
        let radius = point.left.midpoint(point.right).clamp(EASED_RADIUS_MM.0, EASED_RADIUS_MM.1);
        let (x, y) = (bend(spine, index, |point| point.x), bend(spine, index, |point| point.y));
        if x * x + y * y > (SPACING_MM * SPACING_MM / radius).pow(2) {
            for step in 0..=2 * EASING_REACH {
                marks[(index + EASING_REACH * (spine.len() - 1) + step) % spine.len()] = true;
            }
        }
    }
    marks.contains(&true).then_some(marks)
}
