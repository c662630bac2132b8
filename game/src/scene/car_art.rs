//! The four cars, with the nose along x. Each is a pile of flat slices, painted from the ground up.

use bevy::prelude::*;
use slipframe_rules::{CarChoice, CarModel};

use super::palette::WHITE;
use super::shapes::Shapes;
use crate::theme::{paint, rgb};

/// The size that the art is drawn at. It is scaled to the size that the rules give a car.
pub const SIZE: Vec2 = vec2(4.4, 2.0);
pub const FRONT_WHEELS: [Vec2; 2] = [vec2(1.3, 0.86), vec2(1.3, -0.86)];
pub const REAR_WHEELS: [Vec2; 2] = [vec2(-1.3, 0.86), vec2(-1.3, -0.86)];
pub const TAIL_LIGHTS: [Vec2; 2] = [vec2(-2.05, 0.45), vec2(-2.05, -0.45)];

const TYRE: Color = rgb(0x14151a);
const CARBON: Color = rgb(0x1c202a);
const GLASS: Color = rgb(0x1c3450);
const HEADLIGHT: Color = rgb(0xfff6c8);
const TAIL_LIGHT: Color = rgb(0xd2141e);
const SLICE_M: f32 = 0.06;
const MARK_AT: Vec2 = vec2(-0.45, 0.0);

/// One side of a shape that is the same on both, from the nose back.
type Half<'a> = &'a [(f32, f32)];

fn silhouette(model: CarModel) -> Half<'static> {
    match model {
        CarModel::Formula => &[(2.2, 0.8), (1.3, 1.0), (-1.6, 1.0), (-2.2, 0.85)],
        CarModel::Speedster => &[(2.2, 0.25), (1.9, 0.66), (1.3, 0.9), (-1.1, 1.0), (-2.2, 0.9)],
        CarModel::Truck => &[(2.2, 0.7), (2.0, 0.96), (-2.1, 0.96), (-2.2, 0.86)],
        _ => &[
            (2.2, 0.3),
            (2.02, 0.66),
            (1.68, 0.9),
            (1.2, 0.96),
            (-1.3, 1.0),
            (-1.75, 0.9),
            (-2.06, 0.66),
            (-2.2, 0.3),
        ],
    }
}

fn painter() -> Shapes {
    let mut shapes = Shapes::default();
    shapes.fringe = 0.06;
    shapes
}

/// Slices from one outline up to another of as many points. What comes next is painted on top.
fn loft(shapes: &mut Shapes, [low, high]: [Half; 2], heights: [f32; 2], sides: Color, top: Color) {
    let slices = ((heights[1] - heights[0]) / SLICE_M).ceil().max(1.0);
    for slice in 0..=slices as u32 {
        let share = slice as f32 / slices;
        let between = |(low, high): (&(f32, f32), &(f32, f32))| {
            (low.0.lerp(high.0, share), low.1.lerp(high.1, share))
        };
        shapes.height = heights[0].lerp(heights[1], share);
        let color = if share < 1.0 { sides.mix(&Color::BLACK, 0.35 * (1.0 - share)) } else { top };
        shapes.symmetric(&low.iter().zip(high).map(between).collect::<Vec<_>>(), color);
    }
}

/// A painted body whose shoulders are rounded off.
fn shell(shapes: &mut Shapes, outline: Half, [low, high]: [f32; 2], paint: Color) {
    let inner: Vec<_> = outline.iter().map(|(x, y)| (x * 0.97, y * 0.86)).collect();
    loft(shapes, [outline; 2], [low, high - 0.12], paint.darker(0.16), paint.darker(0.1));
    loft(shapes, [outline, &inner], [high - 0.12, high], paint, paint);
}

fn tyre(shapes: &mut Shapes, hub: Vec2) {
    for slice in 0..=10 {
        let up = slice as f32 / 5.0 - 1.0;
        shapes.height = 0.36 * (1.0 + up);
        let length = 0.86 * (1.0 - up * up * 0.8).sqrt();
        shapes.rectangle(hub, vec2(length, 0.46), TYRE.lighter(0.004 * slice as f32));
        for side in [-0.23, 0.23].into_iter().filter(|_| up.abs() < 0.5) {
            let rim = vec2(0.44 * (1.0 - up * up * 3.0).sqrt(), 0.07);
            shapes.rectangle(hub + Vec2::Y * side, rim, rgb(0x9aa2b2));
        }
    }
}

/// All but the front wheels, which steer.
pub fn body(car: CarChoice, seat: usize) -> Shapes {
    let mut shapes = painter();
    paint_body(&mut shapes, car);
    shapes.height = roof_height(car.model);
    mark_seat(&mut shapes, seat);
    shapes
}

fn roof_height(model: CarModel) -> f32 {
    match model {
        CarModel::Formula | CarModel::Speedster => 1.1,
        CarModel::Truck => 1.7,
        _ => 1.3,
    }
}

/// A white disc or a black diamond, the shapes that the map has, so that no colour is needed to tell
/// two cars apart.
fn mark_seat(shapes: &mut Shapes, seat: usize) {
    let diamond = |reach: f32| {
        [Vec2::X * 1.25, Vec2::Y, Vec2::NEG_X * 1.25, Vec2::NEG_Y].map(|it| MARK_AT + it * reach)
    };
    if seat == 0 {
        shapes.disc(MARK_AT, 0.8, CARBON);
        shapes.disc(MARK_AT, 0.68, WHITE);
    } else {
        shapes.polygon(&diamond(0.98), WHITE);
        shapes.polygon(&diamond(0.8), TYRE);
    }
}

/// The whole car and its shadow, for a picture.
pub fn standing(car: CarChoice) -> Shapes {
    let mut shapes = shadow(car.model);
    shapes.fringe = 0.025;
    FRONT_WHEELS.into_iter().for_each(|hub| tyre(&mut shapes, hub));
    paint_body(&mut shapes, car);
    shapes
}

fn paint_body(shapes: &mut Shapes, car: CarChoice) {
    REAR_WHEELS.into_iter().for_each(|hub| tyre(shapes, hub));
    let draw = match car.model {
        CarModel::Formula => formula,
        CarModel::Speedster => speedster,
        CarModel::Truck => truck,
        _ => coupe,
    };
    draw(shapes, paint(car));
}

pub fn wheel() -> Shapes {
    let mut shapes = painter();
    tyre(&mut shapes, Vec2::ZERO);
    shapes
}

pub fn shadow(model: CarModel) -> Shapes {
    let mut shapes = painter();
    shapes.fringe = 0.45;
    shapes.symmetric(silhouette(model), Color::BLACK.with_alpha(0.55));
    shapes
}

pub fn outline_in_seat(car: CarChoice, seat: usize) -> Shapes {
    let mut shapes = outline(car.model, paint(car), 0.12);
    mark_seat(&mut shapes, seat);
    shapes
}

/// A car that is not really there: a ghost, or where the other car was last known to be.
pub fn outline(model: CarModel, color: Color, fill_alpha: f32) -> Shapes {
    let (mut shapes, half) = (painter(), silhouette(model));
    shapes.height = 0.5;
    shapes.symmetric(half, color.with_alpha(fill_alpha));
    shapes.symmetric(&[(0.85, 0.6), (0.3, 0.5)], color.with_alpha(0.5));
    let there = half.iter().map(|&(x, y)| vec2(x, y));
    let ring: Vec<_> =
        there.clone().chain(there.rev().map(|point| point * vec2(1.0, -1.0))).collect();
    for (from, to) in ring.iter().zip(ring.iter().cycle().skip(1)) {
        shapes.line(*from, *to, 0.12, color.with_alpha(0.85));
    }
    shapes
}

fn coupe(shapes: &mut Shapes, paint: Color) {
    let stripe = |from, to| [(from, 0.07), (to, 0.07), (to, 0.28), (from, 0.28)];
    shell(shapes, silhouette(CarModel::Coupe), [0.34, 0.8], paint);
    shapes.mirrored(&stripe(-2.1, 2.12), WHITE);
    shapes.mirrored(&[(2.06, 0.38), (1.94, 0.58), (1.68, 0.74), (1.74, 0.46)], HEADLIGHT);
    shapes.mirrored(&[(-2.0, 0.32), (-1.88, 0.68), (-2.02, 0.6), (-2.14, 0.32)], TAIL_LIGHT);
    let cabin: [Half; 2] = [
        &[(1.0, 0.4), (0.8, 0.76), (-1.05, 0.76), (-1.55, 0.5)],
        &[(0.32, 0.3), (0.22, 0.58), (-0.75, 0.58), (-0.88, 0.4)],
    ];
    loft(shapes, cabin, [0.8, 1.28], GLASS.lighter(0.05), paint.lighter(0.05));
    shapes.mirrored(&stripe(-0.88, 0.32), WHITE);
    shapes.height = 1.0;
    shapes.symmetric(&[(-1.68, 0.86), (-1.92, 0.8)], CARBON);
}

fn formula(shapes: &mut Shapes, paint: Color) {
    loft(
        shapes,
        [&[(0.75, 0.6), (0.5, 0.95), (-0.7, 0.9), (-2.0, 0.4)]; 2],
        [0.1, 0.2],
        CARBON,
        CARBON,
    );
    shapes.symmetric(&[(2.2, 0.4), (2.1, 0.95), (1.8, 0.98)], WHITE);
    shapes.mirrored(&[(1.38, 0.2), (1.36, 0.66), (1.24, 0.66), (1.0, 0.2)], CARBON);
    shell(shapes, &[(0.66, 0.55), (0.42, 0.9), (-0.55, 0.86), (-1.8, 0.28)], [0.2, 0.52], paint);
    shapes.mirrored(&[(0.3, 0.56), (0.26, 0.74), (-0.5, 0.7), (-0.65, 0.52)], WHITE);
    shell(
        shapes,
        &[(2.16, 0.14), (1.2, 0.32), (0.1, 0.48), (-0.8, 0.42), (-1.95, 0.16)],
        [0.4, 0.7],
        paint,
    );
    shapes.mirrored(&[(1.7, 0.0), (1.25, 0.26), (0.9, 0.32), (1.36, 0.0)], WHITE);
    shapes.symmetric(&[(0.68, 0.12), (0.4, 0.3), (-0.4, 0.3), (-0.55, 0.14)], CARBON);
    for (z, radius) in [(0.76, 0.22), (0.84, 0.25), (0.92, 0.22), (0.98, 0.14)] {
        shapes.height = z;
        shapes.disc(vec2(-0.02, 0.0), radius, WHITE.darker(1.0 - z));
    }
    loft(
        shapes,
        [&[(-0.4, 0.2), (-1.7, 0.06)], &[(-0.42, 0.1), (-0.9, 0.04)]],
        [0.7, 1.1],
        paint,
        CARBON,
    );
    loft(shapes, [&[(-1.75, 0.2), (-2.1, 0.2)]; 2], [0.6, 1.0], CARBON, CARBON);
    loft(shapes, [&[(-1.7, 0.92), (-2.2, 0.86)]; 2], [1.0, 1.08], paint, paint);
    shapes.symmetric(&[(-1.86, 0.78), (-2.04, 0.76)], WHITE);
}

fn speedster(shapes: &mut Shapes, paint: Color) {
    shell(shapes, silhouette(CarModel::Speedster), [0.28, 0.66], paint);
    shapes.symmetric(&[(2.1, 0.06), (1.0, 0.42)], CARBON);
    shapes.mirrored(&[(1.98, 0.32), (1.82, 0.56), (1.35, 0.74), (1.6, 0.52)], HEADLIGHT);
    shapes.mirrored(&[(0.1, 0.8), (-1.0, 0.84), (-0.9, 0.62)], CARBON);
    shapes.symmetric(&[(-2.02, 0.72), (-2.14, 0.72)], TAIL_LIGHT);
    let canopy: [Half; 2] = [
        &[(1.2, 0.2), (0.7, 0.56), (-0.3, 0.58), (-1.7, 0.16)],
        &[(0.35, 0.1), (0.15, 0.3), (-0.35, 0.3), (-0.8, 0.08)],
    ];
    loft(shapes, canopy, [0.66, 1.06], GLASS.lighter(0.05), rgb(0x5f8fb8));
    for slice in 0..8 {
        let share = slice as f32 / 7.0;
        shapes.height = 0.66 + share * 0.5;
        let nose = -0.9 - share * 0.9;
        shapes.mirrored(
            &[(nose, 0.72), (nose, 0.8), (-2.2, 0.86), (-2.2, 0.68)],
            WHITE.darker(0.3 - share * 0.3),
        );
    }
}

fn truck(shapes: &mut Shapes, paint: Color) {
    loft(shapes, [&[(2.26, 0.72), (-2.26, 0.72)]; 2], [0.34, 0.52], rgb(0x8a92a2), rgb(0xb8c0cc));
    shell(shapes, silhouette(CarModel::Truck), [0.52, 1.08], paint);
    shapes.mirrored(&[(2.1, 0.42), (2.0, 0.76), (1.82, 0.76), (1.88, 0.42)], HEADLIGHT);
    shapes.mirrored(&[(-2.02, 0.5), (-2.0, 0.8), (-2.13, 0.74), (-2.13, 0.5)], TAIL_LIGHT);
    shapes.symmetric(&[(1.7, 0.24), (1.25, 0.3)], CARBON);
    shapes.symmetric(&[(-0.6, 0.7), (-1.95, 0.7)], rgb(0x343a48));
    shapes.disc(vec2(-1.35, 0.0), 0.46, TYRE);
    shapes.disc(vec2(-1.35, 0.0), 0.2, rgb(0x9aa2b2));
    let cab: [Half; 2] =
        [&[(1.1, 0.6), (1.0, 0.8), (-0.5, 0.8)], &[(0.66, 0.56), (0.6, 0.7), (-0.42, 0.7)]];
    loft(shapes, cab, [1.08, 1.62], GLASS.lighter(0.05), WHITE);
    shapes.height = 1.7;
    shapes.symmetric(&[(0.5, 0.62), (0.28, 0.62)], CARBON);
    for y in [-0.45, -0.15, 0.15, 0.45] {
        shapes.disc(vec2(0.44, y), 0.1, HEADLIGHT);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Seen from above, on a grid of 10 cm. It is 0 where there is no car.
    fn brightness(shapes: &Shapes) -> Vec<f32> {
        let triangles: Vec<_> = shapes.triangles().collect();
        let grid = (-22..22)
            .flat_map(|x| (-10..10).map(move |y| vec2(x as f32 + 0.5, y as f32 + 0.5) / 10.0));
        let topmost = |point: Vec2| {
            let covers = |corners: &&[(Vec3, Vec4); 3]| {
                let [a, b, c] = corners.map(|(at, _)| at.truncate() - point);
                let turns = [a.perp_dot(b), b.perp_dot(c), c.perp_dot(a)];
                corners.iter().all(|(_, color)| color.w == 1.0)
                    && (turns.iter().all(|it| *it >= 0.0) || turns.iter().all(|it| *it <= 0.0))
            };
            triangles
                .iter()
                .rfind(covers)
                .map_or(0.0, |it| LinearRgba::from_vec4(it[0].1).luminance())
        };
        grid.map(topmost).collect()
    }

    #[test]
    fn over_a_square_metre_one_seats_car_is_near_white_where_the_others_is_near_black() {
        for model in CarModel::ALL {
            // Red and green.
            let cars = [7, 4].map(|colour| CarChoice::new(*model, colour));
            for draw in [body, outline_in_seat] {
                let [first, second] = [0, 1].map(|seat| brightness(&draw(cars[seat], seat)));
                let opposite = first.iter().zip(second).filter(|(a, b)| **a > 0.8 && *b < 0.05);
                assert!(opposite.count() >= 100, "{model}");
            }
        }
    }
}
