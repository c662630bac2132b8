//! Lays gates along a centre line, and finds room for the barriers.
//!
//! A barrier wants to stand a run-off's width from the road. It comes closer wherever that would
//! fold it over itself in a tight corner, or put it in another part of the track. So the space
//! between two gates is always convex, and never shared on one level.

use slipframe_message::{Message, message};

use super::error::{Advice, TrackError, Trouble};
use super::gate::{Gate, Side, Verge, Verges};
use super::neighbours::Neighbours;
use super::outline::{MIN_WIDTH_MM, Outline, RoadPoint};
use super::{bridges, spine};
use crate::math::{Fixed, Vec2};

/// The inner barrier of a corner stops at this share of the way to the corner's centre.
const INSIDE_SHARE: Fixed = Fixed::lit("0.8");
/// Half the thickness of the wall between two parts of the track.
const WALL: Fixed = Fixed::lit("0.4");
const MIN_BARRIER: Fixed = Fixed::lit("0.2");
/// How steeply a barrier may close in, so that a car glances off it.
const TAPER: Fixed = Fixed::lit("0.3");
const KERB_WIDTH: Fixed = Fixed::lit("1.3");
/// A corner has kerbs where it turns this much (in radians) within `KERB_GATES` to either side.
const KERB_TURN: Fixed = Fixed::lit("0.19");
const KERB_GATES: usize = 5;
/// Fewer gates would put the whole lap on one stretch, within reach of a single frame's walk.
const MIN_GATES: usize = 50;

/// A gate that cannot be laid, and why.
type Fault = (usize, Trouble, Message);

pub(super) fn lay(outline: &Outline) -> Result<Vec<Gate>, TrackError> {
    let (spine, first) = (spine::trace(outline.points()), outline.points()[0]);
    let mut gates = open_gates(&spine, outline.run_off_mm());
    fit(&mut gates).map_err(|(index, trouble, cause)| {
        let RoadPoint { x, y, line, .. } = spine[index];
        let advice = match trouble {
            Trouble::Sharp => Advice::CheckOrder { or_scale: None },
            _ => Advice::Enlarge,
        };
        let place = Some([x - first.x, y - first.y]);
        TrackError { place, ..TrackError::at(line, cause).of_shape(trouble, Some(advice)) }
    })?;
    Ok(gates)
}

fn open_gates(spine: &[RoadPoint], run_off_mm: i64) -> Vec<Gate> {
    let metres = |mm| Fixed::ratio(mm, 1000);
    let centre = |index: usize| {
        let point = &spine[index % spine.len()];
        Vec2::new(metres(point.x), metres(point.y))
    };
    let verge = |width| Verge {
        road: metres(width),
        barrier: metres(width + run_off_mm).max(MIN_BARRIER),
        ..Verge::default()
    };
    let gate = |(index, point): (usize, &RoadPoint)| Gate {
        centre: centre(index),
        forward: (centre(index + 1) - centre(index + spine.len() - 1)).direction(),
        verges: Verges([verge(point.left), verge(point.right)]),
        level: 0,
    };
    spine.iter().enumerate().map(gate).collect()
}

fn fit(gates: &mut [Gate]) -> Result<(), Fault> {
    if gates.len() < MIN_GATES {
        return Err((
            0,
            Trouble::Short,
            message!(
                "track-short-once-rounded",
                "the lap is too short once its corners are rounded"
            ),
        ));
    }
    let widest = gates.iter().flat_map(|gate| gate.verges.0).map(|verge| verge.barrier).max();
    let neighbours =
        Neighbours::new(gates, (widest.unwrap_or_default() + WALL) * 2).map_err(|index| {
            (
                index,
                Trouble::Crowded,
                message!("track-too-many-passes", "the road passes this spot too many times"),
            )
        })?;
    bridges::raise(gates, &neighbours);
    keep_clear_of_corner_centres(gates)?;
    keep_clear_of_other_roads(gates, &neighbours)?;
    for side in Side::BOTH {
        taper(gates, side);
        finish(gates, side);
    }
    // Smoothing may shave a few millimetres off a road that is just wide enough.
    let needed = Fixed::ratio(MIN_WIDTH_MM - 50, 1000);
    match gates.iter().position(|gate| gate.verges.0[0].barrier + gate.verges.0[1].barrier < needed)
    {
        Some(index) => Err((
            index,
            Trouble::Crowded,
            message!("track-squeezed", "the road is squeezed too narrow for two cars here"),
        )),
        None => Ok(()),
    }
}

/// How far the centre line advances from a gate to the next, and the sine of its turn to the left.
fn step_and_turn(gates: &[Gate], index: usize) -> (Fixed, Fixed) {
    let (from, to) = (&gates[index], &gates[(index + 1) % gates.len()]);
    (from.ahead(to.centre).min(-to.ahead(from.centre)), from.forward.cross(to.forward))
}

fn pull_in(gate: &mut Gate, side: Side, limit: Fixed) {
    gate.verges[side].barrier = gate.verges[side].barrier.min(limit);
}

/// Two gates that turn meet at the corner's centre, `step / turn` from the centre line.
fn keep_clear_of_corner_centres(gates: &mut [Gate]) -> Result<(), Fault> {
    for index in 0..gates.len() {
        let next = (index + 1) % gates.len();
        let (step, turn) = step_and_turn(gates, index);
        if step < Fixed::HALF
            || gates[index].forward.dot(gates[next].forward) < const { Fixed::lit("0.3") }
        {
            return Err((
                index,
                Trouble::Sharp,
                message!("track-doubles-back", "the road doubles back on itself here"),
            ));
        }
        let limit = step * INSIDE_SHARE / turn.abs().max(const { Fixed::lit("0.001") });
        for end in [index, next] {
            pull_in(&mut gates[end], Side::of(turn), limit);
        }
    }
    Ok(())
}

/// A barrier stops short of the point on its gate that is as near to another gate's centre as to
/// its own. That point is `distance² / (2 × offset)` from the centre line.
fn keep_clear_of_other_roads(gates: &mut [Gate], neighbours: &Neighbours) -> Result<(), Fault> {
    for index in 0..gates.len() {
        let mut gate = gates[index];
        for other in neighbours.around(gate.centre) {
            let apart = index.abs_diff(other).min(gates.len() - index.abs_diff(other));
            if apart <= 2 || gates[other].level != gate.level {
                continue;
            }
            let to_other = gates[other].centre - gate.centre;
            let (offset, square) = (gate.forward.cross(to_other), to_other.dot(to_other));
            let side = Side::of(offset);
            if square < (gate.verges[side].barrier + WALL) * offset.abs() * 2 {
                pull_in(&mut gate, side, square / (offset.abs() * 2) - WALL);
            }
            if square < Fixed::ONE || gate.verges[side].barrier < MIN_BARRIER {
                return Err((
                    index,
                    Trouble::Crowded,
                    message!(
                        "track-runs-into-itself",
                        "the road runs into itself here, with no room for a barrier or a bridge"
                    ),
                ));
            }
        }
        gates[index] = gate;
    }
    Ok(())
}

/// Spreads every pinch along the barrier, forwards and backwards, twice round to cross the line.
fn taper(gates: &mut [Gate], side: Side) {
    let count = gates.len();
    let forwards = (0..2 * count).map(|index| (index % count, index % count, (index + 1) % count));
    let backwards = forwards.clone().rev().map(|(index, from, to)| (index, to, from));
    for (index, from, to) in forwards.chain(backwards) {
        let (step, turn) = step_and_turn(gates, index);
        let (near, far) = (gates[from].verges[side].barrier, gates[to].verges[side].barrier);
        // On the inside of a corner the barrier is shorter than the centre line.
        let length = step - turn * side.sign() * near.max(far);
        pull_in(&mut gates[to], side, near + length.min(step).max(Fixed::ZERO) * TAPER);
    }
}

/// Fits road and kerb inside the barrier, and works out the barrier's line.
fn finish(gates: &mut [Gate], side: Side) {
    let count = gates.len();
    let post = |gate: &Gate| gate.point_at(gate.verges[side].barrier * side.sign());
    for index in 0..count {
        let forward = |step: usize| gates[(index + step) % count].forward;
        let is_corner = !forward(count - KERB_GATES).is_within(KERB_TURN, forward(KERB_GATES));
        let (from, to) = (post(&gates[index]), post(&gates[(index + 1) % count]));
        let verge = &mut gates[index].verges[side];
        verge.road = verge.road.min(verge.barrier);
        verge.kerb = (verge.road + KERB_WIDTH * i32::from(is_corner)).min(verge.barrier);
        verge.post = from;
        verge.normal = (from - to).direction().left() * side.sign();
    }
}
