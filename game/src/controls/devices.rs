//! The keyboard and the gamepads at one moment, which may lie between two drawn frames.

use std::collections::HashSet;
use std::ops::Range;

use bevy::input::gamepad::RawGamepadEvent;
use bevy::input::keyboard::KeyboardInput;
use bevy::prelude::*;
use slipframe_rules::QuantizedInput;

use crate::storage::{Action, Settings};

/// A trigger counts as down from this far, well before Bevy calls it pressed.
const TRIGGER_DOWN: f32 = 0.25;
/// And up again from here, so that a trembling finger is not a run of taps.
const TRIGGER_UP: f32 = 0.2;

#[derive(Default)]
pub(super) struct Devices {
    keys: HashSet<KeyCode>,
    pads: Vec<(Entity, Pad)>,
}

#[derive(Default)]
struct Pad {
    stick: f32,
    buttons: HashSet<GamepadButton>,
}

impl Pad {
    fn push(&mut self, button: GamepadButton, depth: f32) {
        if depth > TRIGGER_DOWN {
            self.buttons.insert(button);
        } else if depth < TRIGGER_UP {
            self.buttons.remove(&button);
        }
    }
}

impl Devices {
    pub fn note_key(&mut self, event: &KeyboardInput) {
        if event.state.is_pressed() {
            self.keys.insert(event.key_code);
        } else {
            self.keys.remove(&event.key_code);
        }
    }

    pub fn note_pad(&mut self, event: &RawGamepadEvent) {
        for (entity, pad) in &mut self.pads {
            match event {
                RawGamepadEvent::Button(change) if change.gamepad == *entity => {
                    pad.push(change.button, change.value);
                }
                RawGamepadEvent::Axis(change)
                    if (change.gamepad, change.axis) == (*entity, GamepadAxis::LeftStickX) =>
                {
                    pad.stick = change.value;
                }
                _ => {}
            }
        }
    }

    /// Takes what Bevy holds after all of a frame's events.
    pub fn catch_up<'a>(
        &mut self,
        keys: &ButtonInput<KeyCode>,
        pads: impl Iterator<Item = (Entity, &'a Gamepad)>,
    ) {
        self.keys = keys.get_pressed().copied().collect();
        let mut before = std::mem::take(&mut self.pads);
        for (entity, gamepad) in pads {
            let known = before.iter_mut().find(|(known, _)| *known == entity);
            let mut pad = known.map(|(_, pad)| std::mem::take(pad)).unwrap_or_default();
            pad.stick = gamepad.left_stick().x;
            for (input, depth) in gamepad.analog().all_axes_and_values() {
                if let bevy::input::gamepad::GamepadInput::Button(button) = input {
                    pad.push(*button, depth);
                }
            }
            self.pads.push((entity, pad));
        }
    }

    /// The input from the sets of keys and the gamepads whose numbers are `within` the range.
    pub fn quantize(
        &self,
        previous: QuantizedInput,
        within: Range<usize>,
        settings: &Settings,
    ) -> QuantizedInput {
        let key_sets = [&settings.left_keys, &settings.right_keys];
        let key_sets = || key_sets.iter().skip(within.start).take(within.len());
        let pads = || self.pads.iter().skip(within.start).take(within.len()).map(|(_, pad)| pad);
        let held = |action| {
            let button_down = |button| pads().any(|pad| pad.buttons.contains(&button));
            key_sets().filter_map(|set| set.get(action)).any(|key| self.keys.contains(&key))
                || settings.gamepad.get(action).is_some_and(button_down)
        };
        let stick: f32 = pads().map(|pad| pad.stick).sum();
        let steer = stick + f32::from(held(Action::Right)) - f32::from(held(Action::Left));
        previous
            .with_steer_axis((steer * f32::from(i16::MAX)) as i16)
            .with_throttle(held(Action::Accelerate))
            .with_brake(held(Action::Brake))
            .with_handbrake(held(Action::Handbrake))
            .with_boost(held(Action::Boost))
            .with_fire(held(Action::Fire))
            .with_respawn(held(Action::Respawn))
    }
}
