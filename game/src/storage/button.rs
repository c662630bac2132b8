//! What keys and buttons are called.

use std::fmt::Debug;

use bevy::prelude::*;
use bevy::reflect::Typed;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::language::Message;

/// A key, or a button of a gamepad or the mouse.
pub trait Button: Copy + Debug + PartialEq + Typed + Serialize + DeserializeOwned {
    /// Its name as a player knows it. A key has that of its place on a US keyboard. `settings.toml`
    /// may have the English, so that must not change.
    fn label(self) -> Message;
}

impl Button for KeyCode {
    fn label(self) -> Message {
        match self {
            Self::ArrowUp => message!("key-up"),
            Self::ArrowDown => message!("key-down"),
            Self::ArrowLeft => message!("key-left"),
            Self::ArrowRight => message!("key-right"),
            Self::Space => message!("key-space"),
            Self::Enter => message!("key-enter"),
            Self::Backspace => message!("key-backspace"),
            Self::Delete => message!("key-delete"),
            Self::Tab => message!("key-tab"),
            Self::CapsLock => message!("key-caps-lock"),
            Self::PageUp => message!("key-page-up"),
            Self::PageDown => message!("key-page-down"),
            Self::Home => message!("key-home"),
            Self::End => message!("key-end"),
            Self::Insert => message!("key-insert"),
            Self::Comma => message!("key-comma"),
            Self::Period => message!("key-period"),
            Self::Slash => message!("key-slash"),
            Self::Semicolon => message!("key-semicolon"),
            Self::Quote => message!("key-quote"),
            Self::ShiftLeft => message!("key-left-shift"),
            Self::ShiftRight => message!("key-right-shift"),
            Self::ControlLeft => message!("key-left-control"),
            Self::ControlRight => message!("key-right-control"),

            _ => {
                let name = format!("{self:?}");
                if let Some(key) = name.strip_prefix("Numpad") {
                    let key = match self {
                        Self::NumpadAdd => "+",
                        Self::NumpadSubtract => "−",
                        Self::NumpadMultiply => "×",
                        Self::NumpadDivide => "÷",
                        Self::NumpadDecimal => ".",
                        _ => key,
                    };
                    return message!("key-on-number-pad", key);
                }
                match (name.strip_suffix("Left"), name.strip_suffix("Right")) {
                    (Some(key), _) => message!("key-left-of-two", key),
                    (_, Some(key)) => message!("key-right-of-two", key),
                    _ => {
                        Message::quoting(name.trim_start_matches("Key").trim_start_matches("Digit"))
                    }
                }
            }
        }
    }
}

impl Button for GamepadButton {
    fn label(self) -> Message {
        match self {
            Self::South => message!("pad-south"),
            Self::East => message!("pad-east"),
            Self::West => message!("pad-west"),
            Self::North => message!("pad-north"),
            Self::LeftTrigger => message!("pad-left-bumper"),
            Self::RightTrigger => message!("pad-right-bumper"),
            Self::LeftTrigger2 => message!("pad-left-trigger"),
            Self::RightTrigger2 => message!("pad-right-trigger"),
            Self::LeftThumb => message!("pad-left-stick"),
            Self::RightThumb => message!("pad-right-stick"),
            Self::DPadUp => message!("pad-up"),
            Self::DPadDown => message!("pad-down"),
            Self::DPadLeft => message!("pad-left"),
            Self::DPadRight => message!("pad-right"),
            other => Message::quoting(format_args!("{other:?}")),
        }
    }
}

impl Button for MouseButton {
    fn label(self) -> Message {
        match self {
            Self::Left => message!("mouse-left"),
            Self::Right => message!("mouse-right"),
            Self::Middle => message!("mouse-middle"),
            Self::Back => message!("mouse-back"),
            Self::Forward => message!("mouse-forward"),
            Self::Other(number) => message!("mouse-other", number),
        }
    }
}
