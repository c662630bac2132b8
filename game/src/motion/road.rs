//! Places on a track, counted along its road and across it.

use glam::Vec2;
use slipframe_rules::{Side, Track};

use super::pose::{Pose, vector};

#[derive(Clone, Copy, Debug)]
pub(super) struct RoadPlace {
    /// In gates from the first. It may lie outside one lap.
    pub along: f32,
    /// From -1 at the road's right edge to 1 at its left.
    pub across: f32,
}

/// The road at one point along it.
pub(super) struct Section {
    middle: Vec2,
    to_left_edge: Vec2,
    pub forward: Vec2,
    pub gate: usize,
    /// From this gate to the next.
    pub gate_m: f32,
}

impl Section {
    pub fn at(track: &Track, along: f32) -> Self {
        let gates = track.gates();
        let gate = (along.floor() as i64).rem_euclid(gates.len() as i64) as usize;
        let (from, to, share) =
            (&gates[gate], &gates[(gate + 1) % gates.len()], along.rem_euclid(1.0));
        let between = |from, to| vector(from).lerp(vector(to), share);
        let [left, right] =
            Side::BOTH.map(|side| between(from.road_edge(side), to.road_edge(side)));
        Self {
            middle: left.midpoint(right),
            to_left_edge: (left - right) / 2.0,
            forward: between(from.forward(), to.forward()).normalize_or(Vec2::X),
            gate,
            gate_m: vector(from.centre()).distance(vector(to.centre())),
        }
    }

    pub fn point(&self, across: f32) -> Vec2 {
        self.middle + self.to_left_edge * across
    }
}

impl RoadPlace {
    /// `gate` is one near `position`, which tells the two roads at a crossing apart.
    pub fn of(track: &Track, gate: usize, position: Vec2) -> Self {
        const REFINEMENTS: usize = 4;
        let mut along = gate as f32;
        for _ in 0..REFINEMENTS {
            let section = Section::at(track, along);
            along += (position - section.middle).dot(section.forward) / section.gate_m;
        }
        let Section { middle, to_left_edge, .. } = Section::at(track, along);
        Self {
            along,
            across: (position - middle).dot(to_left_edge) / to_left_edge.length_squared(),
        }
    }

    /// How many gates this place is ahead of `other`, the shorter way round.
    pub fn ahead_of(self, other: Self, track: &Track) -> f32 {
        let lap = track.gates().len() as f32;
        (self.along - other.along + lap / 2.0).rem_euclid(lap) - lap / 2.0
    }
}

/// The road's left and right edge, so far behind a car that is near `gate`.
pub fn road_behind(track: &Track, (car, gate): (Pose, usize), metres: f32) -> [Vec2; 2] {
    let gate_m = track.length_mm() as f32 / 1000.0 / track.gates().len() as f32;
    let along = RoadPlace::of(track, gate, car.position).along - metres / gate_m;
    [1.0, -1.0].map(|across| Section::at(track, along).point(across))
}
