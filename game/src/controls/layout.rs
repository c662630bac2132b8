//! What is printed on the keys. A `KeyCode` is a place, named after the US layout.

use std::collections::HashMap;

use bevy::input::keyboard::{Key, KeyboardInput};
use bevy::prelude::*;

use crate::language::Message;
use crate::platform::typed_by_keys;
use crate::storage::{Action, Bindings, Button};

/// A keyboard for a script past this one has the US letters on its keys too.
pub const LAST_LATIN: char = '\u{24f}';

#[derive(Resource, Default)]
pub struct Layout(HashMap<KeyCode, char>);

impl Layout {
    pub fn of_system() -> Self {
        Self(typed_by_keys().unwrap_or_default())
    }

    pub fn label(&self, key: KeyCode) -> Message {
        let place = format!("{key:?}");
        // The top row goes by its digits, also where those take Shift.
        let is_number = place.starts_with("Digit") || place.starts_with("Numpad");
        let typed = self.0.get(&key).filter(|typed| ('!'..=LAST_LATIN).contains(*typed));
        match typed.filter(|typed| !is_number && !typed.is_control()) {
            None => key.label(),
            // These are too small to read on a hint.
            Some(',') => KeyCode::Comma.label(),
            Some('.') => KeyCode::Period.label(),
            Some(';') => KeyCode::Semicolon.label(),
            Some(':') => message!("key-colon"),
            Some('\'') => KeyCode::Quote.label(),
            Some(typed) if typed.to_uppercase().len() > 1 => Message::quoting(typed),
            Some(typed) => Message::quoting(typed.to_uppercase()),
        }
    }

    pub fn label_for(&self, keys: &Bindings<KeyCode>, action: Action) -> Message {
        keys.get(action).map_or_else(|| keys.label(action), |key| self.label(key))
    }
}

/// A key that types something unexpected shows that the layout has changed. Where the system
/// cannot be asked, this is how each key's label is learnt.
pub(super) fn follow_layout(
    mut layout: ResMut<Layout>,
    mut events: MessageReader<KeyboardInput>,
    mut is_composing: Local<bool>,
    keys: Res<ButtonInput<Key>>,
) {
    let is_modified = [Key::Shift, Key::Alt, Key::AltGraph, Key::Control, Key::Super]
        .into_iter()
        .any(|modifier| keys.pressed(modifier.clone()) || keys.just_released(modifier));
    for event in events.read().filter(|event| event.state.is_pressed()) {
        // Windows gives the key after a dead one its accent.
        let is_dead = matches!(event.logical_key, Key::Dead(_));
        if std::mem::replace(&mut *is_composing, is_dead) || is_modified {
            continue;
        }
        let Key::Character(text) = &event.logical_key else { continue };
        let Some(typed) = text.to_lowercase().chars().next() else { continue };
        let expected = layout.0.insert(event.key_code, typed);
        if expected.is_some_and(|expected| expected != typed) {
            let current = Layout::of_system();
            if current.0.get(&event.key_code) == Some(&typed) {
                *layout = current;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::key_down;

    #[test]
    fn a_label_is_learnt_from_a_press_but_not_with_an_accent() {
        let mut app = App::new();
        app.add_plugins(bevy::input::InputPlugin).init_resource::<Layout>();
        app.add_systems(Update, follow_layout).world_mut().write_message_batch([
            KeyboardInput {
                logical_key: Key::Dead(Some('^')),
                ..key_down(KeyCode::BracketLeft, "")
            },
            key_down(KeyCode::KeyE, "ê"),
            key_down(KeyCode::KeyW, "z"),
        ]);
        app.update();
        let layout = app.world().resource::<Layout>();
        assert_eq!(
            [KeyCode::KeyE, KeyCode::KeyW].map(|key| layout.label(key).to_string()),
            ["E", "Z"]
        );
    }

    #[test]
    fn a_key_is_labelled_by_what_it_types_unless_that_is_no_help() {
        use KeyCode::*;
        let cases = [
            (KeyW, 'z', "Z"),
            (KeyM, ',', "Comma"),
            (Semicolon, 'ö', "Ö"),
            (Minus, 'ß', "ß"),
            (Digit2, 'é', "2"),
            (Space, ' ', "Space"),
            (Delete, '\u{7f}', "Delete"),
            (KeyD, 'ג', "D"),
        ];
        let layout = Layout(cases.iter().map(|(key, typed, _)| (*key, *typed)).collect());
        assert_eq!(
            cases.map(|(key, ..)| layout.label(key).to_string()),
            cases.map(|(.., label)| label)
        );
    }
}
