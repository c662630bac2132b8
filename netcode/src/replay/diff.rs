//! Where two replays, desync reports or states part ways.

use super::Replay;
use crate::Game;
use crate::encoding::encode;
use bytemuck::bytes_of;
use serde::Serialize;
use serde_json::Value;
use std::collections::BTreeSet;
use std::fmt;

/// One field that differs between two states.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct FieldDifference {
    /// Its path, such as `cars[1].velocity.x`.
    pub field: String,
    /// Its value in the first state.
    pub a: String,
    /// Its value in the second state.
    pub b: String,
}

/// Two versions of one frame's state.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct StateDifference {
    /// How many frames had been played.
    pub frame: u32,
    /// Each field that differs.
    pub fields: Vec<FieldDifference>,
}

/// How two replays differ. It equals its default if they do not.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ReplayDifference {
    /// Whether the games were set up differently.
    pub setup_differs: bool,
    /// The first frame whose inputs differ, counting from 0.
    pub first_input: Option<u32>,
    /// The first state that differs.
    pub first_state: Option<StateDifference>,
    /// The numbers of frames, if they differ.
    pub lengths: Option<[u32; 2]>,
}

impl<G: Game> Replay<G> {
    /// Compares two replays, or two peers' reports of one desync.
    pub fn difference(&self, other: &Self) -> ReplayDifference {
        let mut inputs = self.inputs.iter().zip(&other.inputs);
        let mut states = (0..).zip(self.states_as_seen().zip(other.states_as_seen()));
        let lengths = [self.frames(), other.frames()];
        ReplayDifference {
            setup_differs: encode(&self.game) != encode(&other.game),
            first_input: inputs.position(|(a, b)| a != b).map(|frame| frame as u32),
            first_state: states
                .find_map(|(frame, (a, b))| StateDifference::between::<G>(frame, &a, &b)),
            lengths: (lengths[0] != lengths[1]).then_some(lengths),
        }
    }

    /// What the recording peer had in memory, where it says, and otherwise what the inputs give.
    fn states_as_seen(&self) -> impl Iterator<Item = G::State> + '_ {
        let seen = |(frame, computed)| self.observed.get(&frame).copied().unwrap_or(computed);
        (0..).zip(self.states()).map(seen)
    }
}

impl StateDifference {
    pub(crate) fn between<G: Game>(frame: u32, a: &G::State, b: &G::State) -> Option<Self> {
        if bytes_of(a) == bytes_of(b) {
            return None;
        }
        let tree = |state| serde_json::to_value(state).unwrap_or_default();
        let mut fields = Vec::new();
        compare("", &tree(a), &tree(b), &mut fields);
        if fields.is_empty() {
            // The bytes differ where `Serialize` does not look.
            compare("bytes", &bytes_of(a).into(), &bytes_of(b).into(), &mut fields);
        }
        Some(Self { frame, fields })
    }
}

fn compare(path: &str, a: &Value, b: &Value, found: &mut Vec<FieldDifference>) {
    match (a, b) {
        _ if a == b => {}
        (Value::Object(a_fields), Value::Object(b_fields)) => {
            for name in a_fields.keys().chain(b_fields.keys()).collect::<BTreeSet<_>>() {
                let dot = if path.is_empty() { "" } else { "." };
                compare(&format!("{path}{dot}{name}"), &a[name], &b[name], found);
            }
        }
        (Value::Array(a_items), Value::Array(b_items)) => {
            for index in 0..a_items.len().max(b_items.len()) {
                compare(&format!("{path}[{index}]"), &a[index], &b[index], found);
            }
        }
        _ => {
            let text =
                |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
            found.push(FieldDifference { field: path.to_owned(), a: text(a), b: text(b) });
        }
    }
}

impl fmt::Display for StateDifference {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "the states first differ at frame {}", self.frame)?;
        self.fields
            .iter()
            .try_for_each(|FieldDifference { field, a, b }| write!(out, "\n  {field}: {a} vs {b}"))
    }
}
