//! Simulates the frame that is under way, for the picture only, so that it shows the newest input.
//!
//! The session's thread plays a frame when it falls due. Drawing only those would show every key
//! a frame late.

use std::collections::VecDeque;

use slipframe_netcode::{Game, MAX_INPUT_DELAY, RaceView};
use slipframe_rules::{QuantizedInput, RaceFrameRules, RaceState};

use crate::controls::InputQueue;

/// What is known of the inputs for the frames to come.
#[derive(Clone, Default)]
pub struct ComingInputs {
    /// The player's moves that no frame has read yet.
    pub queue: InputQueue,
    /// The latest that were read, each with the frame on which it was. The input delay holds them.
    read: VecDeque<(u32, QuantizedInput)>,
    /// Both players' on the last confirmed frame. The netcode expects the other's to stay so.
    pub confirmed: [QuantizedInput; 2],
}

impl ComingInputs {
    pub fn read_on(&mut self, frame: u32) -> QuantizedInput {
        let input = self.queue.deal();
        if self.read.len() > usize::from(MAX_INPUT_DELAY) {
            self.read.pop_front();
        }
        self.read.push_back((frame, input));
        input
    }

    pub fn rest_between_races(&mut self) {
        self.queue.forget_taps();
        self.read.clear();
        self.confirmed = Default::default();
    }

    /// The state after `state`, which is the race's newest or the last that this gave.
    pub fn advance(&mut self, race: &RaceView<RaceFrameRules>, state: &RaceState) -> RaceState {
        let read_on = state.frame().checked_sub(race.input_delay.into());
        let mut inputs = self.confirmed;
        inputs[race.seat] = match self.read.iter().find(|(frame, _)| Some(*frame) == read_on) {
            Some((_, input)) => *input,
            None if read_on >= Some(race.frame) => self.queue.deal(),
            None => QuantizedInput::default(),
        };
        if state.is_apart() {
            race.game.advance_apart(state, race.seat, inputs[race.seat])
        } else {
            race.game.advance_one_frame(state, inputs)
        }
    }
}
