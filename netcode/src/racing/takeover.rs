//! Driving on from a frame of a replay.

use super::time_trial::{empty_seat, is_time_trial};
use slipframe_rollback::{Game, Opening, Replay, ReplayError};
use slipframe_rules::{QuantizedInput, RaceFrameRules, RaceState};
use std::sync::Arc;

/// Further from where it was in the replay, a car's recorded inputs would soon put it off the road.
const MAX_STRAY_M: f32 = 0.5;

/// A replay up to some frame, and what its cars did afterwards.
#[derive(Clone)]
pub struct Takeover {
    /// The frames that stay as they were.
    pub opening: Opening<RaceFrameRules>,
    /// A time trial, in which seat 1 is empty.
    pub is_solo: bool,
    /// For each later frame, by seat.
    later: Arc<[[QuantizedInput; 2]]>,
}

impl Takeover {
    /// After `frame` frames.
    pub fn new(replay: &Replay<RaceFrameRules>, frame: u32) -> Result<Self, ReplayError> {
        let opening = replay.opening(frame)?;
        let later = replay.inputs()[frame as usize..].into();
        Ok(Self { opening, is_solo: is_time_trial(replay), later })
    }

    /// Drives the car in `seat` as it was driven.
    pub fn recorded_driver(&self, seat: usize) -> RecordedDriver {
        let recorded = *self.opening.state();
        RecordedDriver { takeover: self.clone(), seat, recorded, has_given_up: false }
    }
}

/// Gives a car its recorded inputs, for as long as they make sense.
pub struct RecordedDriver {
    takeover: Takeover,
    seat: usize,
    /// The race as it went, kept level with the new one.
    recorded: RaceState,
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
        if self.has_given_up {
            return None;
        }
        let inputs_after =
            |state: &RaceState| later.get(state.frame().checked_sub(opening.frames())? as usize);
        while self.recorded.frame() < state.frame()
            && !self.recorded.is_over()
            && let Some(inputs) = inputs_after(&self.recorded)
        {
            self.recorded = opening.game().advance_one_frame(&self.recorded, *inputs);
        }
        let [[x, y], [then_x, then_y]] =
            [state, &self.recorded].map(|it| it.car(self.seat).position().to_num::<f32>());
        let input = (inputs_after(state).map(|both| both[self.seat])).filter(|input| {
            (x - then_x).hypot(y - then_y) <= MAX_STRAY_M && *input != QuantizedInput::RESIGN
        });
        self.has_given_up = input.is_none();
        // An outage of the race that was recorded is none of this one's.
        input.map(|input| opening.game().mark_apart(input, false).unwrap_or(input))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_recording_is_followed_to_its_end_unless_its_car_leaves_its_line() {
        let file = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/golden/v2-quarry.slip");
        let replay = Replay::<RaceFrameRules>::load(file.as_ref()).unwrap();
        let takeover = Takeover::new(&replay, 400).unwrap();
        let mut driver = takeover.recorded_driver(1);
        let driven = replay.states().skip(400).map_while(|state| driver.drive(&state));
        assert!(driven.eq(replay.inputs()[400..].iter().map(|pair| pair[1])));

        let (mut driver, mut state) = (takeover.recorded_driver(1), *takeover.opening.state());
        for _ in 0..60 {
            driver.drive(&state);
            state = replay.game().advance_one_frame(&state, [QuantizedInput::default(); 2]);
        }
        // Not even if it is back on that line.
        assert_eq!(driver.drive(&replay.states().nth(460).unwrap()), None);
    }
}
