//! Gives the entities of a frame their final ids.
//!
//! Spawn order will not do: a system that spawns a bullet for each player follows a query's order,
//! which differs between worlds. So they are sorted by their components, and then by what refers to them.

use super::column::{Newcomers, Reference};
use super::identity::{RollbackId, RollbackOrdered, Row};
use super::registry::Registry;
use bevy::prelude::*;
use std::collections::BTreeSet;
use std::sync::Arc;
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
    let mut spawned = std::mem::take(&mut ordered.spawned);
    let (mut query, mut count) = (world.query::<(&mut RollbackId, &mut Row)>(), 0);
    for list in [&mut rows, &mut spawned] {
        list.retain(|(id, entity)| match query.get_mut(world, *entity) {
            Ok((its_id, mut row)) if *its_id == *id => {
                (row.index, count) = (count, count + 1);
                true
            }
            _ => false,
        });
    }
    if !spawned.is_empty() {
        let contents = vec![Vec::new(); spawned.len()];
        let mut newcomers = Newcomers { first_row: rows.len(), contents, references: Vec::new() };
        for (index, column) in registry.columns.iter().enumerate() {
            column.note_newcomers(world, index, &mut newcomers);
        }
        for (rank, newcomer) in (0..).zip(sorted(&newcomers)) {
            let entity = spawned[newcomer].1;
            let (mut id, mut row) = query.get_mut(world, entity).expect("it was just found");
            (*id, row.index) = (RollbackId { frame, rank }, rows.len());
            Arc::make_mut(&mut row.looks).birth = xxh3_64(&newcomers.contents[newcomer]);
            rows.push((*id, entity));
        }
    }
    world.resource_mut::<RollbackOrdered>().rows = rows;
}

/// Those that are still alike keep their spawn order, since swapping them changes nothing.
fn sorted(newcomers: &Newcomers) -> Vec<usize> {
    let Newcomers { contents, references, .. } = newcomers;
    let mut labels: Vec<_> = contents.iter().map(|content| xxh3_64(content)).collect();
    let mut kinds = 0;
    for _ in 0..if references.is_empty() { 0 } else { MAX_ROUNDS } {
        let distinct = labels.iter().collect::<BTreeSet<_>>().len();
        if distinct == labels.len() || distinct == std::mem::replace(&mut kinds, distinct) {
            break;
        }
        labels = with_neighbours(&labels, newcomers);
    }
    let mut order: Vec<_> = (0..contents.len()).collect();
    order.sort_by_key(|&newcomer| (&contents[newcomer], labels[newcomer]));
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
