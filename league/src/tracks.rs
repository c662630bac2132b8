//! The built-in tracks, and how any track is named and shown.

use std::sync::LazyLock;

use slipframe_message::{Message, message};
use slipframe_rules::{CarChoice, RaceFrameRules, RaceOptions, Track, Tuning};

use crate::drawings::Map;
use crate::names::{self, Name};

pub static ALL: LazyLock<Vec<Track>> =
    LazyLock::new(|| Track::built_in_names().filter_map(Track::built_in).collect());

pub fn with_hash(hash: u64) -> Option<&'static Track> {
    ALL.iter().find(|track| track.hash() == hash)
}

/// Why a player's track cannot be published under its title, if so.
pub fn check_title(title: &str) -> Result<(), Message> {
    names::check_that_it_shows(title)?;
    let title = Name::of(title);
    match ALL.iter().find(|built_in| Name::of(built_in.name()).reads_as(&title)) {
        Some(built_in) => Err(message!(
            "refusal-track-name-built-in",
            "{name} is a built-in track, so name it otherwise",
            name = built_in.name()
        )),
        None => Ok(()),
    }
}

/// What a page shows of a track.
pub struct Card {
    pub key: String,
    pub name: String,
    pub length_mm: u32,
    pub map: Map,
    /// The id and name of the player who published it.
    pub author: Option<(i64, String)>,
}

impl Card {
    pub fn of(track: &Track) -> Self {
        let (name, length_mm) = (track.name().to_owned(), track.length_mm());
        Self { key: key(track), name, length_mm, map: Map::of(track), author: None }
    }
}

/// As the database and the routes have it.
pub fn key(track: &Track) -> String {
    key_of(track.hash())
}

pub fn key_of(hash: u64) -> String {
    format!("{hash:016x}")
}

pub fn hash_of(key: &str) -> Option<u64> {
    u64::from_str_radix(key, 16).ok()
}

/// A later release may have redrawn it.
pub fn name_of(key: &str) -> &'static str {
    hash_of(key).and_then(with_hash).map_or("A former track", Track::name)
}

/// `title` is a published track's.
pub fn shown_name(key: &str, title: Option<String>) -> String {
    title.map_or_else(|| name_of(key).to_owned(), names::without_direction_overrides)
}

pub fn rules(track: &Track, options: RaceOptions, cars: [CarChoice; 2]) -> RaceFrameRules {
    let rules = RaceFrameRules::new(track.clone(), Tuning::standard(), options);
    rules.expect("the laps have been checked").with_cars(cars)
}
