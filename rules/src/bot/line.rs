//! The racing line, and how fast a car can take it.

use crate::car::Car;
use crate::math::{Fixed, Vec2};
use crate::track::{Gate, Side, Track};

/// The line is relaxed against neighbours this many gates away: long bends first, details last.
const STRIDES: [usize; 6] = [12, 8, 5, 3, 2, 1];
const PASSES: usize = 24;
const EDGE_MARGIN: Fixed = Fixed::lit("1.2");
const BARRIER_MARGIN: Fixed = Fixed::lit("2.4");

/// The line at one gate.
#[derive(Clone, Copy, Debug)]
pub(super) struct Mark {
    /// To the left of the centre line.
    pub offset: Fixed,
    /// The fastest that a car can pass here and still make every corner ahead.
    pub speed: Fixed,
    /// Of the line, positive to the left.
    pub curvature: Fixed,
}

/// The offsets between which a car is safely on the road.
pub(super) fn lane_limits(gate: &Gate) -> (Fixed, Fixed) {
    let [left, right] = Side::BOTH.map(|side| {
        let verge = &gate.verges[side];
        (verge.road - EDGE_MARGIN).min(verge.barrier - BARRIER_MARGIN) * side.sign()
    });
    let middle = (left + right) / 2;
    (right.min(middle), left.max(middle))
}

/// Plans for a car that corners at `grip` and slows at `braking`, both in m/s².
pub(super) fn plan(track: &Track, grip: Fixed, braking: Fixed) -> Vec<Mark> {
    let gates = track.gates();
    let count = gates.len();
    let points = straighten(gates);
    let mut marks: Vec<Mark> = (0..count)
        .map(|index| {
            let [before, here, after] =
                [count - 3, 0, 3].map(|step| points[(index + step) % count]);
            let (into, out) = (here - before, after - here);
            let (one, other) = (into.direction(), out.direction());
            let turn = (other - one).length() * one.cross(other).signum();
            let curvature = turn * 2 / (into.length() + out.length()).max(Fixed::ONE);
            let flat_out = grip / (Car::MAX_SPEED * Car::MAX_SPEED);
            let speed = (grip / curvature.abs().max(flat_out)).sqrt();
            Mark { offset: gates[index].offset(here), speed, curvature }
        })
        .collect();
    for index in (0..2 * count).rev() {
        let (here, next) = (index % count, (index + 1) % count);
        let exit = marks[next].speed;
        let entry = (exit * exit + braking * (points[next] - points[here]).length() * 2).sqrt();
        marks[here].speed = marks[here].speed.min(entry);
    }
    marks
}

/// The line of least curvature: each point slides along its gate towards the cubic through its
/// four neighbours.
fn straighten(gates: &[Gate]) -> Vec<Vec2> {
    let count = gates.len();
    let limits: Vec<_> = gates.iter().map(lane_limits).collect();
    let mut points: Vec<Vec2> = gates.iter().map(Gate::centre).collect();
    for stride in STRIDES.into_iter().filter(|stride| stride * 12 <= count) {
        for _ in 0..PASSES {
            for (index, (gate, &(right, left))) in gates.iter().zip(&limits).enumerate() {
                let pair = |step: usize| {
                    (points[(index + step) % count] - gate.centre())
                        + (points[(index + count - step) % count] - gate.centre())
                };
                let cubic = (pair(stride) * 4 - pair(2 * stride)) / 6;
                points[index] = gate.point_at(gate.forward().cross(cubic).clamp(right, left));
            }
        }
    }
    points
}
