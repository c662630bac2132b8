//! The factor by which a track is resized.

use std::fmt;
use std::str::FromStr;

use slipframe_message::{ToValue, Value};

use crate::text::{Decimal, parse_decimal, quote};

const MIN: Decimal = Decimal::lit("0.001");
const MAX: Decimal = Decimal::lit("1000");

/// What was typed is no scale.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ScaleError(String);

impl fmt::Display for ScaleError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "a scale is a number from 0.001 to 1000, not {}", quote(&self.0))
    }
}

impl std::error::Error for ScaleError {}

/// Multiplies a track's coordinates and widths. From 0.001 to 1,000, and 1 by default.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scale(Decimal);

impl Scale {
    /// The scale that typing this number of thousandths gives, if it is in range.
    pub fn from_thousandths(thousandths: u32) -> Option<Self> {
        // Typing rounds to the nearest, where dividing would round down.
        let bits = ((i128::from(thousandths) << Decimal::FRAC_NBITS) + 500) / 1000;
        Self::checked(Decimal::from_bits(bits))
    }

    fn checked(factor: Decimal) -> Option<Self> {
        (MIN..=MAX).contains(&factor).then_some(Self(factor))
    }

    /// Scales a length in metres, and rounds it to millimetres.
    pub fn millimetres(self, metres: Decimal) -> i64 {
        (metres * 1000 * self.0).round().to_num()
    }

    pub(super) fn apply(self, millimetres: i64) -> i64 {
        (self.0 * i128::from(millimetres)).round().to_num()
    }

    /// A round scale at which what now measures `actual_mm` would be at least `wanted_mm`, unless
    /// that is over the limit.
    pub(super) fn to_reach(self, actual_mm: i64, wanted_mm: i64) -> Option<Self> {
        let exact = (self.0 * i128::from(wanted_mm)).checked_div_int(actual_mm.into())?;
        let thousandths = if exact >= 2 { exact.ceil() * 1000 } else { (exact * 100).ceil() * 10 };
        Self::from_thousandths(thousandths.checked_to_num()?)
    }
}

impl Default for Scale {
    fn default() -> Self {
        Self(Decimal::ONE)
    }
}

impl FromStr for Scale {
    type Err = ScaleError;

    fn from_str(text: &str) -> Result<Self, ScaleError> {
        // A scale has no thousands, so a comma can only be its decimal mark.
        let factor = parse_decimal(&text.trim().replace(',', "."));
        factor.and_then(Self::checked).ok_or_else(|| ScaleError(text.to_owned()))
    }
}

impl fmt::Display for Scale {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

impl ToValue for Scale {
    fn to_value(&self) -> Value {
        Value::Decimal(self.to_string())
    }
}
