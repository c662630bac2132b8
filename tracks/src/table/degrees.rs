//! Longitudes and latitudes as loggers and maps spell them: `40.0005N`, `W 29.99`, `40°00'01.6"N`.

use slipframe_rules::Decimal;

use super::number;

const HEMISPHERES: [char; 8] = ['N', 'S', 'E', 'W', 'n', 's', 'e', 'w'];
/// The last is what is left of a degree sign that was not saved as UTF-8.
const UNIT_MARKS: [char; 10] = ['°', 'º', '\'', '’', '′', '"', '”', '″', ' ', '\u{fffd}'];
const MAX_LENGTH: usize = 40;

/// `None` for a plain number too.
pub(super) fn parse(text: &str, mark: char) -> Option<Decimal> {
    let bare = text.strip_suffix(HEMISPHERES).or_else(|| text.strip_prefix(HEMISPHERES));
    // "12s" is a time, and "E1" a name.
    let has_letter = bare.is_some_and(|bare| bare.contains(mark));
    if text.len() > MAX_LENGTH || !(has_letter || text.contains(['°', 'º', '\u{fffd}'])) {
        return None;
    }
    let is_negative = text.contains(['S', 'W', 's', 'w', '-', '−']);
    let mut parts = bare.unwrap_or(text).split(UNIT_MARKS).filter(|part| !part.is_empty());
    let mut degrees = number::parse(parts.next()?, mark)?.abs();
    for (part, in_a_degree) in parts.by_ref().take(2).zip([60, 3600]) {
        degrees += number::parse(part, mark).filter(|it| *it >= 0 && *it <= 60)? / in_a_degree;
    }
    parts.next().is_none().then_some(if is_negative { -degrees } else { degrees })
}
