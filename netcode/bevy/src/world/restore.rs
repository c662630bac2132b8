//! From a snapshot to a world: the rules' own after a rollback, a new one, or the player's.

use super::buffer::Buffer;
use super::column::Edit;
use super::cosmetics;
use super::identity::{Looks, RollbackId, RollbackOrdered, Row};
use super::numbering::enlist_children;
use super::registry::Registry;
use super::state::WorldState;
use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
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

/// Whose world is restored.
#[derive(Clone, Copy)]
pub(crate) enum Owner {
    /// Their systems may have given the entities children of their own.
    Player,
    Rules(Option<Shuffle>),
}

/// Entities that are in the state already stay, with whatever else has been added to them.
pub(crate) fn restore(
    world: &mut World,
    registry: &Registry,
    state: &WorldState,
    owner: Owner,
) -> Result<(), String> {
    let (body, looks) = (state.body(registry.columns.len())?, state.looks.as_deref());
    let shuffle = if let Owner::Rules(shuffle) = owner { shuffle } else { None };
    if shuffle.is_some() {
        keep_only(world, &[], None);
    }
    for pass in 0..MAX_PASSES {
        let kept = keep_only(world, &body.ids, looks);
        let entities = spawn_missing(world, &body.ids, kept, shuffle);
        let mut edits = looks.map(|looks| set_looks(world, registry, looks)).unwrap_or_default();
        let mut scratch = Buffer::default();
        registry.for_each_column(|at, column| {
            // After the first pass nearly all is right, and one comparison shows that soonest.
            scratch.clear();
            if pass > 0
                && column.write(world, &mut scratch).is_ok()
                && scratch.bytes() == body.columns[at]
            {
                return Ok(());
            }
            column.restore(world, &entities, body.columns[at], &mut edits)
        })?;
        if edits.is_empty() {
            break;
        }
        apply(world, &entities, edits, shuffle);
        if matches!(owner, Owner::Rules(_)) {
            // An observer may have made them a second time.
            enlist_children(world);
        }
    }
    Ok(())
}

/// Despawns every other rollback entity. Gives the one that is left for each id, and sets its row.
fn keep_only(
    world: &mut World,
    ids: &[RollbackId],
    looks: Option<&[Looks]>,
) -> Vec<Option<Entity>> {
    world.flush();
    let present = std::mem::take(&mut world.resource_mut::<RollbackOrdered>().rows);
    let mut wanted = ids.iter().enumerate().peekable();
    let new_row = |(id, _): &(RollbackId, Entity)| {
        while wanted.next_if(|(_, wanted)| *wanted < id).is_some() {}
        wanted.next_if(|(_, wanted)| *wanted == id).map(|(row, _)| row)
    };
    let new_rows: Vec<_> = present.iter().map(new_row).collect();
    let (mut kept, mut others) = (vec![None; ids.len()], Vec::new());
    // The player's systems may have disabled one.
    let mut all = world.query_filtered::<(Entity, &mut Row), Allow<Disabled>>();
    for (entity, mut row) in all.iter_mut(world) {
        let is_listed = present.get(row.index).is_some_and(|(_, listed)| *listed == entity);
        let is_same = |at: &usize| looks.is_none_or(|looks| looks[*at].birth == row.looks.birth);
        match is_listed.then(|| new_rows[row.index]).flatten().filter(is_same) {
            Some(at) => (kept[at], row.index) = (Some(entity), at),
            None => others.push(entity),
        }
    }
    let mut has_despawned = false;
    // An observer may answer a despawn with a spawn.
    for _ in 0..MAX_PASSES {
        let spawned = std::mem::take(&mut world.resource_mut::<RollbackOrdered>().spawned);
        for entity in others.drain(..).chain(spawned.into_iter().map(|(_, entity)| entity)) {
            has_despawned |= world.try_despawn(entity).is_ok();
        }
    }
    // A parent takes its children along.
    if has_despawned {
        kept.iter_mut()
            .for_each(|it| _ = it.take_if(|entity| !world.entities().contains_spawned(*entity)));
    }
    kept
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
        entities[row] = Some(world.spawn((ids[row], Row { index: row, ..default() })).id());
    }
    let entities: Vec<_> = entities.into_iter().flatten().collect();
    world.resource_mut::<RollbackOrdered>().rows =
        ids.iter().copied().zip(entities.clone()).collect();
    entities
}

/// A state that came as bytes has none, and the entities then keep their own.
fn set_looks(world: &mut World, registry: &Registry, looks: &[Looks]) -> Vec<Edit> {
    let mut edits = Vec::new();
    for mut row in world.query::<&mut Row>().iter_mut(world) {
        let Some(wanted) = looks.get(row.index) else { continue };
        row.looks.birth = wanted.birth;
        if !row.looks.shares_cosmetics_with(wanted) {
            edits.extend(cosmetics::edits(&registry.cosmetics, row.index, [&row.looks, wanted]));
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
