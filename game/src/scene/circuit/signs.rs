//! Warnings of a corner: arrows on the road and boards beside it well before, and chevrons round it.

use std::f32::consts::FRAC_PI_2;

use bevy::prelude::*;
use slipframe_rules::Side;

use super::corners::{Corner, GATE_M};
use super::plan::{Plan, Stretch};
use crate::motion::vector;
use crate::scene::art::Art;
use crate::scene::palette::{RED, STEEL, WHITE, YELLOW};
use crate::scene::shapes::Shapes;
use crate::scene::solids::Solids;

/// The last is further than any car needs to stop. Its board has three bars, and the first's has one.
const WARNINGS_M: [f32; 3] = [22.0, 48.0, 74.0];
const GATES_PER_CHEVRON: usize = 4;

/// Red for a corner that needs hard braking.
fn color(corner: &Corner) -> Color {
    if corner.radius_m < 26.0 { RED } else { YELLOW }
}

fn outside(corner: &Corner) -> Side {
    if corner.towards == Side::Left { Side::Right } else { Side::Left }
}

pub(super) fn warn_of_corners(art: &mut Art, plan: &Plan, stretch: &Stretch) {
    for index in stretch.gates.clone() {
        if let Some(corner) = plan.corner_at(index) {
            if index % GATES_PER_CHEVRON == 0 && place_board(art, plan, index, outside(corner)) {
                chevron_board(&mut art.solids, color(corner));
            }
            continue;
        }
        let ahead = |metres: f32| (metres / GATE_M) as usize;
        let next =
            (1..=ahead(WARNINGS_M[2])).find_map(|step| Some((step, plan.corner_at(index + step)?)));
        let Some((step, corner)) = next else { continue };
        let Some(bars) = WARNINGS_M.iter().position(|metres| ahead(*metres) == step) else {
            continue;
        };
        let gate = plan.gate(index);
        // The grid has its own marks.
        if (4..plan.count() - 10).contains(&index) {
            art.place(vector(gate.centre()), vector(gate.forward()).to_angle());
            paint_arrow(&mut art.marks, corner);
        }
        if place_board(art, plan, index, outside(corner)) {
            distance_board(&mut art.solids, bars + 1, color(corner));
        }
    }
    art.place(Vec2::ZERO, 0.0);
}

/// It points along x, and then bends as the corner does.
fn paint_arrow(shapes: &mut Shapes, corner: &Corner) {
    let way = if corner.towards == Side::Left { 1.0 } else { -1.0 };
    let (turn, radius) = (corner.radians.min(1.7 * FRAC_PI_2), 2.2);
    let color = color(corner).lighter(0.08).with_alpha(0.85);
    let at = |angle: f32, outward: f32, onward: f32| {
        let point = Vec2::from_angle(angle).rotate(vec2(onward, -radius - outward));
        (point + vec2(0.5, radius - 1.6)) * vec2(1.25, way)
    };
    let rung = |angle: f32, onward: f32| [at(angle, 0.5, onward), at(angle, -0.5, onward)];
    let bend = (0..=8).map(|step| rung(turn * step as f32 / 8.0, 0.0));
    shapes.ribbon([rung(0.0, -3.5)].into_iter().chain(bend), color);
    shapes.polygon(&[at(turn, 1.4, 0.0), at(turn, 0.0, 2.0), at(turn, -1.4, 0.0)], color);
}

/// Puts x along the road and y away from it. Returns whether there is room for a board.
fn place_board(art: &mut Art, plan: &Plan, index: usize, side: Side) -> bool {
    let edge = plan.edge(index, side);
    let at = edge.barrier + edge.outward * 2.6;
    art.place(at, vector(plan.gate(index).forward()).to_angle());
    plan.clearance.at(at) > 0.4
}

/// A point on a board, which lies nearly flat so that it reads from above.
fn on_board(x: f32, y: f32, lift: f32) -> Vec3 {
    vec3(x, y, 2.0 + x * 0.12 + lift)
}

fn board(solids: &mut Solids, half: Vec2, color: Color) {
    solids.block(Vec2::ZERO, Vec2::splat(0.3), [0.0, 1.9], STEEL);
    let corners = [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)];
    let face = corners.map(|(x, y)| on_board(x * half.x, y * half.y, 0.0));
    solids.casting(|board| board.unlit(&face, color));
}

fn chevron_board(solids: &mut Solids, color: Color) {
    board(solids, vec2(1.9, 1.0), color);
    let ink = if color == RED { WHITE } else { STEEL };
    for (x, y) in [(-1.5, -0.85), (-1.5, 0.85), (0.0, -0.85), (0.0, 0.85)] {
        let half = [(x, y), (x + 0.7, y), (x + 1.5, 0.0), (x + 0.8, 0.0)];
        solids.unlit(&half.map(|(x, y)| on_board(x, y, 0.03)), ink);
    }
}

fn distance_board(solids: &mut Solids, bars: usize, color: Color) {
    board(solids, vec2(1.7, 1.1), WHITE);
    for bar in 0..bars {
        let x = bar as f32 - (bars - 1) as f32 / 2.0;
        let corners = [(x - 0.45, -0.9), (x + 0.1, -0.9), (x + 0.45, 0.9), (x - 0.1, 0.9)];
        solids.unlit(&corners.map(|(x, y)| on_board(x, y, 0.03)), color.darker(0.05));
    }
}
