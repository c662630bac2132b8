//! A line of text that a keyboard types and a gamepad spells.

use accesskit::Role;
use bevy::text::TextEdit;
use bevy::ui::percent;
use slipframe_rollback::first_letters;
use unicode_segmentation::UnicodeSegmentation;

use super::Ui;
use crate::language::IntoWords;
use crate::theme;
use crate::ui::element::{Content, Element, Field, row, text};
use crate::ui::press::{MenuInput, Press};

/// What a gamepad can spell.
const ALPHABET: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789abcdefghijklmnopqrstuvwxyz.:/-_ ";
const NARROWEST_BOX: f32 = 190.0;

impl Ui {
    /// A line of text of up to `limit` letters. Returns whether the player pressed Enter in it.
    pub fn field(&mut self, label: impl IntoWords, value: &mut String, limit: usize) -> bool {
        let label = &label.into_words();
        let slot = self.slot(label);
        let mut edited = self.edited.remove(label).unwrap_or_else(|| value.clone());
        let focused = self.has_keys(slot);
        let entered = focused && self.work_field(&mut edited);
        let fits = |text: &str| first_letters(text, limit) == text;
        // A file may hold more than the limit, and the player can then only shorten it.
        if fits(&edited) || !fits(value) && edited.len() < value.len() {
            *value = edited;
        }
        let field =
            Field { name: label.to_owned(), text: value.clone(), limit, size: slot.size, focused };
        let frame = row().height(32.0).pad(8.0, 0.0).round(4.0).fill(theme::INK);
        let frame = frame.grow_from(NARROWEST_BOX).style(|node| node.max_width = percent(100));
        let editor = Element::showing(Content::Field(field)).spoken(self.spoken(
            slot,
            Role::TextInput,
            label,
            value,
        ));
        self.add_labelled(slot, None, label, frame.child(editor.grow().height(slot.size * 1.2)));
        if slot.focused && self.spelling {
            let help = tr!("field-spelling-help");
            self.add(text(help, 15.0).muted().wrap());
        }
        entered
    }

    fn work_field(&mut self, value: &mut String) -> bool {
        let from_pad = self.press.button.is_some();
        let mut entered = false;
        match (&self.press.meaning, self.spelling) {
            _ if self.press.edit.is_some() => {
                (self.edit, self.spelling) = (self.press.edit.take(), false)
            }
            (Some(MenuInput::Left), true) => drop(pop_letter(value)),
            (Some(MenuInput::Accept | MenuInput::Back), true) => self.spelling = false,
            (Some(MenuInput::Accept), false) if from_pad => {
                (self.edit, self.spelling) = (Some(TextEdit::TextEnd(false)), true)
            }
            (Some(MenuInput::Accept), false) => entered = true,
            (Some(MenuInput::Right), true) => value.push_str(&ALPHABET[..1]),
            (Some(MenuInput::Up), true) => turn_last_letter(value, 1),
            (Some(MenuInput::Down), true) => turn_last_letter(value, -1),
            _ => return false,
        }
        self.press = Press::default();
        entered
    }
}

/// With its accents.
fn pop_letter(value: &mut String) -> Option<String> {
    let (start, _) = value.grapheme_indices(true).next_back()?;
    Some(value.split_off(start))
}

fn turn_last_letter(value: &mut String, step: isize) {
    let last = pop_letter(value).and_then(|letter| ALPHABET.find(&letter));
    let next = last.map_or(0, |at| (at as isize + step).rem_euclid(ALPHABET.len() as isize));
    value.push(ALPHABET.as_bytes()[next as usize].into());
}
