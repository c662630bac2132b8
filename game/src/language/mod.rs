//! Every word that a player sees, from the Fluent files in `assets/languages/`.
//!
//! `tr!` gives words for the screen at once. `message!` gives a [`Message`], for what is also logged
//! or is kept for later: it displays in English, and [`translate`] puts it in the player's language.

/// `tr!("id", name = value, other)`: a message of the files, in the player's language.
macro_rules! tr {
    ($id:literal $(, $name:ident $(= $value:expr)?)* $(,)?) => {
        crate::language::words($id, &[$(named_value!($name $(= $value)?)),*])
    };
}

/// Like `tr!`, but gives a [`Message`].
macro_rules! message {
    ($id:literal $(, $name:ident $(= $value:expr)?)* $(,)?) => {
        crate::language::message($id, vec![$(named_value!($name $(= $value)?)),*])
    };
}

macro_rules! named_value {
    ($name:ident $(= $value:expr)?) => {
        (stringify!($name).into(), slipframe_message::value_of!($name $(= $value)?))
    };
}

mod catalogue;
mod direction;
#[cfg(test)]
mod tests;

use std::cell::Cell;

pub use catalogue::Language;
pub use direction::isolated;
pub use slipframe_message::Message;
use slipframe_message::{Name, Value};

thread_local! {
    /// Of a thread and not of the process, since tests run several games at once.
    static CURRENT: Cell<Language> = Cell::new(Language::english());
}

pub fn current() -> Language {
    CURRENT.get()
}

/// For this thread.
pub fn set_current(language: Language) {
    CURRENT.set(language);
}

pub fn words(id: &str, values: &[(Name, Value)]) -> String {
    current().format(id, values).unwrap_or_else(|| id.to_owned())
}

pub fn message(id: &'static str, values: Vec<(Name, Value)>) -> Message {
    let in_english = |(name, value): &(Name, Value)| match value {
        Value::Message(part) => (name.clone(), Value::Text(part.to_string())),
        plain => (name.clone(), plain.clone()),
    };
    let english = Language::english().format(id, &Vec::from_iter(values.iter().map(in_english)));
    Message::new(id, values, english.unwrap_or_else(|| id.to_owned()))
}

pub fn translate(message: &Message) -> String {
    current().translate(message)
}

/// What can be written on the screen.
pub trait IntoWords {
    fn into_words(self) -> String;
}

impl IntoWords for String {
    fn into_words(self) -> String {
        self
    }
}

impl IntoWords for &str {
    fn into_words(self) -> String {
        self.to_owned()
    }
}

impl IntoWords for &String {
    fn into_words(self) -> String {
        self.clone()
    }
}

impl IntoWords for Message {
    fn into_words(self) -> String {
        translate(&self)
    }
}

impl IntoWords for &Message {
    fn into_words(self) -> String {
        translate(self)
    }
}
