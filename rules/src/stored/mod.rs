//! The layouts that replays and lobbies hold, one for each rules version.
//!
//! They stand apart from the live types, so that those can grow. A released layout never changes:
//! a later version gets a new one. `docs/rules.md` has the recipe.

pub(crate) mod state;
mod tuning;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use self::tuning::TuningV1;
use crate::mode::RaceMode;
use crate::model::{CarChoice, CarModel, Chassis, Vehicle};
use crate::rules::{RaceFrameRules, RaceOptions};
use crate::track::StoredTrack;
use crate::tuning::Tuning;

#[derive(Serialize, Deserialize)]
pub(crate) enum StoredRules {
    V1(OptionsV1, TuningV1, StoredTrack),
    V2(OptionsV1, TuningV1, StoredTrack, [CarV2; 2]),
    V3(OptionsV1, TuningV1, StoredTrack, [CarV2; 2], RaceMode),
}

#[derive(Serialize, Deserialize)]
pub(crate) struct OptionsV1 {
    laps: u8,
    weapons: bool,
    swap_grid: bool,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct CarV2 {
    model: CarModel,
    colour: u8,
    chassis: Chassis,
}

impl CarV2 {
    fn of(Vehicle { choice, chassis, .. }: &Vehicle) -> Self {
        Self { model: choice.model, colour: choice.colour, chassis: *chassis }
    }

    fn build(self, tuning: &Tuning) -> Result<Vehicle, String> {
        Ok(Vehicle::new(CarChoice::new(self.model, self.colour), self.chassis.checked()?, tuning))
    }
}

impl From<RaceFrameRules> for StoredRules {
    fn from(rules: RaceFrameRules) -> Self {
        let RaceOptions { laps, weapons, swap_grid, mode } = rules.options;
        let options = OptionsV1 { laps, weapons, swap_grid };
        let (tuning, track) = (TuningV1::of(&rules.tuning), StoredTrack::of(&rules.track));
        let cars = rules.vehicles.each_ref().map(CarV2::of);
        match rules.version {
            1 => Self::V1(options, tuning, track),
            2 => Self::V2(options, tuning, track, cars),
            _ => Self::V3(options, tuning, track, cars, mode),
        }
    }
}

impl TryFrom<StoredRules> for RaceFrameRules {
    type Error = String;

    fn try_from(stored: StoredRules) -> Result<Self, String> {
        use StoredRules::*;
        let (version, options, tuning, track, cars, mode) = match stored {
            V1(_, _, track) if !track.is_bare_road() => {
                return Err("rules 1 have no settings, patches or obstacles".to_owned());
            }
            V1(options, tuning, track) => (1, options, tuning, track, None, RaceMode::Race),
            V2(options, tuning, track, cars) => {
                (2, options, tuning, track, Some(cars), RaceMode::Race)
            }
            V3(options, tuning, track, cars, mode) => (3, options, tuning, track, Some(cars), mode),
        };
        let OptionsV1 { laps, weapons, swap_grid } = options;
        let track = track.build().map_err(|flaw| flaw.to_string())?;
        let rules =
            Self::new(track, tuning.build()?, RaceOptions { laps, weapons, swap_grid, mode });
        let rules = Self { version, ..rules.map_err(|error| error.to_string())? };
        let Some([one, other]) = cars else { return Ok(rules) };
        let vehicles = [one.build(&rules.tuning)?, other.build(&rules.tuning)?].into();
        Ok(Self { vehicles, ..rules })
    }
}

impl Serialize for RaceFrameRules {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        StoredRules::from(self.clone()).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for RaceFrameRules {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        StoredRules::deserialize(deserializer)?.try_into().map_err(serde::de::Error::custom)
    }
}

impl RaceFrameRules {
    /// Identifies the tuning, among races of one [`version`](Self::version).
    pub fn tuning_hash(&self) -> u64 {
        xxhash_rust::xxh3::xxh3_64(&TuningV1::of(&self.tuning).bytes())
    }
}
