//! One registered type in a snapshot: a bit for each row that has a value, and then those values.

use super::buffer::Buffer;
use super::identity::Row;
use super::state::UNREADABLE;
use bevy::prelude::*;
use serde::{Serialize, de::DeserializeOwned};
use std::marker::PhantomData;

/// A reference is written as an `Entity` with these bits if its target is gone, and else with the
/// target's row added to `FIRST_ROW`.
const GONE: u64 = 1;
const FIRST_ROW: u64 = 2;

pub(crate) trait Value:
    Clone + Serialize + DeserializeOwned + Send + Sync + 'static
{
}

impl<T: Clone + Serialize + DeserializeOwned + Send + Sync + 'static> Value for T {}

type MapFn<V> = fn(&mut V, &mut dyn EntityMapper);

/// For a type that implements `MapEntities`, in place of marking its fields with `#[entities]`.
#[derive(Resource)]
pub(crate) struct ExplicitMap<V: 'static>(pub MapFn<V>);

/// A change that moves an entity to another archetype, or that hooks can see.
pub(crate) struct Edit {
    pub(super) row: usize,
    pub(super) apply: Box<dyn FnOnce(&mut EntityWorldMut)>,
}

/// Where a world keeps the values of one column.
pub(crate) trait Store: Send + Sync + 'static {
    type Value: Value;
    /// A resource's column has one row, which is no entity's.
    const IS_RESOURCE: bool = false;

    fn name() -> String {
        ShortName::of::<Self::Value>().to_string()
    }

    /// Calls `read` with the value in each row from `first_row` on.
    fn with_values<T>(
        world: &mut World,
        first_row: usize,
        read: impl FnOnce(&World, &[Option<&Self::Value>]) -> T,
    ) -> T;

    /// Unless the type has an [`ExplicitMap`].
    fn map_entities(value: &mut Self::Value, mapper: &mut impl EntityMapper);

    /// Gives these rows new values: at once, or through `edits`.
    fn change(
        world: &mut World,
        entities: &[Entity],
        changes: Vec<(usize, Option<Self::Value>)>,
        edits: &mut Vec<Edit>,
    );

    /// Refuses values that Bevy itself could not survive.
    fn check(_values: &[Option<Self::Value>]) -> Result<(), String> {
        Ok(())
    }
}

/// What a column says of the entities that were spawned on this frame, which are the last rows.
pub(super) struct Newcomers {
    pub first_row: usize,
    /// The bytes of each, with no references to the others.
    pub contents: Vec<Buffer>,
    /// The references to them, from this row on.
    pub first_searched: usize,
    pub references: Vec<Reference>,
}

pub(super) struct Reference {
    /// A resource has no row.
    pub from_row: Option<usize>,
    pub to_row: usize,
    /// The column, and which of the value's references it is.
    pub field: (usize, usize),
}

/// Errors do not name the column.
pub(super) trait Column: Send + Sync {
    fn name(&self) -> String;

    fn write(&self, world: &mut World, out: &mut Buffer) -> Result<(), String>;

    fn note_newcomers(&self, world: &mut World, index: usize, into: &mut Newcomers);

    /// Changes only what differs, so that change detection means what it says.
    fn restore(
        &self,
        world: &mut World,
        entities: &[Entity],
        bytes: &[u8],
        edits: &mut Vec<Edit>,
    ) -> Result<(), String>;

    fn check(&self, rows: usize, bytes: &[u8]) -> Result<(), String>;

    /// Each value with its row. A resource has none.
    fn describe(&self, rows: usize, bytes: &[u8]) -> Vec<(Option<usize>, serde_json::Value)>;
}

pub(super) struct ColumnOf<S>(pub PhantomData<S>);

impl<S: Store> ColumnOf<S> {
    fn rows(entities: usize) -> usize {
        if S::IS_RESOURCE { 1 } else { entities }
    }

    fn read(entities: usize, bytes: &[u8]) -> Result<Vec<Option<S::Value>>, String> {
        let mut reader = Reader::new(Self::rows(entities), bytes)?;
        let rows = 0..Self::rows(entities);
        let values = rows.map(|row| reader.has(row).then(|| reader.take()).transpose());
        let values = values.collect::<Result<_, _>>()?;
        if reader.values.is_empty() { Ok(values) } else { Err(UNREADABLE.to_owned()) }
    }
}

impl<S: Store> Column for ColumnOf<S> {
    fn name(&self) -> String {
        S::name()
    }

    fn write(&self, world: &mut World, out: &mut Buffer) -> Result<(), String> {
        S::with_values(world, 0, |world, values| {
            for eight in values.chunks(8) {
                out.put(
                    &eight.iter().rfold(0u8, |bits, value| bits << 1 | u8::from(value.is_some())),
                );
            }
            let mut writer = Writer::<S>::new(world);
            values.iter().flatten().try_for_each(|value| writer.write(value, out))?;
            if writer.mapper.has_left_the_state {
                return Err("it refers to an entity without `Rollback`: add that".to_owned());
            }
            Ok(())
        })
    }

    fn note_newcomers(&self, world: &mut World, index: usize, into: &mut Newcomers) {
        S::with_values(world, into.first_searched, |world, values| {
            let mut writer = Writer::<S>::new(world);
            writer.mapper.first_unnumbered = into.first_row;
            for (row, value) in present(values) {
                let from_row = Some(into.first_searched + row).filter(|_| !S::IS_RESOURCE);
                if let Some(newcomer) = from_row.and_then(|row| row.checked_sub(into.first_row)) {
                    let content = &mut into.contents[newcomer];
                    content.put(&index);
                    // `write` meets the same error next, and reports it.
                    writer.write(value, content).ok();
                } else {
                    writer.mapped(value);
                }
                for (nth, to_row) in writer.mapper.unnumbered.drain(..).enumerate() {
                    into.references.push(Reference { from_row, to_row, field: (index, nth) });
                }
            }
        });
    }

    fn restore(
        &self,
        world: &mut World,
        entities: &[Entity],
        bytes: &[u8],
        edits: &mut Vec<Edit>,
    ) -> Result<(), String> {
        let changes = S::with_values(world, 0, |world, values| {
            let (mut reader, mut writer) =
                (Reader::new(values.len(), bytes)?, Writer::<S>::new(world));
            let (mut changes, mut written) = (Vec::new(), Buffer::default());
            for (row, value) in values.iter().enumerate() {
                written.clear();
                writer.mapper.has_left_the_state = false;
                value.map(|value| writer.write(value, &mut written)).transpose()?;
                match (value, reader.has(row)) {
                    (None, false) => {}
                    // Only the player's own systems can have made it, as by giving a parent.
                    (Some(_), false) if writer.mapper.has_left_the_state => {}
                    (Some(_), false) => changes.push((row, None)),
                    (Some(_), true) if reader.skip(written.bytes()) => {}
                    (_, true) => {
                        let mut value = reader.take()?;
                        map_entities::<S>(writer.map, &mut value, &mut FromRows(entities));
                        changes.push((row, Some(value)));
                    }
                }
            }
            Ok::<_, String>(changes)
        })?;
        S::change(world, entities, changes, edits);
        Ok(())
    }

    fn check(&self, rows: usize, bytes: &[u8]) -> Result<(), String> {
        S::check(&Self::read(rows, bytes)?)
    }

    fn describe(&self, rows: usize, bytes: &[u8]) -> Vec<(Option<usize>, serde_json::Value)> {
        // JSON has no map with a struct for its key.
        let tree = |value: &S::Value| {
            serde_json::to_value(value)
                .unwrap_or_else(|_| slipframe_rollback::encode(value).ok().into())
        };
        let values = Self::read(rows, bytes).unwrap_or_default();
        let row = |row: usize| Some(row).filter(|_| !S::IS_RESOURCE);
        (values.iter().enumerate())
            .filter_map(|(at, it)| Some((row(at), tree(it.as_ref()?))))
            .collect()
    }
}

fn present<'a, V>(values: &[Option<&'a V>]) -> impl Iterator<Item = (usize, &'a V)> {
    values.iter().enumerate().filter_map(|(row, value)| Some((row, (*value)?)))
}

/// The row that a reference in a snapshot's bytes is to.
pub(super) fn row_of(written: Entity) -> Option<usize> {
    written.to_bits().checked_sub(FIRST_ROW)?.try_into().ok()
}

fn map_entities<S: Store>(
    explicit: Option<MapFn<S::Value>>,
    value: &mut S::Value,
    mapper: &mut impl EntityMapper,
) {
    match explicit {
        Some(map) => map(value, mapper),
        None => S::map_entities(value, mapper),
    }
}

struct Writer<'w, S: Store> {
    map: Option<MapFn<S::Value>>,
    mapper: ToRows<'w>,
}

impl<'w, S: Store> Writer<'w, S> {
    fn new(world: &'w World) -> Self {
        let (first_unnumbered, unnumbered) = (usize::MAX, Vec::new());
        Self {
            map: world.get_resource::<ExplicitMap<S::Value>>().map(|explicit| explicit.0),
            mapper: ToRows { world, first_unnumbered, unnumbered, has_left_the_state: false },
        }
    }

    #[inline]
    fn mapped(&mut self, value: &S::Value) -> S::Value {
        let mut value = value.clone();
        map_entities::<S>(self.map, &mut value, &mut self.mapper);
        value
    }

    #[inline]
    fn write(&mut self, value: &S::Value, out: &mut Buffer) -> Result<(), String> {
        out.append(&self.mapped(value)).map_err(unfit)
    }
}

struct ToRows<'w> {
    world: &'w World,
    /// References to this row and later ones are written as gone, and listed in `unnumbered`.
    first_unnumbered: usize,
    unnumbered: Vec<usize>,
    has_left_the_state: bool,
}

impl EntityMapper for ToRows<'_> {
    fn get_mapped(&mut self, target: Entity) -> Entity {
        match self.world.get_entity(target).map(|it| it.get::<Row>()) {
            Ok(Some(row)) if row.index < self.first_unnumbered => {
                return Entity::from_bits(FIRST_ROW + row.index as u64);
            }
            Ok(Some(row)) => self.unnumbered.push(row.index),
            Ok(None) => self.has_left_the_state = true,
            Err(_) => {}
        }
        Entity::from_bits(GONE)
    }

    fn set_mapped(&mut self, _: Entity, _: Entity) {}
}

struct FromRows<'a>(&'a [Entity]);

impl EntityMapper for FromRows<'_> {
    fn get_mapped(&mut self, written: Entity) -> Entity {
        row_of(written).and_then(|row| self.0.get(row)).copied().unwrap_or(Entity::PLACEHOLDER)
    }

    fn set_mapped(&mut self, _: Entity, _: Entity) {}
}

struct Reader<'a> {
    bits: &'a [u8],
    values: &'a [u8],
}

impl<'a> Reader<'a> {
    fn new(rows: usize, bytes: &'a [u8]) -> Result<Self, String> {
        let (bits, values) = bytes.split_at_checked(rows.div_ceil(8)).ok_or(UNREADABLE)?;
        Ok(Self { bits, values })
    }

    fn has(&self, row: usize) -> bool {
        self.bits[row / 8] >> (row % 8) & 1 == 1
    }

    /// No value's bytes begin another's of the same type, so a match is the whole value.
    fn skip(&mut self, written: &[u8]) -> bool {
        // Values that differ mostly do so at once, which saves a call.
        let may_match = written.is_empty() || written.first() == self.values.first();
        may_match && self.values.strip_prefix(written).map(|rest| self.values = rest).is_some()
    }

    fn take<V: Value>(&mut self) -> Result<V, String> {
        let (value, rest) = postcard::take_from_bytes(self.values).map_err(unfit)?;
        self.values = rest;
        Ok(value)
    }
}

fn unfit(error: postcard::Error) -> String {
    format!("it does not survive postcard ({error})")
}
