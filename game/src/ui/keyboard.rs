//! What a key means in a menu, and in a text field.
//!
//! Bevy's own dispatch gives all of a frame's keys to the field that had the focus before them,
//! with the modifiers as they are after them. In a slow frame, a quick Ctrl+A would type an "a",
//! and what is typed after Tab would land in the field before it.

use bevy::input::keyboard::{Key, KeyboardInput};
use bevy::prelude::*;
use bevy::text::TextEdit;

use super::press::{MenuInput, Press, Shortcut};
use crate::controls::LAST_LATIN;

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
            shortcut: self.shortcut(event),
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

    /// Ctrl with Alt is AltGr on Windows, and types.
    fn holds_command(&self) -> bool {
        self.holds(Key::Super) || self.holds(Key::Control) && !self.holds(Key::Alt)
    }

    /// By the key's letter, or by its place on a keyboard that has no Latin letters.
    fn shortcut(&self, event: &KeyboardInput) -> Option<Shortcut> {
        let Key::Character(typed) = &event.logical_key else { return None };
        let place = format!("{:?}", event.key_code);
        let letter = match event.key_code {
            _ if typed.chars().all(|letter| letter <= LAST_LATIN) => typed.as_str(),
            KeyCode::Comma => ",",
            KeyCode::Period => ".",
            _ => place.strip_prefix("Key")?,
        };
        let letter = letter.chars().next()?.to_ascii_lowercase();
        Some(match (self.holds_command(), self.holds(Key::Shift)) {
            (false, _) => Shortcut::Letter(letter),
            (true, false) => Shortcut::Command(letter),
            (true, true) => Shortcut::ShiftCommand(letter),
        })
    }

    fn edit(&self, event: &KeyboardInput) -> Option<TextEdit> {
        let [select, control, alt, command] =
            [Key::Shift, Key::Control, Key::Alt, Key::Super].map(|key| self.holds(key));
        let by_word = control || alt;
        let is_shortcut = self.holds_command();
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
            Key::Character(_) if is_shortcut => text_command(self.shortcut(event)?)?,
            _ => {
                let typed = event.text.clone().filter(|text| !text.contains(char::is_control));
                TextEdit::Insert(typed.filter(|_| !is_shortcut)?)
            }
        })
    }
}

fn text_command(shortcut: Shortcut) -> Option<TextEdit> {
    let (Shortcut::Command(letter) | Shortcut::ShiftCommand(letter)) = shortcut else {
        return None;
    };
    Some(match letter {
        'a' => TextEdit::SelectAll,
        'c' => TextEdit::Copy,
        'x' => TextEdit::Cut,
        'v' => TextEdit::Paste,
        _ => return None,
    })
}
