//! A world's state and a player's input, from the other peer or a file. The game has no system that
//! can panic, so any panic is the plugin's.

#![no_main]

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use slipframe_bevy::prelude::*;
use slipframe_bevy::rollback::Game;
use std::sync::LazyLock;

#[derive(Component, Clone, Serialize, Deserialize)]
struct Aim(#[entities] Vec<Entity>, String);

#[derive(Resource, Clone, Serialize, Deserialize)]
struct Anything;

impl BevyGame for Anything {
    const NAME: &'static str = "Anything";
    const VERSION: u16 = 1;
    type Config = GgrsConfig<(bool, Option<i8>)>;

    fn build(app: &mut App) {
        app.rollback_component_with_clone::<Aim>().rollback_resource_with_clone::<Self>();
    }
}

static SETUP: LazyLock<Setup<Anything>> = LazyLock::new(|| Setup::new(Anything));

/// Each column's length has one byte here, as the fuzzer would seldom find four that fit.
fn with_whole_lengths(mut short: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    while let Some((&length, rest)) = short.split_first() {
        let (part, rest) = rest.split_at(rest.len().min(length.into()));
        if !bytes.is_empty() {
            bytes.extend((part.len() as u32).to_le_bytes());
        }
        bytes.extend(part);
        short = rest;
    }
    bytes
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let input = bytes.last_chunk().copied().unwrap_or_default();
    let states = [bytes, &with_whole_lengths(bytes)].map(|bytes| SETUP.read_state(bytes));
    for state in states.into_iter().flatten().filter(|state| SETUP.validate(state).is_ok()) {
        let next = SETUP.advance(&state, [input, default()]);
        assert_eq!((SETUP.failure(&next), SETUP.validate(&next)), (SETUP.failure(&state), Ok(())));
    }
});
