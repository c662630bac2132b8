//! What people type. Numbers are read without floats, so a file has one hash on every machine.

/// A number from a file, exact to about 19 decimal places.
pub type Decimal = fixed::types::I64F64;

/// Larger than any coordinate on Earth, and small enough to scale without overflow.
const LIMIT: i64 = 1_000_000_000;
const MAX_LENGTH: usize = 64;

/// Reads a number such as `-12.5` or `1.25e3`, of up to a billion.
pub fn parse_decimal(text: &str) -> Option<Decimal> {
    if text.len() > MAX_LENGTH {
        return None;
    }
    text.parse().ok().filter(|number| (-LIMIT..=LIMIT).contains(number))
}

/// The start of a user's text, quoted and escaped for a message.
pub(crate) fn quote(text: &str) -> String {
    format!("{:?}", text.chars().take(40).collect::<String>())
}
