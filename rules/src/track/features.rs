//! What lies on a road, as it is hashed and stored: rectangles along the lap, in millimetres.

use slipframe_message::{Message, message};

use super::Scale;
use super::error::TrackError;
use super::item_kind::ItemKind;
use super::outline::metres;

pub(super) const MAX_FEATURES: usize = 1000;
/// Past the barriers of the widest road.
pub(super) const MAX_OFFSET_MM: i64 = 45_000;
const PAD_SIZE_MM: [i64; 2] = [8_000, 4_000];
const OBSTACLE_RADIUS_MM: (i64, i64) = (500, 3_000);
/// Keeps the grid free, whichever way the track is driven.
const CLEAR_OF_START_MM: i64 = 20_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Feature {
    pub kind: ItemKind,
    /// Along the centre line from the start.
    pub from: i64,
    pub to: i64,
    /// Leftwards from the centre line.
    pub right: i64,
    pub left: i64,
    /// The line of the file that it came from, for messages, or 0.
    pub line: u32,
}

impl Feature {
    /// From the numbers of one entry in a file.
    pub fn typed(kind: ItemKind, numbers: &[i64], line: u32) -> Result<Self, TrackError> {
        let patch = |from, to, one: i64, other: i64| {
            Ok(Self { kind, from, to, right: one.min(other), left: one.max(other), line })
        };
        let around = |along: i64, offset: i64, [length, width]: [i64; 2]| {
            patch(along - length / 2, along + length / 2, offset - width / 2, offset + width / 2)
        };
        let key = kind.key();
        let cause = match (kind, numbers) {
            (ItemKind::Dirt | ItemKind::Ice, &[from, to]) => {
                return patch(from, to, -MAX_OFFSET_MM, MAX_OFFSET_MM);
            }
            (ItemKind::Dirt | ItemKind::Ice, &[from, to, one, other]) => {
                return patch(from, to, one, other);
            }
            (ItemKind::BoostPad, &[along, offset]) => return around(along, offset, PAD_SIZE_MM),
            (ItemKind::Obstacle, &[along, offset, radius]) if radius > 0 => {
                return around(along, offset, [2 * radius; 2]);
            }
            (ItemKind::Dirt | ItemKind::Ice, _) => message!(
                "toml-bad-patch",
                "each entry of {key} is [from, to] or [from, to, offset, offset], in metres",
                key
            ),
            (ItemKind::BoostPad, _) => message!(
                "toml-bad-pad",
                "each entry of {key} is [distance, offset], in metres",
                key
            ),
            (ItemKind::Obstacle, _) => message!(
                "toml-bad-obstacle",
                "each entry of {key} is [distance, offset, radius], in metres",
                key
            ),
        };
        Err(TrackError::at(line, cause))
    }

    /// The numbers that [`typed`](Self::typed) takes.
    pub fn numbers(&self) -> Vec<i64> {
        let (along, offset) = (self.from.midpoint(self.to), self.right.midpoint(self.left));
        match self.kind {
            ItemKind::BoostPad => vec![along, offset],
            ItemKind::Obstacle => vec![along, offset, (self.left - self.right) / 2],
            _ if self.left - self.right == 2 * MAX_OFFSET_MM => vec![self.from, self.to],
            ItemKind::Dirt | ItemKind::Ice => self.values().to_vec(),
        }
    }

    pub fn values(&self) -> [i64; 4] {
        [self.from, self.to, self.right, self.left]
    }

    /// Pads and obstacles move with the road, but keep their size as the cars do.
    pub fn scaled(self, scale: Scale) -> Self {
        let span = |low: i64, high: i64| match self.kind {
            ItemKind::Dirt | ItemKind::Ice => (scale.apply(low), scale.apply(high)),
            ItemKind::BoostPad | ItemKind::Obstacle => {
                let shift = scale.apply(low.midpoint(high)) - low.midpoint(high);
                (low + shift, high + shift)
            }
        };
        let ((from, to), (right, left)) = (span(self.from, self.to), span(self.right, self.left));
        Self { from, to, right, left, ..self }
    }

    pub fn reversed(self, lap_mm: i64) -> Self {
        let (from, to) = (lap_mm - self.to, lap_mm - self.from);
        Self { from, to, right: -self.left, left: -self.right, ..self }
    }

    pub fn error(&self, cause: Message) -> TrackError {
        TrackError { item: Some(self.kind), ..TrackError::at(self.line, cause) }
    }

    fn checked(mut self, lap_mm: i64) -> Result<Self, TrackError> {
        let given = self;
        let refuse = |cause| Err(given.error(cause));
        let (shortest, longest) = OBSTACLE_RADIUS_MM;
        // A lap's length is shown rounded, so a patch that ends there may run a little over.
        if self.from < 0 || self.from >= lap_mm || self.to > lap_mm + lap_mm / 100 {
            return refuse(message!(
                "item-outside-lap",
                "this is not within the lap, 0 to {length} m",
                length = metres(lap_mm)
            ));
        }
        if self.to <= self.from {
            return refuse(message!(
                "item-ends-before-start",
                "it must end after it begins; split one that crosses the start"
            ));
        }
        (self.right, self.left) = (self.right.max(-MAX_OFFSET_MM), self.left.min(MAX_OFFSET_MM));
        if self.left <= self.right {
            return refuse(message!(
                "item-no-width",
                "it has no width within {reach} m of the road",
                reach = metres(MAX_OFFSET_MM)
            ));
        }
        if self.kind == ItemKind::Obstacle {
            if !(2 * shortest..=2 * longest).contains(&(self.left - self.right)) {
                return refuse(message!(
                    "item-bad-radius",
                    "a radius is {shortest} m to {longest} m",
                    shortest = metres(shortest),
                    longest = metres(longest)
                ));
            }
            if self.from < CLEAR_OF_START_MM || self.to > lap_mm - CLEAR_OF_START_MM {
                return refuse(message!(
                    "item-near-start",
                    "keep them {distance} m from the start",
                    distance = metres(CLEAR_OF_START_MM)
                ));
            }
        }
        Ok(Self { to: self.to.min(lap_mm), ..self })
    }
}

/// Checks the limits, and sorts, so that the order in a file does not change the hash.
pub(super) fn clean(features: Vec<Feature>, lap_mm: i64) -> Result<Vec<Feature>, TrackError> {
    if features.len() > MAX_FEATURES {
        return Err(TrackError::new(message!(
            "track-too-many-items",
            "the track has more than 1,000 patches, pads and obstacles"
        )));
    }
    let checked = features.into_iter().map(|feature| feature.checked(lap_mm));
    let mut features = checked.collect::<Result<Vec<_>, _>>()?;
    features.sort_unstable();
    Ok(features)
}
