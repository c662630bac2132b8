//! Deals a player's moves out to the race's frames, so that the shortest tap gets one.

use std::collections::VecDeque;

use slipframe_rules::{Aids, Assistant, QuantizedInput as Input, RaceFrameRules, RaceState};

/// Three taps. A control that is worked faster than the frames come would otherwise lag for ever.
const MAX_WAITING: usize = 6;

/// How to read and to set each control.
const CONTROLS: [(fn(Input) -> i8, fn(Input, i8) -> Input); 7] = [
    (Input::steer, Input::with_steer),
    (|input| input.throttle().into(), |input, down| input.with_throttle(down != 0)),
    (|input| input.brake().into(), |input, down| input.with_brake(down != 0)),
    (|input| input.handbrake().into(), |input, down| input.with_handbrake(down != 0)),
    (|input| input.boost().into(), |input, down| input.with_boost(down != 0)),
    (|input| input.fire().into(), |input, down| input.with_fire(down != 0)),
    (|input| input.respawn().into(), |input, down| input.with_respawn(down != 0)),
];

/// Each control waits in a line of its own, so a tap on one never delays another.
#[derive(Clone)]
pub struct InputQueue {
    controls: [Control; CONTROLS.len()],
    pub assistant: Assistant,
}

impl Default for InputQueue {
    fn default() -> Self {
        Self {
            controls: Default::default(),
            assistant: Assistant::new(Aids::default(), rand::random()),
        }
    }
}

#[derive(Clone, Default)]
struct Control {
    dealt: i8,
    /// The positions at which it turned back, and then the newest.
    waiting: VecDeque<i8>,
}

impl Control {
    fn push(&mut self, position: i8) {
        let mut newest_first = self.waiting.iter().rev().copied().chain([self.dealt]);
        let (last, before) = (newest_first.next().unwrap_or_default(), newest_first.next());
        if position == last {
            return;
        }
        if before.is_some_and(|before| (before < last) == (last < position)) {
            self.waiting.pop_back();
        }
        self.waiting.push_back(position);
        if self.waiting.len() > MAX_WAITING {
            self.waiting.drain(..2);
        }
    }
}

impl InputQueue {
    pub fn push(&mut self, input: Input) {
        self.controls
            .iter_mut()
            .zip(CONTROLS)
            .for_each(|(control, (read, _))| control.push(read(input)));
    }

    /// The input of the car in `seat` for the frame after `state`, with the player's aids.
    pub fn deal_for(&mut self, rules: &RaceFrameRules, state: &RaceState, seat: usize) -> Input {
        let own = self.deal();
        self.assistant.assist(rules, state, seat, own)
    }

    fn deal(&mut self) -> Input {
        self.controls.iter_mut().zip(CONTROLS).fold(
            Input::default(),
            |input, (control, (_, set))| {
                control.dealt = control.waiting.pop_front().unwrap_or(control.dealt);
                set(input, control.dealt)
            },
        )
    }

    /// Keeps only what is held now: the taps that worked a menu are not for the car.
    pub fn forget_taps(&mut self) {
        for control in &mut self.controls {
            control.dealt = control.waiting.drain(..).next_back().unwrap_or(control.dealt);
        }
    }
}

impl Extend<Input> for InputQueue {
    fn extend<I: IntoIterator<Item = Input>>(&mut self, inputs: I) {
        inputs.into_iter().for_each(|input| self.push(input));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn dealt(moves: impl IntoIterator<Item = Input>, frames: usize) -> Vec<Input> {
        let mut queue = InputQueue::default();
        queue.extend(moves);
        (0..frames).map(|_| queue.deal()).collect()
    }

    fn steering(steps: &[i8]) -> Vec<Input> {
        steps.iter().map(|step| Input::default().with_steer(*step)).collect()
    }

    #[test]
    fn a_sweep_of_the_stick_arrives_at_once_and_a_flick_keeps_its_peak() {
        assert_eq!(dealt(steering(&[1, 3, 5, 7]), 2), steering(&[7, 7]));
        assert_eq!(dealt(steering(&[2, 6, 3, 0, -4, 0]), 4), steering(&[6, -4, 0, 0]));
    }

    #[test]
    fn taps_on_one_control_do_not_delay_another() {
        let (idle, fire) = (Input::default(), Input::default().with_fire(true));
        let brake = idle.with_brake(true);
        let both = fire.with_brake(true);
        assert_eq!(dealt([fire, idle, fire, idle, brake], 4), [both, brake, both, brake]);
    }

    #[test]
    fn a_chattering_button_falls_only_a_few_frames_behind() {
        let chatter = (0..=1000).map(|edge| Input::default().with_boost(edge % 2 == 0));
        assert!(dealt(chatter, 20)[MAX_WAITING - 1..].iter().all(|input| input.boost()));
    }
}
