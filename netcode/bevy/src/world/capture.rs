//! From a world to a snapshot.

use super::audit::Audit;
use super::buffer::Buffer;
use super::identity::{RollbackOrdered, Row};
use super::numbering::{enlist_children, number_entities};
use super::registry::Registry;
use super::state::{Header, MAX_ENTITIES, WorldState, write_ids};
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
    let mut out = Buffer::with_room(expected_bytes + expected_bytes / 16);
    out.put(&header);
    write_ids(rows.iter().map(|(id, _)| *id), &mut out);
    registry.for_each_column(|_, column| out.with_length(|out| column.write(world, out)))?;
    let mut state = WorldState::new(header, out.into_bytes());

    for (index, kind) in registry.cosmetics.iter().enumerate() {
        (kind.capture)(world, index);
    }
    let looks = state.looks.insert(vec![default(); count]);
    world.query::<&Row>().iter(world).for_each(|row| looks[row.index] = row.looks.clone());
    Ok(state)
}
