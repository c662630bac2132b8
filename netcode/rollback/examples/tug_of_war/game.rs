//! The rules: two players pull on a rope, and tire.
//!
//! Version 2 added the builds and the gusts. Replays of version 1 still play.

use bytemuck::{Pod, Zeroable, bytes_of};
use serde::{Deserialize, Serialize};
use slipframe_rollback::{Game, MatchTerms, Outcome, decode, encode};

pub const REST: u8 = 0;
pub const PULL: u8 = 1;
const FULL_STAMINA: i32 = 60;
/// Version 1 had the state's fields up to `gave_up`.
const V1_STATE_BYTES: usize = std::mem::offset_of!(Rope, version);

/// Each player's own choice in the lobby.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Build {
    #[default]
    Even,
    /// Pulls harder, and recovers more slowly.
    Heavy,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct TugOfWar {
    version: u16,
    /// The host's choice.
    winning_line: u16,
    pub builds: [Build; 2],
    seed: u32,
}

#[derive(Clone, Copy, Pod, Zeroable, Serialize)]
#[repr(C)]
pub struct Rope {
    pub frame: u32,
    /// Towards seat 0.
    pub offset: i32,
    pub stamina: [i32; 2],
    gave_up: [u32; 2],
    /// Here because `checksum` sees only the state.
    version: u32,
    random: u32,
}

impl TugOfWar {
    pub fn new(winning_line: u16) -> Self {
        Self { version: Self::VERSION, winning_line, builds: Default::default(), seed: 0 }
    }
}

impl Rope {
    fn stored(&self) -> &[u8] {
        if self.version == 1 { &bytes_of(self)[..V1_STATE_BYTES] } else { bytes_of(self) }
    }
}

impl Game for TugOfWar {
    const NAME: &'static str = "Tug of war";
    const VERSION: u16 = 2;
    const OLDEST_VERSION: u16 = 1;
    const RESIGN: u8 = u8::MAX;

    type State = Rope;
    type Input = u8;

    fn start(&self) -> Rope {
        let (version, random) = (self.version.into(), self.seed);
        Rope { stamina: [FULL_STAMINA; 2], version, random, ..Rope::zeroed() }
    }

    fn advance(&self, rope: &Rope, inputs: [u8; 2]) -> Rope {
        let mut next = Rope { frame: rope.frame.wrapping_add(1), ..*rope };
        for (seat, direction) in [(0, 1), (1, -1)] {
            let (bonus, recovery) =
                if self.builds[seat] == Build::Heavy { (10, 1) } else { (0, 2) };
            let pulls = inputs[seat] == PULL;
            next.offset += if pulls { direction * (rope.stamina[seat] + bonus) } else { 0 };
            next.stamina[seat] =
                (rope.stamina[seat] + if pulls { -1 } else { recovery }).clamp(0, FULL_STAMINA);
            next.gave_up[seat] |= u32::from(inputs[seat] == Self::RESIGN);
        }
        if self.version >= 2 {
            next.random = rope.random.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            next.offset += ((next.random >> 16) % 7) as i32 - 3;
        }
        if self.outcome(rope).is_some() { *rope } else { next }
    }

    fn outcome(&self, rope: &Rope) -> Option<Outcome> {
        let over_the_line = rope.offset.unsigned_abs() >= u32::from(self.winning_line);
        match rope.gave_up {
            [0, 0] => over_the_line
                .then_some(Outcome::Finished { winner: Some(usize::from(rope.offset < 0)) }),
            [0, _] => Some(Outcome::Forfeit { winner: 0 }),
            [_, 0] => Some(Outcome::Forfeit { winner: 1 }),
            _ => Some(Outcome::Abandoned),
        }
    }

    fn validate(&self, rope: &Rope) -> Result<(), String> {
        let is_possible = rope.version == u32::from(self.version)
            && rope.offset.unsigned_abs() < 1 << 20
            && rope.stamina.iter().all(|left| (0..=FULL_STAMINA).contains(left));
        is_possible.then_some(()).ok_or_else(|| "the rope or a stamina is out of range".to_owned())
    }

    fn for_match(&self, terms: &MatchTerms) -> Result<Self, String> {
        let builds = [decode(&terms.choices[0])?, decode(&terms.choices[1])?];
        Ok(Self { builds, seed: terms.seed as u32, ..Self::new(self.winning_line) })
    }

    fn checksum(rope: &Rope) -> u64 {
        xxhash_rust::xxh3::xxh3_64(rope.stored())
    }

    fn version(&self) -> u16 {
        self.version
    }

    fn write_setup(&self) -> Result<Vec<u8>, String> {
        if self.version == 1 { encode(&self.winning_line) } else { encode(self) }
    }

    fn read_setup(version: u16, bytes: &[u8]) -> Result<Self, String> {
        if version == 1 { Ok(Self { version, ..Self::new(decode(bytes)?) }) } else { decode(bytes) }
    }

    fn write_state(&self, rope: &Rope) -> Vec<u8> {
        rope.stored().to_vec()
    }

    fn read_state(&self, bytes: &[u8]) -> Option<Rope> {
        let mut rope = self.start();
        (bytes.len() == rope.stored().len()).then(|| {
            bytemuck::bytes_of_mut(&mut rope)[..bytes.len()].copy_from_slice(bytes);
            rope
        })
    }
}
