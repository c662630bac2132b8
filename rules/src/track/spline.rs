//! A closed curve through a few points.
//!
//! As in a Catmull-Rom spline, the curve passes each point parallel to the line between that
//! point's neighbours. Each piece is a cubic Bézier with handles sized to follow a circle, so
//! points on a circle give a round corner, and uneven spacing makes no loops.

use super::outline::RoadPoint;
use crate::math::{Fixed, Vec2};

const STEP_MM: i64 = 4_000;

pub(super) fn through(knots: &[RoadPoint]) -> Vec<RoadPoint> {
    let around = |index| [knots.len() - 1, 0, 1, 2].map(|step| knots[(index + step) % knots.len()]);
    (0..knots.len()).map(around).flat_map(curve_between).collect()
}

/// The curve from the second of four points in a row, up to the third but without it.
pub fn curve_between([before, from, to, after]: [RoadPoint; 4]) -> impl Iterator<Item = RoadPoint> {
    let controls = [
        from,
        handle(&from, &to, direction(&before, &to)),
        handle(&to, &from, direction(&after, &from)),
        to,
    ];
    let pieces = from.distance(&to) / STEP_MM + 1;
    (0..pieces).map(move |piece| bezier(controls, piece, pieces))
}

fn direction(from: &RoadPoint, to: &RoadPoint) -> Vec2 {
    let distance = from.distance(to).max(1);
    Vec2::new(Fixed::ratio(to.x - from.x, distance), Fixed::ratio(to.y - from.y, distance))
}

/// For a circular arc, a handle is 2 / (3 + 3 cos a) of the chord, where a is its angle to it.
fn handle(from: &RoadPoint, to: &RoadPoint, tangent: Vec2) -> RoadPoint {
    let cosine = tangent.dot(direction(from, to)).max(Fixed::ZERO);
    let length = (Fixed::int(2) / ((Fixed::ONE + cosine) * 3)).times(from.distance(to));
    RoadPoint { x: from.x + tangent.x.times(length), y: from.y + tangent.y.times(length), ..*from }
}

/// De Casteljau's construction. Widths ease from one point to the next along with it.
fn bezier(mut controls: [RoadPoint; 4], part: i64, whole: i64) -> RoadPoint {
    for remaining in (1..controls.len()).rev() {
        for index in 0..remaining {
            controls[index] = controls[index].towards(&controls[index + 1], part, whole);
        }
    }
    controls[0]
}
