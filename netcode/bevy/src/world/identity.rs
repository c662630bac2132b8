//! Which entities roll back, and how one is known in every world.

use bevy::ecs::lifecycle::HookContext;
use bevy::ecs::world::DeferredWorld;
use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use std::any::Any;
use std::fmt;
use std::sync::Arc;

/// Makes an entity part of the match's state, and its children too.
#[derive(Component, Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[require(RollbackId = RollbackId::UNSET)]
pub struct Rollback;

/// The same for an entity in every world, where `Entity` is not. Older entities sort first.
///
/// Those of one frame are numbered again at its end, in an order that depends only on their components.
/// So it does not matter in which order a query visited whatever spawned them.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[component(on_add = enlist, clone_behavior = Ignore)]
#[require(Row)]
pub struct RollbackId {
    pub(super) frame: u32,
    pub(super) rank: u32,
}

impl RollbackId {
    pub(super) const UNSET: Self = Self { frame: u32::MAX, rank: u32::MAX };
}

/// `120#3` is the fourth entity that was spawned on frame 120.
impl fmt::Display for RollbackId {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}#{}", self.frame, self.rank)
    }
}

fn enlist(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    if world.get(entity) == Some(&RollbackId::UNSET)
        && let Some(mut ordered) = world.get_resource_mut::<RollbackOrdered>()
    {
        let id = RollbackId { frame: ordered.frame, rank: ordered.spawned.len() as u32 };
        ordered.spawned.push((id, entity));
        *world.get_mut(entity).expect("it was just added") = id;
    }
}

/// An order for rollback entities that is the same in every world.
#[derive(Resource, Default)]
pub struct RollbackOrdered {
    /// Those of the last snapshot, sorted.
    pub(super) rows: Vec<(RollbackId, Entity)>,
    /// Those that have come since.
    pub(super) spawned: Vec<(RollbackId, Entity)>,
    /// The frame that is being played.
    pub(crate) frame: u32,
}

impl RollbackOrdered {
    /// A key to sort by. `RollbackId` is one itself.
    pub fn order(&self, id: RollbackId) -> u64 {
        u64::from(id.frame) << 32 | u64::from(id.rank)
    }

    /// Every id in order, with those that were despawned on this frame.
    pub fn iter_sorted(&self) -> impl Iterator<Item = RollbackId> + '_ {
        self.rows.iter().chain(&self.spawned).map(|(id, _)| *id)
    }

    pub(crate) fn spawned_count(&self) -> usize {
        self.spawned.len()
    }
}

/// bevy_ggrs's way to despawn an entity that a rollback may bring back.
pub trait RollbackDespawnCommandExtension {
    /// The same as `try_despawn`: a rollback brings back any entity whole.
    fn despawn_rollback(&mut self);
}

impl RollbackDespawnCommandExtension for EntityCommands<'_> {
    fn despawn_rollback(&mut self) {
        self.try_despawn();
    }
}

/// An entity's place in its snapshot.
#[derive(Component, Clone)]
#[component(clone_behavior = Ignore)]
pub(super) struct Row {
    pub index: usize,
    pub looks: Looks,
}

impl Default for Row {
    /// In no snapshot yet.
    fn default() -> Self {
        Self { index: usize::MAX, looks: Looks::default() }
    }
}

pub(super) type Cosmetic = Arc<dyn Any + Send + Sync>;

/// What a snapshot keeps of an entity beside its bytes. It is in no checksum, and is never sent.
#[derive(Clone, Default)]
pub(super) struct Looks {
    /// A hash of its components when it was spawned. A rollback can give its id to something else,
    /// which must not inherit what the player's systems have added.
    pub birth: u64,
    /// By kind of cosmetic component.
    pub cosmetics: Option<Arc<Vec<Option<Cosmetic>>>>,
}

impl Looks {
    pub fn cosmetic(&self, kind: usize) -> Option<&Cosmetic> {
        self.cosmetics.as_ref()?.get(kind)?.as_ref()
    }

    pub fn shares_cosmetics_with(&self, other: &Self) -> bool {
        self.cosmetics.as_ref().map(Arc::as_ptr) == other.cosmetics.as_ref().map(Arc::as_ptr)
    }
}
