//! What the X server knows and does. Under Wayland, Xwayland has the compositor's keyboard layout.

use std::ops::RangeInclusive;

use x11rb::protocol::xkb::{ConnectionExt as _, ID};
use x11rb::protocol::xproto::{ConnectionExt as _, ScreenSaver};
use xkeysym::Keysym;

/// X's number for a key, less the kernel's.
const X_OFFSET: u8 = 8;

pub(super) fn typed_by(scan_codes: RangeInclusive<u8>) -> Option<Vec<Option<char>>> {
    let (server, _) = x11rb::connect(None).ok()?;
    server.xkb_use_extension(1, 0).ok()?.reply().ok()?;
    let active = server.xkb_get_state(ID::USE_CORE_KBD.into()).ok()?.reply().ok()?.group;
    // Only the first two layouts of a user's list have fixed columns, two each.
    let column = *[0, 2].get(usize::from(u8::from(active)))?;
    let (first, count) = (scan_codes.start() + X_OFFSET, scan_codes.len() as u8);
    let mapping = server.get_keyboard_mapping(first, count).ok()?.reply().ok()?;
    let keys = mapping.keysyms.chunks(usize::from(mapping.keysyms_per_keycode).max(1));
    Some(keys.map(|columns| Keysym::new(*columns.get(column)?).key_char()).collect())
}

/// For a bare window manager, where the X server blanks the screen and no desktop can be asked.
pub fn reset_screen_saver() -> Option<()> {
    let (server, _) = x11rb::connect(None).ok()?;
    server.force_screen_saver(ScreenSaver::RESET).ok()?.check().ok()
}
