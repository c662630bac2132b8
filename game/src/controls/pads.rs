//! The gamepads that are plugged in, and which seat of a split screen each has.

use std::collections::HashSet;

use bevy::input::gamepad::{GamepadInput, RawGamepadEvent};
use bevy::prelude::*;

/// A trigger counts as down from this far, well before Bevy calls it pressed.
const TRIGGER_DOWN: f32 = 0.25;
/// And up again from here, so that a trembling finger is not a run of taps.
const TRIGGER_UP: f32 = 0.2;
/// Further from the middle than a worn stick rests.
const DELIBERATE_PUSH: f32 = 0.55;

/// Orders presses of keys and pads. Zero is never.
pub(super) type Turn = u64;

pub(super) struct Pad {
    pub entity: Entity,
    pub stick: f32,
    pub buttons: HashSet<GamepadButton>,
    last_used: Turn,
}

impl Pad {
    /// A stick that is held over is in use all the while.
    pub fn last_used(&self) -> Turn {
        if self.stick.abs() > DELIBERATE_PUSH { Turn::MAX } else { self.last_used }
    }

    fn push_button(&mut self, button: GamepadButton, depth: f32, now: Turn) {
        if depth > TRIGGER_DOWN && self.buttons.insert(button) {
            self.last_used = now;
        } else if depth < TRIGGER_UP {
            self.buttons.remove(&button);
        }
    }

    fn push_stick(&mut self, position: f32, now: Turn) {
        if self.stick.abs() > DELIBERATE_PUSH {
            self.last_used = now;
        }
        self.stick = position;
    }
}

#[derive(Default)]
pub(super) struct Pads {
    plugged: Vec<Pad>,
    /// A seat remembers a pad that is unplugged, until another takes it.
    seats: [Option<Entity>; 2],
}

impl Pads {
    /// The pad of one seat, or with none, every pad.
    pub fn of(&self, seat: Option<usize>) -> impl Iterator<Item = &Pad> {
        let is_theirs = move |pad: &&Pad| seat.is_none_or(|it| self.seats[it] == Some(pad.entity));
        self.plugged.iter().filter(is_theirs)
    }

    pub fn note(&mut self, event: &RawGamepadEvent, now: Turn) {
        let pad = |entity| self.plugged.iter().position(|pad| pad.entity == entity);
        match event {
            RawGamepadEvent::Button(change) => {
                let Some(index) = pad(change.gamepad) else { return };
                self.plugged[index].push_button(change.button, change.value, now);
                if change.value > TRIGGER_DOWN {
                    self.offer_seat(change.gamepad);
                }
            }
            RawGamepadEvent::Axis(change) if change.axis == GamepadAxis::LeftStickX => {
                let Some(index) = pad(change.gamepad) else { return };
                self.plugged[index].push_stick(change.value, now);
            }
            _ => {}
        }
    }

    /// Takes what Bevy holds after all of a frame's events.
    pub fn catch_up(&mut self, gamepads: &[(Entity, &Gamepad)], now: Turn) {
        self.plugged.retain(|pad| gamepads.iter().any(|(entity, _)| *entity == pad.entity));
        let is_new = |entity: &Entity| self.plugged.iter().all(|pad| pad.entity != *entity);
        let arrivals: Vec<_> = gamepads.iter().map(|(entity, _)| *entity).filter(is_new).collect();
        let fresh = |&entity| Pad { entity, stick: 0.0, buttons: HashSet::new(), last_used: 0 };
        self.plugged.extend(arrivals.iter().map(fresh));
        arrivals.into_iter().for_each(|entity| self.offer_seat(entity));
        for (entity, gamepad) in gamepads {
            let pad = self.plugged.iter_mut().find(|pad| pad.entity == *entity);
            let pad = pad.expect("it has just been added");
            pad.push_stick(gamepad.left_stick().x, now);
            for (input, depth) in gamepad.analog().all_axes_and_values() {
                if let GamepadInput::Button(button) = input {
                    pad.push_button(*button, depth, now);
                }
            }
        }
    }

    fn offer_seat(&mut self, entity: Entity) {
        if !self.seats.contains(&Some(entity))
            && let Some(seat) = (0..2).find(|seat| self.of(Some(*seat)).next().is_none())
        {
            self.seats[seat] = Some(entity);
        }
    }
}
