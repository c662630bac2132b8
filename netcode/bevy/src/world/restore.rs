//! From a snapshot to a world: the rules' own after a rollback, a new one, or the player's.

use super::column::Edit;
use super::cosmetics;
use super::identity::{Looks, RollbackId, RollbackOrdered, Row};
use super::registry::Registry;
use super::state::WorldState;
use bevy::prelude::*;
use std::sync::Arc;
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// Hooks, observers and required components can undo part of a pass, and the next mends that.
const MAX_PASSES: usize = 4;

/// For SyncTest: spawns every entity anew, so that queries visit them in another order.
#[derive(Clone, Copy)]
pub(crate) struct Shuffle {
    /// With none, the order is that of their ids.
    pub seed: Option<u64>,
    pub is_reversed: bool,
}

impl Shuffle {
    fn position(self, number: usize) -> u64 {
        let hash = |seed| xxh3_64_with_seed(&(number as u64).to_le_bytes(), seed);
        let position = self.seed.map_or(number as u64, hash);
        if self.is_reversed { !position } else { position }
    }
}

/// Entities that are in the state already stay, with whatever else has been added to them.
pub(crate) fn restore(
    world: &mut World,
    registry: &Registry,
    state: &WorldState,
    shuffle: Option<Shuffle>,
) -> Result<(), String> {
    let body = state.body(registry.columns.len())?;
    if shuffle.is_some() {
        despawn_others(world, &[], None);
    }
    for _ in 0..MAX_PASSES {
        let looks = state.looks.as_deref();
        let kept = despawn_others(world, &body.ids, looks);
        let entities = spawn_missing(world, &body.ids, kept, shuffle);
        let mut edits = set_rows(world, registry, &entities, looks);
        registry
            .for_each_column(|at, it| it.restore(world, &entities, body.columns[at], &mut edits))?;
        if edits.is_empty() {
            break;
        }
        apply(world, &entities, edits, shuffle);
    }
    Ok(())
}

/// Gives the entity that is left for each id.
fn despawn_others(
    world: &mut World,
    ids: &[RollbackId],
    looks: Option<&[Arc<Looks>]>,
) -> Vec<Option<Entity>> {
    world.flush();
    let present = std::mem::take(&mut world.resource_mut::<RollbackOrdered>().rows);
    let (mut kept, mut others, mut query) =
        (vec![None; ids.len()], Vec::new(), world.query::<&Row>());
    let mut wanted = ids.iter().enumerate().peekable();
    for (id, entity) in present {
        while wanted.next_if(|(_, wanted)| **wanted < id).is_some() {}
        let same = wanted.peek().filter(|(row, wanted)| {
            let birth = query.get(world, entity).map(|it| it.looks.birth);
            **wanted == id && looks.is_none_or(|looks| birth == Ok(looks[*row].birth))
        });
        match same {
            Some((row, _)) => kept[*row] = Some(entity),
            None => others.push(entity),
        }
    }
    // An observer may answer a despawn with a spawn.
    for _ in 0..MAX_PASSES {
        let spawned = std::mem::take(&mut world.resource_mut::<RollbackOrdered>().spawned);
        for entity in others.drain(..).chain(spawned.into_iter().map(|(_, entity)| entity)) {
            world.try_despawn(entity).ok();
        }
    }
    // A parent takes its children along.
    kept.into_iter().map(|it| it.filter(|entity| query.get(world, *entity).is_ok())).collect()
}

fn spawn_missing(
    world: &mut World,
    ids: &[RollbackId],
    mut entities: Vec<Option<Entity>>,
    shuffle: Option<Shuffle>,
) -> Vec<Entity> {
    let mut missing: Vec<_> = (0..ids.len()).filter(|row| entities[*row].is_none()).collect();
    missing.sort_by_key(|row| shuffle.map(|it| it.position(*row)));
    for row in missing {
        entities[row] = Some(world.spawn(ids[row]).id());
    }
    let entities: Vec<_> = entities.into_iter().flatten().collect();
    world.resource_mut::<RollbackOrdered>().rows =
        ids.iter().copied().zip(entities.clone()).collect();
    entities
}

/// A state that came as bytes has no looks, so the entities keep their own.
fn set_rows(
    world: &mut World,
    registry: &Registry,
    entities: &[Entity],
    looks: Option<&[Arc<Looks>]>,
) -> Vec<Edit> {
    let (mut edits, mut query) = (Vec::new(), world.query::<&mut Row>());
    for (index, entity) in entities.iter().enumerate() {
        let Ok(mut row) = query.get_mut(world, *entity) else { continue };
        row.index = index;
        if let Some(wanted) = looks.map(|it| &it[index]).filter(|it| !Arc::ptr_eq(it, &row.looks)) {
            edits.extend(cosmetics::edits(&registry.cosmetics, index, [&row.looks, wanted]));
            row.looks = wanted.clone();
        }
    }
    edits
}

/// One entity after another, as that is the order in which tables and archetypes fill.
fn apply(world: &mut World, entities: &[Entity], edits: Vec<Edit>, shuffle: Option<Shuffle>) {
    let mut edits: Vec<_> = edits.into_iter().enumerate().collect();
    match shuffle {
        Some(it) => {
            edits.sort_by_cached_key(|(nth, edit)| (it.position(edit.row), it.position(*nth)))
        }
        None => edits.sort_by_key(|(_, edit)| edit.row),
    }
    for (_, Edit { row, apply }) in edits {
        if let Ok(mut entity) = world.get_entity_mut(entities[row]) {
            apply(&mut entity);
        }
    }
}
