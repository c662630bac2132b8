//! Players' names, and when two of them count as the same.

use unicode_normalization::UnicodeNormalization;
use unicode_properties::{GeneralCategoryGroup, UnicodeGeneralCategory};
use unicode_security::general_security_profile::IdentifierType;
use unicode_security::{GeneralSecurityProfile, skeleton};

/// What a replay holds.
const MAX_CHARACTERS: usize = 32;
/// Shown in a deleted player's place, so nobody may have it.
pub const DELETED: &str = "Deleted player";

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum NameError {
    #[error("a name has 1 to {MAX_CHARACTERS} characters")]
    Length,
    #[error("a name cannot contain U+{:04X}, which does not show", *.0 as u32)]
    Invisible(char),
    #[error("that name is reserved")]
    Reserved,
}

/// No two players share either `folded` or `shape`.
#[derive(Debug)]
pub struct Name {
    pub text: String,
    /// Without letter case, or the difference between a Latin and a Cyrillic "a".
    pub folded: String,
    /// Without the difference between "I" and "l", which folding the case first would keep.
    pub shape: String,
}

impl Name {
    pub fn parse(typed: &str) -> Result<Self, NameError> {
        let text: String = typed.split_whitespace().collect::<Vec<_>>().join(" ").nfc().collect();
        if !(1..=MAX_CHARACTERS).contains(&text.chars().count()) {
            return Err(NameError::Length);
        }
        if let Some(letter) = text.chars().find(|letter| is_invisible(*letter)) {
            return Err(NameError::Invisible(letter));
        }
        let name = Self::of(text);
        let reserved = Self::of(DELETED.to_owned());
        if name.folded == reserved.folded || name.shape == reserved.shape {
            return Err(NameError::Reserved);
        }
        Ok(name)
    }

    fn of(text: String) -> Self {
        let plain: String = text.nfkc().collect();
        let look = |text: &str| skeleton(text).collect::<String>();
        let fold = caseless::default_case_fold_str;
        Self { folded: look(&fold(&plain)), shape: fold(&look(&plain)), text }
    }
}

fn is_invisible(letter: char) -> bool {
    const BLANK_BRAILLE: char = '\u{2800}';
    letter.general_category_group() == GeneralCategoryGroup::Other
        || letter.identifier_type() == Some(IdentifierType::Default_Ignorable)
        || letter == BLANK_BRAILLE
}

#[cfg(test)]
mod tests {
    use super::*;

    fn clash(one: &str, other: &str) -> bool {
        let [one, other] = [one, other].map(|name| Name::parse(name).unwrap());
        one.folded == other.folded || one.shape == other.shape
    }

    #[test]
    fn names_that_read_the_same_clash() {
        for pair in [
            ["Ada", "aDA"],
            ["Ada L", " Ada \u{a0} L "],
            ["Straße", "STRASSE"],
            ["Zoë", "Zoe\u{308}"],
            ["Ada", "\u{410}d\u{430}"],
            ["Ada", "Ａｄａ"],
            ["Ian", "lan"],
        ] {
            assert!(clash(pair[0], pair[1]), "{pair:?}");
        }
        for pair in [["Ada", "Adam"], ["Zoë", "Zoe"], ["Bot 1", "Bot 2"], ["李明", "李朋"]] {
            assert!(!clash(pair[0], pair[1]), "{pair:?}");
        }
    }

    #[test]
    fn a_name_must_show_and_fit() {
        for hidden in ['\u{200b}', '\u{202e}', '\u{1b}', '\u{3164}', '\u{34f}', '\0'] {
            assert_eq!(
                Name::parse(&format!("Ada{hidden}")).err(),
                Some(NameError::Invisible(hidden))
            );
        }
        assert_eq!(Name::parse(" \t").err(), Some(NameError::Length));
        assert_eq!(Name::parse(&"x".repeat(33)).err(), Some(NameError::Length));
        assert_eq!(Name::parse("deleted PLAYER").err(), Some(NameError::Reserved));
        assert_eq!(Name::parse("<b>'; --").unwrap().text, "<b>'; --");
    }
}
