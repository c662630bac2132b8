//! Driving on from a frame of a replay.

use super::time_trial::{empty_seat, is_time_trial};
use slipframe_rollback::{Game, Opening, Replay, ReplayError};
use slipframe_rules::{QuantizedInput, RaceFrameRules, RaceState};
use std::sync::Arc;

/// Further from where it was in the replay, a car's recorded inputs would soon put it off the road.
const MAX_STRAY_M: f32 = 0.5;

/// Where a car was, and what it then did.
type Move = ([f32; 2], QuantizedInput);

/// A replay up to some frame, and what its cars did afterwards.
#[derive(Clone)]
pub struct Takeover {
    /// The frames that stay as they were.
    pub opening: Opening<RaceFrameRules>,
    /// A time trial, in which seat 1 is empty.
    pub is_solo: bool,
    /// For each later frame, by seat.
    later: Arc<[[Move; 2]]>,
}

impl Takeover {
    /// After `frame` frames.
    pub fn new(replay: &Replay<RaceFrameRules>, frame: u32) -> Result<Self, ReplayError> {
        let opening = replay.opening(frame)?;
        let frames = replay.states().zip(replay.inputs()).skip(frame as usize);
        let later = frames.map(|(state, inputs)| {
            [0, 1].map(|seat| (state.car(seat).position().to_num(), inputs[seat]))
        });
        Ok(Self { opening, is_solo: is_time_trial(replay), later: later.collect() })
    }

    /// Drives the car in `seat` as it was driven.
    pub fn recorded_driver(&self, seat: usize) -> RecordedDriver {
        RecordedDriver { takeover: self.clone(), seat, has_given_up: false }
    }
}

/// Gives a car its recorded inputs, for as long as they make sense.
pub struct RecordedDriver {
    takeover: Takeover,
    seat: usize,
    has_given_up: bool,
}

impl RecordedDriver {
    /// The input for the frame after `state`. It is `None` for good once the car has been pushed off
    /// its recorded way, or its recording has ended or resigns. A bot should then drive.
    pub fn drive(&mut self, state: &RaceState) -> Option<QuantizedInput> {
        let Takeover { opening, is_solo, later } = &self.takeover;
        if *is_solo && self.seat == 1 {
            return Some(empty_seat(state));
        }
        let [x, y] = state.car(self.seat).position().to_num::<f32>();
        let frame =
            state.frame().checked_sub(opening.frames()).and_then(|it| later.get(it as usize));
        let input = (frame.map(|both| both[self.seat]))
            .filter(|([then_x, then_y], _)| (x - then_x).hypot(y - then_y) <= MAX_STRAY_M)
            .map(|(_, input)| input)
            .filter(|input| *input != QuantizedInput::RESIGN && !self.has_given_up);
        self.has_given_up = input.is_none();
        // An outage of the race that was recorded is none of this one's.
        input.map(|input| opening.game().mark_apart(input, false).unwrap_or(input))
    }
}
