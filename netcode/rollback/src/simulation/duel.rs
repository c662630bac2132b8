//! A game with a state and an input of any size.

use crate::{Game, Outcome};
use bytemuck::Pod;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use std::marker::PhantomData;

// serde stops at arrays of 32.
type Page = [[u32; 32]; 32];
pub type Bytes16 = [u32; 4];
pub type Kilobytes49 = [Page; 12];
pub type Megabyte = [[Page; 32]; 8];

/// The state's words are the frame, who resigned, and then totals that the inputs are stirred into.
/// An input is `STICKS` times eight bytes.
#[derive(Clone, Serialize, Deserialize)]
#[serde(bound = "")]
pub struct Duel<State, const STICKS: usize> {
    frames: u32,
    pub can_play_apart: bool,
    state: PhantomData<State>,
}

impl<State: Pod, const STICKS: usize> Duel<State, STICKS> {
    pub fn lasting(frames: u32) -> Self {
        Self { frames, can_play_apart: false, state: PhantomData }
    }

    pub fn frame(state: &State) -> u32 {
        words(state)[0]
    }

    /// Every byte changes on every frame, so that nothing packs.
    pub fn restless(seat: usize, state: &State) -> [[u8; 8]; STICKS] {
        [[(Self::frame(state) % 100) as u8 + 100 * seat as u8 + 1; 8]; STICKS]
    }

    /// Flips a bit in every total, on one frame.
    pub fn corrupt(state: &mut State, frame: u32) {
        if Self::frame(state) == frame {
            words_mut(state)[2..].iter_mut().for_each(|total| *total ^= 1);
        }
    }
}

fn words<State: Pod>(state: &State) -> &[u32] {
    bytemuck::cast_slice(std::slice::from_ref(state))
}

fn words_mut<State: Pod>(state: &mut State) -> &mut [u32] {
    bytemuck::cast_slice_mut(std::slice::from_mut(state))
}

impl<State, const STICKS: usize> Game for Duel<State, STICKS>
where
    State: Pod + Serialize + Send + Sync,
    [[u8; 8]; STICKS]: Default + Serialize + DeserializeOwned,
{
    const NAME: &'static str = "Duel";
    const VERSION: u16 = 1;
    const RESIGN: Self::Input = [[u8::MAX; 8]; STICKS];

    type State = State;
    type Input = [[u8; 8]; STICKS];

    fn start(&self) -> State {
        State::zeroed()
    }

    fn advance(&self, state: &State, inputs: [Self::Input; 2]) -> State {
        let mut next = *state;
        if self.outcome(state).is_none() {
            let (head, totals) = words_mut(&mut next).split_at_mut(2);
            head[0] += 1;
            head[1] = inputs
                .iter()
                .position(|input| *input == Self::RESIGN)
                .map_or(0, |seat| seat as u32 + 1);
            let total = &mut totals[head[0] as usize % totals.len()];
            for &byte in inputs.as_flattened().as_flattened() {
                *total = total.wrapping_mul(31).wrapping_add(byte.into());
            }
        }
        next
    }

    fn outcome(&self, state: &State) -> Option<Outcome> {
        match words(state)[1] {
            0 => (Self::frame(state) >= self.frames).then_some(Outcome::Finished { winner: None }),
            resigned => Some(Outcome::Forfeit { winner: usize::from(resigned == 1) }),
        }
    }

    fn mark_apart(&self, mut input: Self::Input, apart: bool) -> Option<Self::Input> {
        input[0][0] = apart.into();
        self.can_play_apart.then_some(input)
    }

    fn validate(&self, _: &State) -> Result<(), String> {
        Ok(())
    }
}
