//! A driver that sees the state and presses the same controls as a player.

mod aids;
mod driver;
mod level;
mod line;
mod passage;
mod stand_in;
mod tactics;

use std::collections::VecDeque;

pub use self::aids::{Aids, Assistant};
use self::driver::Driver;
pub use self::level::BotLevel;
use self::tactics::Tactics;
use crate::car::PlayerStatus;
use crate::input::QuantizedInput;
use crate::math::Vec2;
use crate::rules::RaceFrameRules;
use crate::state::{RacePhase, RaceState};
use crate::track::Track;

/// A bot keeps each input this long, so it is no harder on rollback than a human.
const HOLD_FRAMES: u32 = 6;
/// It decides for the moment when the wheel will have answered.
const REACTION_FRAMES: u32 = 4;
const MAX_DELAY_FRAMES: u32 = 128;

/// The solo opponent, and the driver of the tests. The same seed and states give the same inputs.
#[derive(Clone, Debug)]
pub struct Bot {
    rules: RaceFrameRules,
    seat: usize,
    delay_frames: u32,
    driver: Driver,
    /// Recent inputs and the frames on which they were chosen, oldest first.
    chosen: VecDeque<(u32, QuantizedInput)>,
}

impl Bot {
    /// A bot for seat 0 or 1. It plans its line here, in time proportional to the track's length.
    pub fn new(rules: &RaceFrameRules, seat: usize, level: BotLevel, seed: u64) -> Self {
        assert!(seat < 2, "a race has seats 0 and 1");
        let driver =
            Driver::new(rules, seat, level, seed.wrapping_mul(2).wrapping_add(seat as u64));
        Self { rules: rules.clone(), seat, delay_frames: 0, driver, chosen: VecDeque::new() }
    }

    /// The line that a bot follows: a point on each of the track's gates. It is planned on each call.
    pub fn line(track: &Track) -> Vec<Vec2> {
        line::route(track).0
    }

    /// Tells the bot that each input takes effect `frames` after the state that it answers.
    #[must_use]
    pub fn with_delay(mut self, frames: u32) -> Self {
        self.delay_frames = frames.min(MAX_DELAY_FRAMES);
        self
    }

    /// The input for this state. States may repeat or jump, as predictions do.
    pub fn drive(&mut self, state: &RaceState) -> QuantizedInput {
        let frame = state.frame();
        self.chosen.retain(|&(chosen_on, _)| chosen_on <= frame);
        match self.chosen.back() {
            Some(&(chosen_on, input)) if frame - chosen_on < HOLD_FRAMES => return input,
            _ => {}
        }
        let future = self.look_ahead(state);
        let (car, rival) = (future.car(self.seat), future.car(1 - self.seat));
        let input = if future.phase() == RacePhase::Racing && car.status() == PlayerStatus::Racing {
            let tactics = Tactics::of(&self.rules, &future, self.seat);
            self.driver.decide(&self.rules, [car, rival], tactics, self.chosen_by(frame))
        } else {
            // Looking ahead may show a finish that has not happened yet.
            QuantizedInput::default().with_throttle(state.car(self.seat).finish_ms().is_none())
        };
        if self.chosen.len() as u32 > MAX_DELAY_FRAMES / HOLD_FRAMES + 1 {
            self.chosen.pop_front();
        }
        self.chosen.push_back((frame, input));
        input
    }

    fn chosen_by(&self, frame: u32) -> QuantizedInput {
        let latest = self.chosen.iter().rev().find(|&&(chosen_on, _)| chosen_on <= frame);
        latest.map(|&(_, input)| input).unwrap_or_default()
    }

    /// Plays out the inputs that are still on their way. The rival is taken to carry on as it is.
    fn look_ahead(&self, state: &RaceState) -> RaceState {
        let rival = state.car(1 - self.seat);
        let steer = rival.steering().times(QuantizedInput::MAX_STEER.into()) as i8;
        let mut inputs = [QuantizedInput::default()
            .with_steer(steer)
            .with_throttle(rival.is_accelerating())
            .with_brake(rival.is_braking()); 2];
        (0..self.delay_frames + REACTION_FRAMES).fold(*state, |future, _| {
            inputs[self.seat] = self.chosen_by(future.frame().saturating_sub(self.delay_frames));
            self.rules.advance_one_frame(&future, inputs)
        })
    }
}
