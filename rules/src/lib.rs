//! The rules of a Slipframe race: a pure function from a state and two inputs to the next state.
//!
//! There are no floats, clocks or I/O here, so every machine computes the same bytes.
//!
//! ```
//! use slipframe_rules::{Bot, BotLevel, RaceFrameRules, RaceOptions, Track, Tuning};
//!
//! let track = Track::built_in("oval").unwrap();
//! let rules = RaceFrameRules::new(track, Tuning::standard(), RaceOptions::default())?;
//! let mut bots = [0, 1].map(|seat| Bot::new(&rules, seat, BotLevel::Hard, 7));
//! let mut state = rules.initial_state();
//! while !state.is_over() {
//!     let inputs = bots.each_mut().map(|bot| bot.drive(&state));
//!     state = rules.advance_one_frame(&state, inputs);
//! }
//! assert!(state.winner().is_some());
//! # Ok::<(), slipframe_rules::RulesError>(())
//! ```

#![deny(clippy::float_arithmetic, clippy::disallowed_types)]

mod bot;
mod car;
mod duel;
mod frame;
#[cfg(feature = "rollback")]
mod game;
mod input;
mod math;
mod mode;
mod model;
mod rules;
mod state;
mod stored;
#[cfg(test)]
mod tests;
mod text;
mod track;
mod tuning;
mod validate;

pub use bot::{Aids, Assistant, Bot, BotLevel};
pub use car::{Car, Events, PlayerStatus, Shot};
pub use duel::{Duel, DuelPeriod};
pub use frame::barrier::keep_inside;
pub use frame::footing::grip_on_centre_line;
pub use input::QuantizedInput;
pub use math::{Fixed, Vec2};
pub use mode::RaceMode;
pub use model::{CarChoice, CarModel};
pub use rules::{MAX_LAPS, RaceFrameRules, RaceOptions, RulesError};
pub use state::{RacePhase, RaceState};
pub use text::{Decimal, parse_decimal};
pub use track::{
    Advice, Draft, Gate, Item, ItemKind, Knot, MAX_POINTS, Obstacle, Patch, PatchKind, RoadPoint,
    Scale, ScaleError, Setting, Side, Surface, Track, TrackError, Trouble, USUAL_WIDTH_MM,
    check_closed, curve_between, read_draft,
};
pub use tuning::Tuning;

/// Goes up whenever the same track, tuning, options and inputs would give another checksum.
pub const RULES_VERSION: u16 = 3;

/// The version in which a plain race last changed. Times set under it and under later ones compare.
pub const PLAIN_RACE_VERSION: u16 = 2;

/// How many times [`RaceFrameRules::advance_one_frame`] is called for a second of racing.
pub const FRAMES_PER_SECOND: u32 = 60;
