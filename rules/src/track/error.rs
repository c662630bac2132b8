//! Why a track was refused, as data that a command and an editor each put in their own words.

use slipframe_message::{Message, message, shown_as_message};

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
    pub cause: Message,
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
    pub fn new(cause: Message) -> Self {
        Self::at(0, cause)
    }

    /// An error that blames a line of the file.
    pub fn at(line: u32, cause: Message) -> Self {
        Self { line, item: None, cause, trouble: None, place: None, advice: None }
    }

    /// For a reader that stops at [`MAX_POINTS`](crate::MAX_POINTS).
    pub fn too_many_points() -> Self {
        Self::new(message!("track-too-many-points", "the track has more than 100,000 points"))
    }

    /// The cause, with its line, its item and the advice.
    pub fn message(&self) -> Message {
        let mut cause = self.cause.clone();
        if let Some(item) = self.item {
            cause = message!("track-in-list", "{key}: {cause}", key = item.key(), cause);
        }
        if self.line > 0 {
            cause = message!("track-at-line", "line {line}: {cause}", line = self.line, cause);
        }
        match self.advice {
            Some(advice) => message!("track-with-advice", "{cause}; {advice}", cause, advice),
            None => cause,
        }
    }

    pub(super) fn of_shape(self, trouble: Trouble, advice: Option<Advice>) -> Self {
        Self { trouble: Some(trouble), advice, ..self }
    }
}

shown_as_message!(TrackError);

impl std::error::Error for TrackError {}

impl Advice {
    /// A clause to follow the cause.
    pub fn message(&self) -> Message {
        match self {
            Self::Scale(scale) => message!("advice-scale", "try --scale {scale}", scale),
            Self::Enlarge => message!("advice-enlarge", "try a larger --scale"),
            Self::Shrink => message!("advice-shrink", "a smaller --scale shrinks it"),
            Self::CheckOrder { or_scale: None } => {
                message!("advice-check-order", "is a point out of order?")
            }
            Self::CheckOrder { or_scale: Some(scale) } => message!(
                "advice-check-order-or-scale",
                "is a point out of order? If not, try --scale {scale}",
                scale
            ),
            Self::MoveApart => message!("advice-move-apart", "move the points apart there"),
        }
    }
}

shown_as_message!(Advice);
