//! The game's typeface, with the system's fonts behind it for other scripts.

use bevy::prelude::*;
use bevy::text::FontCx;
use fontique::GenericFamily;

/// In the order in which they are tried, before the system's.
///
/// A letter that no font has is drawn as the first one's "missing" glyph, and Play's is blank. So the
/// first is a font that has nothing but a box for that, with Play's line height.
const FONTS: [&[u8]; 3] = [
    include_bytes!("../../../assets/fonts/Stand-in.ttf"),
    include_bytes!("../../../assets/fonts/Play-Regular.ttf"),
    include_bytes!("../../../assets/fonts/Play-Bold.ttf"),
];

/// Bevy asks for one family, and only a generic one can stand for several.
pub(super) fn install(world: &mut World) {
    let collection = &mut world.resource_mut::<FontCx>().into_inner().collection;
    let registered =
        FONTS.iter().flat_map(|font| collection.register_fonts(font.to_vec().into(), None));
    let mut families: Vec<_> = registered.map(|(family, _)| family).collect();
    families.dedup();
    collection.set_generic_families(GenericFamily::SansSerif, families.into_iter());
}

pub(super) fn font(size: f32, is_bold: bool) -> TextFont {
    let weight = if is_bold { FontWeight::BOLD } else { FontWeight::NORMAL };
    TextFont { font: FontSource::SansSerif, weight, ..TextFont::from_font_size(size) }
}
