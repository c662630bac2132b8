//! Fixed-point numbers and vectors that round towards zero.
//!
//! The `fixed` crate rounds a product down, so `-a * b` and `-(a * b)` can differ. That would
//! favour one seat, or left turns over right. Here they are always equal.

use std::fmt;
use std::ops::{Add, AddAssign, Div, Mul, Neg, Sub, SubAssign};

use bytemuck::{Pod, Zeroable};
use fixed::traits::{FromFixed, ToFixed};
use fixed::types::I16F16;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::FRAMES_PER_SECOND;

const ONE_BITS: i64 = 1 << I16F16::FRAC_NBITS;

/// A number between -32,768 and 32,768, in steps of 1/65,536.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(transparent)]
pub struct Fixed(I16F16);

impl Fixed {
    /// Zero.
    pub const ZERO: Self = Self::int(0);
    /// One.
    pub const ONE: Self = Self::int(1);
    pub(crate) const HALF: Self = Self::lit("0.5");

    /// Converts to a float or an integer, for drawing.
    pub fn to_num<T: FromFixed>(self) -> T {
        self.0.to_num()
    }

    /// Converts from a float or an integer. `None` if it is out of range or not a number.
    pub fn from_num(number: impl ToFixed) -> Option<Self> {
        I16F16::checked_from_num(number).map(Self)
    }

    pub(crate) const fn int(whole: i32) -> Self {
        Self(I16F16::const_from_int(whole))
    }

    pub(crate) const fn lit(decimal: &str) -> Self {
        Self(I16F16::lit(decimal))
    }

    pub(crate) fn ratio(numerator: i64, denominator: i64) -> Self {
        Self::narrow(numerator * ONE_BITS / denominator)
    }

    /// The whole part of `self * factor`, which may be far outside this type's range.
    pub(crate) fn times(self, factor: i64) -> i64 {
        self.wide() * factor / ONE_BITS
    }

    #[inline]
    fn wide(self) -> i64 {
        self.0.to_bits().into()
    }

    #[inline]
    fn narrow(bits: i64) -> Self {
        debug_assert!(i32::try_from(bits).is_ok(), "fixed-point overflow");
        Self(I16F16::from_bits(bits as i32))
    }

    #[inline]
    pub(crate) fn abs(self) -> Self {
        Self::narrow(self.wide().abs())
    }

    #[inline]
    pub(crate) fn signum(self) -> i32 {
        self.0.to_bits().signum()
    }

    pub(crate) fn sqrt(self) -> Self {
        Self::narrow((self.wide() * ONE_BITS).isqrt())
    }

    /// One frame's share of a rate per second.
    #[inline]
    pub(crate) fn per_frame(self) -> Self {
        self / FRAMES_PER_SECOND as i32
    }

    /// Clamps to `-bound..=bound`.
    #[inline]
    pub(crate) fn limit(self, bound: Self) -> Self {
        self.max(-bound).min(bound)
    }

    /// Moves towards `target` by at most `step`.
    #[inline]
    pub(crate) fn approach(self, target: Self, step: Self) -> Self {
        self + (target - self).limit(step)
    }

    #[inline]
    pub(crate) fn lerp(self, other: Self, share: Self) -> Self {
        self + (other - self) * share
    }

    /// `self / whole`, clamped to `0..=1`. It cannot overflow or divide by zero.
    #[inline]
    pub(crate) fn share_of(self, whole: Self) -> Self {
        if self <= Self::ZERO {
            Self::ZERO
        } else if self >= whole {
            Self::ONE
        } else {
            self / whole
        }
    }
}

macro_rules! operators {
    ($($trait:ident::$method:ident($a:ident: $left:ty, $b:ident: $right:ty) = $body:expr;)*) => {$(
        impl $trait<$right> for $left {
            type Output = $left;
            #[inline]
            fn $method(self, $b: $right) -> $left {
                let $a = self;
                $body
            }
        }
    )*};
}

operators! {
    Add::add(a: Fixed, b: Fixed) = Fixed::narrow(a.wide() + b.wide());
    Sub::sub(a: Fixed, b: Fixed) = Fixed::narrow(a.wide() - b.wide());
    Mul::mul(a: Fixed, b: Fixed) = Fixed::narrow(a.wide() * b.wide() / ONE_BITS);
    Div::div(a: Fixed, b: Fixed) = Fixed::narrow(a.wide() * ONE_BITS / b.wide());
    Mul::mul(a: Fixed, b: i32) = Fixed::narrow(a.wide() * i64::from(b));
    Div::div(a: Fixed, b: i32) = Fixed(a.0 / b);
    Add::add(a: Vec2, b: Vec2) = Vec2::new(a.x + b.x, a.y + b.y);
    Sub::sub(a: Vec2, b: Vec2) = Vec2::new(a.x - b.x, a.y - b.y);
    Mul::mul(a: Vec2, b: Fixed) = Vec2::new(a.x * b, a.y * b);
    Div::div(a: Vec2, b: Fixed) = Vec2::new(a.x / b, a.y / b);
    Mul::mul(a: Vec2, b: i32) = Vec2::new(a.x * b, a.y * b);
    Div::div(a: Vec2, b: i32) = Vec2::new(a.x / b, a.y / b);
}

macro_rules! derived_operators {
    ($($type:ty),*) => {$(
        impl Neg for $type {
            type Output = Self;
            #[inline]
            fn neg(self) -> Self {
                Self::ZERO - self
            }
        }
        impl AddAssign for $type {
            #[inline]
            fn add_assign(&mut self, other: Self) {
                *self = *self + other;
            }
        }
        impl SubAssign for $type {
            #[inline]
            fn sub_assign(&mut self, other: Self) {
                *self = *self - other;
            }
        }
    )*};
}

derived_operators!(Fixed, Vec2);

impl fmt::Display for Fixed {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

impl fmt::Debug for Fixed {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

/// In text formats, the shortest decimal that reads back as the same bits. Otherwise the bits.
impl Serialize for Fixed {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            serializer.collect_str(self)
        } else {
            self.0.to_bits().serialize(serializer)
        }
    }
}

impl<'de> Deserialize<'de> for Fixed {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            let decimal = String::deserialize(deserializer)?;
            decimal.parse().map(Self).map_err(serde::de::Error::custom)
        } else {
            i32::deserialize(deserializer).map(|bits| Self(I16F16::from_bits(bits)))
        }
    }
}

/// A point or a direction, in metres. Seen from above, x runs right and y runs up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable, Serialize)]
#[repr(C)]
pub struct Vec2 {
    /// Eastwards.
    pub x: Fixed,
    /// Northwards.
    pub y: Fixed,
}

impl Vec2 {
    /// The origin.
    pub const ZERO: Self = Self::new(Fixed::ZERO, Fixed::ZERO);

    /// A vector from its parts.
    #[inline]
    pub const fn new(x: Fixed, y: Fixed) -> Self {
        Self { x, y }
    }

    /// Converts to `[x, y]` in floats or integers, for drawing.
    pub fn to_num<T: FromFixed>(self) -> [T; 2] {
        [self.x.to_num(), self.y.to_num()]
    }

    #[inline]
    pub(crate) fn dot(self, other: Self) -> Fixed {
        Fixed::narrow((self.x.wide() * other.x.wide() + self.y.wide() * other.y.wide()) / ONE_BITS)
    }

    /// Positive when `other` points to the left of `self`.
    #[inline]
    pub(crate) fn cross(self, other: Self) -> Fixed {
        self.left().dot(other)
    }

    /// Takes `local`, whose x runs along this unit vector, into the world's axes.
    #[inline]
    pub(crate) fn rotate(self, local: Self) -> Self {
        Self::new(Self::new(self.x, -self.y).dot(local), Self::new(self.y, self.x).dot(local))
    }

    /// A quarter turn anticlockwise.
    #[inline]
    pub(crate) fn left(self) -> Self {
        Self::new(-self.y, self.x)
    }

    pub(crate) fn length(self) -> Fixed {
        Fixed::narrow((self.x.wide().pow(2) + self.y.wide().pow(2)).isqrt())
    }

    /// One frame's share of a rate per second.
    #[inline]
    pub(crate) fn per_frame(self) -> Self {
        self / FRAMES_PER_SECOND as i32
    }

    /// The unit vector, or zero for zero.
    pub(crate) fn direction(self) -> Self {
        let length = self.length();
        if length == Fixed::ZERO { Self::ZERO } else { self / length }
    }

    /// Whether `other` is at most `distance` away. Unlike a subtraction, it cannot overflow.
    #[inline]
    pub(crate) fn is_within(self, distance: Fixed, other: Self) -> bool {
        let square = |difference: i64| difference.unsigned_abs().pow(2);
        let (x, y) = (self.x.wide() - other.x.wide(), self.y.wide() - other.y.wide());
        square(x).saturating_add(square(y)) <= square(distance.wide())
    }

    /// Shortens the vector to `length` if it is longer.
    #[inline]
    pub(crate) fn limit(self, length: Fixed) -> Self {
        if self.is_within(length, Self::ZERO) { self } else { self * (length / self.length()) }
    }

    /// Turns a unit vector anticlockwise by a small angle. One Newton step restores its length,
    /// so the rules need no trigonometry.
    #[inline]
    pub(crate) fn turned(self, radians: Fixed) -> Self {
        let turned = self + self.left() * radians;
        turned + turned * ((Fixed::ONE - turned.dot(turned)) / 2)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn products_round_the_same_way_on_both_sides_of_zero() {
        let (a, b) = (Fixed::lit("0.3"), Fixed::lit("0.7"));
        assert_ne!((-a.0) * b.0, -(a.0 * b.0), "the library alone rounds down");
        assert_eq!(-a * b, -(a * b));
    }

    #[test]
    fn a_heading_keeps_its_length_and_comes_full_circle() {
        let east = Vec2::new(Fixed::ONE, Fixed::ZERO);
        let heading = (0..314).fold(east, |heading, _| heading.turned(Fixed::lit("0.02")));
        assert!((heading.length() - Fixed::ONE).abs() < Fixed::lit("0.0001"));
        assert!(heading.is_within(Fixed::lit("0.01"), east), "{heading:?}");
    }
}
