//! The gantry over the start line, and the grandstands beside it.

use bevy::prelude::*;
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use slipframe_rules::Side;

use super::plan::Plan;
use crate::scene::art::Art;
use crate::scene::palette::{CONCRETE, RED, STEEL, WHITE};
use crate::scene::solids::{Solids, oblong};
use crate::theme::{PAINTS, rgb};

const STAND_SIZE: Vec2 = vec2(24.0, 8.0);
const GANTRY_HEIGHT_M: f32 = 6.0;
/// It stands past the line, so that no camera has it in front of the grid.
const GANTRY_GATE: usize = 3;

/// Finds room for the stands, and takes it. Each has the road towards its negative y.
pub fn place_stands(plan: &mut Plan) -> Vec<Isometry2d> {
    let mut stands = Vec::new();
    for gate in [15 * (plan.count() - 1), 0, 15] {
        for side in Side::BOTH {
            let edge = plan.edge(gate, side);
            let center = edge.barrier + edge.outward * (STAND_SIZE.y / 2.0 + 5.0);
            let frame = Isometry2d::new(center, Rot2::radians((-edge.outward.perp()).to_angle()));
            let spots = [-9.0, -3.0, 3.0, 9.0].map(|x| frame * vec2(x, 0.0));
            if spots.iter().all(|spot| plan.clearance.at(*spot) > 5.0) {
                spots.into_iter().for_each(|spot| plan.clearance.take(spot, 6.0, 0));
                stands.push(frame);
            }
        }
    }
    stands
}

pub fn start_area(plan: &Plan, stands: &[Isometry2d]) -> Art {
    let (mut art, mut random) = (Art::default(), SmallRng::seed_from_u64(0));
    let [left, right] =
        Side::BOTH.map(|side| plan.edge(GANTRY_GATE, side).beyond_barrier(1.2, 0.0)[0]);
    art.place(left.midpoint(right), (left - right).to_angle());
    gantry(&mut art.solids, left.distance(right), plan.palette.stripe);
    for frame in stands {
        art.solids.frame = *frame;
        stand(&mut art.solids, &mut random, plan.palette.stripe);
    }
    art
}

/// It spans x.
fn gantry(solids: &mut Solids, span: f32, color: Color) {
    let (low, high) = (GANTRY_HEIGHT_M, GANTRY_HEIGHT_M + 1.2);
    for end in [-0.5, 0.5] {
        solids.casting(|leg| {
            leg.block(Vec2::X * end * span, vec2(1.2, 2.0), [0.0, high + 0.5], color)
        });
    }
    solids.casting(|beam| beam.block(Vec2::ZERO, vec2(span, 1.6), [low, high], color));
    let mut plate = |x: f32, y: f32, size: Vec2, color| {
        solids.unlit(&oblong(vec2(x, y), size, high + 0.03), color);
    };
    plate(0.0, 0.0, vec2(span * 0.4, 1.2), WHITE);
    for (end, square) in [-1.0, 1.0].into_iter().flat_map(|end| (0..12).map(move |it| (end, it))) {
        let (column, row) = (square / 2, square % 2);
        let color = if (column + row) % 2 == 0 { WHITE } else { STEEL };
        let x = end * (span / 2.0 - 1.2 - column as f32 * 0.6);
        plate(x, (row as f32 - 0.5) * 0.6, Vec2::splat(0.6), color);
    }
    for light in -2..=2 {
        solids.round(Vec2::X * light as f32 * 1.2, [(0.45, high), (0.4, high + 0.3)], RED);
    }
}

fn stand(solids: &mut Solids, random: &mut SmallRng, awning: Color) {
    const TIERS: u8 = 5;
    let tier = |number: u8| (f32::from(number) * 1.15 - 3.4, 0.7 + f32::from(number) * 0.6);
    solids.casting(|stand| {
        for (y, z) in (0..TIERS).map(tier) {
            stand.block(Vec2::Y * y, STAND_SIZE.with_y(1.15), [0.0, z], CONCRETE.darker(z * 0.03));
        }
        stand.block(Vec2::Y * 2.9, STAND_SIZE.with_y(2.2), [0.0, 4.6], CONCRETE);
        for panel in 0..12 {
            let at = vec2((panel as f32 - 5.5) * 2.0, 2.9);
            stand.roof(at, vec2(2.0, 3.2), [4.8, 5.5], [[WHITE, awning][panel % 2]; 2]);
        }
    });
    for (y, z) in (0..TIERS).map(tier) {
        for place in (-14..=14).filter(|place: &i32| place.abs() != 5) {
            if random.random_bool(0.8) {
                let at = vec2(place as f32 * 0.8, y + random.random_range(-0.1..0.1));
                let shirt = PAINTS.choose(random).expect("there are paints").1;
                solids.block(at, Vec2::splat(0.55), [z, z + 0.6], shirt);
                let skin = [0xf2c9a0, 0x8a5a3a, 0x3a2a22].choose(random).expect("there are three");
                solids.unlit(&oblong(at, Vec2::splat(0.3), z + 0.8), rgb(*skin));
            }
        }
    }
}
