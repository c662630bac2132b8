//! What the player did this frame, as a menu understands it.

use bevy::prelude::*;
use bevy::text::TextEdit;

use super::element::Target;

#[derive(Clone, Debug, PartialEq)]
pub enum MenuInput {
    Up,
    Down,
    Left,
    Right,
    Accept,
    Back,
}

/// A letter's key, by the keyboard's layout. The letter is in lower case.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shortcut {
    Letter(char),
    /// With Ctrl or Cmd.
    Command(char),
    ShiftCommand(char),
}

/// A key that types is known by what it types, and any other by its place.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Hotkey {
    /// In lower case.
    Typing(char),
    At(KeyCode),
}

/// One key or button going down.
#[derive(Clone, Debug, Default)]
pub(super) struct Press {
    pub meaning: Option<MenuInput>,
    /// What it does instead in a text field.
    pub edit: Option<TextEdit>,
    pub key: Option<KeyCode>,
    pub shortcut: Option<Shortcut>,
    pub button: Option<GamepadButton>,
    /// The keyboard is repeating a key that is held.
    pub repeated: bool,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Pointer {
    /// What lies under the mouse, innermost first.
    pub over: Vec<Target>,
    pub moved: bool,
    pub clicked: bool,
    /// Any button that has just gone down.
    pub pressed: Option<MouseButton>,
    /// What the button went down on, and how far across it the mouse is now, from 0 to 1.
    pub drag: Option<(Target, f32)>,
}
