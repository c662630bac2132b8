//! bevy_ggrs's ways to say what rolls back, and ours to say what does not.

use crate::effects::Timing;
use crate::world::{
    ExplicitMap, ImmutableComponent, MutableComponent, OneResource, Registry, Rollback,
};
use bevy::ecs::component::{Immutable, Mutable};
use bevy::ecs::entity::MapEntities;
use bevy::ecs::relationship::Relationship;
use bevy::prelude::*;
use serde::{Serialize, de::DeserializeOwned};
use std::hash::{DefaultHasher, Hash};

/// A type that can be part of a snapshot.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be part of a snapshot",
    note = "derive `Clone`, `Serialize` and `Deserialize` for it",
    note = "or, if the rules never read it, declare it with `cosmetic_component` or `cosmetic_resource`"
)]
pub trait Saved: Clone + Serialize + DeserializeOwned {}

#[diagnostic::do_not_recommend]
impl<T: Clone + Serialize + DeserializeOwned> Saved for T {}

/// For a closure that is given to [`RollbackApp::checksum_component`], which never calls it.
pub fn checksum_hasher() -> DefaultHasher {
    DefaultHasher::new()
}

/// Call these in [`BevyGame::build`](crate::BevyGame::build).
///
/// `copy`, `clone` and `reflect` all do the same here: the value goes into the snapshot through serde.
/// All of a snapshot is in its checksum, so the `checksum_` methods have nothing to add.
#[allow(missing_docs, reason = "bevy_ggrs's methods are described together above")]
pub trait RollbackApp {
    fn rollback_component_with_clone<C: Component<Mutability = Mutable> + Saved>(
        &mut self,
    ) -> &mut Self;

    fn rollback_immutable_component_with_clone<C: Component<Mutability = Immutable> + Saved>(
        &mut self,
    ) -> &mut Self;

    fn rollback_resource_with_clone<R: Resource + Saved>(&mut self) -> &mut Self;

    /// Rolls back a relationship of your own, and the order of its target's list. It can have no
    /// field but its entity. `ChildOf` needs no call.
    fn rollback_relationship<R: Relationship>(&mut self) -> &mut Self;

    /// Follows the entities in a type that implements `MapEntities`. Fields that are marked
    /// `#[entities]` need no call.
    fn update_component_with_map_entities<C: Component + MapEntities>(&mut self) -> &mut Self;

    /// Gives [`Rollback`] to every entity that has this component.
    fn require_rollback<C: Component>(&mut self) -> &mut Self;

    /// Lets the rules put this component on rollback entities, for the picture only. It comes and
    /// goes with its entity, but is in no checksum, so the rules must never read it.
    fn cosmetic_component<C: Component + Clone>(&mut self) -> &mut Self;

    /// Lets the rules use your world's own resource, such as `Assets<Mesh>` or your handles, to make
    /// cosmetic components. Where there is no such world, they get its default.
    fn cosmetic_resource<R: Resource<Mutability = Mutable> + Default>(&mut self) -> &mut Self;

    /// Lets the rules change a resource that does not roll back, such as a buffer that each frame
    /// fills anew. SyncTest still finds a frame that needs what an earlier one left in it.
    fn scratch_resource<R: Resource>(&mut self) -> &mut Self;

    /// Adds a message that the rules write, and that your world gets as soon as its frame is predicted.
    ///
    /// If a rollback moves it by up to 8 frames or changes its value, it is not sent again. So use a
    /// type for each sound. One that a rollback takes back has been sent all the same.
    fn predicted_effect<M: Message + Clone + PartialEq>(&mut self) -> &mut Self;

    /// Adds a message that the rules write, and that your world gets once its frame is confirmed.
    fn confirmed_effect<M: Message + Clone + PartialEq>(&mut self) -> &mut Self;

    fn rollback_component_with_copy<C: Component<Mutability = Mutable> + Saved>(
        &mut self,
    ) -> &mut Self {
        self.rollback_component_with_clone::<C>()
    }

    fn rollback_component_with_reflect<C: Component<Mutability = Mutable> + Saved>(
        &mut self,
    ) -> &mut Self {
        self.rollback_component_with_clone::<C>()
    }

    fn rollback_immutable_component_with_copy<C: Component<Mutability = Immutable> + Saved>(
        &mut self,
    ) -> &mut Self {
        self.rollback_immutable_component_with_clone::<C>()
    }

    fn rollback_immutable_component_with_reflect<C: Component<Mutability = Immutable> + Saved>(
        &mut self,
    ) -> &mut Self {
        self.rollback_immutable_component_with_clone::<C>()
    }

    fn rollback_resource_with_copy<R: Resource + Saved>(&mut self) -> &mut Self {
        self.rollback_resource_with_clone::<R>()
    }

    fn rollback_resource_with_reflect<R: Resource + Saved>(&mut self) -> &mut Self {
        self.rollback_resource_with_clone::<R>()
    }

    fn update_resource_with_map_entities<R: Resource + MapEntities>(&mut self) -> &mut Self {
        self.update_component_with_map_entities::<R>()
    }

    fn checksum_component_with_hash<C: Component + Hash>(&mut self) -> &mut Self {
        self
    }

    fn checksum_resource_with_hash<R: Resource + Hash>(&mut self) -> &mut Self {
        self
    }

    fn checksum_component<C: Component>(&mut self, _hash: fn(&C) -> u64) -> &mut Self {
        self
    }

    fn checksum_resource<R: Resource>(&mut self, _hash: fn(&R) -> u64) -> &mut Self {
        self
    }
}

fn register(app: &mut App, add: impl FnOnce(&mut Registry)) -> &mut App {
    add(&mut app.world_mut().get_resource_or_init());
    app
}

impl RollbackApp for App {
    fn rollback_component_with_clone<C: Component<Mutability = Mutable> + Saved>(
        &mut self,
    ) -> &mut Self {
        register(self, Registry::add_column::<MutableComponent<C>>)
    }

    fn rollback_immutable_component_with_clone<C: Component<Mutability = Immutable> + Saved>(
        &mut self,
    ) -> &mut Self {
        register(self, Registry::add_column::<ImmutableComponent<C>>)
    }

    fn rollback_resource_with_clone<R: Resource + Saved>(&mut self) -> &mut Self {
        register(self, Registry::add_column::<OneResource<R>>)
    }

    fn rollback_relationship<R: Relationship>(&mut self) -> &mut Self {
        const {
            assert!(
                size_of::<R>() == size_of::<Entity>(),
                "a relationship's other fields would be lost"
            );
        }
        register(self, Registry::add_relationship::<R>)
    }

    fn update_component_with_map_entities<C: Component + MapEntities>(&mut self) -> &mut Self {
        self.insert_resource(ExplicitMap::<C>(|value, mut mapper| {
            MapEntities::map_entities(value, &mut mapper)
        }))
    }

    fn require_rollback<C: Component>(&mut self) -> &mut Self {
        self.register_required_components::<C, Rollback>()
    }

    fn cosmetic_component<C: Component + Clone>(&mut self) -> &mut Self {
        register(self, Registry::add_cosmetic::<C>)
    }

    fn cosmetic_resource<R: Resource<Mutability = Mutable> + Default>(&mut self) -> &mut Self {
        register(self.init_resource::<R>(), Registry::add_cosmetic_resource::<R>)
    }

    fn scratch_resource<R: Resource>(&mut self) -> &mut Self {
        register(self, Registry::add_scratch_resource::<R>)
    }

    fn predicted_effect<M: Message + Clone + PartialEq>(&mut self) -> &mut Self {
        register(self.add_message::<M>(), |it| it.add_effect::<M>(Timing::Predicted))
    }

    fn confirmed_effect<M: Message + Clone + PartialEq>(&mut self) -> &mut Self {
        register(self.add_message::<M>(), |it| it.add_effect::<M>(Timing::Confirmed))
    }
}
