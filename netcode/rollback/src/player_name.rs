//! How long a player's name may be, in a lobby, a replay and a league.

use crate::encoding::plain_text;
use unicode_segmentation::UnicodeSegmentation;

/// The most letters in a player's name, as [`first_letters`] counts them.
pub const MAX_NAME_LETTERS: usize = 32;
/// On average. One letter can carry any number of accents.
const MAX_BYTES_A_LETTER: usize = 8;

/// Up to `letters` of the first letters, and fewer if they take over 8 bytes each on average.
/// A letter is what a person sees as one: with its accents, a syllable of an Indic script, or an emoji.
pub fn first_letters(text: &str, letters: usize) -> &str {
    let max_bytes = letters.saturating_mul(MAX_BYTES_A_LETTER);
    let ends = text.grapheme_indices(true).take(letters).map(|(at, letter)| at + letter.len());
    &text[..ends.take_while(|end| *end <= max_bytes).last().unwrap_or(0)]
}

/// Somebody else's name, within the limit and safe to show.
pub(crate) fn plain_name(name: &str) -> String {
    let plain = plain_text(name, MAX_NAME_LETTERS * MAX_BYTES_A_LETTER);
    first_letters(&plain, MAX_NAME_LETTERS).to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_cut_between_letters_as_a_person_counts_them() {
        for letter in ["x", "e\u{301}", "山", "कि", "👍🏽", "🇳🇱"] {
            assert_eq!(plain_name(&letter.repeat(32)), letter.repeat(32));
            assert_eq!(plain_name(&letter.repeat(33)), letter.repeat(32));
        }
        assert_eq!(plain_name(&format!("Ad{}", "\u{301}".repeat(1000))), "A");
    }
}
