//! The plugin through its public items, with no window and no network.

mod effects;
mod foreign_states;
mod harness;
mod refusals;
mod restoring;
mod sessions;
mod traps;
