//! A track in a replay or a lobby message: its outline, each point as a step from the one before.

use std::fmt;

use serde::de::{Error, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::outline::{self, MAX_POINTS, Outline, Point};
use super::{Scale, Track};
use crate::text::Flaw;

/// Rules 1's layout, which never changes.
#[derive(Serialize, Deserialize)]
pub(crate) struct TrackV1 {
    name: String,
    run_off_mm: u16,
    #[serde(deserialize_with = "bounded_steps")]
    steps: Vec<[i32; 4]>,
}

impl TrackV1 {
    pub fn of(track: &Track) -> Self {
        let outline = &track.0.outline;
        let mut before = [0; 4];
        let step = |point: &Point| {
            let values = [point.x, point.y, point.left, point.right];
            let step = std::array::from_fn(|index| (values[index] - before[index]) as i32);
            before = values;
            step
        };
        let steps = outline.points().iter().map(step).collect();
        Self { name: track.name().to_owned(), run_off_mm: outline.run_off_mm() as u16, steps }
    }

    /// Checks all that a track file is checked for.
    pub fn build(&self) -> Result<Track, Flaw> {
        let mut values = [0_i64; 4];
        let point = |step: &[i32; 4]| {
            values = std::array::from_fn(|index| values[index] + i64::from(step[index]));
            let [x, y, left, right] = values;
            Point { x, y, left, right, line: 0 }
        };
        let points = self.steps.iter().map(point).collect();
        Track::build(&self.name, Outline::new(points, self.run_off_mm.into(), Scale::default())?)
    }
}

impl Serialize for Track {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        TrackV1::of(self).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Track {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        TrackV1::deserialize(deserializer)?.build().map_err(D::Error::custom)
    }
}

fn bounded_steps<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<[i32; 4]>, D::Error> {
    struct Steps;

    impl<'de> Visitor<'de> for Steps {
        type Value = Vec<[i32; 4]>;

        fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
            formatter.write_str("a list of track points")
        }

        fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Self::Value, A::Error> {
            let mut steps = Vec::new();
            while let Some(step) = list.next_element()? {
                if steps.len() == MAX_POINTS {
                    return Err(A::Error::custom(outline::too_many_points()));
                }
                steps.push(step);
            }
            Ok(steps)
        }
    }

    deserializer.deserialize_seq(Steps)
}
