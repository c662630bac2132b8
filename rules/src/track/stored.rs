//! A track in a replay or a lobby message: its outline, each point as a step from the one before.

use std::fmt;

use serde::de::{Error, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::outline::{self, MAX_POINTS, Outline, Point};
use super::{Scale, Track};

#[derive(Serialize, Deserialize)]
struct StoredTrack {
    name: String,
    run_off_mm: u16,
    #[serde(deserialize_with = "bounded_steps")]
    steps: Vec<[i32; 4]>,
}

impl Serialize for Track {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let outline = &self.0.outline;
        let mut before = [0; 4];
        let step = |point: &Point| {
            let values = [point.x, point.y, point.left, point.right];
            let step = std::array::from_fn(|index| (values[index] - before[index]) as i32);
            before = values;
            step
        };
        let steps = outline.points().iter().map(step).collect();
        StoredTrack { name: self.name().to_owned(), run_off_mm: outline.run_off_mm() as u16, steps }
            .serialize(serializer)
    }
}

/// Checks all that a track file is checked for.
impl<'de> Deserialize<'de> for Track {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let stored = StoredTrack::deserialize(deserializer)?;
        let mut values = [0_i64; 4];
        let point = |step: &[i32; 4]| {
            values = std::array::from_fn(|index| values[index] + i64::from(step[index]));
            let [x, y, left, right] = values;
            Point { x, y, left, right, line: 0 }
        };
        let points = stored.steps.iter().map(point).collect();
        Outline::new(points, stored.run_off_mm.into(), Scale::default())
            .and_then(|outline| Self::build(&stored.name, outline))
            .map_err(D::Error::custom)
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
