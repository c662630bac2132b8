//! A tiny game for the crate's own tests.

use crate::{Game, LocalMatch, MatchResult, Outcome, Recording};
use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

#[cfg(test)]
pub fn seeded() -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// Stirs each player's inputs into a total, so that any wrong or misplaced input shows.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Mixer {
    pub frames: u32,
    /// Stands in for a large setup.
    pub ballast: Vec<u8>,
    pub can_play_apart: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable, Serialize)]
#[repr(C)]
pub struct Mix {
    pub frame: u32,
    pub totals: [u32; 2],
    pub resigned: [u16; 2],
}

thread_local! {
    pub static FRAMES_SIMULATED: std::cell::Cell<u32> = const { std::cell::Cell::new(0) };
    /// Counts those after the end too.
    pub static ADVANCES: std::cell::Cell<u32> = const { std::cell::Cell::new(0) };
    /// Breaks the game: on this frame it adds this to a total, as a bug that depends on the machine would.
    pub static QUIRK: std::cell::Cell<(u32, u32)> = const { std::cell::Cell::new((0, 0)) };
}

impl Mixer {
    pub const APART: u16 = 1 << 15;
    /// Makes an input keep its mark, as a changed program would.
    pub const CHEAT: u16 = 1 << 14;

    pub fn lasting(frames: u32) -> Self {
        Self { frames, ballast: Vec::new(), can_play_apart: false }
    }

    /// An input that changes every few frames, and is never a resignation.
    pub fn input(seat: usize, frame: u32) -> u16 {
        ((frame / (5 + seat as u32 * 2)).wrapping_mul(40_503) % 1000) as u16
    }

    pub fn play(
        &self,
        recording: &Recording,
        inputs: impl Fn(usize, u32) -> u16,
    ) -> MatchResult<Self> {
        let mut local = LocalMatch::new(self.clone(), ["A", "B"].map(String::from), recording);
        while !local.is_over() {
            local.advance([0, 1].map(|seat| inputs(seat, local.frame())));
        }
        local.finish()
    }
}

impl Game for Mixer {
    const NAME: &'static str = "Mixer";
    const VERSION: u16 = 1;
    const RESIGN: u16 = u16::MAX;

    type State = Mix;
    type Input = u16;

    fn start(&self) -> Mix {
        Mix::zeroed()
    }

    fn advance(&self, mix: &Mix, inputs: [u16; 2]) -> Mix {
        ADVANCES.set(ADVANCES.get() + 1);
        if self.outcome(mix).is_some() {
            return *mix;
        }
        FRAMES_SIMULATED.set(FRAMES_SIMULATED.get() + 1);
        let (frame, (quirky_frame, quirk)) = (mix.frame + 1, QUIRK.get());
        let mut totals =
            [0, 1].map(|seat| mix.totals[seat].wrapping_mul(31).wrapping_add(inputs[seat].into()));
        totals[1] = totals[1].wrapping_add(if frame == quirky_frame { quirk } else { 0 });
        Mix { frame, totals, resigned: inputs.map(|input| u16::from(input == Self::RESIGN)) }
    }

    fn outcome(&self, mix: &Mix) -> Option<Outcome> {
        match mix.resigned {
            _ if mix.frame >= self.frames => {
                Some(Outcome::Finished { winner: Some(usize::from(mix.totals[1] > mix.totals[0])) })
            }
            [0, 0] => None,
            [0, _] => Some(Outcome::Forfeit { winner: 0 }),
            [_, 0] => Some(Outcome::Forfeit { winner: 1 }),
            _ => Some(Outcome::Abandoned),
        }
    }

    fn mark_apart(&self, input: u16, apart: bool) -> Option<u16> {
        let apart = apart || input & Self::CHEAT != 0;
        self.can_play_apart.then_some(if apart {
            input | Self::APART
        } else {
            input & !Self::APART
        })
    }

    fn validate(&self, mix: &Mix) -> Result<(), String> {
        (mix.frame <= self.frames)
            .then_some(())
            .ok_or_else(|| "it is past the last frame".to_owned())
    }
}
