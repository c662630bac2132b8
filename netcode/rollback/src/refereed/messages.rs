//! What the referee tells a player at the start of a match, and at its end.

use super::timekeeper::{SILENCE_LIMIT, WITHHOLDING_LIMIT};
use crate::encoding::{pack_inputs, unpack_inputs};
use crate::game::Outcome;
use crate::link::RejoinAnswer;
use bytemuck::Pod;
use serde::{Deserialize, Serialize};
use slipframe_message::{Message, message};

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
    /// As this was sent, the time since the first inputs were due. It is negative before.
    pub clock_ms: i32,
}

/// In place of a [`Start`], for a player whose program has crashed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rejoined {
    pub(super) answer: RejoinAnswer,
    pub(super) clock_ms: i32,
}

/// The verdict, with all that the receiver may still lack of the match.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ending {
    /// The same for both players.
    pub verdict: Verdict,
    /// The other player's inputs, from this frame on.
    first: u32,
    count: u16,
    packed: Vec<u8>,
}

impl Ending {
    pub(super) fn new<I: Pod>(verdict: Verdict, first: u32, inputs: &[I]) -> Self {
        let inputs = &inputs[..inputs.len().min(u16::MAX.into())];
        Self { verdict, first, count: inputs.len() as u16, packed: pack_inputs(inputs) }
    }

    /// Those that follow the `held` ones. `None` if they do not, or cannot be read.
    pub(super) fn inputs_after<I: Pod>(&self, held: u32) -> Option<Vec<I>> {
        let inputs = unpack_inputs(&self.packed, self.count)?;
        inputs.get(held.checked_sub(self.first)? as usize..).map(<[I]>::to_vec)
    }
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
    /// By seat: late or apart for more than the [budget](super::BUDGET). That decides nothing here.
    pub over_budget: [bool; 2],
}

/// Why a referee stops a match. One that already has a winner keeps it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ruling {
    /// The player in this seat loses.
    Against(u8, Foul),
    /// Neither was heard for too long, so the fault may be the referee's own.
    BothAway,
    /// It went on past the limit on its length.
    TooLong,
    /// The referee's program was told to stop.
    Stopped,
}

/// What loses a match.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Foul {
    Silent,
    Withheld,
    Rewrote,
    Forbidden,
    Banned,
}

impl Foul {
    fn by(self, name: &str) -> Message {
        match self {
            Self::Silent => message!(
                "ruling-silent",
                "{name} was not heard from for {seconds} s.",
                name,
                seconds = SILENCE_LIMIT.as_secs()
            ),
            Self::Withheld => message!(
                "ruling-withheld",
                "{name} held inputs back for {seconds} s.",
                name,
                seconds = WITHHOLDING_LIMIT.as_secs()
            ),
            Self::Rewrote => message!(
                "ruling-rewrote",
                "{name} changed an input that had already been sent.",
                name
            ),
            Self::Forbidden => {
                message!("ruling-forbidden", "{name} sent what the protocol forbids.", name)
            }
            Self::Banned => message!("ruling-banned", "{name} was banned.", name),
        }
    }
}

impl Ruling {
    /// A sentence for the players.
    pub fn explain(self, names: &[String; 2]) -> Message {
        match self {
            Self::Against(seat, foul) => foul.by(&names[usize::from(seat != 0)]),
            Self::BothAway => {
                message!("ruling-both-away", "The referee lost touch with both players.")
            }
            Self::TooLong => message!("ruling-too-long", "The referee's time limit ran out."),
            Self::Stopped => message!("ruling-stopped", "The referee had to stop."),
        }
    }
}
