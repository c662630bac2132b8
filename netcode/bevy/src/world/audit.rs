//! Refuses a world that has state which no snapshot would hold. Both peers could lose it in the same
//! way, and agree on a wrong result.

use super::identity::{RollbackId, RollbackOrdered, Row};
use super::numbering::enlist_children;
use super::registry::{Registry, is_computed_by_bevy};
use bevy::ecs::archetype::Archetype;
use bevy::ecs::change_detection::Tick;
use bevy::ecs::component::ComponentInfo;
use bevy::ecs::entity::EntityHashSet;
use bevy::ecs::resource::IsResource;
use bevy::ecs::system::SystemIdMarker;
use bevy::prelude::*;

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Rollback,
    /// Entities without `Rollback`, such as walls and cameras.
    Scenery,
    /// Resources, observers and systems are entities too.
    Machinery,
}

#[derive(Default)]
pub(crate) struct Audit {
    /// By archetype, once it has had an entity.
    roles: Vec<Option<Role>>,
    scenery: EntityHashSet,
}

impl Audit {
    /// `Startup` runs in every world, so what it spawns without `Rollback` is in all of them.
    pub fn after_startup(world: &mut World) -> Self {
        enlist_children(world);
        let scenery = world.archetypes().iter().filter(|it| role_of(world, it) == Role::Scenery);
        let scenery = scenery.flat_map(|it| it.entities()).map(|it| it.id()).collect();
        Self { roles: Vec::new(), scenery }
    }

    pub(super) fn check(&mut self, world: &World, registry: &Registry) -> Result<(), String> {
        self.roles.resize(world.archetypes().len(), None);
        let (mut rollback, mut scenery) = (0, 0);
        for archetype in world.archetypes().iter().filter(|it| !it.is_empty()) {
            let role = match &mut self.roles[archetype.id().index()] {
                Some(role) => *role,
                unknown => *unknown.insert(checked_role(world, registry, archetype)?),
            };
            rollback += if role == Role::Rollback { archetype.len() as usize } else { 0 };
            scenery += if role == Role::Scenery { archetype.len() as usize } else { 0 };
        }
        let is_there = |entity: &Entity| world.entities().contains_spawned(*entity);
        if scenery != self.scenery.len() || !self.scenery.iter().all(is_there) {
            return Err(self.explain_scenery(world));
        }
        if rollback != world.resource::<RollbackOrdered>().rows.len() {
            return Err("a rollback entity is disabled, or has another's `RollbackId`".to_owned());
        }
        Ok(())
    }

    /// For SyncTest: refuses a change to anything that no snapshot holds and the player never sees.
    pub fn check_changes(
        &self,
        world: &World,
        registry: &Registry,
        since: Tick,
    ) -> Result<(), String> {
        let has_changed = |entity: Entity, info: &ComponentInfo| {
            let ticks = world.entity(entity).get_change_ticks_by_id(info.id());
            ticks.is_some_and(|it| it.is_changed(since, world.read_change_tick()))
        };
        let is_a_games = |info: &ComponentInfo| {
            !["bevy_ecs::", "bevy_time::", "slipframe_bevy::"]
                .iter()
                .any(|it| info.name().starts_with(it))
                && info.type_id().is_none_or(|id| !registry.declared.contains(&id))
        };
        for archetype in world.archetypes().iter() {
            let changed = components(world, archetype)
                .filter(|info| archetype.entities().iter().any(|it| has_changed(it.id(), info)));
            let (found, what, advice): (Vec<_>, _, _) = match role_of(world, archetype) {
                Role::Rollback => continue,
                Role::Scenery => (
                    changed.collect(),
                    "of an entity without `Rollback`",
                    "Add that, or move this to `Update`",
                ),
                Role::Machinery => (
                    changed.filter(|info| is_a_games(info)).collect(),
                    "which is not registered",
                    "Use `rollback_resource_with_clone`, or `scratch_resource` if no frame needs what an earlier one left in it",
                ),
            };
            if !found.is_empty() {
                return Err(format!(
                    "the rules change {}, {what}. {advice}",
                    names(found.into_iter())
                ));
            }
        }
        Ok(())
    }

    fn explain_scenery(&self, world: &World) -> String {
        let is_new = |archetype: &&Archetype| {
            role_of(world, archetype) == Role::Scenery
                && archetype.entities().iter().any(|it| !self.scenery.contains(&it.id()))
        };
        match world.archetypes().iter().find(is_new) {
            Some(archetype) => format!(
                "the rules spawned an entity without `Rollback`, which has {}. Add `Rollback`, or \
                 write an effect and spawn it from `Update`",
                names(components(world, archetype))
            ),
            None => {
                "the rules despawned an entity without `Rollback`. Spawn it with that".to_owned()
            }
        }
    }
}

fn role_of(world: &World, archetype: &Archetype) -> Role {
    let has = |id: Option<_>| id.is_some_and(|id| archetype.contains(id));
    let machinery = [
        world.component_id::<IsResource>(),
        world.component_id::<Observer>(),
        world.component_id::<SystemIdMarker>(),
    ];
    match has(world.component_id::<Row>()) {
        true => Role::Rollback,
        false if machinery.into_iter().any(has) => Role::Machinery,
        false => Role::Scenery,
    }
}

fn checked_role(world: &World, registry: &Registry, archetype: &Archetype) -> Result<Role, String> {
    let role = role_of(world, archetype);
    let is_declared = |info: &ComponentInfo| {
        info.type_id().is_some_and(|id| registry.declared.contains(&id))
            || is_computed_by_bevy(&info.name())
    };
    let mut unknown = components(world, archetype).filter(|info| !is_declared(info)).peekable();
    if role != Role::Rollback || unknown.peek().is_none() {
        return Ok(role);
    }
    let id = world.get::<RollbackId>(archetype.entities()[0].id());
    Err(format!(
        "entity {} has {}, neither registered nor declared cosmetic. Use \
         `rollback_component_with_clone`, or `cosmetic_component` for one that the rules never read",
        id.map_or("?".to_owned(), ToString::to_string),
        names(unknown)
    ))
}

fn components<'w>(
    world: &'w World,
    archetype: &'w Archetype,
) -> impl Iterator<Item = &'w ComponentInfo> {
    archetype.iter_components().filter_map(|id| world.components().get_info(id))
}

fn names<'w>(components: impl Iterator<Item = &'w ComponentInfo>) -> String {
    let mut names: Vec<_> = components.map(|info| format!("`{}`", shown_name(info))).collect();
    names.sort();
    if names.is_empty() { "no component".to_owned() } else { names.join(", ") }
}

/// Bevy's own types keep their path, as many are not in its prelude.
fn shown_name(info: &ComponentInfo) -> String {
    match info.name() {
        name if name.starts_with("bevy_") => name.to_string(),
        name => name.shortname().to_string(),
    }
}
