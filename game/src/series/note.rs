//! What two windows tell each other between races. Each counts the results for itself.

use serde::{Deserialize, Serialize};

use super::plan::Format;
use super::standings::Series;

/// Far more than a series with an end has.
const MAX_ROUNDS_SENT: usize = 20;

pub const PHRASE_COUNT: usize = 9;
pub const AFTER_A_RACE: usize = 1;
pub const ASK_FOR_CATCH_UP: usize = 8;

/// A later release adds variants only at the end.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Note {
    /// From the host, when it changes the plan or a guest comes.
    Series(Series),
    /// From a guest whose turn it is to pick.
    StepTrack { step: i8 },
    /// A phrase by its number, so that each player reads it in their own language, and no stranger's
    /// own words reach the screen.
    Phrase(u8),
}

impl Note {
    pub fn about(series: &Series) -> Self {
        let latest = series.rounds.len().saturating_sub(MAX_ROUNDS_SENT);
        Self::Series(Series { plan: series.plan, rounds: series.rounds[latest..].to_vec() })
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        postcard::to_extend(self, Vec::new()).expect("a note can be written")
    }

    /// Gives nothing for what this release does not know.
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        postcard::from_bytes(bytes).ok().filter(|note| match note {
            Self::Series(Series { plan, rounds }) => {
                Format::ALL.contains(&plan.format)
                    && rounds.iter().all(|round| round.winner < Some(2))
            }
            Self::StepTrack { .. } => true,
            Self::Phrase(index) => usize::from(*index) < PHRASE_COUNT,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::series::{Plan, Round, WonBy};

    #[test]
    fn a_note_comes_back_unless_it_is_out_of_range() {
        let best_of = |races, winner| {
            let plan = Plan { format: Format::BestOf(races), ..Plan::default() };
            let round = Round {
                track: "𝄞".repeat(40),
                winner: Some(winner),
                margin_ms: u32::MAX,
                won_by: WonBy::Points([u32::MAX; 2]),
            };
            Note::about(&Series { plan, rounds: vec![round; 500] })
        };
        for good in [best_of(5, 1), Note::Phrase(7)] {
            assert!(good.to_bytes().len() <= 4096, "the netcode's limit");
            assert_eq!(Note::from_bytes(&good.to_bytes()), Some(good));
        }
        for bad in [best_of(0, 1), best_of(5, 2), Note::Phrase(9)] {
            assert_eq!(Note::from_bytes(&bad.to_bytes()), None);
        }
    }
}
