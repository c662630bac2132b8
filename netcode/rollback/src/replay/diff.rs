//! Where two replays, desync reports or states part ways.

use super::Replay;
use crate::game::{Game, Outcome};
use crate::state_bytes::StateBytes;
use serde::Serialize;
use serde_json::Value;
use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;

/// A difference prints as one screenful.
const FIELDS_SHOWN: usize = 20;
const VALUE_CHARS_SHOWN: usize = 30;

/// One field that differs between two states.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct FieldDifference {
    /// Its path, such as `players[1].velocity.x`.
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
    /// How many more differ, where the list was cut.
    pub more_fields: usize,
}

/// How two replays differ. It equals its default if they do not. Start times are not compared,
/// as each player has a clock of their own.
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
    /// Each replay's players, if they differ.
    pub players: Option<[[String; 2]; 2]>,
    /// Whether the seeds differ, or only one has a seed. They are then not of one online match.
    pub seed_differs: bool,
    /// The frame at which each adopted the host's state, if they differ.
    pub adopted_frames: Option<[Option<u32>; 2]>,
    /// The outcome that each claims, if they differ. A file that was cut short claims none.
    pub stated_outcomes: Option<[Option<Outcome>; 2]>,
}

impl<G: Game> Replay<G> {
    /// Compares two replays, or two peers' reports of one desync.
    pub fn difference(&self, other: &Self) -> ReplayDifference {
        let mut inputs = self.inputs.iter().zip(&other.inputs);
        let states = (0..).zip(self.states_as_seen().zip(other.states_as_seen()));
        let both = [self, other];
        let setup = |replay: &Self| (replay.game.version(), replay.game.write_setup());
        // A state may hold its version, which is a difference of the setup.
        let is_across_versions = self.game.version() != other.game.version();
        let counts =
            |a: &G::State, b: &G::State| !is_across_versions || G::checksum(a) != G::checksum(b);
        ReplayDifference {
            setup_differs: setup(self) != setup(other),
            first_input: inputs.position(|(a, b)| a != b).map(|frame| frame as u32),
            first_state: (states.filter(|(_, (a, b))| counts(a, b)))
                .find_map(|(frame, (a, b))| StateDifference::between::<G>(frame, &a, &b)),
            lengths: if_unequal(both.map(Self::frames)),
            players: if_unequal(both.map(|replay| replay.players.clone())),
            seed_differs: self.seed != other.seed,
            adopted_frames: if_unequal(both.map(|replay| replay.adopted().map(|(frame, _)| frame))),
            stated_outcomes: if_unequal(both.map(Self::stated_outcome)),
        }
    }

    /// In a desync report, the first state in the peer's memory that the inputs do not give. Each
    /// field's `a` is the peer's value, and `b` the right one.
    pub(crate) fn first_wrong_state(&self) -> Option<StateDifference> {
        let mut states = (0..).zip(self.states_as_seen().zip(self.shared_states()));
        states
            .find_map(|(frame, (seen, right))| StateDifference::between::<G>(frame, &seen, &right))
    }

    /// Whether a desync report has the peer's own state at `frame`.
    pub(crate) fn has_observed(&self, frame: u32) -> bool {
        self.observed.contains_key(&frame)
    }

    /// What the recording peer had in memory, where it says, and otherwise what the inputs give.
    fn states_as_seen(&self) -> impl Iterator<Item = Arc<G::State>> + '_ {
        let seen = |(frame, computed)| self.observed.get(&frame).cloned().unwrap_or(computed);
        (0..).zip(self.shared_states()).map(seen)
    }
}

fn if_unequal<T: PartialEq>(pair: [T; 2]) -> Option<[T; 2]> {
    (pair[0] != pair[1]).then_some(pair)
}

impl StateDifference {
    /// The fields in which two states of `frame` differ, or `None` if they are the same.
    pub fn between<G: Game>(frame: u32, a: &G::State, b: &G::State) -> Option<Self> {
        let [a_bytes, b_bytes] = [a, b].map(StateBytes::state_bytes);
        if a_bytes == b_bytes {
            return None;
        }
        let tree = |state| serde_json::to_value(state).unwrap_or_default();
        let mut fields = Vec::new();
        compare("", &tree(a), &tree(b), &mut fields);
        if fields.is_empty() {
            // The bytes differ where `Serialize` does not look.
            compare("bytes", &(*a_bytes).into(), &(*b_bytes).into(), &mut fields);
        }
        Some(Self { frame, fields, more_fields: 0 })
    }

    /// Keeps the first 20 fields, for an error that may well be printed whole.
    pub fn cut_to_a_screenful(mut self) -> Self {
        self.more_fields += self.fields.len().saturating_sub(FIELDS_SHOWN);
        self.fields.truncate(FIELDS_SHOWN);
        self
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
        _ => found.push(FieldDifference { field: path.to_owned(), a: as_text(a), b: as_text(b) }),
    }
}

pub(super) fn as_text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

impl fmt::Display for StateDifference {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "the states first differ at frame {}", self.frame)?;
        for FieldDifference { field, a, b } in self.fields.iter().take(FIELDS_SHOWN) {
            write!(out, "\n  {field}: {a:.VALUE_CHARS_SHOWN$} vs {b:.VALUE_CHARS_SHOWN$}")?;
        }
        match self.more_fields + self.fields.len().saturating_sub(FIELDS_SHOWN) {
            0 => Ok(()),
            more => write!(out, "\n  and {more} more"),
        }
    }
}

impl fmt::Display for ReplayDifference {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let adopted = |frame: Option<u32>| {
            frame.map_or("adopts no state".to_owned(), |frame| {
                format!("adopts a state at frame {frame}")
            })
        };
        let stated = |outcome: Option<Outcome>| {
            outcome.map_or("is cut short".to_owned(), |outcome| format!("says \"{outcome}\""))
        };
        let each = |[a, b]: [String; 2]| format!("the first {a}, and the second {b}");
        let lines = [
            (*self == Self::default()).then(|| "the same in every frame".to_owned()),
            self.setup_differs.then(|| "the setups differ".to_owned()),
            self.players.as_ref().map(|[[a, b], [c, d]]| {
                format!("the players differ: {a:?} and {b:?} in the first, {c:?} and {d:?} in the second")
            }),
            self.seed_differs.then(|| "the seeds differ, so they are not copies of one match".to_owned()),
            self.first_input.map(|frame| format!("the inputs first differ at frame {frame}")),
            self.first_state.as_ref().map(ToString::to_string),
            self.lengths.map(|[a, b]| format!("the first has {a} frames, and the second {b}")),
            self.adopted_frames.map(|frames| each(frames.map(adopted))),
            self.stated_outcomes.map(|outcomes| each(outcomes.map(stated))),
        ];
        out.write_str(&lines.into_iter().flatten().collect::<Vec<_>>().join("\n"))
    }
}
