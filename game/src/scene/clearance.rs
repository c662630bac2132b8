//! How far any point is from the road, so that scenery keeps off it.

use std::collections::HashMap;

use bevy::prelude::*;
use slipframe_rules::{Side, Track};

use crate::motion::vector;

const CELL_M: f32 = 32.0;
/// Distances are known up to this far.
const FARTHEST_M: f32 = 48.0;

/// A disc of ground that is taken, by the road or by a stand.
#[derive(Clone, Copy)]
struct Plot {
    center: Vec2,
    radius: f32,
    level: u8,
}

/// Each plot is listed in every cell that it could matter to.
#[derive(Default)]
pub struct Clearance(HashMap<IVec2, Vec<Plot>>);

fn cell(point: Vec2) -> IVec2 {
    (point / CELL_M).floor().as_ivec2()
}

impl Clearance {
    pub fn around(track: &Track) -> Self {
        let mut clearance = Self(HashMap::new());
        for gate in track.gates().iter().step_by(2) {
            let [left, right] = Side::BOTH.map(|side| vector(gate.barrier(side)));
            clearance.take(left.midpoint(right), left.distance(right) / 2.0 + 1.5, gate.level());
        }
        clearance
    }

    pub fn take(&mut self, center: Vec2, radius: f32, level: u8) {
        let reach = radius + FARTHEST_M;
        let (first, last) = (cell(center - reach), cell(center + reach));
        for (x, y) in (first.x..=last.x).flat_map(|x| (first.y..=last.y).map(move |y| (x, y))) {
            self.0.entry(ivec2(x, y)).or_default().push(Plot { center, radius, level });
        }
    }

    fn plots_near(&self, point: Vec2) -> impl Iterator<Item = (f32, u8)> {
        let plots = self.0.get(&cell(point)).into_iter().flatten();
        plots.map(move |plot| (plot.center.distance(point) - plot.radius, plot.level))
    }

    /// In metres, and negative on the road.
    pub fn at(&self, point: Vec2) -> f32 {
        self.plots_near(point).map(|(distance, _)| distance).fold(FARTHEST_M, f32::min)
    }

    /// Whether a bridge above `level` hides this point.
    pub fn is_covered(&self, point: Vec2, level: u8) -> bool {
        self.plots_near(point).any(|(distance, above)| above > level && distance < 1.0)
    }
}
