//! The colours of each setting's ground and road.

use bevy::prelude::*;
use slipframe_rules::Setting;

use crate::theme::rgb;

pub const WHITE: Color = rgb(0xeceef0);
pub const RED: Color = rgb(0xd63a3a);
pub const YELLOW: Color = rgb(0xf0be3c);
pub const STEEL: Color = rgb(0x242e46);
pub const CONCRETE: Color = rgb(0x969ca8);
pub const DIRT: Color = rgb(0x96663e);
pub const ICE: Color = rgb(0xa8dcf2);

#[derive(Clone, Copy)]
pub struct Palette {
    /// What lies under everything: in a harbour, the water.
    pub ground: Color,
    pub run_off: Color,
    pub asphalt: Color,
    /// With white, on kerbs and barriers.
    pub stripe: Color,
}

impl Palette {
    pub fn of(setting: Setting) -> Self {
        let [ground, run_off, asphalt, stripe] = match setting {
            Setting::Harbour => [0x1f7fa8, 0x8d97a3, 0x454b58, 0x2266c4],
            Setting::Desert => [0xe0ab6a, 0xf0cf98, 0x5b524f, 0xe2621f],
            Setting::Snow => [0xe4edf7, 0xbccbde, 0x3d475a, 0xd63a3a],
            Setting::City => [0x161a2e, 0x5a4a86, 0x474d68, 0xe83e9c],
            _ => [0x62a64e, 0xd3c08e, 0x434754, 0xd63a3a],
        }
        .map(rgb);
        Self { ground, run_off, asphalt, stripe }
    }
}
