//! Slipframe's race on [`slipframe_rollback`]: one player online, a league's client, and the flags
//! and reports that the game and the lab share.
//!
//! Another game needs only that library: see `docs/your-own-game.md`. This crate is not a stable
//! interface.

pub mod racing;

#[cfg(feature = "online")]
mod flags;
#[cfg(feature = "online")]
pub mod league;
#[cfg(feature = "online")]
mod player;

#[cfg(feature = "online")]
pub use {
    flags::{FlagError, PlayerFlags, RecordFlags, holds_data, stop_overwriting},
    player::{Dial, Player, PlayerCommand, PlayerError, PlayerPlan, PlayerView, RankedView, Venue},
};
