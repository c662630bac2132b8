//! The layouts that replays and lobbies hold, one for each rules version.
//!
//! They stand apart from the live types, so that those can grow. A released layout never changes:
//! a later version gets a new one. `docs/rules.md` has the recipe.

pub(crate) mod state;
mod tuning;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use self::tuning::TuningV1;
use crate::model::{CarChoice, CarModel, Chassis, Vehicle};
use crate::rules::{RaceFrameRules, RaceOptions};
use crate::track::StoredTrack;
use crate::tuning::Tuning;

#[derive(Serialize, Deserialize)]
pub(crate) enum StoredRules {
    V1(OptionsV1, TuningV1, StoredTrack),
    V2(OptionsV1, TuningV1, StoredTrack, [CarV2; 2]),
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
        let RaceOptions { laps, weapons, swap_grid } = rules.options;
        let options = OptionsV1 { laps, weapons, swap_grid };
        let (tuning, track) = (TuningV1::of(&rules.tuning), StoredTrack::of(&rules.track));
        match rules.version {
            1 => Self::V1(options, tuning, track),
            _ => Self::V2(options, tuning, track, rules.vehicles.each_ref().map(CarV2::of)),
        }
    }
}

impl TryFrom<StoredRules> for RaceFrameRules {
    type Error = String;

    fn try_from(stored: StoredRules) -> Result<Self, String> {
        let (OptionsV1 { laps, weapons, swap_grid }, tuning, track, cars) = match stored {
            StoredRules::V1(_, _, track) if !track.is_bare_road() => {
                return Err("rules 1 have no settings, patches or obstacles".to_owned());
            }
            StoredRules::V1(options, tuning, track) => (options, tuning, track, None),
            StoredRules::V2(options, tuning, track, cars) => (options, tuning, track, Some(cars)),
        };
        let track = track.build().map_err(|flaw| flaw.to_string())?;
        let rules = Self::new(track, tuning.build()?, RaceOptions { laps, weapons, swap_grid });
        let rules = rules.map_err(|error| error.to_string())?;
        let Some([one, other]) = cars else { return Ok(Self { version: 1, ..rules }) };
        let vehicles = [one.build(&rules.tuning)?, other.build(&rules.tuning)?].into();
        Ok(Self { version: 2, vehicles, ..rules })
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
