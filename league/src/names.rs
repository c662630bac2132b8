//! Players' names and tracks' titles, and when two of them count as the same.

use slipframe_message::{Message, message, shown_as_message};
use slipframe_rollback::{MAX_NAME_LETTERS, first_letters};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::canonical_combining_class;
use unicode_properties::{GeneralCategoryGroup, UnicodeEmoji, UnicodeGeneralCategory};
use unicode_script::{Script, UnicodeScript};
use unicode_security::general_security_profile::IdentifierType;
use unicode_security::{GeneralSecurityProfile, skeleton};

/// Shown in a deleted player's place, so nobody may have it.
pub const DELETED: &str = "Deleted player";

const NON_JOINER: char = '\u{200c}';
const JOINER: char = '\u{200d}';
const AS_TEXT: char = '\u{fe0e}';
const AS_EMOJI: char = '\u{fe0f}';
const KEYCAP: char = '\u{20e3}';
const DOT_ABOVE: char = '\u{307}';
/// Behind a black flag, these spell a region, as for Wales.
const TAGS: std::ops::RangeInclusive<char> = '\u{e0020}'..='\u{e007f}';
/// The combining class of the sign that takes an Indic consonant's vowel away.
const VIRAMA: u8 = 9;

#[derive(Debug, PartialEq)]
pub enum NameError {
    Length,
    Invisible(char),
    LoneMark(char),
    Reserved,
}

impl NameError {
    pub fn message(&self) -> Message {
        match self {
            Self::Length => message!(
                "refusal-name-length",
                "a name has 1 to {letters} letters",
                letters = MAX_NAME_LETTERS
            ),
            Self::Invisible(letter) => message!(
                "refusal-name-invisible",
                "a name cannot contain U+{code} there, as it does not show",
                code = format!("{:04X}", u32::from(*letter))
            ),
            Self::LoneMark(letter) => message!(
                "refusal-name-lone-mark",
                "a name cannot contain the accent U+{code} with no letter under it",
                code = format!("{:04X}", u32::from(*letter))
            ),
            Self::Reserved => message!("refusal-name-reserved", "that name is reserved"),
        }
    }
}

shown_as_message!(NameError);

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
        let text = tidy(typed);
        if text.is_empty() || first_letters(&text, MAX_NAME_LETTERS) != text {
            return Err(NameError::Length);
        }
        check_that_it_shows(&text)?;
        let name = Self::of(&text);
        if name.reads_as(&Self::of(DELETED)) { Err(NameError::Reserved) } else { Ok(name) }
    }

    /// Any text at all, such as a name that an earlier release accepted.
    pub fn of(typed: &str) -> Self {
        let text = tidy(typed);
        let plain: String = text.chars().filter(|it| !is_invisible(*it)).nfkc().collect();
        let fold = caseless::default_case_fold_str;
        // Folding makes an "m" of an "M", and that has a look-alike of its own.
        Self { folded: look(&fold(&plain)), shape: look(&fold(&look(&plain))), text }
    }

    /// In any letter case. A last letter matches with an accent too.
    pub fn is_part_of(&self, name: &str) -> bool {
        let plain = |text: &str| caseless::default_case_fold_str(text).nfkd().collect::<String>();
        plain(name).contains(&plain(&self.text))
    }

    pub fn reads_as(&self, other: &Self) -> bool {
        self.folded == other.folded || self.shape == other.shape
    }
}

fn tidy(typed: &str) -> String {
    typed.split_whitespace().collect::<Vec<_>>().join(" ").nfc().collect()
}

/// One spelling for all that look alike. An accent is lost in a second of its kind, and a dot in the
/// one that its letter has.
fn look(text: &str) -> String {
    let mut letters: Vec<_> = skeleton(text).collect();
    letters.dedup_by(|next, before| {
        (is_mark(*next) && next == before) || (*next == DOT_ABOVE && "ijl".contains(*before))
    });
    letters.into_iter().collect()
}

/// Every character must show, or change how its neighbours do.
pub fn check_that_it_shows(text: &str) -> Result<(), NameError> {
    let letters: Vec<_> = text.chars().collect();
    for (at, &letter) in letters.iter().enumerate() {
        let (before, after) = (&letters[..at], letters.get(at + 1).copied());
        if is_invisible(letter) && !has_effect(before, letter, after) {
            return Err(NameError::Invisible(letter));
        } else if is_mark(letter) && before.last().is_none_or(|it| *it == ' ') {
            return Err(NameError::LoneMark(letter));
        }
    }
    Ok(())
}

/// Whether a character that does not show belongs where it stands: in an emoji, or in a script that
/// joins its letters.
fn has_effect(before: &[char], letter: char, after: Option<char>) -> bool {
    let Some(&last) = before.last() else { return false };
    let is_picture = |it: char| it.is_emoji_char() && !it.is_ascii();
    let is_virama = |it: char| canonical_combining_class(it) == VIRAMA;
    let joins = |it: char| {
        let scripts = [Script::Arabic, Script::Syriac, Script::Mongolian, Script::Nko];
        !is_invisible(it) && (scripts.contains(&it.script()) || is_mark(it))
    };
    match letter {
        AS_TEXT | AS_EMOJI => is_picture(last) || (last.is_emoji_char() && after == Some(KEYCAP)),
        JOINER if is_picture(last) || last == AS_EMOJI => after.is_some_and(is_picture),
        JOINER | NON_JOINER => {
            is_virama(last) || after.is_some_and(|it| is_virama(it) || (joins(last) && joins(it)))
        }
        _ => TAGS.contains(&letter) && before.iter().rfind(|it| !TAGS.contains(*it)) == Some(&'🏴'),
    }
}

fn is_mark(letter: char) -> bool {
    letter.general_category_group() == GeneralCategoryGroup::Mark
}

fn is_invisible(letter: char) -> bool {
    const BLANK_BRAILLE: char = '\u{2800}';
    letter.general_category_group() == GeneralCategoryGroup::Other
        || letter.identifier_type() == Some(IdentifierType::Default_Ignorable)
        || [BLANK_BRAILLE, JOINER, NON_JOINER].contains(&letter)
}

/// Without what would turn the text around it round. Earlier releases took such titles.
pub fn without_direction_overrides(mut title: String) -> String {
    title.retain(|letter| !matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}'));
    title
}

#[cfg(test)]
mod tests {
    use super::*;

    fn clash(one: &str, other: &str) -> bool {
        let [one, other] = [one, other].map(|name| Name::parse(name).unwrap());
        one.reads_as(&other)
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
            ["Milan", "miIan"],
            ["Milan", "Mi\u{307}lan"],
            ["Milan", "M\u{131}\u{307}lan"],
            ["Zoë", "Zoë\u{308}"],
            ["Ada 🏎", "Ada 🏎\u{fe0f}"],
            ["میخواهم", "می\u{200c}خواهم"],
        ] {
            assert!(clash(pair[0], pair[1]), "{pair:?}");
        }
        for pair in [["Ada", "Adam"], ["Zoë", "Zoe"], ["Bot 1", "Bot 2"], ["李明", "李朋"]] {
            assert!(!clash(pair[0], pair[1]), "{pair:?}");
        }
    }

    #[test]
    fn joiners_and_selectors_are_taken_only_where_they_do_something() {
        for name in [
            "Ada 🏎\u{fe0f}",
            "👩🏽\u{200d}🚀",
            "🏳\u{fe0f}\u{200d}🌈",
            "🏃\u{200d}♀\u{fe0f}",
            "1\u{fe0f}\u{20e3}",
            "🏴\u{e0067}\u{e0062}\u{e0077}\u{e006c}\u{e0073}\u{e007f}",
            "علی\u{200c}رضا",
            "ශ්\u{200d}රී",
        ] {
            assert_eq!(Name::parse(name).map(|it| it.text).as_deref(), Ok(name));
        }
        for name in [
            "A\u{200d}da",
            "Ada\u{fe0f}",
            "7\u{fe0f}",
            "\u{200c}علی",
            "علی\u{200c}\u{200c}رضا",
            "🏎\u{200d}",
            "Ada\u{e0067}",
        ] {
            assert!(matches!(Name::parse(name), Err(NameError::Invisible(_))), "{name:?}");
        }
        for name in ["\u{301}", "\u{301}Ada", "Ada \u{301}"] {
            assert_eq!(Name::parse(name).err(), Some(NameError::LoneMark('\u{301}')));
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
        assert!(Name::parse(&"कि".repeat(32)).is_ok() && Name::parse(&"कि".repeat(33)).is_err());
        assert_eq!(Name::parse("deleted PLAYER").err(), Some(NameError::Reserved));
        assert_eq!(Name::parse("<b>'; --").unwrap().text, "<b>'; --");
    }
}
