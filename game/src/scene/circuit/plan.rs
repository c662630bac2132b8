//! What is worked out once for a track, before any of it is drawn.

use std::ops::Range;

use bevy::prelude::*;
use slipframe_rules::{Bot, Gate, Side, Track};

use super::corners::{Corner, corners};
use crate::motion::vector;
use crate::scene::clearance::Clearance;
use crate::scene::palette::Palette;

const GATES_PER_STRETCH: usize = 48;
/// A kerb is drawn on through a break of up to this many gates.
const KERB_BREAK_GATES: usize = 8;

pub struct Plan {
    pub track: Track,
    pub palette: Palette,
    pub clearance: Clearance,
    pub stretches: Vec<Stretch>,
    pub(super) corners: Vec<Corner>,
    /// The corner that each gate is in.
    corner_by_gate: Vec<Option<usize>>,
    pub(super) racing_line: Vec<Vec2>,
}

/// A run of road on one level, from each of its gates to the next.
pub struct Stretch {
    pub(super) gates: Range<usize>,
    pub level: u8,
    pub bounds: Rect,
}

/// One side of a gate, in floats.
#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub road: Vec2,
    pub kerb_m: Option<f32>,
    pub barrier: Vec2,
    pub outward: Vec2,
}

impl Edge {
    pub fn beyond_road(&self, from_m: f32, to_m: f32) -> [Vec2; 2] {
        [from_m, to_m].map(|distance| self.road + self.outward * distance)
    }

    pub fn beyond_barrier(&self, from_m: f32, to_m: f32) -> [Vec2; 2] {
        [from_m, to_m].map(|distance| self.barrier + self.outward * distance)
    }
}

pub(super) fn quad([a, b]: [Vec2; 2], [d, c]: [Vec2; 2]) -> [Vec2; 4] {
    [a, b, c, d]
}

fn stretches(track: &Track) -> Vec<Stretch> {
    let runs = track.gates().chunk_by(|one, next| one.level() == next.level());
    let mut end = 0;
    let stretch = |gates: &[Gate]| {
        let posts = gates.iter().flat_map(|gate| Side::BOTH.map(|side| vector(gate.barrier(side))));
        end += gates.len();
        Stretch {
            gates: end - gates.len()..end,
            level: gates[0].level(),
            bounds: posts.fold(Rect::EMPTY, |bounds, post| bounds.union_point(post)),
        }
    };
    runs.flat_map(|run| run.chunks(GATES_PER_STRETCH)).map(stretch).collect()
}

impl Plan {
    pub fn new(track: Track) -> Self {
        let racing_line = Bot::line(&track).into_iter().map(vector).collect();
        Self { clearance: Clearance::around(&track), racing_line, ..Self::of_road_alone(track) }
    }

    /// Without what only scenery and tyre marks need, which is most of the work.
    pub(super) fn of_road_alone(track: Track) -> Self {
        let (corners, mut corner_by_gate) = (corners(&track), vec![None; track.gates().len()]);
        for (index, corner) in corners.iter().enumerate() {
            corner_by_gate[corner.first..][..corner.gates].fill(Some(index));
        }
        Self {
            palette: Palette::of(track.setting()),
            clearance: Clearance::default(),
            stretches: stretches(&track),
            racing_line: Vec::new(),
            corners,
            corner_by_gate,
            track,
        }
    }

    pub(super) fn count(&self) -> usize {
        self.track.gates().len()
    }

    /// The index wraps round the lap, here and below.
    pub(super) fn gate(&self, index: usize) -> &Gate {
        &self.track.gates()[index % self.count()]
    }

    pub(super) fn corner_at(&self, index: usize) -> Option<&Corner> {
        self.corner_by_gate[index % self.count()].map(|corner| &self.corners[corner])
    }

    /// Whether a side of the road is the outside of a corner.
    pub(super) fn is_outside(&self, index: usize, side: Side) -> bool {
        self.corner_at(index).is_some_and(|corner| corner.towards != side)
    }

    pub(super) fn edge(&self, index: usize, side: Side) -> Edge {
        let gate = self.gate(index);
        let left = vector(gate.forward()).perp();
        let kerb_at = |index: usize| {
            let gate = self.gate(index);
            Some(vector(gate.kerb_edge(side)? - gate.road_edge(side)).length())
        };
        let nearest = |way: usize| {
            (0..=KERB_BREAK_GATES).find_map(|step| Some((step, kerb_at(index + step * way)?)))
        };
        let (road, barrier) = (vector(gate.road_edge(side)), vector(gate.barrier(side)));
        let kerb_m = (nearest(1).zip(nearest(self.count() - 1)))
            .filter(|((ahead, _), (behind, _))| ahead + behind <= KERB_BREAK_GATES + 1)
            .map(|((_, width), _)| width.min(road.distance(barrier)));
        Edge { road, kerb_m, barrier, outward: if side == Side::Left { left } else { -left } }
    }

    /// One side of a stretch, with the gate after its last.
    pub(super) fn edges(&self, stretch: &Stretch, side: Side) -> Vec<Edge> {
        (stretch.gates.start..=stretch.gates.end).map(|index| self.edge(index, side)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_kerb_is_drawn_with_a_short_gap() {
        for name in Track::built_in_names() {
            let plan = Plan::new(Track::built_in(name).unwrap());
            for side in Side::BOTH {
                let drawn: Vec<_> =
                    (0..plan.count()).map(|at| plan.edge(at, side).kerb_m.is_some()).collect();
                let runs: Vec<_> = drawn.chunk_by(|one, next| one == next).collect();
                let is_gap = |three: &[&[bool]]| !three[1][0] && three[1].len() <= KERB_BREAK_GATES;
                assert!(!runs.windows(3).any(is_gap), "{name}");
            }
        }
    }
}
