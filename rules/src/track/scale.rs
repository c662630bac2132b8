//! The factor by which a track is resized.

use std::fmt;
use std::str::FromStr;

use super::TrackError;
use crate::text::number::{self, Decimal};
use crate::text::{Flaw, quote};

const MAX: Decimal = Decimal::lit("1000");

/// Multiplies a track's coordinates and widths. From 0.001 to 1,000, and 1 by default.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scale(Decimal);

impl Scale {
    /// Scales a length in metres, and rounds it to millimetres.
    pub(super) fn millimetres(self, metres: Decimal) -> i64 {
        (metres * 1000 * self.0).round().to_num()
    }

    pub(super) fn apply(self, millimetres: i64) -> i64 {
        (self.0 * i128::from(millimetres)).round().to_num()
    }

    /// Advises a round scale at which what now measures `actual_mm` would be at least `wanted_mm`.
    /// There is no advice if that is over the limit.
    pub(super) fn to_reach(self, actual_mm: i64, wanted_mm: i64) -> String {
        let exact = self.0 * i128::from(wanted_mm) / i128::from(actual_mm.max(1));
        if exact > MAX || actual_mm == 0 {
            String::new()
        } else if exact >= 2 {
            format!("try --scale {}", exact.ceil())
        } else {
            format!("try --scale {:.2}", (exact * 100).ceil() / 100)
        }
    }
}

impl Default for Scale {
    fn default() -> Self {
        Self(Decimal::ONE)
    }
}

impl FromStr for Scale {
    type Err = TrackError;

    fn from_str(text: &str) -> Result<Self, TrackError> {
        // A scale has no thousands, so a comma can only be its decimal mark.
        number::parse(&text.trim().replace(',', "."), '.')
            .filter(|scale| (Decimal::lit("0.001")..=MAX).contains(scale))
            .map(Self)
            .ok_or_else(|| {
                TrackError(Flaw::new(format!(
                    "a scale is a number from 0.001 to 1000, not {}",
                    quote(text)
                )))
            })
    }
}

impl fmt::Display for Scale {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}
