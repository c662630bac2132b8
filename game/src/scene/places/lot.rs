//! A square of land, and the dice that decide what stands on it.

use std::f32::consts::TAU;
use std::ops::Range;

use bevy::prelude::*;
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use crate::scene::clearance::Clearance;
use crate::scene::palette::Palette;

pub const LOT_M: f32 = 16.0;

/// Points are given from its middle.
pub struct Lot<'a> {
    pub index: IVec2,
    pub center: Vec2,
    /// From its middle to the road.
    pub room: f32,
    pub palette: Palette,
    clearance: &'a Clearance,
    random: SmallRng,
}

impl<'a> Lot<'a> {
    pub fn new(index: IVec2, clearance: &'a Clearance, palette: Palette) -> Self {
        let center = (index.as_vec2() + 0.5) * LOT_M;
        let random = SmallRng::seed_from_u64((index.x as u64) << 32 ^ u64::from(index.y as u32));
        Self { index, center, room: clearance.at(center), palette, clearance, random }
    }

    pub fn neighbour(&self, step: IVec2) -> Self {
        Self::new(self.index + step, self.clearance, self.palette)
    }

    pub fn room_at(&self, point: Vec2) -> f32 {
        self.clearance.at(self.center + point)
    }

    /// From -1 to 1, and alike on neighbouring lots: it gathers things into districts.
    pub fn district(&self) -> f32 {
        let Vec2 { x, y } = self.center;
        (x * 0.043 + (y * 0.031).sin() * 2.0).sin() * (y * 0.047 + 1.0).cos()
    }

    /// The tallest that a thing of this radius can be in the middle, and never hide the road.
    pub fn headroom(&self, radius: f32) -> f32 {
        3.0 + (self.room - radius) * 0.9
    }

    pub fn chance(&mut self, share: f32) -> bool {
        self.random.random::<f32>() < share
    }

    pub fn between(&mut self, range: Range<f32>) -> f32 {
        self.random.random_range(range)
    }

    pub fn angle(&mut self) -> f32 {
        self.between(0.0..TAU)
    }

    pub fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.random.random_range(..options.len())]
    }

    pub fn anywhere(&mut self) -> Vec2 {
        vec2(self.between(-0.5..0.5), self.between(-0.5..0.5)) * LOT_M
    }

    /// Places for things of a radius. Each ninth of the lot gets one, by `chance`.
    pub fn scatter(&mut self, chance: f32, radius: f32) -> Vec<Vec2> {
        let ninths = (0..9).map(|ninth| (ivec2(ninth % 3, ninth / 3) - 1).as_vec2() * LOT_M / 3.0);
        let place = |middle: Vec2| {
            let point = middle + self.anywhere() / 5.0;
            (self.chance(chance) && self.room_at(point) > radius).then_some(point)
        };
        ninths.filter_map(place).collect()
    }

    /// An ellipse of any slant, with some lumps.
    pub fn blob<const SIDES: usize>(&mut self, radius: f32) -> [Vec2; SIDES] {
        let (slant, squash) = (Vec2::from_angle(self.angle()), self.between(0.68..0.95));
        std::array::from_fn(|index| {
            let angle = index as f32 * TAU / SIDES as f32;
            let reach = radius * (0.94 + 0.06 * (3.0 * angle).sin());
            slant.rotate(Vec2::from_angle(angle) * vec2(1.0, squash) * reach)
        })
    }
}
