//! The two cars, seen from above with the nose along x. They differ in shape and markings as well
//! as in colour: a striped coupé, and an open prototype with a big wing.

use bevy::prelude::*;

use super::shapes::Shapes;
use crate::theme::SEATS;

/// The size that the art is drawn at. It is scaled to the size that the rules give a car.
pub const SIZE: Vec2 = vec2(4.4, 2.0);
pub const FRONT_WHEELS: [Vec2; 2] = [vec2(1.25, 0.84), vec2(1.25, -0.84)];
pub const REAR_WHEELS: [Vec2; 2] = [vec2(-1.25, 0.84), vec2(-1.25, -0.84)];
pub const TAIL_LIGHTS: [Vec2; 2] = [vec2(-2.05, 0.45), vec2(-2.05, -0.45)];

const TYRE: Color = Color::srgb_u8(16, 17, 21);
const CARBON: Color = Color::srgb_u8(28, 32, 42);
const GLASS: Color = Color::srgb_u8(22, 36, 54);
const GLINT: Color = Color::srgb_u8(84, 122, 154);
const PAINT_WHITE: Color = Color::srgb_u8(246, 246, 240);
const HEADLIGHT: Color = Color::srgb_u8(255, 246, 200);
const TAIL_LIGHT: Color = Color::srgb_u8(190, 20, 30);

const OUTLINE: [(f32, f32); 8] = [
    (2.2, 0.3),
    (2.02, 0.66),
    (1.68, 0.9),
    (1.2, 0.96),
    (-1.3, 1.0),
    (-1.75, 0.9),
    (-2.06, 0.66),
    (-2.2, 0.3),
];

fn painter() -> Shapes {
    let mut shapes = Shapes::default();
    shapes.fringe = 0.08;
    shapes
}

pub fn body(seat: usize) -> Mesh {
    let mut shapes = painter();
    for wheel in REAR_WHEELS {
        shapes.rectangle(wheel, vec2(0.9, 0.44), TYRE);
    }
    [coupe, prototype][seat](&mut shapes, SEATS[seat]);
    shapes.into_mesh()
}

pub fn wheel() -> Mesh {
    let mut shapes = painter();
    shapes.rectangle(Vec2::ZERO, vec2(0.82, 0.38), TYRE);
    shapes.into_mesh()
}

pub fn shadow() -> Mesh {
    let mut shapes = painter();
    shapes.fringe = 0.45;
    shapes.symmetric(&OUTLINE, Color::BLACK.with_alpha(0.55));
    shapes.into_mesh()
}

/// A car that is not really there: a ghost, or where the other car was last known to be.
pub fn outline(color: Color, fill_alpha: f32) -> Mesh {
    let mut shapes = painter();
    shapes.symmetric(&OUTLINE, color.with_alpha(fill_alpha));
    shapes.symmetric(&[(0.85, 0.6), (0.3, 0.5)], color.with_alpha(0.5));
    let half = OUTLINE.map(|(x, y)| vec2(x, y));
    let ring: Vec<_> = half
        .into_iter()
        .chain(half.into_iter().rev().map(|point| point * vec2(1.0, -1.0)))
        .collect();
    for (from, to) in ring.iter().zip(ring.iter().cycle().skip(1)) {
        shapes.line(*from, *to, 0.12, color.with_alpha(0.85));
    }
    shapes.into_mesh()
}

fn on_both_sides(shapes: &mut Shapes, points: &[(f32, f32)], color: Color) {
    for side in [1.0, -1.0] {
        let mirrored: Vec<_> = points.iter().map(|&(x, y)| vec2(x, y * side)).collect();
        shapes.polygon(&mirrored, color);
    }
}

fn coupe(shapes: &mut Shapes, paint: Color) {
    shapes.symmetric(&OUTLINE, paint.darker(0.22));
    shapes.symmetric(&OUTLINE.map(|(x, y)| (x * 0.97, y * 0.84)), paint);
    let stripe = |from, to| [(from, 0.07), (to, 0.07), (to, 0.3), (from, 0.3)];
    on_both_sides(shapes, &stripe(-2.15, 2.16), PAINT_WHITE);
    shapes.symmetric(&[(0.98, 0.3), (0.8, 0.72), (-1.0, 0.72), (-1.45, 0.5)], GLASS);
    shapes.polygon(&[vec2(0.86, 0.3), vec2(0.74, 0.6), vec2(0.36, 0.5), vec2(0.4, 0.1)], GLINT);
    shapes.symmetric(&[(0.32, 0.3), (0.24, 0.58), (-0.88, 0.56)], paint.lighter(0.05));
    on_both_sides(shapes, &stripe(-0.88, 0.32), PAINT_WHITE);
    on_both_sides(shapes, &[(2.08, 0.42), (1.96, 0.64), (1.7, 0.8), (1.76, 0.5)], HEADLIGHT);
    on_both_sides(shapes, &[(0.72, 0.9), (0.56, 1.12), (0.44, 1.1), (0.5, 0.9)], CARBON);
    on_both_sides(shapes, &[(-2.0, 0.34), (-1.9, 0.72), (-2.04, 0.66), (-2.17, 0.34)], TAIL_LIGHT);
    shapes.symmetric(&[(-1.66, 0.86), (-1.88, 0.78)], CARBON);
}

fn prototype(shapes: &mut Shapes, paint: Color) {
    shapes.symmetric(&[(0.75, 0.8), (0.5, 0.98), (-0.8, 0.98), (-2.0, 0.5)], CARBON);
    shapes.symmetric(&[(2.2, 0.3), (2.02, 0.7), (1.76, 0.92)], PAINT_WHITE);
    on_both_sides(shapes, &[(1.32, 0.2), (1.32, 0.7), (1.16, 0.7), (0.95, 0.2)], CARBON);
    shapes.symmetric(&[(0.68, 0.55), (0.42, 0.92), (-0.6, 0.9), (-1.9, 0.3)], paint.darker(0.12));
    shapes.symmetric(&[(2.16, 0.16), (1.2, 0.38), (0.1, 0.56), (-0.8, 0.5), (-1.95, 0.2)], paint);
    on_both_sides(shapes, &[(1.7, 0.0), (1.25, 0.36), (0.9, 0.42), (1.36, 0.0)], PAINT_WHITE);
    on_both_sides(shapes, &[(0.3, 0.64), (0.26, 0.86), (-0.55, 0.82), (-0.7, 0.62)], PAINT_WHITE);
    shapes.symmetric(&[(0.68, 0.12), (0.4, 0.34), (-0.4, 0.32), (-0.55, 0.14)], GLASS);
    shapes.disc(vec2(-0.08, 0.0), 0.24, Color::srgb_u8(255, 222, 70));
    shapes.symmetric(&[(-0.6, 0.08), (-1.7, 0.05)], CARBON);
    shapes.symmetric(&[(-1.72, 0.95), (-2.16, 0.82)], paint.darker(0.12));
    shapes.symmetric(&[(-1.84, 0.8), (-2.04, 0.76)], PAINT_WHITE);
    shapes.symmetric(&[(-2.1, 0.16), (-2.22, 0.16)], TAIL_LIGHT);
}
