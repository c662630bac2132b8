//! Quays in open water, with containers, sheds, cranes, ships and a lighthouse.

use std::f32::consts::FRAC_PI_2;

use bevy::prelude::*;

use super::lot::{LOT_M, Lot};
use super::props::{self, LAMPLIGHT, WOOD};
use crate::scene::art::Art;
use crate::scene::drawing::{SHADOW, SHADOW_PER_M};
use crate::scene::palette::{RED, STEEL, WHITE, YELLOW};
use crate::scene::solids::{Solids, oblong};
use crate::theme::rgb;

const QUAY: Color = rgb(0xb4b6b4);
const CONTAINERS: [Color; 6] =
    [rgb(0xd2492f), rgb(0x2b6fc0), rgb(0xe9a825), rgb(0x2f9a6a), rgb(0xe4e6e8), rgb(0xb0362f)];

/// Any lot that the road crosses is land.
fn is_quay(lot: &Lot) -> bool {
    lot.room < 10.0 + lot.district().max(0.0) * 36.0
}

pub fn build(lot: &mut Lot, art: &mut Art) {
    let is_land = is_quay(lot);
    let shores: Vec<_> = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y]
        .into_iter()
        .filter(|step| is_quay(&lot.neighbour(*step)) != is_land)
        .map(|step| step.as_vec2().to_angle())
        .collect();
    if !is_land {
        return water(lot, art, shores.first().copied());
    }
    art.marks.rectangle(Vec2::ZERO, Vec2::splat(LOT_M + 0.2), QUAY.darker(0.05));
    for quarter in [vec2(-4.0, -4.0), vec2(4.0, -4.0), vec2(4.0, 4.0), vec2(-4.0, 4.0)] {
        art.marks.rectangle(quarter, Vec2::splat(7.85), QUAY.darker(lot.between(0.0..0.03)));
    }
    for seaward in &shores {
        art.place(lot.center, *seaward);
        quayside(lot, art);
    }
    match (lot.between(0.0..1.0), shores.len()) {
        (..0.4, 2..) if lot.room > 6.0 => lighthouse(&mut art.solids),
        (..0.42, 1) if lot.room > 5.5 => crane(&mut art.solids, lot.pick(&[RED, YELLOW])),
        (..0.22, 0) if lot.room > 9.0 => {
            let colors = [rgb(0xdfe3e6), lot.pick(&[rgb(0x3f6f9f), rgb(0xa8483a)]), STEEL];
            props::house(&mut art.solids, Vec2::ZERO, vec3(14.0, 9.0, 4.0), colors);
        }
        _ => container_yard(lot, art),
    }
}

/// The water lies along x.
fn quayside(lot: &mut Lot, art: &mut Art) {
    let edge = Vec2::X * LOT_M / 2.0;
    art.ground.rectangle(
        edge + Vec2::X * 0.9,
        vec2(2.6, LOT_M + 3.0),
        lot.palette.ground.darker(0.06),
    );
    art.marks.rectangle(edge, vec2(0.9, LOT_M + 0.9), rgb(0x565e6c));
    art.marks.rectangle(edge - Vec2::X * 1.2, vec2(0.2, LOT_M - 2.2), YELLOW);
    for y in [-5.0, 0.0, 5.0] {
        art.solids.round(edge + vec2(-0.2, y), [(0.26, 0.0), (0.34, 0.6)], STEEL);
    }
}

/// It lies along x.
fn container(solids: &mut Solids, at: Vec2, z: f32, color: Color) {
    solids.block(at, vec2(6.0, 2.4), [z, z + 2.3], color);
    for rib in -3..=3 {
        let ring = oblong(at + Vec2::X * rib as f32 * 0.76, vec2(0.22, 2.0), z + 2.33);
        solids.face(&ring, color.darker(0.07));
    }
}

fn container_yard(lot: &mut Lot, art: &mut Art) {
    art.place(lot.center, 0.0);
    let fullness = lot.pick(&[0.15, 0.7, 0.9]);
    for place in 0..8 {
        let at = vec2((place % 2) as f32 * 6.5 - 3.25, (place / 2) as f32 * 2.9 - 4.35);
        let room = lot.room_at(at);
        if room > 3.5 && lot.chance(fullness) {
            let tiers = lot.between(1.0..(room / 3.0).min(3.6)) as u32;
            art.solids.casting(|stack| {
                (0..tiers).for_each(|tier| {
                    container(stack, at, tier as f32 * 2.3, lot.pick(&CONTAINERS))
                });
            });
        }
    }
}

/// Its boom reaches over the water, along x.
fn crane(solids: &mut Solids, color: Color) {
    for y in [-2.2, 2.2] {
        for x in [0.5, 6.0] {
            solids.beam(vec3(x, y, 0.0), vec3(x, y, 9.0), 0.6, color);
        }
        solids.beam(vec3(0.5, y, 2.0), vec3(6.0, y, 8.0), 0.3, color);
        solids.beam(vec3(-1.5, y * 0.5, 9.2), vec3(19.0, y * 0.5, 9.2), 0.6, color);
        solids.beam(vec3(6.0, y, 9.0), vec3(5.0, 0.0, 13.0), 0.35, color);
    }
    for x in [0.5, 6.0] {
        solids.beam(vec3(x, -2.5, 9.0), vec3(x, 2.5, 9.0), 0.7, color);
    }
    for x in [9.0, 12.0, 15.0, 18.7] {
        solids.beam(vec3(x, -1.1, 9.2), vec3(x, 1.1, 9.2), 0.3, WHITE);
    }
    for x in [-1.0, 16.0] {
        solids.beam(vec3(5.0, 0.0, 13.0), vec3(x, 0.0, 9.4), 0.14, STEEL);
    }
    solids.block(vec2(1.0, 0.0), vec2(3.6, 3.0), [9.4, 11.0], WHITE);
    solids.casting(|load| container(load, vec2(13.5, 0.0), 4.0, CONTAINERS[1]));
}

fn lighthouse(solids: &mut Solids) {
    solids.casting(|tower| {
        for band in 0..5 {
            let ring = |at: u8| (2.3 - f32::from(at) * 0.2, f32::from(at) * 1.7);
            tower.round(
                Vec2::ZERO,
                [ring(band), ring(band + 1)],
                [RED, WHITE][usize::from(band % 2)],
            );
        }
        tower.round(Vec2::ZERO, [(1.3, 8.5), (1.9, 8.8)], STEEL);
        tower.round(Vec2::ZERO, [(1.0, 8.8), (1.0, 10.0)], LAMPLIGHT);
        tower.round(Vec2::ZERO, [(1.2, 10.0), (0.0, 11.0)], RED);
    });
}

fn water(lot: &mut Lot, art: &mut Art, landward: Option<f32>) {
    props::ripples(lot, art, 4, lot.palette.ground.lighter(0.1));
    match (lot.between(0.0..1.0), landward) {
        (..0.3, Some(landward)) => {
            art.place(lot.center + Vec2::from_angle(landward) * 3.6, landward + FRAC_PI_2);
            barge(lot, &mut art.solids);
        }
        (..0.14, None) => {
            art.place(lot.center, lot.angle());
            yacht(lot, art);
        }
        (0.9.., _) => {
            let (at, color) = (lot.anywhere() / 2.0, lot.pick(&[RED, YELLOW]));
            art.marks.disc(at + SHADOW_PER_M, 0.7, SHADOW);
            art.solids.round(at, [(0.7, 0.0), (0.15, 1.8)], color);
        }
        _ => {}
    }
}

/// Its bow is along x.
fn hull(solids: &mut Solids, size: Vec3, sides: Color, deck: Color) {
    let outline =
        [(-0.5, -0.4), (0.2, -0.5), (0.4, -0.3), (0.5, 0.0), (0.4, 0.3), (0.2, 0.5), (-0.5, 0.4)];
    let ring = |inset: f32, z: f32| {
        outline.map(|(x, y)| (vec2(x, y) * (size.truncate() - inset)).extend(z))
    };
    solids.casting(|boat| boat.capped(&ring(0.6, 0.0), &ring(0.0, size.z), sides, sides));
    solids.face(&ring(0.7, size.z + 0.03), deck);
}

fn barge(lot: &mut Lot, solids: &mut Solids) {
    hull(solids, vec3(15.5, 6.4, 1.3), lot.pick(&[STEEL, RED]), rgb(0x6f8f84));
    for y in [-1.25, 1.25] {
        container(solids, vec2(0.6, y), 1.3, lot.pick(&CONTAINERS));
    }
    solids.block(vec2(-5.0, 0.0), vec2(3.0, 4.4), [1.3, 4.6], WHITE);
    props::panes(solids, vec2(-5.0, 0.0), vec2(3.0, 4.4), 3.0, || Some(STEEL));
    solids.round(vec2(-5.4, 0.0), [(0.6, 4.6), (0.5, 6.0)], RED);
}

fn yacht(lot: &mut Lot, art: &mut Art) {
    art.marks.mirrored(&[(1.5, 1.0), (-8.0, 3.0), (-3.0, 1.1)], WHITE.with_alpha(0.35));
    hull(&mut art.solids, vec3(7.5, 2.6, 0.7), WHITE, rgb(0xc89a62));
    let (foot, top) = (vec3(0.6, 0.0, 1.0), vec3(0.6, 1.0, 7.5));
    art.solids.beam(foot, top, 0.16, WOOD);
    let jib = lot.pick(&CONTAINERS);
    art.solids.casting(|sail| sail.unlit(&[foot, top, vec3(-3.2, 2.0, 1.2)], WHITE));
    art.solids.unlit(&[vec3(3.6, 0.0, 0.8), top, vec3(1.0, 2.0, 1.0)], jib);
}
