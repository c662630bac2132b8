//! The wins against each opponent, kept for one who comes back under the same name.

use std::collections::VecDeque;

const OPPONENTS_KEPT: usize = 16;

#[derive(Clone, Default)]
pub(crate) struct Scores(VecDeque<(String, [u32; 2])>);

impl Scores {
    /// Our wins and then theirs.
    pub fn against(&self, name: &str) -> [u32; 2] {
        self.0.iter().find(|(known, _)| known == name).map_or([0; 2], |(_, wins)| *wins)
    }

    pub fn note(&mut self, name: &str, wins: [u32; 2]) {
        self.0.retain(|(known, _)| known != name);
        self.0.push_front((name.to_owned(), wins));
        self.0.truncate(OPPONENTS_KEPT);
    }
}
