//! The way past obstacles and over boost pads.

use crate::car::Car;
use crate::math::{Fixed, Vec2};
use crate::track::{Gate, PatchKind, Side, Track};

const EDGE_MARGIN: Fixed = Fixed::lit("1.2");
const BARRIER_MARGIN: Fixed = Fixed::lit("2.4");
/// From a car's centre to an obstacle's edge: as planned, and the least before it swerves.
const OBSTACLE_MARGIN: Fixed = Fixed::lit("1.9");
const SWERVE_MARGIN: Fixed = Fixed::lit("1.4");
/// The line keeps clear for longer after an obstacle than before, because a bot aims ahead.
const GATES_BEFORE: i32 = 2;
const GATES_AFTER: i32 = 4;
/// A pad that is further from the line costs more than it gives.
const PAD_DETOUR: Fixed = Fixed::int(6);
const PAD_MARGIN: Fixed = Fixed::ONE;

/// The right and the left limit for a car's centre, leftwards from the centre line.
pub(super) type Lanes = (Fixed, Fixed);

/// The offsets between which a car is safely on the road.
pub(super) fn lane_limits(gate: &Gate) -> Lanes {
    let [left, right] = Side::BOTH.map(|side| {
        let verge = &gate.verges[side];
        (verge.road - EDGE_MARGIN).min(verge.barrier - BARRIER_MARGIN) * side.sign()
    });
    narrowed((right, left), Fixed::ZERO)
}

/// Takes `margin` off each side, but leaves the middle.
pub(super) fn narrowed((right, left): Lanes, margin: Fixed) -> Lanes {
    let middle = (left + right) / 2;
    ((right + margin).min(middle), (left - margin).max(middle))
}

/// The part of `lanes` that is in `other`, or else its nearest edge.
fn within(lanes: Lanes, other: Lanes) -> Lanes {
    (other.0.clamp(lanes.0, lanes.1), other.1.clamp(lanes.0, lanes.1))
}

/// The gap between the obstacles near `gate` that is nearest to `wanted`, on the road if it can be.
fn best_gap(track: &Track, gate: usize, wanted: Fixed) -> Option<Lanes> {
    let road = lane_limits(&track.gates()[gate]);
    let rated = track.gaps(gate).into_iter().map(|[right, left]| {
        let lanes = within(narrowed((right, left), OBSTACLE_MARGIN), road);
        let lane = wanted.clamp(lanes.0, lanes.1);
        let off_road = (lane - lane.clamp(road.0, road.1)).abs();
        let is_tight = left - right < SWERVE_MARGIN * 2;
        ((is_tight, (lane - wanted).abs() + off_road * 8), lanes)
    });
    rated.min().map(|(_, lanes)| lanes)
}

/// Narrows each gate's `lanes`, given the line that a car would take on the bare road.
pub(super) fn narrow(track: &Track, bare_line: &[Vec2], lanes: &mut [Lanes]) {
    let wanted = |gate: usize| track.gates()[gate].offset(bare_line[gate]);
    for pad in track.patches().iter().filter(|patch| patch.kind == PatchKind::BoostPad) {
        let (on_pad, first) = (narrowed(pad.across.into(), PAD_MARGIN), pad.gates.start);
        if (wanted(first).clamp(on_pad.0, on_pad.1) - wanted(first)).abs() < PAD_DETOUR {
            pad.gates.clone().for_each(|gate| lanes[gate] = within(lanes[gate], on_pad));
        }
    }
    for obstacle in track.obstacles() {
        let Some(gap) = best_gap(track, obstacle.gate, wanted(obstacle.gate)) else { continue };
        let extent = (obstacle.radius / 2).times(1) as i32;
        for step in -GATES_BEFORE - extent..=GATES_AFTER + extent {
            lanes[track.wrap(obstacle.gate as i32 + step) as usize] = gap;
        }
    }
}

/// `aim`, measured from the car, or a point beside the first obstacle on the way there.
pub(super) fn swerve(track: &Track, car: &Car, aim: Vec2) -> Vec2 {
    if track.obstacles().is_empty() {
        return aim;
    }
    let (way, reach) = (aim.direction(), aim.length());
    let gates = (0..=reach.times(1) as i32 / 2).step_by(3);
    let near = gates.flat_map(|ahead| track.obstacles_near(track.wrap(car.place.progress + ahead)));
    let in_the_way = near.filter_map(|obstacle| {
        let to_obstacle = obstacle.centre - car.position;
        let (along, aside) = (way.dot(to_obstacle), way.cross(to_obstacle));
        let blocks = along > Fixed::ZERO && along < reach + obstacle.radius;
        (blocks && aside.abs() < obstacle.radius + SWERVE_MARGIN).then_some((along, obstacle.gate))
    });
    let beside = in_the_way.min().and_then(|(along, index)| {
        let gate = &track.gates()[index];
        let heading_for = gate.offset(car.position + way * along);
        let (right, left) = best_gap(track, index, heading_for)?;
        Some(gate.point_at(heading_for.clamp(right, left)) - car.position)
    });
    beside.unwrap_or(aim)
}
