//! Why a track was refused, as data that a command and an editor each put in their own words.

use std::fmt;

use super::item_kind::ItemKind;
use super::scale::Scale;

/// Why a track was refused. The message names the cause, and the line if there is one.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TrackError {
    /// Of the file, counted from 1. Zero blames no line.
    pub line: u32,
    /// The kind of patch, pad or obstacle that is to blame.
    pub item: Option<ItemKind>,
    /// In lower case, with no full stop.
    pub cause: String,
    /// What is wrong with the shape, if that is the cause.
    pub trouble: Option<Trouble>,
    /// Where on the track, in millimetres from its first point.
    pub place: Option<[i64; 2]>,
    /// What to do about the file.
    pub advice: Option<Advice>,
}

/// What is wrong with a track's shape.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trouble {
    /// The lap is under the limit.
    Short,
    /// The road is under it.
    Narrow,
    /// The lap or the road is over it.
    Large,
    /// A corner turns on the spot.
    Sharp,
    /// Parts of the road leave each other no room.
    Crowded,
}

/// What may turn a refused file into a track.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Advice {
    /// Read it at this scale.
    Scale(Scale),
    /// Read it at a larger one.
    Enlarge,
    /// Read it at a smaller one.
    Shrink,
    /// Look for a point that is out of order.
    CheckOrder {
        /// A scale to try if there is none.
        or_scale: Option<Scale>,
    },
    /// Give the roads more room.
    MoveApart,
}

impl TrackError {
    /// An error that blames no line.
    pub fn new(cause: impl Into<String>) -> Self {
        Self::at(0, cause)
    }

    /// An error that blames a line of the file.
    pub fn at(line: u32, cause: impl Into<String>) -> Self {
        Self { line, item: None, cause: cause.into(), trouble: None, place: None, advice: None }
    }

    /// For a reader that stops at [`MAX_POINTS`](crate::MAX_POINTS).
    pub fn too_many_points() -> Self {
        Self::new("the track has more than 100,000 points")
    }

    pub(super) fn of_shape(self, trouble: Trouble, advice: Option<Advice>) -> Self {
        Self { trouble: Some(trouble), advice, ..self }
    }
}

impl fmt::Display for TrackError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.line > 0 {
            write!(formatter, "line {}: ", self.line)?;
        }
        if let Some(item) = self.item {
            write!(formatter, "{}: ", item.key())?;
        }
        formatter.write_str(&self.cause)?;
        self.advice.map_or(Ok(()), |advice| write!(formatter, "; {advice}"))
    }
}

impl std::error::Error for TrackError {}

impl fmt::Display for Advice {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Scale(scale) => write!(formatter, "try --scale {scale}"),
            Self::Enlarge => formatter.write_str("try a larger --scale"),
            Self::Shrink => formatter.write_str("a smaller --scale shrinks it"),
            Self::CheckOrder { or_scale } => {
                formatter.write_str("is a point out of order?")?;
                or_scale.map_or(Ok(()), |it| write!(formatter, " If not, {}", Self::Scale(it)))
            }
            Self::MoveApart => formatter.write_str("move the points apart there"),
        }
    }
}
