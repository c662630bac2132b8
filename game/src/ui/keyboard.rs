//! What a key means in a menu, and in a text field.
//!
//! Bevy's own dispatch gives all of a frame's keys to the field that had the focus before them,
//! with the modifiers as they are after them. In a slow frame, a quick Ctrl+A would type an "a",
//! and what is typed after Tab would land in the field before it.

use bevy::input::keyboard::{Key, KeyboardInput};
use bevy::prelude::*;
use bevy::text::TextEdit;

use super::press::{MenuInput, Press};

/// The modifiers that are down, followed from one event to the next.
#[derive(Default)]
pub(super) struct Keyboard(Vec<(KeyCode, Key)>);

impl Keyboard {
    /// Takes every event in order, and gives a press for each key that goes down or repeats.
    pub fn read(&mut self, event: &KeyboardInput) -> Option<Press> {
        // By name as well, since Windows reports one release when both Shift keys were held.
        self.0.retain(|(code, key)| *code != event.key_code && *key != event.logical_key);
        if !event.state.is_pressed() {
            return None;
        }
        if matches!(event.logical_key, Key::Shift | Key::Control | Key::Alt | Key::Super) {
            self.0.push((event.key_code, event.logical_key.clone()));
        }
        Some(Press {
            meaning: self.meaning(event.key_code),
            edit: self.edit(event),
            key: Some(event.key_code),
            button: None,
            repeated: event.repeat,
        })
    }

    fn holds(&self, modifier: Key) -> bool {
        self.0.iter().any(|(_, held)| *held == modifier)
    }

    fn meaning(&self, key: KeyCode) -> Option<MenuInput> {
        Some(match key {
            KeyCode::ArrowUp => MenuInput::Up,
            KeyCode::Tab if self.holds(Key::Shift) => MenuInput::Up,
            KeyCode::ArrowDown | KeyCode::Tab => MenuInput::Down,
            KeyCode::ArrowLeft => MenuInput::Left,
            KeyCode::ArrowRight => MenuInput::Right,
            KeyCode::Enter | KeyCode::NumpadEnter => MenuInput::Accept,
            KeyCode::Escape => MenuInput::Back,
            _ => return None,
        })
    }

    fn edit(&self, event: &KeyboardInput) -> Option<TextEdit> {
        let [select, control, alt, command] =
            [Key::Shift, Key::Control, Key::Alt, Key::Super].map(|key| self.holds(key));
        let by_word = control || alt;
        // Ctrl with Alt is AltGr on Windows, and types.
        let is_shortcut = command || control && !alt;
        Some(match &event.logical_key {
            Key::ArrowLeft if command => TextEdit::TextStart(select),
            Key::ArrowRight if command => TextEdit::TextEnd(select),
            Key::ArrowLeft if by_word => TextEdit::WordLeft(select),
            Key::ArrowRight if by_word => TextEdit::WordRight(select),
            Key::ArrowLeft => TextEdit::Left(select),
            Key::ArrowRight => TextEdit::Right(select),
            Key::Home => TextEdit::TextStart(select),
            Key::End => TextEdit::TextEnd(select),
            Key::Backspace if by_word => TextEdit::BackspaceWord,
            Key::Backspace => TextEdit::Backspace,
            Key::Delete if by_word => TextEdit::DeleteWord,
            Key::Delete => TextEdit::Delete,
            Key::Insert if select => TextEdit::Paste,
            Key::Character(letter) if is_shortcut => shortcut(letter, event.key_code)?,
            _ => {
                let typed = event.text.clone().filter(|text| !text.contains(char::is_control));
                TextEdit::Insert(typed.filter(|_| !is_shortcut)?)
            }
        })
    }
}

/// By the key's letter, or by its place on a keyboard that has no Latin letters.
fn shortcut(letter: &str, place: KeyCode) -> Option<TextEdit> {
    let is = |name, key| {
        if letter.is_ascii() { letter.eq_ignore_ascii_case(name) } else { place == key }
    };
    [
        ("a", KeyCode::KeyA, TextEdit::SelectAll),
        ("c", KeyCode::KeyC, TextEdit::Copy),
        ("x", KeyCode::KeyX, TextEdit::Cut),
        ("v", KeyCode::KeyV, TextEdit::Paste),
    ]
    .into_iter()
    .find_map(|(name, key, edit)| is(name, key).then_some(edit))
}
