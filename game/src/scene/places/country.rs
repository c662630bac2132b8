//! Fields, woods, ponds, farms and windmills.

use std::f32::consts::FRAC_PI_2;

use bevy::prelude::*;

use super::lot::{LOT_M, Lot};
use super::props::{self, WOOD};
use crate::scene::art::Art;
use crate::scene::palette::{STEEL, WHITE};
use crate::theme::rgb;

const LEAVES: [Color; 5] =
    [rgb(0x2f7a3f), rgb(0x3f8f3e), rgb(0x5aa53c), rgb(0x3f8f3e), rgb(0xd99a32)];
const HAY: Color = rgb(0xe8c75a);

pub fn build(lot: &mut Lot, art: &mut Art) {
    props::mottle(lot, art, 0.02);
    let district = lot.district();
    match lot.between(0.0..1.0) {
        _ if district > 0.3 => trees(lot, art, 0.6),
        _ if district < -0.22 && lot.room > 9.5 => field(lot, art),
        ..0.13 if lot.room > 9.0 => farm(lot, art),
        ..0.2 if lot.room > 9.0 => windmill(lot, art),
        ..0.32 if lot.room > 8.5 => {
            let water = rgb(0x48a4d2);
            let rings = [(1.0, lot.palette.run_off), (0.9, water.lighter(0.1)), (0.74, water)];
            props::pool(lot, art, 8.0, rings);
        }
        _ => pasture(lot, art),
    }
}

fn trees(lot: &mut Lot, art: &mut Art, chance: f32) {
    for at in lot.scatter(chance, 3.0) {
        let (radius, color) = (lot.between(1.8..3.1), lot.pick(&LEAVES));
        if lot.chance(0.2) {
            props::conifer(&mut art.solids, at, radius * 0.8, rgb(0x23613f), rgb(0x2f7a4a));
        } else {
            props::broadleaf(&mut art.solids, at, radius, color);
        }
    }
}

fn pasture(lot: &mut Lot, art: &mut Art) {
    trees(lot, art, 0.07);
    let (flower, grass) = (lot.pick(&[WHITE, HAY, rgb(0xf08ab0)]), lot.palette.ground);
    for _ in 0..6 {
        let root = lot.anywhere();
        for lean in [-0.3, 0.25] {
            art.marks.line(
                root + Vec2::X * lean * 0.4,
                root + vec2(lean, 0.5),
                0.12,
                grass.darker(0.08),
            );
        }
        art.marks.disc(lot.anywhere(), 0.16, flower);
    }
    let flock = if lot.chance(0.2) { 0.45 } else { 0.0 };
    for at in lot.scatter(flock, 2.0) {
        art.place(lot.center + at, lot.angle());
        art.solids.casting(|sheep| {
            sheep.round(Vec2::ZERO, [(0.75, 0.2), (0.55, 0.9)], WHITE);
            sheep.block(vec2(0.85, 0.0), Vec2::splat(0.45), [0.4, 0.9], STEEL);
        });
    }
}

fn field(lot: &mut Lot, art: &mut Art) {
    let crops = [(0xd9b54a, 0xc39a36), (0x7d5638, 0x6fb545), (0x7a8f55, 0x9478d0)];
    let kind = (lot.index >> 1_i32).element_sum().rem_euclid(3) as usize;
    let [soil, crop] = <[u32; 2]>::from(crops[kind]).map(rgb);
    art.marks.rectangle(Vec2::ZERO, Vec2::splat(LOT_M - 0.7), soil);
    art.place(lot.center, (kind % 2) as f32 * FRAC_PI_2);
    for furrow in -5..=5 {
        art.marks.rectangle(Vec2::Y * furrow as f32 * 1.35, vec2(LOT_M - 1.6, 0.65), crop);
    }
    for at in lot.scatter(if kind == 0 { 0.25 } else { 0.0 }, 0.0) {
        art.solids.casting(|bale| bale.round(at, [(0.9, 0.0), (0.9, 1.2)], HAY));
    }
}

fn farm(lot: &mut Lot, art: &mut Art) {
    art.place(lot.center, lot.angle());
    art.marks.polygon(&lot.blob::<12>(9.0), rgb(0xb89c6c));
    let colors = lot.pick(&[[0xc23a32, 0x55606f, 0xf2f2ea], [0xf2e8d0, 0xc4583a, 0x3a5a80]]);
    props::house(&mut art.solids, vec2(-1.5, 0.0), vec3(9.0, 6.0, 3.2), colors.map(rgb));
    art.solids.casting(|silo| {
        silo.round(vec2(5.4, 1.0), [(1.7, 0.0), (1.7, 6.0)], rgb(0xc5ccd6));
        silo.round(vec2(5.4, 1.0), [(1.8, 6.0), (0.0, 7.3)], rgb(0x6d7a8c));
    });
}

fn windmill(lot: &mut Lot, art: &mut Art) {
    art.place(lot.center, lot.between(-0.6..0.6));
    art.solids.casting(|mill| {
        mill.round(Vec2::ZERO, [(2.6, 0.0), (1.7, 6.5)], rgb(0xf2e8d0));
        mill.round(Vec2::ZERO, [(2.1, 6.5), (0.0, 8.6)], rgb(0xb0442f));
    });
    let (hub, turn) = (vec3(0.0, -2.4, 6.8), lot.angle());
    for sail in 0..4 {
        // The sails lean back, so that they show from above.
        let out = |angle: f32| {
            let Vec2 { x, y } = Vec2::from_angle(turn + sail as f32 * FRAC_PI_2 + angle);
            vec3(x, y * 0.45, y * 0.9)
        };
        art.solids.beam(hub, hub + out(0.0) * 5.4, 0.24, WOOD);
        let cloth = [(0.0, 1.2), (0.0, 5.4), (0.26, 5.5), (0.8, 1.6)];
        art.solids.unlit(&cloth.map(|(angle, reach)| hub + out(angle) * reach), WHITE);
    }
}
