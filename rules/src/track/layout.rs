//! Lays a track's features on its gates, so that a frame looks only at those of one gate.

use std::ops::Range;

use slipframe_message::{Message, message};

use super::STRETCH_GATES;
use super::error::TrackError;
use super::features::Feature;
use super::gate::{Gate, Side};
use super::item_kind::ItemKind;
use crate::math::{Fixed, Vec2};

/// Of patches on one gate, and of obstacles near one. It bounds the cost of a frame.
const MAX_AT_A_GATE: usize = 6;
/// Half a car, and as far as a frame and a shove can move it.
const CAR_REACH: Fixed = Fixed::int(5);
/// A car's width, and room to aim.
const MIN_PASSAGE: Fixed = Fixed::int(3);

/// What covers a part of the road.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PatchKind {
    /// Less grip, and a little drag.
    Dirt,
    /// Much less grip.
    Ice,
    /// Pushes a car forwards, unless it brakes.
    BoostPad,
}

/// A strip of road and kerb. It does not reach onto the run-off.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Patch {
    /// What it is made of.
    pub kind: PatchKind,
    /// It runs from each of these gates to the next.
    pub gates: Range<usize>,
    /// Its right and left edge, leftwards from the centre line.
    pub(crate) across: [Fixed; 2],
}

impl Patch {
    /// Its right and left edge on one of its gates.
    pub fn edges(&self, gate: &Gate) -> [Vec2; 2] {
        let (right, left) = (-gate.verges[Side::Right].kerb, gate.verges[Side::Left].kerb);
        self.across.map(|offset| gate.point_at(offset.clamp(right, left)))
    }
}

/// A solid disc.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Obstacle {
    /// Its middle.
    pub centre: Vec2,
    /// From 0.5 to 3 m.
    pub radius: Fixed,
    /// The gate that it stands on.
    pub gate: usize,
    pub(crate) offset: Fixed,
}

#[derive(Clone, Default)]
struct AtGate {
    /// Lowest first.
    patches: Vec<(PatchKind, [Fixed; 2])>,
    /// All that a car between this gate and the next could touch within a frame.
    obstacles: Vec<Obstacle>,
}

#[derive(Default)]
pub(super) struct Layout {
    pub patches: Vec<Patch>,
    pub obstacles: Vec<Obstacle>,
    /// Empty on a bare road.
    by_gate: Vec<AtGate>,
}

impl Layout {
    pub fn new(features: &[Feature], gates: &[Gate], lap_mm: i64) -> Result<Self, TrackError> {
        let mut layout = Self::default();
        if !features.is_empty() {
            layout.by_gate.resize(gates.len(), AtGate::default());
        }
        let gate_at = |mm: i64| ((mm * gates.len() as i64 + lap_mm / 2) / lap_mm) as usize;
        for feature in features {
            let across = [feature.right, feature.left].map(|mm| Fixed::ratio(mm, 1000));
            let first = gate_at(feature.from).min(gates.len() - 1);
            let span = first..gate_at(feature.to).max(first + 1);
            let patch = |kind| Patch { kind, gates: span.clone(), across };
            match feature.kind {
                ItemKind::Dirt => layout.lay(patch(PatchKind::Dirt), gates),
                ItemKind::Ice => layout.lay(patch(PatchKind::Ice), gates),
                ItemKind::BoostPad => layout.lay(patch(PatchKind::BoostPad), gates),
                ItemKind::Obstacle => {
                    let gate = gate_at(feature.from.midpoint(feature.to)) % gates.len();
                    layout.stand(gate, across, gates)
                }
            }
            .map_err(|cause| feature.error(cause))?;
        }
        let typed = features.iter().filter(|feature| feature.kind == ItemKind::Obstacle);
        for (obstacle, feature) in layout.obstacles.iter().zip(typed) {
            let mut gaps = layout.gaps(obstacle.gate, gates).into_iter();
            if !gaps.any(|[right, left]| left - right >= MIN_PASSAGE) {
                return Err(feature
                    .error(message!("item-leaves-no-gap", "this leaves no gap of 3 m for a car")));
            }
        }
        Ok(layout)
    }

    fn lay(&mut self, patch: Patch, gates: &[Gate]) -> Result<(), Message> {
        let [right, left] = patch.across;
        let meets_road = |gate: &Gate| {
            right < gate.verges[Side::Left].kerb && left > -gate.verges[Side::Right].kerb
        };
        if !gates[patch.gates.clone()].iter().any(meets_road) {
            return Err(message!("item-beside-road", "this lies beside the road"));
        }
        for at in &mut self.by_gate[patch.gates.clone()] {
            at.patches.push((patch.kind, patch.across));
            if at.patches.len() > MAX_AT_A_GATE {
                return Err(message!(
                    "item-too-many-patches",
                    "more than 6 patches and pads lie side by side here"
                ));
            }
        }
        self.patches.push(patch);
        Ok(())
    }

    fn stand(
        &mut self,
        gate: usize,
        [right, left]: [Fixed; 2],
        gates: &[Gate],
    ) -> Result<(), Message> {
        let (offset, radius) = ((left + right) / 2, (left - right) / 2);
        if offset.abs() > gates[gate].verges[Side::of(offset)].barrier {
            return Err(message!("item-behind-barrier", "this stands behind the barrier"));
        }
        let obstacle = Obstacle { centre: gates[gate].point_at(offset), radius, gate, offset };
        let index = |step: i32| (gate as i32 + step).rem_euclid(gates.len() as i32) as usize;
        let reach = |way: i32| {
            let is_clear = |step: &i32| {
                gates[index(step * way)].ahead(obstacle.centre) * -way > radius + CAR_REACH
            };
            (1..STRETCH_GATES as i32).find(is_clear).unwrap_or(STRETCH_GATES as i32)
        };
        for step in -reach(-1)..reach(1) {
            let near = &mut self.by_gate[index(step)].obstacles;
            near.push(obstacle);
            if near.len() > MAX_AT_A_GATE {
                return Err(message!(
                    "item-too-many-obstacles",
                    "more than 6 stand close together here"
                ));
            }
        }
        self.obstacles.push(obstacle);
        Ok(())
    }

    #[inline]
    pub fn patch_at(&self, gate: usize, offset: impl FnOnce() -> Fixed) -> Option<PatchKind> {
        let patches = &self.by_gate.get(gate)?.patches;
        let offset = offset();
        let top = patches.iter().rfind(|(_, [right, left])| (*right..=*left).contains(&offset));
        top.map(|&(kind, _)| kind)
    }

    #[inline]
    pub fn obstacles_near(&self, gate: usize) -> &[Obstacle] {
        self.by_gate.get(gate).map_or(&[], |at| &at.obstacles)
    }

    /// The right and left edge of each way between the barriers and the obstacles near a gate.
    pub fn gaps(&self, gate: usize, gates: &[Gate]) -> Vec<[Fixed; 2]> {
        let sides = |it: &Obstacle| [it.offset - it.radius, it.offset + it.radius];
        let mut solid: Vec<_> = self.obstacles_near(gate).iter().map(sides).collect();
        solid.sort_unstable();
        let verges = gates[gate].verges;
        solid.push([verges[Side::Left].barrier; 2]);
        let mut free_from = -verges[Side::Right].barrier;
        let gap = |[right, left]: [Fixed; 2]| {
            let gap = [free_from, right];
            free_from = free_from.max(left);
            (gap[0] < gap[1]).then_some(gap)
        };
        solid.into_iter().filter_map(gap).collect()
    }
}
