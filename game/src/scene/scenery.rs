//! Woods, ponds and grandstands, generated around any track. The same track always gets the same.

use std::collections::HashMap;
use std::f32::consts::TAU;

use bevy::prelude::*;
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use slipframe_rules::{Side, Track};

use super::drawing::{SHADOW, SHADOW_PER_M};
use super::landscape::Landscape;
use super::shapes::Shapes;
use crate::motion::vector;
use crate::theme::{ACCENT, SEATS};

pub const TILE_M: f32 = 64.0;
const CELL_M: f32 = 32.0;
/// Clearances are known up to this far.
const MAX_CLEARANCE_M: f32 = 24.0;
const TREES_ACROSS_TILE: i32 = 10;
const STAND_SIZE: Vec2 = vec2(26.0, 9.0);

/// A disc of ground that is taken, by the road or by a stand.
#[derive(Clone, Copy)]
struct Plot {
    center: Vec2,
    radius: f32,
    level: u8,
}

pub struct Scenery {
    seed: u64,
    landscape: Landscape,
    /// Each plot is listed in every cell that it could matter to.
    plots: HashMap<IVec2, Vec<Plot>>,
    /// Each has the road towards its negative y.
    stands: Vec<Isometry2d>,
}

fn cell(point: Vec2) -> IVec2 {
    (point / CELL_M).floor().as_ivec2()
}

impl Scenery {
    pub fn new(track: &Track, landscape: Landscape) -> Self {
        let mut scenery =
            Self { seed: track.hash(), landscape, plots: HashMap::new(), stands: Vec::new() };
        for gate in track.gates().iter().step_by(2) {
            let [left, right] = Side::BOTH.map(|side| vector(gate.barrier(side)));
            scenery.take(Plot {
                center: left.midpoint(right),
                radius: left.distance(right) / 2.0 + 1.0,
                level: gate.level(),
            });
        }
        for (gates_on, side) in
            [-15, 0, 15].into_iter().flat_map(|gates_on| Side::BOTH.map(|side| (gates_on, side)))
        {
            let gate = &track.gates()
                [(track.gates().len() * 15).wrapping_add_signed(gates_on) % track.gates().len()];
            let post = vector(gate.barrier(side));
            let outward = (post - vector(gate.centre())).normalize_or(Vec2::Y);
            let rotation = Rot2::radians((-outward.perp()).to_angle());
            scenery.place_stand(Isometry2d::new(
                post + outward * (STAND_SIZE.y / 2.0 + 3.5),
                rotation,
            ));
        }
        scenery
    }

    fn take(&mut self, plot: Plot) {
        let reach = plot.radius + MAX_CLEARANCE_M;
        let (first, last) = (cell(plot.center - reach), cell(plot.center + reach));
        for (x, y) in (first.x..=last.x).flat_map(|x| (first.y..=last.y).map(move |y| (x, y))) {
            self.plots.entry(ivec2(x, y)).or_default().push(plot);
        }
    }

    fn place_stand(&mut self, frame: Isometry2d) {
        let spots = [-9.0, -3.0, 3.0, 9.0].map(|x| frame * vec2(x, 0.0));
        if spots.iter().all(|spot| self.clearance(*spot) > 5.5) {
            spots.into_iter().for_each(|center| self.take(Plot { center, radius: 6.0, level: 0 }));
            self.stands.push(frame);
        }
    }

    fn plots_near(&self, point: Vec2) -> impl Iterator<Item = (f32, u8)> {
        let plots = self.plots.get(&cell(point)).into_iter().flatten();
        plots.map(move |plot| (plot.center.distance(point) - plot.radius, plot.level))
    }

    fn clearance(&self, point: Vec2) -> f32 {
        self.plots_near(point).map(|(distance, _)| distance).fold(MAX_CLEARANCE_M, f32::min)
    }

    pub fn is_covered(&self, point: Vec2, level: u8) -> bool {
        self.plots_near(point).any(|(distance, above)| above > level && distance < 1.5)
    }

    fn random(&self, tile: IVec2, purpose: u64) -> SmallRng {
        SmallRng::seed_from_u64(
            self.seed ^ purpose ^ (tile.x as u64) << 40 ^ u64::from(tile.y as u32) << 8,
        )
    }

    /// The tile's pond, as a centre and a radius. It lies wholly inside the tile.
    fn pond(&self, tile: IVec2) -> Option<(Vec2, f32)> {
        let mut random = self.random(tile, 1);
        let center = (tile.as_vec2()
            + vec2(random.random_range(0.35..0.65), random.random_range(0.35..0.65)))
            * TILE_M;
        let radius = (self.clearance(center) - 6.0).min(random.random_range(10.0..17.0));
        let likely = random.random::<f32>() > self.landscape.woods + 0.15;
        (self.landscape.water.is_some() && likely && radius > 7.0).then_some((center, radius))
    }

    pub fn soil(&self, tile: IVec2) -> Mesh {
        let (mut shapes, mut random, ground) =
            (Shapes::default(), self.random(tile, 2), self.landscape.ground);
        let anywhere = |random: &mut SmallRng| {
            (tile.as_vec2() + vec2(random.random(), random.random())) * TILE_M
        };
        for shade in [ground.darker(0.018), ground.lighter(0.018), ground.darker(0.018)] {
            let center = anywhere(&mut random);
            shapes.polygon(&blob(&mut random, center, 11.0), shade);
        }
        for _ in 0..70 {
            let root = anywhere(&mut random);
            let shade =
                if random.random_bool(0.7) { ground.darker(0.06) } else { ground.lighter(0.08) };
            for lean in [-0.25, 0.2] {
                shapes.line(
                    root + vec2(lean * 0.5, 0.0),
                    root + vec2(lean * 1.5, 0.5),
                    0.13,
                    shade,
                );
            }
        }
        if let (Some((center, radius)), Some(water)) = (self.pond(tile), self.landscape.water) {
            let shore = blob(&mut random, center, radius);
            for (scale, color) in
                [(1.1, self.landscape.run_off), (1.0, water.lighter(0.08)), (0.86, water)]
            {
                shapes.polygon(&shore.map(|point| center + (point - center) * scale), color);
            }
            for _ in 0..6 {
                let ripple = center
                    + Vec2::from_angle(random.random_range(0.0..TAU))
                        * random.random_range(0.0..radius * 0.45);
                shapes.rectangle(ripple, vec2(1.8, 0.16), water.lighter(0.15));
            }
        }
        shapes.into_mesh()
    }

    pub fn trees(&self, tile: IVec2) -> Mesh {
        let (mut shapes, mut random, pond) =
            (Shapes::default(), self.random(tile, 3), self.pond(tile));
        let mut trees = Vec::new();
        for index in 0..TREES_ACROSS_TILE.pow(2) {
            let slot = ivec2(index % TREES_ACROSS_TILE, index / TREES_ACROSS_TILE).as_vec2()
                + vec2(random.random(), random.random());
            let center = (tile.as_vec2() + slot / TREES_ACROSS_TILE as f32) * TILE_M;
            // Two crossed waves gather the trees into woods with clearings between.
            let wooded = (center.x * 0.045 + (center.y * 0.03).sin() * 2.0).sin()
                * (center.y * 0.05 + 1.0).cos();
            let radius = random.random_range(1.5..3.5);
            let dry =
                pond.is_none_or(|(pond, reach)| pond.distance(center) > reach * 1.15 + radius);
            if random.random::<f32>() < (0.3 + wooded) * self.landscape.woods + 0.02
                && dry
                && self.clearance(center) > radius + 0.5
            {
                shapes.disc(center + SHADOW_PER_M * radius * 1.2, radius * 0.92, SHADOW);
                trees.push((center, radius));
            }
        }
        for (center, radius) in trees {
            let color = *self.landscape.foliage.choose(&mut random).expect("it is not empty");
            shapes.frame = Isometry2d::from_translation(center);
            let paint = if random.random::<f32>() < self.landscape.conifers {
                paint_conifer
            } else {
                paint_broadleaf
            };
            paint(&mut shapes, radius, random.random_range(0.0..TAU), color);
        }
        shapes.into_mesh()
    }

    pub fn stands_bounds(&self) -> Rect {
        self.stands.iter().fold(Rect::EMPTY, |bounds, stand| {
            bounds.union(Rect::from_center_size(stand.translation, Vec2::splat(STAND_SIZE.x)))
        })
    }

    pub fn stands(&self) -> Mesh {
        let (mut shapes, mut random) = (Shapes::default(), self.random(IVec2::ZERO, 4));
        for (index, frame) in self.stands.iter().enumerate() {
            shapes.frame = Isometry2d::new(frame.translation + SHADOW_PER_M * 4.0, frame.rotation);
            shapes.rectangle(Vec2::ZERO, STAND_SIZE, SHADOW);
            shapes.frame = *frame;
            paint_stand(&mut shapes, &mut random, [STAND_ROOFS[0], STAND_ROOFS[1 + index / 2 % 2]]);
        }
        shapes.into_mesh()
    }
}

const STAND_ROOFS: [Color; 3] =
    [Color::srgb_u8(236, 238, 240), Color::srgb_u8(44, 62, 104), Color::srgb_u8(200, 62, 62)];

/// An ellipse of any slant, with some lumps.
fn blob(random: &mut SmallRng, center: Vec2, radius: f32) -> [Vec2; 28] {
    let (slant, squash) =
        (Vec2::from_angle(random.random_range(0.0..TAU)), random.random_range(0.6..0.9));
    std::array::from_fn(|index| {
        let angle = index as f32 * TAU / 28.0;
        center
            + slant.rotate(
                Vec2::from_angle(angle)
                    * vec2(1.0, squash)
                    * radius
                    * (0.94 + 0.06 * (3.0 * angle).sin()),
            )
    })
}

fn paint_broadleaf(shapes: &mut Shapes, radius: f32, turn: f32, color: Color) {
    let sunward = -SHADOW_PER_M * radius;
    for lobe in 0..5 {
        shapes.disc(
            Vec2::from_angle(turn + lobe as f32 * TAU / 5.0) * radius * 0.48,
            radius * 0.52,
            color.darker(0.035),
        );
    }
    shapes.disc(sunward * 0.25, radius * 0.68, color);
    shapes.disc(sunward * 0.6, radius * 0.34, color.lighter(0.05));
}

fn paint_conifer(shapes: &mut Shapes, radius: f32, turn: f32, color: Color) {
    for (tier, shade) in [(1.0, color.darker(0.03)), (0.68, color), (0.36, color.lighter(0.07))] {
        let top = -SHADOW_PER_M * radius * (1.0 - tier) * 0.4;
        for star in [0.0, TAU / 8.0] {
            let corner = |index| {
                top + Vec2::from_angle(turn + tier * 3.0 + star + index as f32 * TAU / 4.0)
                    * radius
                    * tier
            };
            shapes.polygon(&std::array::from_fn::<_, 4, _>(corner), shade);
        }
    }
}

fn paint_stand(shapes: &mut Shapes, random: &mut SmallRng, roof: [Color; 2]) {
    let shirts = [SEATS[0], SEATS[1], SEATS[0], SEATS[1], ACCENT, STAND_ROOFS[0], STAND_ROOFS[2]];
    shapes.rectangle(Vec2::ZERO, STAND_SIZE, Color::srgb_u8(120, 128, 146));
    for row in 0..5 {
        let y = -3.8 + row as f32 * 1.15;
        shapes.rectangle(vec2(0.0, y), vec2(STAND_SIZE.x - 0.8, 0.8), Color::srgb_u8(78, 86, 106));
        for place in (-15..=15).filter(|place: &i32| place.abs() != 6) {
            if random.random_bool(0.8) {
                let seat = vec2(place as f32 * 0.8, y + random.random_range(-0.1..0.1));
                shapes.disc(seat, 0.32, *shirts.choose(random).expect("it is not empty"));
            }
        }
    }
    for panel in 0..13 {
        shapes.rectangle(vec2((panel as f32 - 6.0) * 2.0, 3.0), vec2(2.06, 3.2), roof[panel % 2]);
    }
}
