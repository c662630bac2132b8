//! How good a bot is.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::math::Fixed;
use crate::text::quote;

/// How hard a bot is to beat. Every level drives its car by the same rules as a player.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum BotLevel {
    /// Brakes early, lifts on the straights, and never boosts.
    Easy,
    /// Keeps something in hand.
    Medium,
    /// Drives near the limit, and drifts for boost.
    Hard,
}

/// What a level dares, mostly as shares of what the car can do.
pub(super) struct Skill {
    pub grip: Fixed,
    pub braking: Fixed,
    pub top_speed: Fixed,
    pub boosts: bool,
    pub blocks: bool,
    pub drifts: bool,
}

impl BotLevel {
    pub(super) fn skill(self) -> Skill {
        let (grip, braking, top_speed) = match self {
            Self::Easy => (55, 45, 76),
            Self::Medium => (74, 65, 92),
            Self::Hard => (93, 85, 200),
        };
        let share = |percent| Fixed::ratio(percent, 100);
        Skill {
            grip: share(grip),
            braking: share(braking),
            top_speed: share(top_speed),
            boosts: self != Self::Easy,
            blocks: self != Self::Easy,
            drifts: self == Self::Hard,
        }
    }
}

impl fmt::Display for BotLevel {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Easy => "easy",
            Self::Medium => "medium",
            Self::Hard => "hard",
        })
    }
}

impl FromStr for BotLevel {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        [Self::Easy, Self::Medium, Self::Hard]
            .into_iter()
            .find(|level| level.to_string().eq_ignore_ascii_case(text.trim()))
            .ok_or_else(|| format!("a bot is easy, medium or hard, not {}", quote(text)))
    }
}
