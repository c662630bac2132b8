//! Gives the entities of a frame their final ids.
//!
//! Spawn order will not do: a system that spawns a bullet for each player follows a query's order,
//! which differs between worlds. So they are sorted by their components, and then by what refers to them.

use super::buffer::Buffer;
use super::column::{Newcomers, Reference};
use super::identity::{RollbackId, RollbackOrdered, Row};
use super::registry::Registry;
use bevy::prelude::*;
use std::collections::BTreeSet;
use xxhash_rust::xxh3::xxh3_64;

/// How many references away a difference can be, and still tell two entities apart.
const MAX_ROUNDS: usize = 16;

/// Children of rollback entities roll back too.
pub(super) fn enlist_children(world: &mut World) {
    let mut others = world.query_filtered::<(Entity, &ChildOf), Without<Row>>();
    loop {
        let has_rollback_parent = |(_, it): &(_, &ChildOf)| world.get::<Row>(it.parent()).is_some();
        let children: Vec<_> =
            others.iter(world).filter(has_rollback_parent).map(|it| it.0).collect();
        if children.is_empty() {
            return;
        }
        world.insert_batch(children.into_iter().map(|child| (child, RollbackId::UNSET)));
    }
}

/// Drops the entities that are gone, and gives each of the others its row.
pub(super) fn number_entities(world: &mut World, registry: &Registry) {
    let ordered = &mut *world.resource_mut::<RollbackOrdered>();
    let (frame, mut rows) = (ordered.frame, std::mem::take(&mut ordered.rows));
    let spawned = std::mem::take(&mut ordered.spawned);
    let mut query = world.query::<(Entity, &mut RollbackId, &mut Row)>();

    let mut new_indices = vec![None; rows.len()];
    for (entity, _, row) in query.iter(world) {
        if rows.get(row.index).is_some_and(|(_, listed)| *listed == entity) {
            new_indices[row.index] = Some(0);
        }
    }
    (0..).zip(new_indices.iter_mut().flatten()).for_each(|(index, new)| *new = index);
    let mut is_left = new_indices.iter().map(Option::is_some);
    rows.retain(|_| is_left.next() == Some(true));
    for (.., mut row) in query.iter_mut(world) {
        row.index = new_indices.get(row.index).copied().flatten().unwrap_or(row.index);
    }

    let first_row = rows.len();
    for (id, entity) in spawned {
        if let Ok((.., mut row)) = query.get_mut(world, entity) {
            row.index = rows.len();
            rows.push((id, entity));
        }
    }
    let spawned: Vec<_> = rows[first_row..].iter().map(|(_, entity)| *entity).collect();
    world.resource_mut::<RollbackOrdered>().rows = rows;
    if spawned.is_empty() {
        return;
    }
    let newcomers = survey(world, registry, first_row, spawned.len());
    for (rank, newcomer) in (0..).zip(sorted(&newcomers)) {
        let (new_id, index) = (RollbackId { frame, rank }, first_row + rank as usize);
        let (entity, mut id, mut row) =
            query.get_mut(world, spawned[newcomer]).expect("it was just found");
        (*id, row.index, row.looks.birth) =
            (new_id, index, xxh3_64(newcomers.contents[newcomer].bytes()));
        world.resource_mut::<RollbackOrdered>().rows[index] = (new_id, entity);
    }
}

/// The older entities are searched for references only if some newcomers are alike.
fn survey(world: &mut World, registry: &Registry, first_row: usize, count: usize) -> Newcomers {
    let mut searching_from = |first_searched| {
        let (contents, references) = (vec![Buffer::default(); count], Vec::new());
        let mut newcomers = Newcomers { first_row, contents, first_searched, references };
        for (index, column) in registry.columns.iter().enumerate() {
            column.note_newcomers(world, index, &mut newcomers);
        }
        newcomers
    };
    let newcomers = searching_from(first_row);
    let are_all_different =
        newcomers.contents.iter().map(Buffer::bytes).collect::<BTreeSet<_>>().len() == count;
    if are_all_different { newcomers } else { searching_from(0) }
}

/// Those that are still alike keep their spawn order. SyncTest finds the rare game in which that matters.
fn sorted(newcomers: &Newcomers) -> Vec<usize> {
    let Newcomers { contents, references, .. } = newcomers;
    let mut labels: Vec<_> = contents.iter().map(|content| xxh3_64(content.bytes())).collect();
    let mut kinds = 0;
    for _ in 0..if references.is_empty() { 0 } else { MAX_ROUNDS } {
        let distinct = labels.iter().collect::<BTreeSet<_>>().len();
        if distinct == labels.len() || distinct == std::mem::replace(&mut kinds, distinct) {
            break;
        }
        labels = with_neighbours(&labels, newcomers);
    }
    let mut order: Vec<_> = (0..contents.len()).collect();
    order.sort_by_key(|&newcomer| (contents[newcomer].bytes(), labels[newcomer]));
    order
}

/// Mixes into each label those at the other end of its references. A sum does not depend on their order.
fn with_neighbours(
    labels: &[u64],
    Newcomers { first_row, references, .. }: &Newcomers,
) -> Vec<u64> {
    let mut mixed = labels.to_vec();
    for &Reference { from_row, to_row, field: (column, nth) } in references {
        let mut mix = |newcomer: usize, direction: u64, other: u64| {
            let words = [direction, column as u64, nth as u64, other].map(u64::to_le_bytes);
            mixed[newcomer] = mixed[newcomer].wrapping_add(xxh3_64(words.as_flattened()));
        };
        let to = to_row - first_row;
        match from_row.and_then(|row| row.checked_sub(*first_row)) {
            Some(from) => {
                mix(to, 0, labels[from]);
                mix(from, 1, labels[to]);
            }
            None => mix(to, 2, from_row.unwrap_or(0) as u64),
        }
    }
    mixed
}
