//! Cosmetic resources, such as assets. The player's world lends its own to whichever world runs the
//! rules, so that the handles which they make are real.
//!
//! The loan is kept by the thread, because the library makes and advances games deep inside a tick.

use bevy::ecs::component::Mutable;
use bevy::prelude::*;
use std::any::Any;
use std::cell::RefCell;

thread_local! {
    static ON_LOAN: RefCell<Vec<Box<dyn Any>>> = const { RefCell::new(Vec::new()) };
}

#[derive(Clone, Copy)]
pub(crate) struct CosmeticResource {
    stand_in: fn() -> Box<dyn Any>,
    swap: fn(&mut World, &mut dyn Any),
}

impl CosmeticResource {
    pub fn of<R: Resource<Mutability = Mutable> + Default>() -> Self {
        let swap = |world: &mut World, other: &mut dyn Any| {
            if let (Some(mut own), Some(other)) =
                (world.get_resource_mut::<R>(), other.downcast_mut())
            {
                std::mem::swap(own.bypass_change_detection(), other);
            }
        };
        Self { stand_in: || Box::new(R::default()), swap }
    }
}

/// Exchanges the world's cosmetic resources with those on loan, if there are any. A second call undoes it.
pub(crate) fn swap_with_loan(world: &mut World, resources: &[CosmeticResource]) {
    ON_LOAN.with_borrow_mut(|loan| {
        resources.iter().zip(loan).for_each(|(resource, lent)| (resource.swap)(world, &mut **lent));
    });
}

/// Lends the world's cosmetic resources for the length of `work`.
pub(crate) fn while_lending<T>(
    world: &mut World,
    resources: &[CosmeticResource],
    work: impl FnOnce(&mut World) -> T,
) -> T {
    ON_LOAN.set(resources.iter().map(|resource| (resource.stand_in)()).collect());
    swap_with_loan(world, resources);
    let result = work(world);
    swap_with_loan(world, resources);
    ON_LOAN.take();
    result
}
