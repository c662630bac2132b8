//! A track as its author has it: the points that a curve passes through, and what is on the road.

use super::error::TrackError;
use super::features::Feature;
use super::item_kind::ItemKind;
use super::outline::{self, Outline, RoadPoint, USUAL_RUN_OFF_MM, USUAL_WIDTH_MM};
use super::{Scale, Setting, spline};

/// What a TOML file says, in millimetres. It need not be a valid track.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "they are the file's keys")]
pub struct Draft {
    pub name: Option<String>,
    pub setting: Option<Setting>,
    pub author_ms: Option<u32>,
    pub width: i64,
    pub run_off: i64,
    pub knots: Vec<Knot>,
    pub items: Vec<Item>,
}

/// One of a file's `points`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Knot {
    /// Eastwards and northwards.
    pub at: [i64; 2],
    /// `None` for the draft's own.
    pub width: Option<i64>,
    /// What a message about it gives as its line.
    pub line: u32,
}

/// A patch, a pad or an obstacle.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Item {
    /// The list that it is in.
    pub kind: ItemKind,
    /// Its entry in that list.
    pub numbers: Vec<i64>,
    /// What a message about it gives as its line.
    pub line: u32,
}

impl Default for Draft {
    fn default() -> Self {
        Self {
            name: None,
            setting: None,
            author_ms: None,
            width: USUAL_WIDTH_MM,
            run_off: USUAL_RUN_OFF_MM,
            knots: Vec::new(),
            items: Vec::new(),
        }
    }
}

impl Draft {
    /// With its widths.
    pub fn point(&self, knot: &Knot) -> RoadPoint {
        let ([x, y], half) = (knot.at, knot.width.unwrap_or(self.width) / 2);
        RoadPoint { x, y, left: half, right: half, line: knot.line }
    }

    /// `scale` has been applied to all but the items.
    pub(super) fn outline(&self, scale: Scale) -> Result<Outline, TrackError> {
        let feature = |it: &Item| Ok(Feature::typed(it.kind, &it.numbers, it.line)?.scaled(scale));
        let features = self.items.iter().map(feature).collect::<Result<_, _>>()?;
        let knots = outline::clean(self.knots.iter().map(|it| self.point(it)).collect(), scale)?;
        Outline::new(spline::through(&knots), self.run_off, scale)?.with_features(features)
    }
}
