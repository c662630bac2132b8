//! The format of `records.toml`.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};
use slipframe_rules::CarModel;

use super::files::{parse_table, read_table, write_toml};
use super::physics::Physics;
use crate::language::Message;

const VERSION: i64 = 2;

/// By the track's hash, so that an edited track starts afresh.
pub type TimesByTrack = BTreeMap<String, Vec<Times>>;

/// The best times that were set on one track in one car, under one version of the rules and one tuning.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Times {
    #[serde(default)]
    pub name: String,
    rules: u16,
    #[serde(serialize_with = "write_hash", deserialize_with = "read_hash")]
    tuning: u64,
    #[serde(default)]
    pub car: CarModel,
    pub lap_ms: Option<u32>,
    /// Of a time trial, from a standing start. Medals go by it.
    pub first_lap_ms: Option<u32>,
    /// By the number of laps.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub time_trial_ms: BTreeMap<String, u32>,
}

impl Times {
    pub fn new(physics: Physics, car: CarModel) -> Self {
        Self {
            name: String::new(),
            rules: physics.rules_version,
            tuning: physics.tuning_hash,
            car,
            lap_ms: None,
            first_lap_ms: None,
            time_trial_ms: BTreeMap::new(),
        }
    }

    pub fn physics(&self) -> Physics {
        Physics { rules_version: self.rules, tuning_hash: self.tuning }
    }
}

/// Version 1 has one of these for each track, all set under the first release's physics.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct TimesV1 {
    name: String,
    lap_ms: Option<u32>,
    time_trial_ms: BTreeMap<String, u32>,
}

impl From<TimesV1> for Times {
    fn from(TimesV1 { name, lap_ms, time_trial_ms }: TimesV1) -> Self {
        Self { name, lap_ms, time_trial_ms, ..Self::new(Physics::FIRST_RELEASE, CarModel::Coupe) }
    }
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct File<T> {
    version: i64,
    tracks: T,
}

/// A file of a later version is refused, and so never rewritten.
pub fn read(path: &Path) -> Result<TimesByTrack, Message> {
    let table = read_table(path)?;
    match table.get("version").and_then(toml::Value::as_integer).unwrap_or(1) {
        1 => {
            let file: File<BTreeMap<String, TimesV1>> = parse_table(table)?;
            Ok(file.tracks.into_iter().map(|(track, times)| (track, vec![times.into()])).collect())
        }
        VERSION => Ok(parse_table::<File<_>>(table)?.tracks),
        version => Err(message!("records-other-version", ours = VERSION, version)),
    }
}

pub fn write(path: &Path, tracks: &TimesByTrack) -> Result<(), Message> {
    write_toml(path, &File { version: VERSION, tracks })
}

/// As text, because TOML's integers are signed.
fn write_hash<S: Serializer>(hash: &u64, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&format!("{hash:016x}"))
}

fn read_hash<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u64, D::Error> {
    let text = String::deserialize(deserializer)?;
    u64::from_str_radix(&text, 16)
        .map_err(|_| D::Error::custom(format!("{text:?} is not a hash of 16 hexadecimal digits")))
}
