//! A file's name, made of what players have typed.

use axum::http::HeaderName;
use axum::http::header::CONTENT_DISPOSITION;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use unicode_properties::{GeneralCategoryGroup, UnicodeGeneralCategory};

/// File systems take 255.
const MAX_BYTES: usize = 200;

fn joined(words: &str, keeps: impl Fn(char) -> bool) -> String {
    let words = words.split(|letter| !keeps(letter)).filter(|word| !word.is_empty());
    let mut name = words.collect::<Vec<_>>().join("-");
    name.truncate(name.floor_char_boundary(MAX_BYTES));
    if name.is_empty() { "slipframe".to_owned() } else { name }
}

/// Browsers take the name in any script. curl takes the one in ASCII.
pub fn named(words: &str, extension: &str) -> [(HeaderName, String); 1] {
    let plain = joined(words, |letter| letter.is_ascii_alphanumeric());
    let whole = joined(words, |letter| {
        letter.is_alphanumeric() || letter.general_category_group() == GeneralCategoryGroup::Mark
    });
    let whole = utf8_percent_encode(&whole, NON_ALPHANUMERIC);
    let value = format!(
        "attachment; filename=\"{plain}.{extension}\"; filename*=UTF-8''{whole}.{extension}"
    );
    [(CONTENT_DISPOSITION, value)]
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_name_keeps_only_letters_and_digits() {
        let [(_, value)] = super::named("../Zoë\"\r\n; a.exe\u{202e}", "slip");
        assert_eq!(
            value,
            "attachment; filename=\"Zo-a-exe.slip\"; filename*=UTF-8''Zo%C3%AB%2Da%2Dexe.slip"
        );
        assert!(super::named("🏁", "track")[0].1.ends_with("''slipframe.track"));
    }
}
