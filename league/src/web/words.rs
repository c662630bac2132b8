//! Numbers as the pages show them.

use std::borrow::Borrow;

use jiff::Timestamp;

pub fn moment(microseconds: i64) -> Timestamp {
    Timestamp::from_microsecond(microseconds).unwrap_or_default()
}

pub fn day(microseconds: impl Borrow<i64>) -> String {
    moment(*microseconds.borrow()).strftime("%-d %b %Y").to_string()
}

pub fn minute(microseconds: impl Borrow<i64>) -> String {
    moment(*microseconds.borrow()).strftime("%-d %b %Y, %H:%M UTC").to_string()
}

/// `1:07.250`
pub fn lap(ms: &u32) -> String {
    format!("{}:{:02}.{:03}", ms / 60_000, ms / 1000 % 60, ms % 1000)
}

/// `0.086 s`
pub fn seconds(ms: u32) -> String {
    format!("{}.{:03} s", ms / 1000, ms % 1000)
}

/// `+12`, `−12` or `±0`
pub fn change(points: i32) -> String {
    format!("{}{}", ['−', '±', '+'][(points.signum() + 1) as usize], points.abs())
}
