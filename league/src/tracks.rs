//! The tracks that the league knows. A client only ever names one, so it cannot bring its own.

use std::sync::LazyLock;

use slipframe_rules::{CarChoice, RaceFrameRules, RaceOptions, Track, Tuning};

pub static ALL: LazyLock<Vec<Track>> =
    LazyLock::new(|| Track::built_in_names().filter_map(Track::built_in).collect());

pub fn with_hash(hash: u64) -> Option<&'static Track> {
    ALL.iter().find(|track| track.hash() == hash)
}

/// As the database and the routes have it.
pub fn key(track: &Track) -> String {
    format!("{:016x}", track.hash())
}

pub fn with_key(key: &str) -> Option<&'static Track> {
    with_hash(u64::from_str_radix(key, 16).ok()?)
}

/// A later release may have redrawn it.
pub fn name_of(key: &str) -> &'static str {
    with_key(key).map_or("A former track", Track::name)
}

pub fn rules(track: &Track, options: RaceOptions, cars: [CarChoice; 2]) -> RaceFrameRules {
    let rules = RaceFrameRules::new(track.clone(), Tuning::standard(), options);
    rules.expect("the laps have been checked").with_cars(cars)
}
