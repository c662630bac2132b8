//! What a player and the referee tell each other.

use super::timekeeper::BUDGET;
use crate::encoding::{pack_inputs, unpack_inputs};
use crate::game::Outcome;
use bytemuck::Pod;
use serde::{Deserialize, Serialize};

/// One player's inputs for consecutive frames.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct InputBatch {
    /// How many frames come before them.
    pub first: u32,
    count: u16,
    packed: Vec<u8>,
}

impl InputBatch {
    /// The most that one batch holds.
    pub const MAX_INPUTS: usize = 600;

    /// As many of `inputs` as a batch holds, for the frames from `first` on.
    pub fn new<I: Pod>(first: u32, inputs: &[I]) -> Self {
        let inputs = &inputs[..inputs.len().min(Self::MAX_INPUTS)];
        Self { first, count: inputs.len() as u16, packed: pack_inputs(inputs) }
    }

    /// The `first` of the batch that follows.
    pub fn end(&self) -> u32 {
        self.first.saturating_add(self.count.into())
    }

    /// `None` if it is too long, or is not a run of inputs.
    pub fn unpack<I: Pod>(&self) -> Option<Vec<I>> {
        let count = Some(self.count).filter(|count| usize::from(*count) <= Self::MAX_INPUTS)?;
        unpack_inputs(&self.packed, count)
    }
}

/// The match, as the referee has set it up.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Start {
    /// The receiver's.
    pub seat: u8,
    /// By seat.
    pub names: [String; 2],
    /// Tells this match from every other.
    pub seed: u64,
    /// For the replay.
    pub started_unix_s: i64,
    /// The version of `setup`.
    pub rules: u16,
    /// What [`Game::write_setup`](crate::Game::write_setup) gave.
    pub setup: Vec<u8>,
    /// [`Referee::clock_ms`](super::Referee::clock_ms) as this was sent.
    pub clock_ms: i32,
}

/// Frames for which the referee now holds both inputs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Frames {
    /// The other player's.
    pub inputs: InputBatch,
    /// The low half of the checksum that they lead to, if they are the newest.
    pub checksum: Option<u32>,
    /// How long before they were due the receiver's own newest inputs arrived.
    pub early_ms: i16,
}

/// How the match ended.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    /// How many frames have both players' inputs.
    pub frames: u32,
    /// The seat that resigns on one more frame, if the referee added one.
    pub resigned: Option<u8>,
    /// What the referee's simulation gave.
    pub outcome: Outcome,
    /// Of its last state.
    pub checksum: u64,
    /// Why the referee stopped the match, if it did.
    pub ruling: Option<Ruling>,
}

/// Why a referee stops a match. One that already has a winner keeps it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ruling {
    /// The player in this seat loses.
    Against(u8, Foul),
    /// Neither was heard for as long as the budget, so the fault may be the referee's own.
    BothAway,
    /// It went on past the limit on its length.
    TooLong,
    /// The referee's program was told to stop.
    Stopped,
}

/// What loses a match. Each message follows the player's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Foul {
    #[error("was late, away or apart for more than {} s in all", BUDGET.as_secs())]
    OverBudget,
    #[error("changed an input that had already been sent")]
    Rewrote,
    #[error("sent what the protocol forbids")]
    Forbidden,
}

impl Ruling {
    /// A sentence for the players.
    pub fn explain(self, names: &[String; 2]) -> String {
        match self {
            Self::Against(seat, foul) => format!("{} {foul}.", names[usize::from(seat != 0)]),
            Self::BothAway => "The referee lost touch with both players.".to_owned(),
            Self::TooLong => "The referee's time limit ran out.".to_owned(),
            Self::Stopped => "The referee had to stop.".to_owned(),
        }
    }
}
