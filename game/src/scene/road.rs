//! Paints the road from the same gates that the rules drive through.

use std::ops::Range;

use bevy::prelude::*;
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};
use slipframe_rules::{Gate, Side, Track};

use super::drawing::{SHADOW, SHADOW_PER_M};
use super::landscape::Landscape;
use super::shapes::Shapes;
use crate::motion::vector;

const ASPHALT: Color = Color::srgb_u8(62, 66, 78);
const WHITE_PAINT: Color = Color::srgb_u8(236, 238, 240);
const RED_PAINT: Color = Color::srgb_u8(214, 58, 58);
const CONCRETE: Color = Color::srgb_u8(150, 156, 168);
const STEEL: Color = Color::srgb_u8(36, 46, 70);
const GIRDER: Color = Color::srgb_u8(240, 190, 60);

const GATES_PER_STRETCH: usize = 48;
const BARRIER_WIDTH_M: f32 = 0.8;
const BRIDGE_HEIGHT_M: f32 = 7.0;
const GATES_PER_ARROW: usize = 32;

/// A run of road on one level, from each of its gates to the next.
pub struct Stretch {
    gates: Range<usize>,
    pub level: u8,
    pub bounds: Rect,
}

pub fn stretches(track: &Track) -> Vec<Stretch> {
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

/// One side of a gate, in floats.
#[derive(Clone, Copy)]
struct Edge {
    road: Vec2,
    kerb: Option<Vec2>,
    barrier: Vec2,
    outward: Vec2,
}

impl Edge {
    fn of(gate: &Gate, side: Side) -> Self {
        let left = vector(gate.forward()).perp();
        Self {
            road: vector(gate.road_edge(side)),
            kerb: gate.kerb_edge(side).map(vector),
            barrier: vector(gate.barrier(side)),
            outward: if side == Side::Left { left } else { -left },
        }
    }

    fn beyond_road(&self, from_m: f32, to_m: f32) -> [Vec2; 2] {
        [from_m, to_m].map(|distance| self.road + self.outward * distance)
    }

    fn beyond_barrier(&self, from_m: f32, to_m: f32) -> [Vec2; 2] {
        [from_m, to_m].map(|distance| self.barrier + self.outward * distance)
    }
}

fn quad([a, b]: [Vec2; 2], [d, c]: [Vec2; 2]) -> [Vec2; 4] {
    [a, b, c, d]
}

pub fn paint(track: &Track, stretch: &Stretch, landscape: &Landscape) -> Mesh {
    let gate = |index: usize| &track.gates()[index % track.gates().len()];
    let (first, on_bridge) = (stretch.gates.start, stretch.level > 0);
    let sides = Side::BOTH.map(|side| {
        (first..=stretch.gates.end).map(|index| Edge::of(gate(index), side)).collect::<Vec<_>>()
    });
    let across = || sides[0].iter().zip(&sides[1]);
    let mut shapes = Shapes::default();
    let mut random = SmallRng::seed_from_u64(first as u64);

    if on_bridge {
        paint_bridge_shadow(&mut shapes, &sides);
    }
    let run_off = if on_bridge { CONCRETE } else { landscape.run_off };
    for edges in &sides {
        shapes.ribbon(
            edges
                .iter()
                .map(|edge| [edge.road - edge.outward * 0.2, edge.barrier + edge.outward * 0.2]),
            run_off,
        );
        let strip: Vec<_> = edges.iter().map(|edge| [edge.road, edge.barrier]).collect();
        speckle(&mut shapes, &mut random, &strip, 3, run_off, 0.07);
    }
    let road: Vec<_> = across().map(|(left, right)| [left.road, right.road]).collect();
    shapes.ribbon(road.iter().copied(), ASPHALT);
    speckle(&mut shapes, &mut random, &road, 4, ASPHALT, 0.018);
    paint_markings(&mut shapes, track, first, &road);
    for edges in &sides {
        paint_verge(&mut shapes, first, edges);
        paint_barrier(&mut shapes, first, edges, on_bridge);
    }
    if on_bridge {
        for [left, right] in [road[0], road[road.len() - 1]] {
            shapes.line(left, right, 0.3, CONCRETE);
        }
    }
    shapes.into_mesh()
}

/// Grit, which gives the eye something to judge speed by.
fn speckle(
    shapes: &mut Shapes,
    random: &mut SmallRng,
    rungs: &[[Vec2; 2]],
    per_gate: usize,
    base: Color,
    contrast: f32,
) {
    for pair in rungs.windows(2) {
        for _ in 0..per_gate {
            let across = random.random_range(0.06..0.94);
            let [from, to] = [pair[0], pair[1]].map(|[one, other]| one.lerp(other, across));
            let start = random.random_range(0.05..0.7);
            let color =
                if random.random() { base.lighter(contrast) } else { base.darker(contrast) };
            shapes.line(
                from.lerp(to, start),
                from.lerp(to, start + random.random_range(0.08..0.25)),
                0.16,
                color,
            );
        }
    }
}

/// The shadow is longest in the middle of the span, where the deck is highest.
fn paint_bridge_shadow(shapes: &mut Shapes, [left, right]: &[Vec<Edge>; 2]) {
    let last = left.len() - 1;
    let rungs = left.iter().zip(right).enumerate().map(|(index, (left, right))| {
        let height_m = BRIDGE_HEIGHT_M * (index.min(last - index) as f32 / 5.0).min(1.0);
        [left, right].map(|edge| {
            edge.barrier + edge.outward * (1.0 + height_m * 0.2) + SHADOW_PER_M * height_m
        })
    });
    let fringe = std::mem::replace(&mut shapes.fringe, 1.2);
    shapes.ribbon(rungs, SHADOW.with_alpha(0.62));
    shapes.fringe = fringe;
}

fn paint_markings(shapes: &mut Shapes, track: &Track, first: usize, road: &[[Vec2; 2]]) {
    let faint = ASPHALT.lighter(0.07);
    let count = track.gates().len();
    for (index, pair) in (first..).zip(road.windows(2)) {
        let [here, next] = [pair[0], pair[1]].map(|[left, right]| left.midpoint(right));
        if index == 0 {
            paint_start_line(shapes, pair[0]);
        } else if track.checkpoints().contains(&index) {
            let forward = (next - here) * 0.1;
            shapes.line(pair[0][0] + forward, pair[0][1] + forward, 0.25, faint);
        } else if index % GATES_PER_ARROW == GATES_PER_ARROW / 2 {
            let across = (next - here).perp() * 0.7;
            for wing in [here + across, here - across] {
                shapes.line(wing.lerp(wing + next - here, 0.15), here.lerp(next, 0.85), 0.4, faint);
            }
        } else if index % 4 == 0 && index + 8 < count {
            shapes.line(here, next, 0.2, faint);
        }
    }
    // The grid can straddle two stretches, and each paints over the one before.
    if first + road.len() + 8 > count {
        for (position, heading) in track.grid() {
            shapes.frame =
                Isometry2d::new(vector(position), Rot2::radians(vector(heading).to_angle()));
            shapes.rectangle(vec2(2.8, 0.0), vec2(0.22, 3.2), WHITE_PAINT);
            for side in [-1.5, 1.5] {
                shapes.rectangle(vec2(1.9, side), vec2(2.0, 0.22), WHITE_PAINT);
            }
        }
        shapes.frame = Isometry2d::IDENTITY;
    }
}

fn paint_start_line(shapes: &mut Shapes, [left, right]: [Vec2; 2]) {
    let squares = left.distance(right).round().max(2.0);
    let step = (right - left) / squares;
    for (row, column) in
        (0..3).flat_map(|row| (0..squares as usize).map(move |column| (row, column)))
    {
        let from = left + step * column as f32 + step.perp() * (row as f32 + 0.5);
        let color = if (row + column) % 2 == 0 { WHITE_PAINT } else { STEEL.darker(0.02) };
        shapes.line(from, from + step, step.length(), color);
    }
}

fn paint_verge(shapes: &mut Shapes, first: usize, edges: &[Edge]) {
    shapes.ribbon(edges.iter().map(|edge| edge.beyond_road(-0.55, -0.28)), WHITE_PAINT);
    let kerb = |pair: &[Edge]| {
        let width = pair[0].kerb?.distance(pair[0].road);
        Some([pair[0].beyond_road(0.0, width), pair[1].beyond_road(0.0, width)])
    };
    for rungs in edges.windows(2).filter_map(kerb) {
        shapes.ribbon(rungs, WHITE_PAINT);
    }
    for (_, pair) in (first..).zip(edges.windows(2)).filter(|(index, _)| index % 2 == 0) {
        if let Some([from, to]) = kerb(pair) {
            shapes.polygon(&quad(from, to), RED_PAINT);
        }
    }
}

fn paint_barrier(shapes: &mut Shapes, first: usize, edges: &[Edge], on_bridge: bool) {
    let width = if on_bridge { 2.0 * BARRIER_WIDTH_M } else { BARRIER_WIDTH_M };
    let rails = || edges.iter().map(|edge| edge.beyond_barrier(0.0, width));
    shapes.ribbon(rails().map(|rail| rail.map(|point| point + SHADOW_PER_M * 1.3)), SHADOW);
    shapes.ribbon(rails(), STEEL);
    for (index, pair) in (first..).zip(edges.windows(2)) {
        let [from, to] = [pair[0], pair[1]].map(|edge| edge.beyond_barrier(0.16, width - 0.16));
        if on_bridge {
            shapes.line(from[index % 2], to[1 - index % 2], 0.3, GIRDER);
        } else if index % 4 < 2 {
            shapes.polygon(&quad(from, to), WHITE_PAINT);
        }
    }
    if on_bridge {
        for from_m in [0.0, width - 0.3] {
            shapes
                .ribbon(edges.iter().map(|edge| edge.beyond_barrier(from_m, from_m + 0.3)), GIRDER);
        }
    }
}
