//! The racing line, and how fast a car can take it.

use super::level::Skill;
use super::passage::{self, Lanes};
use crate::car::Car;
use crate::frame::footing::Footing;
use crate::math::{Fixed, Vec2};
use crate::model::Vehicle;
use crate::track::{Gate, Surface, Track};

/// The line is relaxed against neighbours this many gates away: long bends first, details last.
const STRIDES: [usize; 6] = [12, 8, 5, 3, 2, 1];
const PASSES: usize = 24;
/// A short narrowing leaves ripples that one round does not smooth.
const DETOUR_ROUNDS: usize = 2;

/// The line at one gate.
#[derive(Clone, Copy, Debug)]
pub(super) struct Mark {
    /// To the left of the centre line.
    pub offset: Fixed,
    pub lanes: Lanes,
    /// The fastest that a car can pass here and still make every corner ahead.
    pub speed: Fixed,
    /// Of the line, positive to the left.
    pub curvature: Fixed,
}

/// The line's point on each gate, and the lanes that it had to choose from.
pub(super) fn route(track: &Track) -> (Vec<Vec2>, Vec<Lanes>) {
    let gates = track.gates();
    let bare: Vec<_> = gates.iter().map(passage::lane_limits).collect();
    let mut points: Vec<_> = gates.iter().map(Gate::centre).collect();
    straighten(gates, &bare, &mut points);
    let mut lanes = bare.clone();
    passage::narrow(track, &points, &mut lanes);
    if lanes != bare {
        (0..DETOUR_ROUNDS).for_each(|_| straighten(gates, &lanes, &mut points));
    }
    (points, lanes)
}

/// Plans for a driver who uses the `skill`'s shares of the car's grip and brakes.
pub(super) fn plan(track: &Track, vehicle: &Vehicle, skill: &Skill) -> Vec<Mark> {
    let gates = track.gates();
    let count = gates.len();
    let (points, lanes) = route(track);
    let offset = |index: usize| gates[index].offset(points[index]);
    // The worst within a car's width, since a bot strays from its line.
    let traction = |index: usize| {
        let patch = |aside| track.patch_at(index, offset(index) + Fixed::int(aside));
        let grips = [-1, 1].map(|aside| Footing::of(Surface::Asphalt, patch(aside), vehicle).grip);
        grips[0].min(grips[1])
    };
    let mut marks: Vec<Mark> = (0..count)
        .map(|index| {
            let [before, here, after] =
                [count - 3, 0, 3].map(|step| points[(index + step) % count]);
            let (into, out) = (here - before, after - here);
            let (one, other) = (into.direction(), out.direction());
            let turn = (other - one).length() * one.cross(other).signum();
            let curvature = turn * 2 / (into.length() + out.length()).max(Fixed::ONE);
            let grip = vehicle.tuning.grip * skill.grip * traction(index);
            let flat_out = grip / (Car::MAX_SPEED * Car::MAX_SPEED);
            let speed = (grip / curvature.abs().max(flat_out)).sqrt();
            Mark { offset: offset(index), lanes: lanes[index], speed, curvature }
        })
        .collect();
    for index in (0..2 * count).rev() {
        let (here, next) = (index % count, (index + 1) % count);
        let exit = marks[next].speed;
        let braking = vehicle.tuning.brake * skill.braking * traction(here);
        let entry = (exit * exit + braking * (points[next] - points[here]).length() * 2).sqrt();
        marks[here].speed = marks[here].speed.min(entry);
    }
    marks
}

/// The line of least curvature: each point slides along its gate towards the cubic through its
/// four neighbours.
fn straighten(gates: &[Gate], lanes: &[Lanes], points: &mut [Vec2]) {
    let count = gates.len();
    for stride in STRIDES.into_iter().filter(|stride| stride * 12 <= count) {
        for _ in 0..PASSES {
            for (index, (gate, &(right, left))) in gates.iter().zip(lanes).enumerate() {
                let pair = |step: usize| {
                    (points[(index + step) % count] - gate.centre())
                        + (points[(index + count - step) % count] - gate.centre())
                };
                let cubic = (pair(stride) * 4 - pair(2 * stride)) / 6;
                points[index] = gate.point_at(gate.forward().cross(cubic).clamp(right, left));
            }
        }
    }
}
