//! The road as the editor shows it: the race's own gates, kerbs and patches, with nothing beside them.

use bevy::prelude::*;
use slipframe_rules::{Gate, PatchKind, Side, Track, grip_on_centre_line};

use super::corners::Corner;
use super::plan::{Plan, Stretch};
use super::{features, road};
use crate::motion::{number, vector};
use crate::scene::palette::{CONCRETE, DIRT, ICE, RED, STEEL, WHITE, YELLOW};
use crate::scene::shapes::Shapes;
use crate::theme::BOOST;

/// Further out, kerbs and painted lines are under a pixel wide.
const FINEST_DETAIL_M: f32 = 1.0;

pub struct Sketch(Plan);

/// Where a corner is sharpest, and how fast it can be taken.
pub struct CornerSpeed {
    pub at: Vec2,
    /// Away from the corner's centre.
    pub outward: Vec2,
    /// In m/s.
    pub speed: f32,
}

impl Sketch {
    pub fn of(track: Track) -> Self {
        Self(Plan::of_road_alone(track))
    }

    pub fn track(&self) -> &Track {
        &self.0.track
    }

    /// What the coupe's grip allows on the centre line, with no drift.
    pub fn corner_speeds(&self) -> impl Iterator<Item = CornerSpeed> {
        self.0.corners.iter().map(|corner: &Corner| {
            let gate = self.0.gate(corner.apex);
            let grip = number(grip_on_centre_line(self.track(), corner.apex));
            let away = if corner.towards == Side::Left { Side::Right } else { Side::Left };
            let at = vector(gate.barrier(away));
            let outward = (at - vector(gate.centre())).normalize_or_zero();
            CornerSpeed { at, outward, speed: (grip * corner.radius_m).sqrt() }
        })
    }

    /// All that is within `sight`, with bridges on top.
    pub fn paint(&self, sight: Rect, metres_a_pixel: f32) -> Shapes {
        let mut shapes = Shapes::default();
        let is_seen = |it: &&Stretch| !it.bounds.inflate(4.0).intersect(sight).is_empty();
        let mut seen: Vec<_> = self.0.stretches.iter().filter(is_seen).collect();
        seen.sort_by_key(|stretch| stretch.level);
        shapes.fringe = metres_a_pixel;
        for level in seen.chunk_by(|one, next| one.level == next.level) {
            level.iter().for_each(|it| self.paint_road(&mut shapes, it, metres_a_pixel));
            level.iter().for_each(|it| self.paint_details(&mut shapes, it, metres_a_pixel));
        }
        shapes
    }

    fn paint_road(&self, shapes: &mut Shapes, stretch: &Stretch, metres_a_pixel: f32) {
        let plan = &self.0;
        let indices = stretch.gates.clone().step_by((metres_a_pixel / 1.5) as usize + 1);
        let gates: Vec<_> = indices.chain([stretch.gates.end]).map(|at| plan.gate(at)).collect();
        let mut band = |edge: fn(&Gate, Side) -> slipframe_rules::Vec2, beyond_m: f32, color| {
            let rung = |gate: &&Gate| {
                let left = vector(gate.forward()).perp() * beyond_m;
                [vector(edge(gate, Side::Left)) + left, vector(edge(gate, Side::Right)) - left]
            };
            shapes.ribbon(gates.iter().map(rung), color);
        };
        let is_bridge = stretch.level > 0;
        band(Gate::barrier, metres_a_pixel.max(0.7) * 1.3, if is_bridge { YELLOW } else { STEEL });
        band(Gate::barrier, 0.0, if is_bridge { CONCRETE } else { plan.palette.run_off });
        // From far off it is drawn wider, so that it still shows.
        band(Gate::road_edge, (metres_a_pixel * 2.0 - 4.0).max(0.0), plan.palette.asphalt);
    }

    fn paint_details(&self, shapes: &mut Shapes, stretch: &Stretch, metres_a_pixel: f32) {
        let plan = &self.0;
        let fringe = std::mem::replace(&mut shapes.fringe, metres_a_pixel.min(0.3));
        if metres_a_pixel < FINEST_DETAIL_M {
            features::paint_patches(shapes, plan, stretch);
            road::paint_lines(shapes, plan, stretch);
        } else {
            self.paint_plain_patches(shapes, stretch);
        }
        for obstacle in plan.track.obstacles().iter().filter(|it| stretch.gates.contains(&it.gate))
        {
            let radius = number(obstacle.radius).max(metres_a_pixel * 2.0);
            shapes.disc(vector(obstacle.centre), radius, RED);
            shapes.disc(vector(obstacle.centre), radius * 0.5, WHITE);
        }
        shapes.fringe = fringe;
    }

    fn paint_plain_patches(&self, shapes: &mut Shapes, stretch: &Stretch) {
        for patch in self.track().patches() {
            let gates =
                patch.gates.start.max(stretch.gates.start)..=patch.gates.end.min(stretch.gates.end);
            let color = match patch.kind {
                PatchKind::Dirt => DIRT,
                PatchKind::Ice => ICE,
                PatchKind::BoostPad => BOOST,
            };
            shapes.ribbon(gates.map(|index| patch.edges(self.0.gate(index)).map(vector)), color);
        }
    }
}
