//! What a game has registered, in the order in which it did so.

use super::column::{Column, ColumnOf, Store};
use super::cosmetics::CosmeticKind;
use super::identity::{Rollback, RollbackId, Row};
use super::state::WorldState;
use super::stores::{MutableComponent, Related};
use crate::effects::{EffectKind, Timing};
use crate::lending::CosmeticResource;
use bevy::ecs::component::Mutable;
use bevy::ecs::relationship::Relationship;
use bevy::prelude::*;
use serde_json::{Value, json};
use std::any::{TypeId, type_name};
use std::collections::BTreeSet;
use std::marker::PhantomData;

/// Most are in crates that a game with no window does not have.
const COMPUTED_BY_BEVY: [&str; 6] = [
    "GlobalTransform",
    "TransformTreeChanged",
    "InheritedVisibility",
    "ViewVisibility",
    "VisibilityClass",
    "SyncToRenderWorld",
];

/// The player's world works these out for itself, so a snapshot must leave them alone.
pub(super) fn is_computed_by_bevy(type_name: &str) -> bool {
    type_name.starts_with("bevy_")
        && type_name.rsplit("::").next().is_some_and(|it| COMPUTED_BY_BEVY.contains(&it))
}

#[derive(Resource)]
pub(crate) struct Registry {
    pub(super) columns: Vec<Box<dyn Column>>,
    pub(super) cosmetics: Vec<CosmeticKind>,
    pub cosmetic_resources: Vec<CosmeticResource>,
    pub effects: Vec<EffectKind>,
    /// The components that a rollback entity may have, and the resources that the rules may change.
    pub(super) declared: BTreeSet<TypeId>,
    /// Two plugins may register the same thing.
    known: BTreeSet<TypeId>,
}

impl Default for Registry {
    fn default() -> Self {
        let mut registry = Self {
            columns: Vec::new(),
            cosmetics: Vec::new(),
            cosmetic_resources: Vec::new(),
            effects: Vec::new(),
            declared: [TypeId::of::<RollbackId>(), TypeId::of::<Row>()].into(),
            known: BTreeSet::new(),
        };
        registry.add_column::<MutableComponent<Rollback>>();
        registry.add_relationship::<ChildOf>();
        registry
    }
}

impl Registry {
    pub fn add_column<S: Store>(&mut self) {
        self.declared.insert(TypeId::of::<S::Value>());
        if self.known.insert(TypeId::of::<S>()) && !is_computed_by_bevy(type_name::<S::Value>()) {
            self.columns.push(Box::new(ColumnOf::<S>(PhantomData)));
        }
    }

    pub fn add_relationship<R: Relationship>(&mut self) {
        self.declared.extend([TypeId::of::<R>(), TypeId::of::<R::RelationshipTarget>()]);
        self.add_column::<Related<R>>();
    }

    pub fn add_cosmetic<C: Component + Clone>(&mut self) {
        if self.declared.insert(TypeId::of::<C>()) && !is_computed_by_bevy(type_name::<C>()) {
            self.cosmetics.push(CosmeticKind::of::<C>());
        }
    }

    pub fn add_cosmetic_resource<R: Resource<Mutability = Mutable> + Default>(&mut self) {
        self.add_scratch_resource::<R>();
        if self.known.insert(TypeId::of::<R>()) {
            self.cosmetic_resources.push(CosmeticResource::of::<R>());
        }
    }

    pub fn add_scratch_resource<R: Resource>(&mut self) {
        self.declared.insert(TypeId::of::<R>());
    }

    pub fn add_effect<M: Message + Clone + PartialEq>(&mut self, timing: Timing) {
        if self.known.insert(TypeId::of::<Messages<M>>()) {
            self.effects.push(EffectKind::of::<M>(timing));
        }
    }

    /// Calls `visit` with each column and its number, and names the column in an error.
    pub(super) fn for_each_column(
        &self,
        mut visit: impl FnMut(usize, &dyn Column) -> Result<(), String>,
    ) -> Result<(), String> {
        self.columns.iter().enumerate().try_for_each(|(index, column)| {
            visit(index, &**column).map_err(|cause| format!("{}: {cause}", column.name()))
        })
    }

    /// Whether a world could be restored to this state.
    pub fn check(&self, state: &WorldState) -> Result<(), String> {
        let body = state.body(self.columns.len())?;
        self.for_each_column(|index, column| column.check(body.ids.len(), body.columns[index]))
    }

    /// A tree with paths such as `entities.120#3.Velocity.x` and `resources.Score`.
    pub fn describe(&self, state: &WorldState) -> Value {
        let mut tree = json!({ "frame": state.header.frame, "outcome": state.header.outcome });
        let Ok(body) = state.body(self.columns.len()) else { return tree };
        for (column, bytes) in self.columns.iter().zip(body.columns) {
            let name = column.name();
            for (row, value) in column.describe(body.ids.len(), bytes) {
                // A marker is null, which would read the same as its absence.
                let value = if value.is_null() { "present".into() } else { value };
                match row {
                    Some(row) => tree["entities"][body.ids[row].to_string()][&name] = value,
                    None => tree["resources"][&name] = value,
                }
            }
        }
        tree
    }

    /// The names of the types whose bytes differ.
    pub fn differing_columns(&self, states: [&WorldState; 2]) -> Vec<String> {
        let [Ok(a), Ok(b)] = states.map(|state| state.body(self.columns.len())) else {
            return Vec::new();
        };
        let differing = (0..self.columns.len()).filter(|&at| a.columns[at] != b.columns[at]);
        differing.map(|at| self.columns[at].name()).collect()
    }
}
