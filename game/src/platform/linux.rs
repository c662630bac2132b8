//! The keyboard's layout, from the X server. Under Wayland, Xwayland has the compositor's.

use std::ops::RangeInclusive;

use x11rb::protocol::xproto::ConnectionExt;
use xkeysym::Keysym;

/// X's number for a key, less the kernel's.
const X_OFFSET: u8 = 8;

pub(super) fn typed_by(scan_codes: RangeInclusive<u8>) -> Option<Vec<Option<char>>> {
    let (server, _) = x11rb::connect(None).ok()?;
    let (first, count) = (scan_codes.start() + X_OFFSET, scan_codes.len() as u8);
    let mapping = server.get_keyboard_mapping(first, count).ok()?.reply().ok()?;
    let keys = mapping.keysyms.chunks(usize::from(mapping.keysyms_per_keycode).max(1));
    Some(keys.map(|levels| Keysym::new(levels[0]).key_char()).collect())
}
