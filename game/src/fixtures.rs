//! Races for the tests.

use bevy::input::ButtonState;
use bevy::input::keyboard::{Key, KeyboardInput};
use bevy::prelude::{Entity, KeyCode};
use slipframe_rollback::{LocalMatch, MatchResult, Recording};
use slipframe_rules::{
    Bot, BotLevel, QuantizedInput, RaceFrameRules, RaceOptions, RaceState, Track, Tuning,
};

pub fn rules_for(track: &str, laps: u8, weapons: bool) -> RaceFrameRules {
    let options = RaceOptions { laps, weapons, ..RaceOptions::default() };
    RaceFrameRules::new(Track::built_in(track).unwrap(), Tuning::standard(), options).unwrap()
}

/// Every state of a race between two bots, and the inputs that lead from each to the next.
pub fn bot_race(rules: &RaceFrameRules, seed: u64) -> (Vec<RaceState>, Vec<[QuantizedInput; 2]>) {
    let mut bots = [0, 1].map(|seat| Bot::new(rules, seat, BotLevel::Hard, seed));
    let (mut states, mut inputs) = (vec![rules.initial_state()], Vec::new());
    while let Some(state) = states.last().filter(|state| !state.is_over()) {
        let frame = bots.each_mut().map(|bot| bot.drive(state));
        inputs.push(frame);
        states.push(rules.advance_one_frame(state, frame));
    }
    (states, inputs)
}

pub fn bot_result(rules: &RaceFrameRules, level: BotLevel) -> MatchResult<RaceFrameRules> {
    let mut bots = [0, 1].map(|seat| Bot::new(rules, seat, level, 1));
    let mut race = LocalMatch::new(rules.clone(), Default::default(), &Recording::Off);
    while !race.is_over() {
        race.advance(bots.each_mut().map(|bot| bot.drive(race.state())));
    }
    race.finish()
}

pub fn key_down(key_code: KeyCode, typed: &str) -> KeyboardInput {
    KeyboardInput {
        key_code,
        logical_key: Key::Character(typed.into()),
        state: ButtonState::Pressed,
        text: Some(typed.into()),
        repeat: false,
        window: Entity::PLACEHOLDER,
    }
}
