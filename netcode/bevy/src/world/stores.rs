//! Where a world keeps each kind of column: components, resources and relationships.

use super::column::{Edit, Store, Value, row_of};
use super::identity::{RollbackOrdered, Row};
use bevy::ecs::component::Mutable;
use bevy::ecs::relationship::Relationship;
use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::marker::PhantomData;

/// Bevy despawns a hierarchy by recursion.
const MAX_DEPTH: usize = 256;

fn with_components<C: Component, T>(
    world: &mut World,
    first_row: usize,
    read: impl FnOnce(&World, &[Option<&C>]) -> T,
) -> T {
    let mut query = world.query::<(&Row, &C)>();
    let rows = &world.resource::<RollbackOrdered>().rows[first_row..];
    let mut values = vec![None; rows.len()];
    match first_row {
        // In the tables' order, which is much the faster.
        0 => query.iter(world).for_each(|(row, value)| {
            values.get_mut(row.index).into_iter().for_each(|slot| *slot = Some(value))
        }),
        _ => {
            values.iter_mut().zip(rows).for_each(|(value, (_, entity))| *value = world.get(*entity))
        }
    }
    read(world, &values)
}

pub(super) fn set_component<C: Component>(row: usize, value: Option<C>) -> Edit {
    let apply = move |entity: &mut EntityWorldMut| {
        match value {
            Some(value) => entity.insert(value),
            None => entity.remove::<C>(),
        };
    };
    Edit { row, apply: Box::new(apply) }
}

pub(crate) struct MutableComponent<C>(PhantomData<C>);

impl<C: Component<Mutability = Mutable> + Value> Store for MutableComponent<C> {
    type Value = C;

    fn with_values<T>(
        world: &mut World,
        first_row: usize,
        read: impl FnOnce(&World, &[Option<&C>]) -> T,
    ) -> T {
        with_components(world, first_row, read)
    }

    fn map_entities(value: &mut C, mapper: &mut impl EntityMapper) {
        C::map_entities(value, mapper);
    }

    fn change(
        world: &mut World,
        entities: &[Entity],
        changes: Vec<(usize, Option<C>)>,
        edits: &mut Vec<Edit>,
    ) {
        let mut query = world.query::<&mut C>();
        for (row, value) in changes {
            match (query.get_mut(world, entities[row]), value) {
                (Ok(mut present), Some(value)) => *present = value,
                (_, value) => edits.push(set_component(row, value)),
            }
        }
    }
}

pub(crate) struct ImmutableComponent<C>(PhantomData<C>);

impl<C: Component + Value> Store for ImmutableComponent<C> {
    type Value = C;

    fn with_values<T>(
        world: &mut World,
        first_row: usize,
        read: impl FnOnce(&World, &[Option<&C>]) -> T,
    ) -> T {
        with_components(world, first_row, read)
    }

    fn map_entities(value: &mut C, mapper: &mut impl EntityMapper) {
        C::map_entities(value, mapper);
    }

    fn change(
        _: &mut World,
        _: &[Entity],
        changes: Vec<(usize, Option<C>)>,
        edits: &mut Vec<Edit>,
    ) {
        edits.extend(changes.into_iter().map(|(row, value)| set_component(row, value)));
    }
}

pub(crate) struct OneResource<R>(PhantomData<R>);

impl<R: Resource + Value> Store for OneResource<R> {
    type Value = R;
    const IS_RESOURCE: bool = true;

    fn with_values<T>(
        world: &mut World,
        _: usize,
        read: impl FnOnce(&World, &[Option<&R>]) -> T,
    ) -> T {
        read(world, &[world.get_resource()])
    }

    fn map_entities(value: &mut R, mapper: &mut impl EntityMapper) {
        R::map_entities(value, mapper);
    }

    fn change(
        world: &mut World,
        _: &[Entity],
        changes: Vec<(usize, Option<R>)>,
        _: &mut Vec<Edit>,
    ) {
        for (_, value) in changes {
            match value {
                Some(value) => world.insert_resource(value),
                None => drop(world.remove_resource::<R>()),
            }
        }
    }
}

/// A relationship such as `ChildOf`, with the order in which its target lists the entities.
pub(crate) struct Related<R>(PhantomData<R>);

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Place {
    target: Entity,
    /// Among the target's rollback entities.
    position: u32,
}

impl<R: Relationship> Related<R> {
    fn places(world: &mut World) -> Vec<Option<Place>> {
        let rows = world.resource::<RollbackOrdered>().rows.len();
        let (mut sources, mut places) = (world.query::<(&Row, &R)>(), vec![None; rows]);
        let has_place = |(row, _): &(&Row, &R)| row.index < rows;
        for (row, relationship) in sources.iter(world).filter(has_place) {
            places[row.index] = Some(Place { target: relationship.get(), position: 0 });
        }
        for listed in world.query_filtered::<&R::RelationshipTarget, With<Row>>().iter(world) {
            let listed = listed.iter().filter_map(|entity| sources.get_manual(world, entity).ok());
            for (position, (row, relationship)) in (0..).zip(listed.filter(has_place)) {
                places[row.index] = Some(Place { target: relationship.get(), position });
            }
        }
        places
    }

    fn reorder(world: &mut World, entities: &[Entity], changes: Vec<(usize, Option<Place>)>) {
        let (mut places, mut lists) = (Self::places(world), BTreeMap::new());
        for (row, place) in changes {
            lists.extend(place.map(|place| (place.target, Vec::new())));
            places[row] = place;
        }
        for (place, entity) in places.iter().zip(entities) {
            if let Some((place, list)) = place.and_then(|it| Some((it, lists.get_mut(&it.target)?)))
            {
                list.push((place.position, *entity));
            }
        }
        for (target, mut list) in lists {
            list.sort();
            let listed =
                world.get::<R::RelationshipTarget>(target).into_iter().flat_map(|it| it.iter());
            let the_players_own = listed.filter(|entity| world.get::<Row>(*entity).is_none());
            let list: Vec<_> = list.iter().map(|(_, it)| *it).chain(the_players_own).collect();
            world.entity_mut(target).replace_related::<R>(&list);
        }
    }
}

impl<R: Relationship> Store for Related<R> {
    type Value = Place;

    fn name() -> String {
        ShortName::of::<R>().to_string()
    }

    fn with_values<T>(
        world: &mut World,
        first_row: usize,
        read: impl FnOnce(&World, &[Option<&Place>]) -> T,
    ) -> T {
        if world.query_filtered::<(), (With<Row>, With<R>)>().iter(world).next().is_none() {
            let rows = world.resource::<RollbackOrdered>().rows.len();
            return read(world, &vec![None; rows - first_row]);
        }
        let places = Self::places(world);
        read(world, &places[first_row..].iter().map(Option::as_ref).collect::<Vec<_>>())
    }

    fn map_entities(place: &mut Place, mapper: &mut impl EntityMapper) {
        place.target = mapper.get_mapped(place.target);
    }

    /// The order can be mended only when every target is right, which takes a second call.
    fn change(
        world: &mut World,
        entities: &[Entity],
        changes: Vec<(usize, Option<Place>)>,
        edits: &mut Vec<Edit>,
    ) {
        let edits_before = edits.len();
        for (row, place) in &changes {
            let target = place.map(|place| place.target);
            if world.get::<R>(entities[*row]).map(R::get) != target {
                edits.push(set_component(*row, target.map(R::from)));
            }
        }
        if edits.len() == edits_before && !changes.is_empty() {
            Self::reorder(world, entities, changes);
        }
    }

    fn check(places: &[Option<Place>]) -> Result<(), String> {
        let target_of = |place: &Place| row_of(place.target).filter(|row| *row < places.len());
        for place in places.iter().flatten() {
            let target = target_of(place).ok_or("it refers to an entity that does not exist")?;
            let mut above =
                std::iter::successors(Some(target), |row| target_of(places[*row].as_ref()?));
            if R::RelationshipTarget::LINKED_SPAWN && above.nth(MAX_DEPTH).is_some() {
                return Err(format!("it goes round in a circle, or over {MAX_DEPTH} levels deep"));
            }
        }
        Ok(())
    }
}
