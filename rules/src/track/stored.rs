//! A track in a replay or a lobby message: its outline, each point as a step from the one before.

use std::fmt;

use serde::de::{Error, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use slipframe_message::message;

use super::error::TrackError;
use super::features::{Feature, MAX_FEATURES};
use super::item_kind::ItemKind;
use super::outline::{MAX_POINTS, Outline, RoadPoint};
use super::toml::MAX_AUTHOR_MS;
use super::{Extras, Scale, Setting, Track};

/// Begins a row that no step can be. `[HEADING, 0, n, 0]` gives the setting, `[HEADING, 1, n, 0]`
/// the kind of the feature in the next row, and `[HEADING, 2, ms, 0]` the author's time.
const HEADING: i32 = i32::MIN;
const MAX_ROWS: usize = MAX_POINTS + 2 + 2 * MAX_FEATURES;

/// This is also `Track`'s released serde form, which has no version and so cannot gain a field.
/// What rules 2 added follows the steps in the same list.
#[derive(Serialize, Deserialize)]
pub(crate) struct StoredTrack {
    name: String,
    run_off_mm: u16,
    #[serde(deserialize_with = "bounded_steps")]
    steps: Vec<[i32; 4]>,
}

impl StoredTrack {
    pub fn of(track: &Track) -> Self {
        let outline = &track.0.outline;
        let mut before = [0; 4];
        let step = |point: &RoadPoint| {
            let values = [point.x, point.y, point.left, point.right];
            let step = std::array::from_fn(|index| (values[index] - before[index]) as i32);
            before = values;
            step
        };
        let mut steps: Vec<_> = outline.points().iter().map(step).collect();
        let Extras { setting, author_ms } = track.0.extras;
        steps.extend(setting.map(|setting| [HEADING, 0, setting as i32, 0]));
        steps.extend(author_ms.map(|ms| [HEADING, 2, ms as i32, 0]));
        for feature in outline.features() {
            steps.push([HEADING, 1, feature.kind as i32, 0]);
            steps.push(feature.values().map(|mm| mm as i32));
        }
        Self { name: track.name().to_owned(), run_off_mm: outline.run_off_mm() as u16, steps }
    }

    pub fn is_bare_road(&self) -> bool {
        self.steps.iter().all(|row| row[0] != HEADING)
    }

    /// Checks all that a track file is checked for.
    pub fn build(&self) -> Result<Track, TrackError> {
        let count = self.steps.iter().take_while(|row| row[0] != HEADING).count();
        let (steps, rest) = self.steps.split_at(count);
        let mut values = [0_i64; 4];
        let point = |step: &[i32; 4]| {
            values = std::array::from_fn(|index| values[index] + i64::from(step[index]));
            let [x, y, left, right] = values;
            RoadPoint { x, y, left, right, line: 0 }
        };
        let points = steps.iter().map(point).collect();
        let outline = Outline::new(points, self.run_off_mm.into(), Scale::default())?;
        let (extras, features) = additions(rest).ok_or_else(|| {
            TrackError::new(message!(
                "track-from-later-release",
                "the track has something that this release does not know"
            ))
        })?;
        Track::build(&self.name, outline.with_features(features)?, extras)
    }
}

fn additions(mut rows: &[[i32; 4]]) -> Option<(Extras, Vec<Feature>)> {
    let (mut extras, mut features) = (Extras::default(), Vec::new());
    loop {
        rows = match rows {
            [] => return Some((extras, features)),
            [[HEADING, 0, number, 0], rest @ ..] => {
                extras.setting = Some(*Setting::ALL.get(usize::try_from(*number).ok()?)?);
                rest
            }
            [[HEADING, 2, ms, 0], rest @ ..] if (1..=MAX_AUTHOR_MS as i32).contains(ms) => {
                extras.author_ms = Some(*ms as u32);
                rest
            }
            [[HEADING, 1, number, 0], values, rest @ ..] => {
                let kind = *ItemKind::ALL.get(usize::try_from(*number).ok()?)?;
                let [from, to, right, left] = values.map(i64::from);
                features.push(Feature { kind, from, to, right, left, line: 0 });
                rest
            }
            _ => return None,
        }
    }
}

impl Serialize for Track {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        StoredTrack::of(self).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Track {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        StoredTrack::deserialize(deserializer)?.build().map_err(D::Error::custom)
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
                if steps.len() == MAX_ROWS {
                    return Err(A::Error::custom(TrackError::too_many_points()));
                }
                steps.push(step);
            }
            Ok(steps)
        }
    }

    deserializer.deserialize_seq(Steps)
}
