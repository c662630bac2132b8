//! What two windows tell each other between races. Results are not among it: each counts its own.

use serde::{Deserialize, Serialize};

use super::plan::{Format, Plan};

pub const PHRASES: [&str; 8] = [
    "Good luck!",
    "Good race!",
    "That was close!",
    "Sorry!",
    "One more?",
    "One moment",
    "Last one for me",
    "Thanks for playing",
];

/// A later release adds variants only at the end.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Note {
    /// From the host. It begins a new series.
    Plan(Plan),
    /// From a guest whose turn it is to pick.
    StepTrack { forwards: bool },
    /// One of [`PHRASES`], so that no stranger's own words reach the screen.
    Phrase(u8),
}

impl Note {
    pub fn to_bytes(self) -> Vec<u8> {
        postcard::to_extend(&self, Vec::new()).expect("a note can be written")
    }

    /// Gives nothing for what this release does not know.
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        postcard::from_bytes(bytes).ok().filter(|note| match note {
            Self::Plan(plan) => Format::ALL.contains(&plan.format),
            Self::StepTrack { .. } => true,
            Self::Phrase(index) => usize::from(*index) < PHRASES.len(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_note_comes_back_unless_it_is_out_of_range() {
        let best_of = |races| Note::Plan(Plan { format: Format::BestOf(races), ..Plan::default() });
        let read = |note: Note| Note::from_bytes(&note.to_bytes());
        let (good, bad) = ([best_of(5), Note::Phrase(7)], [best_of(0), Note::Phrase(8)]);
        assert_eq!((good.map(read), bad.map(read)), (good.map(Some), [None; 2]));
    }
}
