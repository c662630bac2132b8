//! Firs, crags, chalets, frozen lakes and a chair lift.

use bevy::prelude::*;

use super::lot::{LOT_M, Lot};
use super::props::{self, LAMPLIGHT, WOOD};
use crate::scene::art::Art;
use crate::scene::palette::{ICE, RED, STEEL};
use crate::scene::solids::Solids;
use crate::theme::rgb;

const SNOW: Color = rgb(0xf6faff);
const GRANITE: Color = rgb(0x74819a);
/// A lift runs along one column of lots in so many.
const LOTS_BETWEEN_LIFTS: i32 = 11;

pub fn build(lot: &mut Lot, art: &mut Art) {
    props::mottle(lot, art, 0.025);
    props::ripples(lot, art, 2, rgb(0xc4d4e8));
    let district = lot.district();
    match lot.between(0.0..1.0) {
        _ if lot.index.x % LOTS_BETWEEN_LIFTS == 3 => chair_lift(lot, &mut art.solids),
        _ if district > 0.15 => firs(lot, art, 0.62),
        ..0.6 if district < -0.4 && lot.room > 7.0 => crag(lot, &mut art.solids),
        ..0.22 if lot.room > 8.0 => chalet(lot, art),
        ..0.38 if lot.room > 8.5 => {
            props::pool(lot, art, 8.5, [(1.0, SNOW), (0.9, ICE.lighter(0.06)), (0.7, ICE)]);
        }
        _ => {
            firs(lot, art, 0.12);
            for at in lot.scatter(0.06, 2.0) {
                props::rock(lot, &mut art.solids, at, 1.4, [GRANITE, SNOW]);
            }
        }
    }
}

fn firs(lot: &mut Lot, art: &mut Art, chance: f32) {
    for at in lot.scatter(chance, 2.8) {
        let (radius, color) = (lot.between(1.5..2.5), lot.pick(&[0x1f5a4c, 0x2a6e58, 0x184a48]));
        let tip = if lot.chance(0.7) { SNOW } else { rgb(0x4a8f78) };
        props::conifer(&mut art.solids, at, radius, rgb(color), tip);
    }
}

fn crag(lot: &mut Lot, solids: &mut Solids) {
    let radius = (lot.room - 1.0).min(lot.between(8.0..12.0));
    let (outline, height) = (lot.blob::<7>(radius), lot.headroom(0.0).min(radius * 1.1));
    let ring = |scale: f32, share: f32| outline.map(|point| (point * scale).extend(share * height));
    solids.casting(|crag| {
        crag.walls(&ring(1.0, 0.0), &ring(0.48, 0.6), GRANITE);
        crag.walls(&ring(0.48, 0.6), &ring(0.0, 1.0), SNOW);
    });
}

fn chalet(lot: &mut Lot, art: &mut Art) {
    art.place(lot.center, lot.angle());
    art.marks.glow(Vec2::ZERO, 9.0, LAMPLIGHT.with_alpha(0.8));
    let colors = [lot.pick(&[WOOD, rgb(0xa8402f)]), lot.pick(&[SNOW, rgb(0xb8493a)]), LAMPLIGHT];
    props::house(&mut art.solids, Vec2::ZERO, vec3(8.5, 6.5, 3.0), colors);
    art.solids.block(vec2(2.2, 1.2), Vec2::ONE, [3.0, 6.0], GRANITE);
    let at = vec2(-2.0, -5.6);
    art.solids.casting(|snowman| {
        snowman.round(at, [(0.9, 0.0), (0.6, 1.2)], SNOW);
        snowman.round(at, [(0.62, 1.2), (0.5, 1.4)], RED);
        snowman.round(at, [(0.5, 1.4), (0.4, 2.0)], SNOW);
        snowman.round(at, [(0.34, 2.0), (0.3, 2.5)], STEEL);
    });
}

/// The cables cross the road, with no pylon or chair over it.
fn chair_lift(lot: &mut Lot, solids: &mut Solids) {
    const CABLE_M: f32 = 8.0;
    if lot.room > 3.0 && lot.index.y % 2 == 0 {
        solids.beam(Vec3::ZERO, Vec3::Z * CABLE_M, 0.5, STEEL);
        solids.beam(vec3(-2.2, 0.0, CABLE_M), vec3(2.2, 0.0, CABLE_M), 0.4, STEEL);
    }
    for side in [-1.0, 1.0] {
        let cable = |y: f32| vec3(side * 2.0, y, CABLE_M);
        solids.beam(cable(-LOT_M / 2.0), cable(LOT_M / 2.0), 0.09, STEEL);
        let chair = cable(side * 4.0).truncate();
        if lot.room_at(chair) > 4.0 {
            solids.casting(|cabin| cabin.block(chair, vec2(1.5, 1.8), [6.0, 7.6], RED));
        }
    }
}
