//! What Bevy and winit leave to each operating system.

#[cfg(target_os = "linux")]
mod linux;
#[cfg(windows)]
pub mod windows;

use std::collections::HashMap;

use bevy::prelude::KeyCode;

#[cfg(target_os = "linux")]
pub use linux::reset_screen_saver;

/// What each key of the main block types by itself, if the system says.
pub fn typed_by_keys() -> Option<HashMap<KeyCode, char>> {
    use winit::keyboard::PhysicalKey;
    use winit::platform::scancode::PhysicalKeyExtScancode;

    /// Linux and Windows number these alike.
    const SCAN_CODES: std::ops::RangeInclusive<u8> = 2..=86;
    let typed: Vec<Option<char>> = cfg_select! {
        target_os = "linux" => linux::typed_by(SCAN_CODES)?,
        windows => SCAN_CODES.map(windows::typed_by).collect(),
        _ => Vec::new(),
    };
    let place = |code: u8| {
        bevy::winit::converters::convert_physical_key_code(PhysicalKey::from_scancode(code.into()))
    };
    Some(SCAN_CODES.zip(typed).filter_map(|(code, typed)| Some((place(code), typed?))).collect())
}
