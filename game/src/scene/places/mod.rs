//! The land around a track, made lot by lot. The same track always gets the same.

mod city;
mod country;
mod desert;
mod harbour;
mod lot;
mod props;
mod snow;

use bevy::prelude::*;
use slipframe_rules::Setting;

use self::lot::{LOT_M, Lot};
use super::art::Art;
use super::clearance::Clearance;
use super::palette::Palette;

const LOTS_ACROSS_TILE: i32 = 4;
pub const TILE_M: f32 = LOT_M * LOTS_ACROSS_TILE as f32;

pub fn tile(setting: Setting, clearance: &Clearance, tile: IVec2) -> Art {
    let build = match setting {
        Setting::Harbour => harbour::build,
        Setting::Desert => desert::build,
        Setting::Snow => snow::build,
        Setting::City => city::build,
        _ => country::build,
    };
    let mut art = Art::default();
    for index in 0..LOTS_ACROSS_TILE.pow(2) {
        let within = ivec2(index % LOTS_ACROSS_TILE, index / LOTS_ACROSS_TILE);
        let mut lot = Lot::new(tile * LOTS_ACROSS_TILE + within, clearance, Palette::of(setting));
        art.place(lot.center, 0.0);
        build(&mut lot, &mut art);
    }
    art
}
