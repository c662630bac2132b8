//! The colours of the country that a track runs through.

use bevy::prelude::*;
use slipframe_rules::Track;

#[derive(Clone, Copy)]
pub struct Landscape {
    pub ground: Color,
    pub run_off: Color,
    pub water: Option<Color>,
    pub foliage: [Color; 3],
    /// The share of trees that are conifers.
    pub conifers: f32,
    /// How much of the land is wooded, from 0 to 1.
    pub woods: f32,
}

const fn rgb(hex: u32) -> Color {
    Color::srgb_u8((hex >> 16) as u8, (hex >> 8) as u8, hex as u8)
}

const PARKLAND: Landscape = Landscape {
    ground: rgb(0x5a9a55),
    run_off: rgb(0xcdbb8c),
    water: Some(rgb(0x4a9cc4)),
    foliage: [rgb(0x2f7447), rgb(0x3f8a45), rgb(0x6aa845)],
    conifers: 0.15,
    woods: 0.5,
};

impl Landscape {
    pub fn of(track: &Track) -> Self {
        match track.name() {
            "Comet" => Self {
                ground: rgb(0xc99a62),
                run_off: rgb(0xe0c08c),
                water: None,
                foliage: [rgb(0x7d8a48), rgb(0x5f7d4a), rgb(0xa3743f)],
                conifers: 0.5,
                woods: 0.22,
            },
            "Switchback" => Self {
                ground: rgb(0xd5e1ec),
                run_off: rgb(0xaebccd),
                water: Some(rgb(0x8fc3e0)),
                foliage: [rgb(0x27594f), rgb(0x336b5c), rgb(0x4a7f72)],
                conifers: 1.0,
                woods: 0.6,
            },
            "Knot" => Self {
                ground: rgb(0x8a9a50),
                foliage: [rgb(0xb8502e), rgb(0xd08a2e), rgb(0x6f7f35)],
                woods: 0.62,
                ..PARKLAND
            },
            "Harbour" => Self {
                ground: rgb(0x62a07c),
                run_off: rgb(0xa9b0b5),
                water: Some(rgb(0x2f86b5)),
                woods: 0.3,
                ..PARKLAND
            },
            _ => PARKLAND,
        }
    }
}
