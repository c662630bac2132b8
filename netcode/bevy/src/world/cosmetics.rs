//! Components that only the picture needs. A snapshot keeps clones of them, so that an entity has
//! its looks when a rollback or a seek brings it back.

use super::column::Edit;
use super::identity::{Looks, Row};
use super::stores::set_component;
use bevy::prelude::*;
use std::sync::Arc;

/// The number that each function takes is this kind's place in [`Looks`].
pub(super) struct CosmeticKind {
    pub capture: fn(&mut World, usize),
    pub edit: fn(usize, &Looks, usize) -> Edit,
}

impl CosmeticKind {
    pub fn of<C: Component + Clone>() -> Self {
        let edit = |kind, looks: &Looks, row| {
            set_component(row, looks.cosmetic(kind).and_then(|it| it.downcast_ref::<C>()).cloned())
        };
        Self { capture: capture::<C>, edit }
    }
}

/// Only what has changed is cloned again.
fn capture<C: Component + Clone>(world: &mut World, kind: usize) {
    for (mut row, value) in world.query::<(&mut Row, Option<Ref<C>>)>().iter_mut(world) {
        let is_kept = row.looks.cosmetic(kind).is_some();
        if value.as_ref().map_or(is_kept, |value| value.is_changed() || !is_kept) {
            let cosmetics = Arc::make_mut(row.looks.cosmetics.get_or_insert_default());
            cosmetics.resize(cosmetics.len().max(kind + 1), None);
            cosmetics[kind] = value.map(|value| Arc::new(C::clone(&value)) as _);
        }
    }
}

/// The edits that take an entity from its `present` looks to those `wanted`.
pub(super) fn edits<'a>(
    kinds: &'a [CosmeticKind],
    row: usize,
    [present, wanted]: [&'a Looks; 2],
) -> impl Iterator<Item = Edit> + 'a {
    let address = |looks: &Looks, kind| looks.cosmetic(kind).map(|it| Arc::as_ptr(it).addr());
    let differing = (0..kinds.len()).filter(move |&at| address(present, at) != address(wanted, at));
    differing.map(move |kind| (kinds[kind].edit)(kind, wanted, row))
}
