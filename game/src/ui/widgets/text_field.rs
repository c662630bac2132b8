//! A line of text that a keyboard types and a gamepad spells.

use bevy::prelude::*;

use super::Ui;
use crate::theme;
use crate::ui::element::{row, text};
use crate::ui::press::{MenuInput, Press};

/// What a gamepad can spell.
const ALPHABET: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789abcdefghijklmnopqrstuvwxyz.:/-_ ";
/// A text field shows the end of anything longer.
const VISIBLE_CHARACTERS: usize = 24;

impl Ui {
    /// A line of text of up to `limit` characters. Returns whether the player pressed Enter in it.
    pub fn field(&mut self, label: &str, value: &mut String, limit: usize) -> bool {
        let slot = self.slot(label);
        let entered = self.has_keys(slot) && self.edit(value, limit);
        let hidden = value.chars().count().saturating_sub(VISIBLE_CHARACTERS);
        let tail: String = value.chars().skip(hidden).collect();
        let shown = if hidden > 0 { format!("…{tail}") } else { tail };
        let caret = if slot.focused { theme::INK } else { Color::NONE };
        let control = row().gap(2.0).child(slot.value(shown));
        self.add_labelled(slot, label, control.child(row().size(2.0, 24.0).fill(caret)));
        if slot.focused && self.spelling {
            let help = "Up and down change the letter, right adds one, left removes one.";
            self.add(text(help, 15.0).muted().wrap());
        }
        entered
    }

    fn edit(&mut self, value: &mut String, limit: usize) -> bool {
        let from_pad = self.press.button.is_some();
        let room = limit.saturating_sub(value.chars().count());
        let mut entered = false;
        match (&self.press.meaning, self.spelling) {
            (Some(MenuInput::Typed(typed)), _) => {
                value.extend(typed.chars().filter(|letter| !letter.is_control()).take(room));
            }
            (Some(MenuInput::Erase), _) | (Some(MenuInput::Left), true) => drop(value.pop()),
            (Some(MenuInput::Accept | MenuInput::Back), true) => self.spelling = false,
            (Some(MenuInput::Accept), false) if from_pad => self.spelling = true,
            (Some(MenuInput::Accept), false) => entered = true,
            (Some(MenuInput::Right), true) => value.extend(ALPHABET.chars().take(room.min(1))),
            (Some(MenuInput::Up), true) => turn_last_letter(value, 1),
            (Some(MenuInput::Down), true) => turn_last_letter(value, -1),
            _ => return false,
        }
        self.press = Press::default();
        entered
    }
}

fn turn_last_letter(value: &mut String, step: isize) {
    let last = value.pop().and_then(|letter| ALPHABET.find(letter));
    let next = last.map_or(0, |at| (at as isize + step).rem_euclid(ALPHABET.len() as isize));
    value.push(ALPHABET.as_bytes()[next as usize].into());
}
