//! From a world to a snapshot.

use super::audit::Audit;
use super::identity::{RollbackOrdered, Row};
use super::numbering::{enlist_children, number_entities};
use super::registry::Registry;
use super::state::{Header, MAX_ENTITIES, WorldState};
use bevy::prelude::*;

/// `expected_bytes` is a guess at its size.
pub(crate) fn capture(
    world: &mut World,
    registry: &Registry,
    audit: &mut Audit,
    header: Header,
    expected_bytes: usize,
) -> Result<WorldState, String> {
    world.flush();
    enlist_children(world);
    number_entities(world, registry);
    audit.check(world, registry)?;

    let rows = &world.resource::<RollbackOrdered>().rows;
    let count = rows.len();
    if count > MAX_ENTITIES {
        return Err(format!("it has {count} rollback entities, and the limit is {MAX_ENTITIES}"));
    }
    let mut state = WorldState::begin(header);
    state.bytes.reserve(expected_bytes + expected_bytes / 8);
    state.write_ids(rows.iter().map(|(id, _)| *id));
    registry
        .for_each_column(|_, column| state.write_column(|out| column.write(world, count, out)))?;

    for (index, kind) in registry.cosmetics.iter().enumerate() {
        (kind.capture)(world, index);
    }
    let mut looks = vec![None; count];
    world.query::<&Row>().iter(world).for_each(|row| looks[row.index] = Some(row.looks.clone()));
    state.looks = looks.into_iter().collect();
    Ok(state)
}
