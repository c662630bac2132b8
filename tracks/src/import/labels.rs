//! What a line's name or its OpenStreetMap tags say of it.

use std::collections::HashMap;
use std::sync::Arc;

use super::contents::{FileLine, Kind};
use crate::line;

const MAX_NAME_CHARS: usize = 100;
/// Whole words. "Pit Straight" is a part of the lap.
const PIT_LANE_WORDS: [&str; 8] =
    ["pit", "pits", "pitlane", "pitroad", "boxes", "boxengasse", "stands", "pitstraat"];
const STRAIGHT_WORDS: [&str; 8] =
    ["straight", "recta", "reta", "rettilineo", "ligne", "corner", "bend", "hairpin"];
/// A penalty loop is no more of the lap than a pit lane is.
const DETOUR_PHRASES: [&str; 5] = ["corsia box", "long lap", "penalty", "joker", "escape"];
const CIRCUIT_WORDS: [&str; 8] =
    ["circuit", "autodrom", "autódrom", "raceway", "speedway", "motor", "ring", "track"];
/// Keys of things that nobody drives on.
const SCENERY_KEYS: [&str; 9] = [
    "natural", "water", "waterway", "building", "landuse", "barrier", "railway", "boundary",
    "amenity",
];

pub(super) fn is_pit_lane(name: &str) -> bool {
    let name = name.to_lowercase();
    let has =
        |words: &[&str]| name.split(|it: char| !it.is_alphabetic()).any(|it| words.contains(&it));
    has(&PIT_LANE_WORDS) && !has(&STRAIGHT_WORDS)
        || DETOUR_PHRASES.iter().any(|it| name.contains(it))
}

/// Google Earth calls a new path "Untitled Path".
pub(super) fn usable_name(name: &str) -> Option<Arc<str>> {
    let name: String = name.trim().chars().take(MAX_NAME_CHARS).collect();
    (!name.is_empty() && !name.to_lowercase().starts_with("untitled")).then(|| name.into())
}

/// That of most of the lap, or else one that sounds like a circuit's. A map names corners too.
pub(super) fn name_of_lap<'a>(parts: impl Iterator<Item = &'a FileLine>) -> Option<Arc<str>> {
    let (mut lengths, mut total) = (HashMap::<_, f64>::new(), 0.0);
    for part in parts {
        let length = line::length(&part.stations);
        total += length;
        part.name.iter().for_each(|name| *lengths.entry(name).or_default() += length);
    }
    let could_be_it = |(name, length): &(&Arc<str>, f64)| {
        *length > total / 2.0 || CIRCUIT_WORDS.iter().any(|word| name.to_lowercase().contains(word))
    };
    let names = lengths.into_iter().filter(could_be_it);
    names
        .max_by(|one, other| one.1.total_cmp(&other.1).then(other.0.cmp(one.0)))
        .map(|it| it.0.clone())
}

/// A feature's properties, with their keys in lower case.
#[derive(Default)]
pub(super) struct Tags(pub HashMap<String, String>);

impl Tags {
    fn value(&self, key: &str) -> String {
        self.0.get(key).map(|value| value.trim().to_lowercase()).unwrap_or_default()
    }

    pub fn name(&self) -> Option<Arc<str>> {
        usable_name(self.0.get("name")?)
    }

    pub fn is_raceway(&self) -> bool {
        self.value("highway") == "raceway"
    }

    /// `None` leaves it to the geometry.
    pub fn kind(&self) -> Option<Kind> {
        let has = |key: &str| !["", "no", "none", "false", "0"].contains(&self.value(key).as_str());
        if ["name", "service", "raceway"].iter().any(|key| is_pit_lane(&self.value(key))) {
            Some(Kind::PitLane)
        } else if has("highway") {
            (!self.is_raceway()).then_some(Kind::SideRoad)
        } else {
            let is_grounds = has("leisure") && self.value("leisure") != "track";
            (is_grounds || SCENERY_KEYS.into_iter().any(has)).then_some(Kind::Scenery)
        }
    }

    /// Whether it is driven in the order of its points, if it may be driven only one way.
    pub fn runs_forwards(&self) -> Option<bool> {
        match self.value("oneway").as_str() {
            // A race through a town takes no notice of its one-way streets.
            _ if self.kind() == Some(Kind::SideRoad) => None,
            "yes" | "true" | "1" => Some(true),
            "-1" | "reverse" => Some(false),
            _ => None,
        }
    }

    pub fn is_clockwise(&self) -> Option<bool> {
        match self.value("direction").replace(['-', '_', ' '], "").as_str() {
            "clockwise" | "cw" => Some(true),
            "anticlockwise" | "counterclockwise" | "ccw" => Some(false),
            _ => None,
        }
    }
}
