//! Tells one match from every other.

use super::Replay;
use super::format::{self, Header};
use crate::encoding::to_bytes;
use crate::game::Game;
use serde::{Deserialize, Serialize};
use std::fmt;

/// Names a match, and prints as 32 hexadecimal digits.
///
/// Every copy of an online match has the same one, however far it goes, and no other match has it.
/// A replay with no seed is named by its setup, players and inputs.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct MatchId([u8; 16]);

impl MatchId {
    /// `None` if the header has no seed.
    pub(super) fn of_seed(header: &Header<'_>) -> Option<Self> {
        Some(Self::of(header, 1, &header.seed?.to_le_bytes()))
    }

    /// Ids are kept elsewhere, so this never changes. The start time is left out, as each player
    /// has a clock of their own.
    fn of(header: &Header<'_>, kind: u8, rest: &[u8]) -> Self {
        let Header { game_name, rules_version, players, game, .. } = header;
        let fixed = to_bytes(&(game_name, rules_version, players, game, kind));
        let hash = blake3::Hasher::new().update(&fixed).update(rest).finalize();
        Self(*hash.as_bytes().first_chunk().expect("the hash has 32 bytes"))
    }
}

impl<G: Game> Replay<G> {
    /// Names the match that this is a copy of.
    pub fn match_id(&self) -> MatchId {
        let header = format::read_header(&self.bytes).ok().flatten();
        let (header, _) = header.expect("a replay begins with a whole header");
        // Unpacked, as two copies may hold the same inputs in other batches.
        let of_inputs = || MatchId::of(&header, 0, bytemuck::cast_slice(&self.inputs));
        MatchId::of_seed(&header).unwrap_or_else(of_inputs)
    }
}

impl fmt::Display for MatchId {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{:032x}", u128::from_be_bytes(self.0))
    }
}

impl fmt::Debug for MatchId {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "MatchId({self})")
    }
}
