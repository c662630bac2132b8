//! Asphalt, run-off, kerbs and painted lines.

use bevy::prelude::*;
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};
use slipframe_rules::Side;

use super::plan::{Edge, Plan, Stretch, quad};
use crate::motion::vector;
use crate::scene::drawing::{SHADOW, SHADOW_PER_M};
use crate::scene::palette::{CONCRETE, STEEL, WHITE};
use crate::scene::shapes::Shapes;

const BRIDGE_HEIGHT_M: f32 = 6.0;

fn rungs(plan: &Plan, stretch: &Stretch) -> Vec<[Vec2; 2]> {
    let rung = |index| Side::BOTH.map(|side| vector(plan.gate(index).road_edge(side)));
    (stretch.gates.start..=stretch.gates.end).map(rung).collect()
}

pub(super) fn paint_surface(shapes: &mut Shapes, plan: &Plan, stretch: &Stretch) {
    let sides = Side::BOTH.map(|side| plan.edges(stretch, side));
    if stretch.level > 0 {
        paint_bridge_shadow(shapes, &sides);
    }
    let run_off = if stretch.level > 0 { CONCRETE } else { plan.palette.run_off };
    for edges in &sides {
        let overlapping =
            |edge: &Edge| [edge.road - edge.outward * 0.2, edge.barrier + edge.outward * 0.6];
        shapes.ribbon(edges.iter().map(overlapping), run_off);
        let strip: Vec<_> = edges.iter().map(|edge| [edge.road, edge.barrier]).collect();
        speckle(shapes, &strip, 3, run_off, 0.06);
    }
    let (road, asphalt) = (rungs(plan, stretch), plan.palette.asphalt);
    shapes.ribbon(road.iter().copied(), asphalt);
    paint_rubber(shapes, plan, stretch);
    speckle(shapes, &road, 5, asphalt, 0.02);
}

/// The line that years of tyres have darkened, most of all in the corners.
fn paint_rubber(shapes: &mut Shapes, plan: &Plan, stretch: &Stretch) {
    let band = |from_m: f32, to_m: f32| {
        (stretch.gates.start..=stretch.gates.end).map(move |index| {
            let left = vector(plan.gate(index).forward()).perp();
            [from_m, to_m].map(|offset| plan.racing_line[index % plan.count()] + left * offset)
        })
    };
    let fringe = std::mem::replace(&mut shapes.fringe, 2.2);
    shapes.ribbon(band(-1.5, 1.5), Color::BLACK.with_alpha(0.3));
    shapes.fringe = 0.4;
    for tyre in [-0.8, 0.8] {
        shapes.ribbon(band(tyre - 0.22, tyre + 0.22), Color::BLACK.with_alpha(0.16));
    }
    shapes.fringe = fringe;
}

/// Grit, which gives the eye something to judge speed by.
pub(super) fn speckle(
    shapes: &mut Shapes,
    rungs: &[[Vec2; 2]],
    per_gate: usize,
    base: Color,
    contrast: f32,
) {
    let mut random = SmallRng::seed_from_u64(rungs[0][0].element_sum().to_bits().into());
    for pair in rungs.windows(2) {
        for _ in 0..per_gate {
            let across = random.random_range(0.06..0.94);
            let [from, to] = [pair[0], pair[1]].map(|[one, other]| one.lerp(other, across));
            let start = random.random_range(0.05..0.7);
            let end = start + random.random_range(0.08..0.25);
            let color =
                if random.random() { base.lighter(contrast) } else { base.darker(contrast) };
            shapes.line(from.lerp(to, start), from.lerp(to, end), 0.16, color);
        }
    }
}

/// The shadow is longest in the middle of the span, where the deck is highest.
fn paint_bridge_shadow(shapes: &mut Shapes, [left, right]: &[Vec<Edge>; 2]) {
    let last = left.len() - 1;
    let rungs = left.iter().zip(right).enumerate().map(|(index, (left, right))| {
        let height_m = BRIDGE_HEIGHT_M * (index.min(last - index) as f32 / 5.0).min(1.0);
        let spread = 1.0 + height_m * 0.2;
        [left, right].map(|edge| edge.barrier + edge.outward * spread + SHADOW_PER_M * height_m)
    });
    let fringe = std::mem::replace(&mut shapes.fringe, 1.2);
    shapes.ribbon(rungs, SHADOW.with_alpha(0.62));
    shapes.fringe = fringe;
}

pub(super) fn paint_lines(shapes: &mut Shapes, plan: &Plan, stretch: &Stretch) {
    let (road, faint) = (rungs(plan, stretch), WHITE.with_alpha(0.2));
    for (index, pair) in stretch.gates.clone().zip(road.windows(2)) {
        let [here, next] = [pair[0], pair[1]].map(|[left, right]| left.midpoint(right));
        if index == 0 {
            paint_start_line(shapes, pair[0]);
        } else if plan.track.checkpoints().contains(&index) {
            let forward = (next - here) * 0.1;
            shapes.line(pair[0][0] + forward, pair[0][1] + forward, 0.25, faint);
        } else if index % 4 == 0 && index + 8 < plan.count() {
            shapes.line(here, next, 0.2, faint);
        }
    }
    // The grid can straddle two stretches, and each paints over the one before.
    if stretch.gates.end + 9 > plan.count() {
        paint_grid(shapes, plan);
    }
    for side in Side::BOTH {
        paint_verge(shapes, stretch.gates.start, &plan.edges(stretch, side), plan.palette.stripe);
    }
    if stretch.level > 0 {
        for [left, right] in [road[0], road[road.len() - 1]] {
            shapes.line(left, right, 0.3, CONCRETE);
        }
    }
}

fn paint_grid(shapes: &mut Shapes, plan: &Plan) {
    for (position, heading) in plan.track.grid() {
        shapes.frame = Isometry2d::new(vector(position), Rot2::radians(vector(heading).to_angle()));
        shapes.rectangle(vec2(2.8, 0.0), vec2(0.22, 3.2), WHITE);
        for side in [-1.5, 1.5] {
            shapes.rectangle(vec2(1.9, side), vec2(2.0, 0.22), WHITE);
        }
    }
    shapes.frame = Isometry2d::IDENTITY;
}

fn paint_start_line(shapes: &mut Shapes, [left, right]: [Vec2; 2]) {
    let squares = left.distance(right).round().max(2.0);
    let step = (right - left) / squares;
    for (row, column) in
        (0..3).flat_map(|row| (0..squares as usize).map(move |column| (row, column)))
    {
        let from = left + step * column as f32 + step.perp() * (row as f32 + 0.5);
        let color = if (row + column) % 2 == 0 { WHITE } else { STEEL.darker(0.02) };
        shapes.line(from, from + step, step.length(), color);
    }
}

fn paint_verge(shapes: &mut Shapes, first: usize, edges: &[Edge], stripe: Color) {
    shapes.ribbon(edges.iter().map(|edge| edge.beyond_road(-0.55, -0.28)), WHITE);
    let kerb = |pair: &[Edge]| {
        let width = pair[0].kerb_m?;
        Some([pair[0].beyond_road(0.0, width), pair[1].beyond_road(0.0, width)])
    };
    for rungs in edges.windows(2).filter_map(kerb) {
        shapes.ribbon(rungs, WHITE);
    }
    for (_, pair) in (first..).zip(edges.windows(2)).filter(|(index, _)| index % 2 == 0) {
        if let Some([from, to]) = kerb(pair) {
            shapes.polygon(&quad(from, to), stripe);
        }
    }
}
