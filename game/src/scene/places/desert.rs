//! Dunes, mesas, cacti, oases and oil pumps.

use std::f32::consts::TAU;

use bevy::prelude::*;

use super::lot::Lot;
use super::props::{self, WOOD};
use crate::scene::art::Art;
use crate::scene::palette::{RED, STEEL, YELLOW};
use crate::scene::solids::Solids;
use crate::theme::rgb;

const STRATA: [Color; 4] = [rgb(0xb85a36), rgb(0xd98248), rgb(0xc4623a), rgb(0xe39a5c)];
const CACTUS: Color = rgb(0x4f9455);

pub fn build(lot: &mut Lot, art: &mut Art) {
    props::mottle(lot, art, 0.022);
    props::ripples(lot, art, 4, lot.palette.ground.darker(0.07));
    match lot.between(0.0..1.0) {
        ..0.8 if lot.district() > 0.2 && lot.room > 6.0 => mesa(lot, &mut art.solids),
        ..0.06 if lot.room > 9.0 => oasis(lot, art),
        ..0.13 if lot.room > 7.0 => oil_pump(lot, art),
        ..0.19 if lot.room > 8.0 => water_tower(lot, art),
        _ => scrub(lot, art),
    }
}

fn mesa(lot: &mut Lot, solids: &mut Solids) {
    let radius = (lot.room - 1.0).min(lot.between(8.0..13.0));
    let height = lot.headroom(radius * 0.7).min(lot.between(5.0..12.0));
    let outline = lot.blob::<9>(radius);
    let ring =
        |(scale, share): (f32, f32)| outline.map(|point| (point * scale).extend(share * height));
    let steps = [(1.0, 0.0), (0.82, 0.25), (0.79, 0.55), (0.68, 0.65), (0.63, 1.0)];
    solids.casting(|mesa| {
        for (pair, color) in steps.windows(2).zip(STRATA) {
            mesa.capped(&ring(pair[0]), &ring(pair[1]), color, STRATA[3]);
        }
    });
}

fn scrub(lot: &mut Lot, art: &mut Art) {
    for at in lot.scatter(0.1, 2.0) {
        let radius = lot.between(0.6..1.9);
        props::rock(lot, &mut art.solids, at, radius, [STRATA[2], STRATA[1]]);
    }
    for at in lot.scatter(0.2, 0.0) {
        for _ in 0..5 {
            art.marks.line(at, at + Vec2::from_angle(lot.angle()) * 0.7, 0.12, rgb(0x97853f));
        }
    }
    for at in lot.scatter(0.11, 2.0) {
        art.place(lot.center + at, lot.angle());
        let height = lot.between(2.8..4.4);
        art.solids.beam(Vec3::ZERO, Vec3::Z * height, 0.7, CACTUS);
        for (x, z) in [(1.1, height * 0.4), (-1.0, height * 0.55)] {
            art.solids.beam(Vec3::Z * z, vec3(x, 0.0, z), 0.45, CACTUS);
            art.solids.beam(vec3(x, 0.0, z - 0.2), vec3(x, 0.0, z + 1.3), 0.5, CACTUS);
        }
    }
}

fn oasis(lot: &mut Lot, art: &mut Art) {
    props::pool(
        lot,
        art,
        8.0,
        [(1.0, rgb(0x8fb056)), (0.74, rgb(0x6fd4d0)), (0.58, rgb(0x2fb0c4))],
    );
    for palm in 0..4 {
        let root = Vec2::from_angle(palm as f32 * 1.5 + lot.between(0.0..0.8)) * 6.0;
        let crown = (root * 0.8).extend(lot.between(4.0..5.5));
        art.solids.beam(root.extend(0.0), crown, 0.4, WOOD);
        for frond in 0..7 {
            let out = Vec2::from_angle(frond as f32 * TAU / 7.0 + root.x);
            let leaf = [
                vec3(0.0, 0.0, 0.0),
                vec3(1.3, -0.5, 0.3),
                vec3(3.0, 0.0, -0.6),
                vec3(1.3, 0.5, 0.3),
            ];
            let leaf = leaf.map(|point| crown + out.rotate(point.truncate()).extend(point.z));
            art.solids.casting(|tree| tree.face(&leaf, rgb(0x3c9a48)));
        }
    }
}

fn oil_pump(lot: &mut Lot, art: &mut Art) {
    art.place(lot.center, lot.angle());
    art.marks.polygon(&lot.blob::<10>(5.5), lot.palette.ground.darker(0.12));
    let pump = &mut art.solids;
    pump.block(Vec2::ZERO, vec2(8.0, 2.4), [0.0, 0.3], rgb(0x8a8580));
    for foot in [vec2(-1.2, -1.0), vec2(1.2, -1.0), vec2(1.2, 1.0), vec2(-1.2, 1.0)] {
        pump.beam(foot.extend(0.3), Vec3::Z * 4.0, 0.25, STEEL);
    }
    pump.beam(vec3(-3.2, 0.0, 3.4), vec3(3.4, 0.0, 4.8), 0.6, YELLOW);
    pump.beam(vec3(3.8, 0.0, 3.6), vec3(3.3, 0.0, 5.6), 0.9, RED);
    pump.beam(vec3(3.8, 0.0, 0.3), vec3(3.8, 0.0, 3.6), 0.12, STEEL);
    pump.casting(|motor| motor.block(vec2(-3.0, 0.0), vec2(1.8, 1.8), [0.3, 2.0], RED));
}

fn water_tower(lot: &mut Lot, art: &mut Art) {
    art.place(lot.center, lot.angle());
    let colors = [rgb(0xf2dcb8), rgb(0x3f9a9a), STEEL];
    props::house(&mut art.solids, vec2(-3.0, 0.0), vec3(7.0, 5.0, 2.8), colors);
    let middle = vec2(4.0, 0.0);
    for foot in [vec2(-1.0, -1.0), vec2(1.0, -1.0), Vec2::ONE, vec2(-1.0, 1.0)] {
        art.solids.beam((middle + foot * 1.8).extend(0.0), (middle + foot).extend(4.5), 0.25, WOOD);
    }
    art.solids.casting(|tank| {
        tank.round(middle, [(2.0, 4.5), (2.0, 7.0)], rgb(0xb0764a));
        tank.round(middle, [(2.2, 7.0), (0.0, 8.0)], rgb(0x8a929e));
    });
}
