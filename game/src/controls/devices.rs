//! The keyboard, the mouse and the gamepads at one moment, which may lie between two drawn frames.

use std::collections::{HashMap, HashSet};

use bevy::input::gamepad::RawGamepadEvent;
use bevy::input::keyboard::KeyboardInput;
use bevy::input::mouse::MouseButtonInput;
use bevy::prelude::*;
use slipframe_rules::QuantizedInput;

use super::pads::{Pad, Pads, Turn};
use crate::storage::{Action, Settings};

/// The share of its axis that `with_steer_axis` ignores.
const DEAD_ZONE_OF_RULES: f32 = 0.125;

/// Where a method takes a `seat`, none is one player who may use any device.
#[derive(Default)]
pub(super) struct Devices {
    keys: HashSet<KeyCode>,
    last_pressed: HashMap<KeyCode, Turn>,
    mouse: HashSet<MouseButton>,
    pads: Pads,
    turn: Turn,
}

fn keys_for(action: Action, seat: Option<usize>, of: &Settings) -> impl Iterator<Item = KeyCode> {
    let sets = [&of.left_keys, &of.right_keys].into_iter().enumerate();
    let theirs = sets.filter(move |(side, _)| seat.is_none_or(|seat| seat == *side));
    theirs.filter_map(move |(_, set)| set.get(action))
}

/// Spreads every step of steering over the travel outside the player's dead zone.
fn past_dead_zone(stick: f32, percent: u32) -> f32 {
    let dead_zone = percent as f32 / 100.0;
    let share = (stick.abs() - dead_zone) / (1.0 - dead_zone);
    if share > 0.0 { DEAD_ZONE_OF_RULES.lerp(1.0, share).copysign(stick) } else { 0.0 }
}

impl Devices {
    pub fn note_key(&mut self, event: &KeyboardInput) {
        self.turn += 1;
        if !event.state.is_pressed() {
            self.keys.remove(&event.key_code);
        } else if self.keys.insert(event.key_code) {
            self.last_pressed.insert(event.key_code, self.turn);
        }
    }

    pub fn note_mouse(&mut self, event: &MouseButtonInput) {
        match event.state.is_pressed() {
            true => self.mouse.insert(event.button),
            false => self.mouse.remove(&event.button),
        };
    }

    pub fn note_pad(&mut self, event: &RawGamepadEvent) {
        self.turn += 1;
        self.pads.note(event, self.turn);
    }

    /// Takes what Bevy holds after all of a frame's events.
    pub fn catch_up(
        &mut self,
        keys: &ButtonInput<KeyCode>,
        mouse: &ButtonInput<MouseButton>,
        pads: &[(Entity, &Gamepad)],
    ) {
        self.mouse = mouse.get_pressed().copied().collect();
        self.turn += 1;
        self.keys = keys.get_pressed().copied().collect();
        self.pads.catch_up(pads, self.turn);
    }

    /// The pad that was used last, unless a driving key has been since. Only its stick steers, so
    /// a worn one that lies on the desk cannot.
    pub fn pad_in_hand(&self, seat: Option<usize>, settings: &Settings) -> Option<&Pad> {
        let keys = Action::ALL.into_iter().flat_map(|action| keys_for(action, seat, settings));
        let last_key = keys.filter_map(|key| self.last_pressed.get(&key).copied()).max();
        let pad = self.pads.of(seat).max_by_key(|pad| pad.last_used());
        pad.filter(|pad| pad.last_used() > last_key.unwrap_or(0))
    }

    pub fn quantize(
        &self,
        previous: QuantizedInput,
        seat: Option<usize>,
        settings: &Settings,
    ) -> QuantizedInput {
        let held = |action| {
            let button_down = |button| self.pads.of(seat).any(|pad| pad.buttons.contains(&button));
            keys_for(action, seat, settings).any(|key| self.keys.contains(&key))
                || settings.gamepad.get(action).is_some_and(button_down)
                || seat != Some(1)
                    && settings.mouse.get(action).is_some_and(|it| self.mouse.contains(&it))
        };
        let stick = self.pad_in_hand(seat, settings).map_or(0.0, |pad| pad.stick);
        let steer = past_dead_zone(stick, settings.dead_zone) + f32::from(held(Action::Right))
            - f32::from(held(Action::Left));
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
