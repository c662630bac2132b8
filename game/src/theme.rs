//! The game's colours.

use bevy::prelude::*;
use slipframe_rules::CarChoice;

pub const INK: Color = Color::srgb_u8(13, 18, 30);
pub const PANEL: Color = Color::srgb_u8(16, 22, 37);
pub const GLASS: Color = Color::srgba_u8(13, 18, 30, 249);
pub const SHADE: Color = Color::srgba_u8(13, 18, 30, 170);
pub const ROW: Color = Color::srgb_u8(29, 38, 58);
pub const LINE: Color = Color::srgb_u8(62, 76, 104);
pub const TEXT: Color = Color::srgb_u8(240, 243, 248);
pub const MUTED: Color = Color::srgb_u8(156, 170, 194);
pub const ACCENT: Color = Color::srgb_u8(255, 203, 61);
pub const GOOD: Color = Color::srgb_u8(104, 224, 156);
pub const BAD: Color = Color::srgb_u8(255, 112, 112);
pub const BOOST: Color = Color::srgb_u8(110, 226, 255);

/// The cars' colours. The first two, which a new player meets, stay apart under every common kind
/// of colour blindness.
pub const PAINTS: [(&str, Color); CarChoice::COLOURS as usize] = [
    ("orange", rgb(0xff8028)),
    ("blue", rgb(0x42a0ff)),
    ("yellow", rgb(0xffd83a)),
    ("violet", rgb(0xb482ff)),
    ("green", rgb(0x4cd964)),
    ("pink", rgb(0xff7ac2)),
    ("teal", rgb(0x2fd8d0)),
    ("red", rgb(0xff4a4a)),
];

pub const fn rgb(hex: u32) -> Color {
    Color::srgb_u8((hex >> 16) as u8, (hex >> 8) as u8, hex as u8)
}

pub fn paint_name(colour: u8) -> String {
    match colour {
        0 => tr!("colour-orange"),
        1 => tr!("colour-blue"),
        2 => tr!("colour-yellow"),
        3 => tr!("colour-violet"),
        4 => tr!("colour-green"),
        5 => tr!("colour-pink"),
        6 => tr!("colour-teal"),
        _ => tr!("colour-red"),
    }
}

pub fn paint(car: CarChoice) -> Color {
    PAINTS[usize::from(car.colour)].1
}
