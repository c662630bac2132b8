//! A medal, a trophy and the chequered flag, each within 1 of the origin.

use std::f32::consts::TAU;

use bevy::prelude::*;

use crate::medals::Medal;
use crate::scene::Shapes;
use crate::theme::{INK, LINE, TEXT, rgb};

/// With no medal, the colour of an empty place for one.
pub fn metal(medal: Option<Medal>) -> Color {
    medal.map_or(LINE, |medal| rgb([0xd58a4c, 0xcfd8e6, 0xffcb3d, 0x5fe8b8][medal as usize]))
}

fn shaded(metal: Color, share: f32) -> Color {
    metal.mix(&Color::BLACK, share)
}

fn painter() -> Shapes {
    let mut shapes = Shapes::default();
    shapes.fringe = 0.02;
    shapes
}

fn ring(center: Vec2, radius: f32) -> [Vec2; 32] {
    std::array::from_fn(|index| center + Vec2::from_angle(index as f32 * TAU / 32.0) * radius)
}

fn star(shapes: &mut Shapes, center: Vec2, radius: f32, color: Color) {
    let point = |step: u8, share: f32| {
        center + Vec2::from_angle(f32::from(step) * TAU / 10.0).perp() * radius * share
    };
    for tip in [2, 4, 6, 8, 10] {
        shapes.polygon(
            &[point(tip - 1, 0.45), point(tip, 1.0), point(tip + 1, 0.45), point(tip + 5, 0.3)],
            color,
        );
    }
}

pub(super) fn medal(medal: Option<Medal>) -> Shapes {
    let (mut shapes, metal, center) = (painter(), metal(medal), vec2(0.0, -0.28));
    for (side, color) in [(-1.0, rgb(0x3a78d8)), (1.0, rgb(0xe04a4a))] {
        let ribbon = [vec2(0.7, 0.96), vec2(0.26, 0.96), vec2(-0.2, 0.2), vec2(0.24, 0.2)];
        shapes.polygon(
            &ribbon.map(|point| point * vec2(side, 1.0)),
            if medal.is_some() { color } else { metal },
        );
    }
    for (radius, color) in [(0.68, metal.lighter(0.06)), (0.56, shaded(metal, 0.24)), (0.5, metal)]
    {
        shapes.polygon(&ring(center, radius), color);
    }
    star(&mut shapes, center, 0.38, shaded(metal, 0.34));
    shapes
}

pub(super) fn trophy(grade: Option<Medal>) -> Shapes {
    let (mut shapes, metal) = (painter(), metal(grade));
    for side in [-1.0, 1.0] {
        let [outer, inner] = [0.34, 0.24].map(|radius| ring(vec2(side * 0.56, 0.42), radius));
        shapes.ribbon(
            (0..=32).map(|index| [outer[index % 32], inner[index % 32]]),
            shaded(metal, 0.2),
        );
    }
    shapes.rectangle(vec2(0.0, -0.25), vec2(0.2, 0.5), shaded(metal, 0.2));
    shapes.polygon(
        &[vec2(-0.1, -0.42), vec2(0.1, -0.42), vec2(0.36, -0.64), vec2(-0.36, -0.64)],
        metal,
    );
    let bowl = |width: f32, shift: f32| -> Vec<_> {
        let point = |step| {
            Vec2::from_angle(-(step as f32) * TAU / 32.0) * vec2(width, 0.98) + vec2(shift, 0.84)
        };
        (0..=16).map(point).collect()
    };
    shapes.polygon(&bowl(0.58, 0.0), shaded(metal, 0.14));
    shapes.polygon(&bowl(0.46, -0.06), metal);
    shapes.rectangle(vec2(0.0, 0.86), vec2(1.28, 0.12), metal.lighter(0.1));
    star(&mut shapes, vec2(0.0, 0.42), 0.25, shaded(metal, 0.37));
    shapes.rectangle(vec2(0.0, -0.79), vec2(1.0, 0.32), grade.map_or(LINE, |_| rgb(0x6a4630)));
    shapes.rectangle(vec2(0.0, -0.79), vec2(0.5, 0.13), metal.lighter(0.04));
    shapes
}

pub(super) fn flag() -> Shapes {
    let mut shapes = painter();
    let at = |column: u8, row: u8| {
        let [x, y] = [column, row].map(f32::from);
        vec2(-0.8 + x * 0.3 + y * 0.04, 0.82 - y * 0.28 - x * 0.04 + (x * 1.2).sin() * 0.08)
    };
    shapes.line(at(0, 0), vec2(-0.55, -0.95), 0.09, rgb(0xb8c0cc));
    for (column, row) in (0..5).flat_map(|column| (0..4).map(move |row| (column, row))) {
        let corners =
            [at(column, row), at(column + 1, row), at(column + 1, row + 1), at(column, row + 1)];
        shapes.polygon(&corners, if (column + row) % 2 == 0 { TEXT } else { INK.lighter(0.03) });
    }
    shapes
}
