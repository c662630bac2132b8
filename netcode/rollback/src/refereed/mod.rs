//! A match that goes through a referee, whose copy is the truth.
//!
//! Each player sends its inputs to the referee alone, and is given the other's only for frames that
//! it has already answered. So nobody can tell two stories, or look before choosing. Neither side
//! has a socket: the program carries the [`Start`] and the [`Ending`] reliably, and the datagrams
//! between them as it can.
//!
//! Slipframe's league is built on this. It is not yet a stable part of the library.

mod clock;
mod comparison;
mod input_link;
mod messages;
mod player;
mod referee;
#[cfg(test)]
mod tests;
mod timekeeper;

pub use crate::link::RejoinRequest;
pub use crate::replay::rename_player;
pub use input_link::{Arrived, InputLink};
pub use messages::{Ending, Foul, Rejoined, Ruling, Start, Verdict};
pub use player::RefereedPlayer;
pub use referee::Referee;
pub use timekeeper::{BUDGET, SILENCE_LIMIT};
