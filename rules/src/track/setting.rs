//! The kind of place that a track is in.

use std::fmt;

/// What a view draws around a track. It changes neither the race nor the track's hash.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Setting {
    /// Fields, woods and farms.
    #[default]
    Country,
    /// Water, quays, cranes and containers.
    Harbour,
    /// Sand, rocks and cacti.
    Desert,
    /// Firs, chalets and frozen lakes.
    Snow,
    /// Streets and towers, at night.
    City,
}

impl Setting {
    /// In the order of their stored numbers.
    pub const ALL: &[Self] = &[Self::Country, Self::Harbour, Self::Desert, Self::Snow, Self::City];

    pub(super) fn named(name: &str) -> Option<Self> {
        let name = name.trim().to_lowercase().replace("harbor", "harbour");
        Self::ALL.iter().copied().find(|setting| setting.to_string() == name)
    }
}

impl fmt::Display for Setting {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Country => "country",
            Self::Harbour => "harbour",
            Self::Desert => "desert",
            Self::Snow => "snow",
            Self::City => "city",
        })
    }
}
