//! Tyre walls on the outside of corners, low walls elsewhere, and girders along a bridge.

use bevy::prelude::*;
use slipframe_rules::{Setting, Side};

use super::plan::{Edge, Plan, Stretch, quad};
use crate::scene::art::Art;
use crate::scene::drawing::{SHADOW, SHADOW_PER_M};
use crate::scene::palette::{STEEL, WHITE, YELLOW};
use crate::scene::shapes::Shapes;
use crate::scene::solids::{Solids, circle};
use crate::theme::rgb;

const WALL_M: Vec2 = vec2(0.7, 1.0);
const GIRDER_WIDTH_M: f32 = 1.6;
const TYRE_RADIUS_M: f32 = 0.62;
const RUBBER: Color = rgb(0x2a2d36);
const GATES_PER_LAMP: usize = 9;

pub(super) fn build(art: &mut Art, plan: &Plan, stretch: &Stretch) {
    for side in Side::BOTH {
        let edges = plan.edges(stretch, side);
        if stretch.level > 0 {
            paint_girders(&mut art.ground, stretch.gates.start, &edges);
            continue;
        }
        let fallen = |edge: &Edge| edge.beyond_barrier(-0.1, 0.9).map(|at| at + SHADOW_PER_M * 0.7);
        art.ground.ribbon(edges.iter().map(fallen), SHADOW);
        art.ground.ribbon(edges.iter().map(|edge| edge.beyond_barrier(0.0, WALL_M.x)), STEEL);
        for (index, pair) in stretch.gates.clone().zip(edges.windows(2)) {
            // A bridge is drawn flat, so anything with height would show through it.
            if plan.clearance.is_covered(pair[0].barrier, 0) {
                continue;
            }
            let color = if index % 4 < 2 { WHITE } else { plan.palette.stripe };
            if plan.is_outside(index, side) {
                stack_tyres(&mut art.solids, pair, color);
            } else {
                build_wall(&mut art.solids, pair, side, color);
            }
            let is_lamp_due =
                (index + side as usize * GATES_PER_LAMP).is_multiple_of(2 * GATES_PER_LAMP);
            if plan.track.setting() == Setting::City && is_lamp_due {
                light_road(art, &pair[0]);
            }
        }
    }
}

fn stack_tyres(solids: &mut Solids, pair: &[Edge], color: Color) {
    let [from, to] = [pair[0], pair[1]].map(|edge| edge.barrier + edge.outward * TYRE_RADIUS_M);
    let stacks = (from.distance(to) / (2.0 * TYRE_RADIUS_M)).round().max(1.0);
    for stack in 0..stacks as u32 {
        let at = from.lerp(to, (stack as f32 + 0.5) / stacks);
        let ring = |share: f32, z: f32| circle(at, TYRE_RADIUS_M * share, z, 7);
        solids.walls(&ring(1.0, 0.0), &ring(1.0, 0.9), RUBBER);
        solids.capped(&ring(1.0, 0.9), &ring(0.92, 1.35), color, color);
        solids.unlit(&ring(0.45, 1.38), RUBBER);
    }
}

fn build_wall(solids: &mut Solids, pair: &[Edge], side: Side, color: Color) {
    let ring = |inset: f32, z: f32| {
        let [from, to] =
            [pair[0], pair[1]].map(|edge| edge.beyond_barrier(inset, WALL_M.x - inset));
        let anticlockwise = if side == Side::Left { quad(to, from) } else { quad(from, to) };
        anticlockwise.map(|corner| corner.extend(z))
    };
    solids.capped(&ring(0.0, 0.0), &ring(0.14, WALL_M.y), color, color);
}

fn light_road(art: &mut Art, edge: &Edge) {
    let light = rgb(0xffe6b0);
    let [foot, head] = edge.beyond_barrier(1.2, -1.4);
    art.solids.beam(foot.extend(0.0), foot.extend(6.0), 0.22, rgb(0x7c84a8));
    art.solids.beam(foot.extend(6.0), head.extend(6.3), 0.18, rgb(0x7c84a8));
    art.solids.unlit(&circle(head, 0.42, 6.45, 8), light);
    art.marks.glow(edge.road - edge.outward * 2.0, 11.0, light.with_alpha(0.09));
}

fn paint_girders(shapes: &mut Shapes, first: usize, edges: &[Edge]) {
    let rail = |from_m, to_m| edges.iter().map(move |edge| edge.beyond_barrier(from_m, to_m));
    shapes.ribbon(rail(0.0, GIRDER_WIDTH_M), STEEL);
    for (index, pair) in (first..).zip(edges.windows(2)) {
        let [from, to] =
            [pair[0], pair[1]].map(|edge| edge.beyond_barrier(0.16, GIRDER_WIDTH_M - 0.16));
        shapes.line(from[index % 2], to[1 - index % 2], 0.3, YELLOW);
    }
    for from_m in [0.0, GIRDER_WIDTH_M - 0.3] {
        shapes.ribbon(rail(from_m, from_m + 0.3), YELLOW);
    }
}
