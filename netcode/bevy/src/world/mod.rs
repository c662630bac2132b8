//! A world as bytes, and back again.

mod audit;
mod buffer;
mod capture;
mod column;
mod cosmetics;
mod identity;
mod numbering;
mod registry;
mod restore;
mod state;
mod stores;

pub use identity::{Rollback, RollbackDespawnCommandExtension, RollbackId, RollbackOrdered};

pub(crate) use audit::Audit;
pub(crate) use capture::capture;
pub(crate) use column::ExplicitMap;
pub(crate) use registry::Registry;
pub(crate) use restore::{Owner, Shuffle, restore};
pub(crate) use state::{Header, WorldState};
pub(crate) use stores::{ImmutableComponent, MutableComponent, OneResource};
