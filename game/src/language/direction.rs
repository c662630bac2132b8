//! Text that runs from right to left, inside a sentence that does not.

use unicode_bidi::BidiClass::{AL, AN, R};
use unicode_bidi::bidi_class;

const FIRST_STRONG_ISOLATE: char = '\u{2068}';
const END_OF_ISOLATE: char = '\u{2069}';

/// So that it does not take the words around it along.
pub fn isolated(text: &str) -> String {
    let runs_leftwards = text.contains(|letter| matches!(bidi_class(letter), R | AL | AN));
    match runs_leftwards && !text.contains(FIRST_STRONG_ISOLATE) {
        true => format!("{FIRST_STRONG_ISOLATE}{text}{END_OF_ISOLATE}"),
        false => text.to_owned(),
    }
}
