//! The kinds of contest.

use std::fmt;

use serde::{Deserialize, Serialize};

/// How a race is won, and whether the car behind gets help.
// Replays store the order of the variants.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum RaceMode {
    /// The first to finish the laps wins. Only this sets records.
    #[default]
    Race,
    /// The same, with a tow for the car behind.
    CatchUp,
    /// Points for pulling ahead, and no laps: see [`Duel`](crate::Duel).
    Duel,
}

impl RaceMode {
    /// In the order of a menu.
    pub const ALL: [Self; 3] = [Self::Race, Self::CatchUp, Self::Duel];
}

impl fmt::Display for RaceMode {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Race => "race",
            Self::CatchUp => "race with catch-up",
            Self::Duel => "duel",
        })
    }
}
