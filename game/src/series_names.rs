//! What a series and its phrases are called. `series` has no words, as a fuzz target builds it alone.

use crate::language::Message;
use crate::series::{Cup, Format, PHRASE_COUNT, Rotation};

pub const PHRASES: [fn() -> Message; PHRASE_COUNT] = [
    || message!("phrase-good-luck"),
    || message!("phrase-good-race"),
    || message!("phrase-close"),
    || message!("phrase-sorry"),
    || message!("phrase-one-more"),
    || message!("phrase-one-moment"),
    || message!("phrase-last-one"),
    || message!("phrase-thanks"),
    || message!("phrase-catch-up"),
];

impl Cup {
    pub fn name(self) -> String {
        match self {
            Self::Sunrise => tr!("cup-sunrise"),
            Self::Coast => tr!("cup-coast"),
            Self::Summit => tr!("cup-summit"),
        }
    }
}

impl Format {
    /// For the HUD. Single races have no score until somebody has won one.
    pub fn score(self, wins: [u32; 2]) -> Option<(String, [u32; 2])> {
        match self {
            Self::Open => (wins != [0; 2]).then(|| (tr!("score-wins"), wins)),
            Self::Cup(_) => Some((tr!("score-cup"), wins)),
            Self::BestOf(_) => Some((self.name(), wins)),
        }
    }

    pub fn name(self) -> String {
        match self {
            Self::Open => tr!("format-single-races"),
            Self::BestOf(races) => tr!("format-best-of", races),
            Self::Cup(cup) => cup.name(),
        }
    }
}

impl Rotation {
    pub fn name(self) -> String {
        match self {
            Self::Same => tr!("rotation-same"),
            Self::Next => tr!("rotation-next"),
            Self::Random => tr!("rotation-random"),
            Self::LoserPicks => tr!("rotation-loser-picks"),
        }
    }
}
