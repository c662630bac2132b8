//! The layouts that replays and lobbies hold, one for each rules version.
//!
//! They stand apart from the live types, so that those can grow. A released layout never changes:
//! a later version gets a new one. `docs/rules.md` has the recipe.

pub(crate) mod state;
mod tuning;

use serde::{Deserialize, Serialize};

use self::tuning::TuningV1;
use crate::rules::{RaceFrameRules, RaceOptions};
use crate::track::TrackV1;

#[derive(Serialize, Deserialize)]
pub(crate) enum StoredRules {
    V1(OptionsV1, TuningV1, TrackV1),
    V2(OptionsV1, TuningV1, TrackV1),
}

#[derive(Serialize, Deserialize)]
pub(crate) struct OptionsV1 {
    laps: u8,
    weapons: bool,
    swap_grid: bool,
}

impl From<RaceFrameRules> for StoredRules {
    fn from(rules: RaceFrameRules) -> Self {
        let RaceOptions { laps, weapons, swap_grid } = rules.options;
        let options = OptionsV1 { laps, weapons, swap_grid };
        let layout = if rules.version == 1 { Self::V1 } else { Self::V2 };
        layout(options, TuningV1::of(&rules.tuning), TrackV1::of(&rules.track))
    }
}

impl TryFrom<StoredRules> for RaceFrameRules {
    type Error = String;

    fn try_from(stored: StoredRules) -> Result<Self, String> {
        let (version, OptionsV1 { laps, weapons, swap_grid }, tuning, track) = match stored {
            StoredRules::V1(options, tuning, track) => (1, options, tuning, track),
            StoredRules::V2(options, tuning, track) => (2, options, tuning, track),
        };
        let track = track.build().map_err(|flaw| flaw.to_string())?;
        let rules = Self::new(track, tuning.build()?, RaceOptions { laps, weapons, swap_grid });
        Ok(Self { version, ..rules.map_err(|error| error.to_string())? })
    }
}

/// A hash of the tuning's values that the rules' version has.
pub(crate) fn tuning_hash(rules: &RaceFrameRules) -> u64 {
    xxhash_rust::xxh3::xxh3_64(&TuningV1::of(&rules.tuning).bytes())
}
