//! Blocks of lit towers at night, with neon, streets and small parks.

use bevy::prelude::*;

use super::lot::{LOT_M, Lot};
use super::props::{self, LAMPLIGHT};
use crate::scene::art::Art;
use crate::scene::solids::{Solids, circle, oblong};
use crate::theme::rgb;

const PAVEMENT: Color = rgb(0x323856);
const WALLS: [Color; 4] = [rgb(0x3b4470), rgb(0x4a3f6e), rgb(0x2f4a6a), rgb(0x524a66)];
const NEON: [Color; 4] = [rgb(0xff4fb0), rgb(0x4fe6ff), rgb(0xffc24f), rgb(0x9d7bff)];
const STOREY_M: f32 = 2.4;

pub fn build(lot: &mut Lot, art: &mut Art) {
    for dash in [-4.0, 0.0, 4.0] {
        let faint = PAVEMENT.lighter(0.08);
        art.ground.rectangle(vec2(dash, LOT_M / 2.0), vec2(1.8, 0.14), faint);
        art.ground.rectangle(vec2(LOT_M / 2.0, dash), vec2(0.14, 1.8), faint);
    }
    art.ground.rectangle(Vec2::ZERO, Vec2::splat(LOT_M - 3.4), PAVEMENT);
    art.marks.glow(Vec2::splat(LOT_M / 2.0), 4.5, LAMPLIGHT.with_alpha(0.05));
    match lot.between(0.0..1.0) {
        ..0.86 if lot.room > 6.5 => tower(lot, art),
        ..0.4 => car_park(lot, art),
        _ => park(lot, art),
    }
}

fn tower(lot: &mut Lot, art: &mut Art) {
    let widest = (lot.room * 1.3).min(11.5);
    let size = vec2(lot.between(0.8..1.0), lot.between(0.8..1.0)) * widest;
    let tallest = lot.headroom(widest * 0.6).min(lot.between(7.0..20.0) + lot.district() * 4.0);
    let storeys = (tallest / STOREY_M).max(1.0) as u32;
    let (height, walls, neon) =
        (storeys as f32 * STOREY_M + 0.5, lot.pick(&WALLS), lot.pick(&NEON));
    let solids = &mut art.solids;
    solids.casting(|tower| tower.block(Vec2::ZERO, size, [0.0, height], walls));
    let light = lot.pick(&[LAMPLIGHT, LAMPLIGHT, rgb(0xa8e4ff)]);
    for storey in 0..storeys {
        let z = 0.9 + storey as f32 * STOREY_M;
        props::panes(solids, Vec2::ZERO, size, z, || lot.chance(0.62).then_some(light));
    }
    if lot.chance(0.5) {
        solids.unlit(&oblong(Vec2::ZERO, size, height + 0.03), neon);
        art.marks.glow(Vec2::ZERO, 12.0, neon.with_alpha(0.16));
    }
    solids.unlit(&oblong(Vec2::ZERO, size - 0.6, height + 0.06), walls.darker(0.02));
    rooftop(lot, solids, size, height + 0.1, neon);
}

fn rooftop(lot: &mut Lot, solids: &mut Solids, size: Vec2, z: f32, neon: Color) {
    match lot.between(0.0..1.0) {
        ..0.18 => {
            solids.unlit(&circle(Vec2::ZERO, 3.0, z, 18), neon);
            solids.unlit(&circle(Vec2::ZERO, 2.7, z + 0.03, 18), PAVEMENT);
            for (x, bar) in [(-0.9, vec2(0.4, 2.8)), (0.9, vec2(0.4, 2.8)), (0.0, vec2(1.6, 0.4))] {
                solids.unlit(&oblong(Vec2::X * x, bar, z + 0.06), Color::WHITE);
            }
        }
        ..0.32 => solids.unlit(&oblong(Vec2::ZERO, size * vec2(0.6, 0.35), z), rgb(0x39b8e0)),
        _ => {
            for _ in 0..3 {
                let (at, tall) = (lot.anywhere() / LOT_M * (size - 4.0), lot.between(0.6..1.6));
                solids.block(at, vec2(2.2, 1.5), [z, z + tall], rgb(0x636c94));
            }
        }
    }
}

fn park(lot: &mut Lot, art: &mut Art) {
    art.ground.rectangle(Vec2::ZERO, Vec2::splat(LOT_M - 5.0), rgb(0x1f4a48));
    for at in lot.scatter(0.6, 2.2) {
        let color = lot.pick(&[0x2a7060, 0x2a7060, 0xc468a8]);
        props::broadleaf(&mut art.solids, at * 0.8, lot.between(1.3..1.9), rgb(color));
    }
}

fn car_park(lot: &mut Lot, art: &mut Art) {
    for bay in 0..8 {
        let at = vec2((bay % 4) as f32 * 2.8 - 4.2, (bay / 4) as f32 * 6.4 - 3.2);
        art.ground.rectangle(at + Vec2::X * 1.4, vec2(0.12, 4.6), PAVEMENT.lighter(0.2));
        if lot.room_at(at) > 3.0 && lot.chance(0.6) {
            let color = lot.pick(&[0x8a3a52, 0x5a6a9a, 0x9a9aae, 0x2f6a7a]);
            art.solids.block(at, vec2(1.8, 4.0), [0.0, 0.8], rgb(color));
            art.solids.block(at, vec2(1.5, 2.0), [0.8, 1.3], rgb(0x1c2440));
        }
    }
}
