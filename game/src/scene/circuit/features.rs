//! Dirt, ice, boost pads and obstacles, each exactly where the rules have it.

use bevy::prelude::*;
use slipframe_rules::{PatchKind, Setting};

use super::plan::{Plan, Stretch};
use super::road::speckle;
use crate::motion::{number, vector};
use crate::scene::art::Art;
use crate::scene::palette::{DIRT, ICE, RED, STEEL, WHITE, YELLOW};
use crate::scene::shapes::Shapes;
use crate::scene::solids::circle;
use crate::theme::{BOOST, rgb};

pub(super) fn paint_patches(shapes: &mut Shapes, plan: &Plan, stretch: &Stretch) {
    for patch in plan.track.patches() {
        let first = patch.gates.start.max(stretch.gates.start);
        let gates = first..=patch.gates.end.min(stretch.gates.end);
        let rungs: Vec<_> = gates.map(|index| patch.edges(plan.gate(index)).map(vector)).collect();
        if rungs.len() < 2 {
            continue;
        }
        let lane = |from: f32, to: f32| {
            rungs.iter().map(move |[right, left]| [from, to].map(|share| right.lerp(*left, share)))
        };
        match patch.kind {
            PatchKind::Dirt => {
                shapes.ribbon(lane(0.0, 1.0), DIRT);
                for rut in [0.18, 0.33, 0.6, 0.75] {
                    shapes.ribbon(lane(rut, rut + 0.045), DIRT.darker(0.035));
                }
                speckle(shapes, &rungs, 12, DIRT, 0.07);
            }
            PatchKind::Ice => {
                shapes.ribbon(lane(0.0, 1.0), ICE.with_alpha(0.8));
                for (step, pair) in (first..).zip(rungs.windows(2)) {
                    let across = (step * 37 % 10) as f32 * 0.07 + 0.05;
                    let from = pair[0][0].lerp(pair[0][1], across);
                    shapes.line(from, pair[1][0].lerp(pair[1][1], across + 0.2), 0.14, WHITE);
                }
            }
            PatchKind::BoostPad => {
                shapes.ribbon(lane(0.0, 1.0), BOOST);
                shapes.ribbon(lane(0.06, 0.94), rgb(0x123a78));
                for pair in rungs.windows(2) {
                    let at = |across: f32, along: f32| {
                        let [from, to] =
                            [pair[0], pair[1]].map(|[right, left]| right.lerp(left, across));
                        from.lerp(to, along)
                    };
                    for wing in [0.15, 0.85] {
                        let half = [at(wing, 0.05), at(0.5, 0.55), at(0.5, 1.0), at(wing, 0.5)];
                        shapes.polygon(&half, BOOST.lighter(0.1));
                    }
                }
            }
        }
    }
}

pub(super) fn stand_obstacles(art: &mut Art, plan: &Plan, stretch: &Stretch) {
    let bands =
        if plan.track.setting() == Setting::Harbour { [YELLOW, STEEL] } else { [RED, WHITE] };
    for obstacle in plan.track.obstacles().iter().filter(|it| stretch.gates.contains(&it.gate)) {
        let (at, radius) = (vector(obstacle.centre), number(obstacle.radius));
        art.marks.disc(at, radius + 0.45, bands[0].with_alpha(0.45));
        art.marks.disc(at, radius, bands[0]);
        if plan.clearance.is_covered(at, stretch.level) {
            continue;
        }
        art.solids.casting(|drum| {
            for (band, z) in [0.0, 0.6, 1.2].into_iter().enumerate() {
                drum.round(at, [(radius, z), (radius, z + 0.6)], bands[band % 2]);
            }
        });
        art.solids.unlit(&circle(at, radius * 0.72, 1.83, 12), bands[1]);
        art.solids.unlit(&circle(at, radius * 0.45, 1.86, 12), bands[0]);
    }
}
