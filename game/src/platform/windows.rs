//! The console, the icon and the keyboard's layout on Windows.

#![allow(unsafe_code, reason = "calls to Windows")]

use std::ptr::null_mut;

use bevy::ecs::system::NonSendMarker;
use bevy::prelude::*;
use bevy::window::WindowCreated;
use bevy::winit::WINIT_WINDOWS;
use windows_sys::Win32::Storage::FileSystem::{FILE_TYPE_DISK, FILE_TYPE_PIPE, GetFileType};
use windows_sys::Win32::System::Console::{
    ATTACH_PARENT_PROCESS, AttachConsole, GetStdHandle, STD_ERROR_HANDLE, STD_OUTPUT_HANDLE,
    SetStdHandle,
};
use windows_sys::Win32::UI::Input::KeyboardAndMouse::{
    MAPVK_VK_TO_CHAR, MAPVK_VSC_TO_VK, MapVirtualKeyW,
};
use windows_sys::Win32::UI::WindowsAndMessaging::{MB_ICONERROR, MessageBoxW};
use winit::platform::windows::{IconExtWindows, WindowExtWindows};
use winit::window::Icon;

/// The number that `build.rs` gives the icon.
const ICON_RESOURCE: u16 = 1;

/// The program has no console of its own, so it prints to the one that it was started from.
pub fn borrow_console() {
    // SAFETY: the handles are only passed back. Attaching fails harmlessly if there is no console.
    unsafe {
        // Attaching may replace those that the command prompt has redirected.
        let inherited = [STD_OUTPUT_HANDLE, STD_ERROR_HANDLE].map(|id| (id, GetStdHandle(id)));
        let redirected = inherited
            .map(|it| matches!(GetFileType(it.1), FILE_TYPE_DISK | FILE_TYPE_PIPE).then_some(it));
        AttachConsole(ATTACH_PARENT_PROCESS);
        for (id, handle) in redirected.into_iter().flatten() {
            SetStdHandle(id, handle);
        }
    }
}

/// After a double click, an error that is printed reaches nobody.
pub fn show_if_unprinted(error: &str) {
    let text: Vec<u16> = error.encode_utf16().chain([0]).collect();
    // SAFETY: both texts end in a zero, and outlive the call.
    unsafe {
        if GetStdHandle(STD_ERROR_HANDLE).is_null() {
            MessageBoxW(null_mut(), text.as_ptr(), windows_sys::w!("Slipframe"), MB_ICONERROR);
        }
    }
}

/// A window does not take the program's icon by itself.
pub fn set_icon(mut created: MessageReader<WindowCreated>, _: NonSendMarker) {
    for WindowCreated { window } in created.read() {
        WINIT_WINDOWS.with_borrow(|windows| {
            if let Some(window) = windows.get_window(*window) {
                let icon = Icon::from_resource(ICON_RESOURCE, None).ok();
                window.set_window_icon(icon.clone());
                window.set_taskbar_icon(icon);
            }
        });
    }
}

pub(super) fn typed_by(scan_code: u8) -> Option<char> {
    // SAFETY: both calls take and give plain numbers.
    let typed = unsafe {
        MapVirtualKeyW(MapVirtualKeyW(scan_code.into(), MAPVK_VSC_TO_VK), MAPVK_VK_TO_CHAR)
    };
    // The high half marks a dead key.
    char::from_u32(typed & 0xffff)?.to_lowercase().next()
}
