//! What more than one setting has.

use bevy::prelude::*;

use super::lot::Lot;
use crate::scene::art::Art;
use crate::scene::solids::{Solids, oblong};
use crate::theme::rgb;

pub const WOOD: Color = rgb(0x7a5236);
pub const LAMPLIGHT: Color = rgb(0xffdf8f);

pub fn broadleaf(solids: &mut Solids, at: Vec2, radius: f32, color: Color) {
    let rings = [(0.6, 0.55), (1.0, 1.05), (0.82, 1.6), (0.35, 1.92)];
    let rings = rings.map(|(across, up)| (across * radius, up * radius));
    solids.casting(|solids| {
        solids.round(at, [(0.3, 0.0), (0.3, radius)], WOOD);
        rings.windows(2).for_each(|pair| solids.round(at, [pair[0], pair[1]], color));
    });
}

/// Three tiers, each with a `tip` of another colour.
pub fn conifer(solids: &mut Solids, at: Vec2, radius: f32, color: Color, tip: Color) {
    solids.casting(|solids| {
        for (across, up) in [(1.0, 0.3), (0.74, 1.05), (0.48, 1.75)] {
            let ring = |share: f32| (across * radius * (1.0 - share), (up + share * 1.2) * radius);
            solids.round(at, [ring(0.0), ring(0.38)], color);
            solids.round(at, [ring(0.38), ring(1.0)], tip);
        }
    });
}

pub fn rock(lot: &mut Lot, solids: &mut Solids, at: Vec2, radius: f32, [sides, top]: [Color; 2]) {
    let (outline, height) = (lot.blob::<6>(radius), radius * lot.between(0.6..1.1));
    let ring = |scale: f32, z: f32| outline.map(|point| (at + point * scale).extend(z));
    solids.casting(|solids| solids.capped(&ring(1.0, 0.0), &ring(0.58, height), sides, top));
}

/// Its ridge runs along x. It has a row of windows in each long wall.
pub fn house(solids: &mut Solids, at: Vec2, size: Vec3, [walls, roof, windows]: [Color; 3]) {
    solids.casting(|solids| {
        solids.block(at, size.truncate(), [0.0, size.z], walls);
        solids.roof(at, size.truncate() + 0.6, [size.z, size.z + size.y * 0.36], [roof, walls]);
    });
    panes(solids, at, size.truncate(), size.z * 0.35, || Some(windows));
}

/// A row of windows round a block. Each has the colour that `light` gives, or is left out.
pub fn panes(
    solids: &mut Solids,
    at: Vec2,
    size: Vec2,
    z: f32,
    mut light: impl FnMut() -> Option<Color>,
) {
    let corners = oblong(at, size + 0.08, z);
    for (from, to) in corners.iter().zip(corners.iter().cycle().skip(1)) {
        let count = (from.distance(*to) / 2.2).floor();
        for pane in 0..count as u32 {
            let [left, right] =
                [0.25, 0.75].map(|edge| from.lerp(*to, (pane as f32 + edge) / count));
            let up = Vec3::Z * 1.2;
            light().inspect(|color| solids.unlit(&[left, right, right + up, left + up], *color));
        }
    }
}

/// Rings of colour, each with its share of the whole.
pub fn pool(lot: &mut Lot, art: &mut Art, radius: f32, rings: [(f32, Color); 3]) {
    let shore = lot.blob::<24>(radius);
    for (scale, color) in rings {
        art.marks.polygon(&shore.map(|point| point * scale), color);
    }
    for _ in 0..5 {
        let glint = lot.anywhere() * radius / 24.0;
        art.marks.rectangle(glint, vec2(1.6, 0.14), rings[2].1.lighter(0.14));
    }
}

/// Faint blotches, so that no ground is one flat colour.
pub fn mottle(lot: &mut Lot, art: &mut Art, contrast: f32) {
    let (at, ground) = (lot.anywhere(), lot.palette.ground);
    let shade = lot.pick(&[ground.darker(contrast), ground.lighter(contrast)]);
    let radius = lot.between(4.0..9.0);
    art.ground.polygon(&lot.blob::<14>(radius).map(|point| at + point), shade);
}

/// Short wavy lines, for water, dunes and drifts.
pub fn ripples(lot: &mut Lot, art: &mut Art, count: u32, color: Color) {
    for _ in 0..count {
        let (start, length) = (lot.anywhere(), lot.between(0.5..1.0));
        let rung = |step: u8| {
            let along = f32::from(step);
            let middle = start + vec2(along * length, along * 0.15 + along.sin() * 0.25);
            let half = Vec2::Y * (along * (6.0 - along) * 0.012 + 0.01);
            [middle - half, middle + half]
        };
        art.ground.ribbon((0..=6).map(rung), color);
    }
}
