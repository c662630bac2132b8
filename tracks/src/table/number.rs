//! Decimal numbers as spreadsheets spell them.

use slipframe_rules::{Decimal, parse_decimal};

/// A longer cell is not worth copying to find out.
const MAX_LENGTH: usize = 64;

/// Reads a number whose decimal mark is `mark`. The other mark may only group thousands.
pub(crate) fn parse(text: &str, mark: char) -> Option<Decimal> {
    if text.len() > MAX_LENGTH {
        return None;
    }
    let text = text.replace('−', "-");
    let (whole, fraction) = text.split_once(mark).unwrap_or((&text, ""));
    let is_separator = |c: char| matches!(c, '.' | ',' | '\'' | '\u{a0}' | '\u{202f}' | ' ');
    if whole.contains(is_separator) && !is_grouped(whole.split(is_separator)) {
        return None;
    }
    let mut plain = whole.replace(is_separator, "");
    if !fraction.is_empty() {
        plain = format!("{plain}.{fraction}");
    }
    parse_decimal(&plain)
}

fn is_grouped<'a>(mut groups: impl Iterator<Item = &'a str>) -> bool {
    let first = groups.next().unwrap_or_default().trim_start_matches(['-', '+']);
    (1..=3).contains(&first.len())
        && !first.starts_with('0')
        && groups.all(|group| group.len() == 3 && group.bytes().all(|byte| byte.is_ascii_digit()))
}

/// Whether a cell is meant as a number, even one that will be refused.
pub(crate) fn is_numeric(cell: &str) -> bool {
    let bare = cell.trim_start_matches(['-', '+']);
    ["nan", "inf", "infinity"].iter().any(|word| bare.eq_ignore_ascii_case(word))
        || parse(cell, '.').or_else(|| parse(cell, ',')).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_number_agree() {
        let expected = Some(Decimal::lit("-1234.5"));
        for text in ["-1234.5", "-1,234.5", "−1234.50", "-1.2345E+03", "-1'234.5"] {
            assert_eq!(parse(text, '.'), expected, "{text}");
        }
        for text in ["-1234,5", "-1.234,5", "-1\u{a0}234,5"] {
            assert_eq!(parse(text, ','), expected, "{text}");
        }
    }

    #[test]
    fn the_wrong_mark_is_not_guessed_at() {
        for text in ["1,5", "0,123", "12,34.5", "1.2.3", "", "-", "NaN", "1e99", "1e999999999999"] {
            assert_eq!(parse(text, '.'), None, "{text}");
        }
    }
}
