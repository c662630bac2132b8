//! A track as an editor has it: a [`Draft`], and what can be done to one.

mod curve;
pub mod edits;
mod fault;
mod fit;
mod toml;

pub use curve::{Curve, Location};
pub use fault::{Fault, check};
pub use fit::{copy_of, sketched};
pub use slipframe_rules::{Draft, Item, ItemKind, Knot};
pub use toml::{read, to_toml, updated_toml};
