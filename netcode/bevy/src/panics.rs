//! Turning a panic into an error, where somebody else's data can be the cause.

use bevy::app::FixedMain;
use bevy::ecs::error::ErrorHandler;
use bevy::ecs::schedule::{
    FixedBitSet, ScheduleLabel, SystemExecutor, SystemSchedule, default_executor,
};
use bevy::prelude::*;
use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

pub(crate) fn catch_panic<T>(work: impl FnOnce() -> Result<T, String>) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| Err(describe(&*panic)))
}

fn describe(panic: &(dyn Any + Send)) -> String {
    let text = panic.downcast_ref::<String>().map(String::as_str);
    let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message");
    format!("a system panicked: {}", text.trim())
}

/// Exists while the player's world shows a match that another computer or a file had a part in. It
/// takes the first panic of that world's systems.
#[derive(Resource, Default)]
pub(crate) struct ViewPanic(pub Option<String>);

/// Exists once the world's schedules can catch a panic.
#[derive(Resource)]
pub(crate) struct SchedulesAreGuarded;

/// A schedule that is running is left out.
pub(crate) fn guard_schedules(world: &mut World) {
    // These only run others.
    let left_out = [FixedMain.intern(), RunFixedMainLoop.intern()];
    for (_, schedule) in world.resource_mut::<Schedules>().iter_mut() {
        if !left_out.contains(&schedule.label()) {
            schedule.set_executor(GuardedExecutor(default_executor()));
        }
    }
    world.insert_resource(SchedulesAreGuarded);
}

/// A panic must be caught inside its schedule, or the world would lose that schedule.
struct GuardedExecutor(Box<dyn SystemExecutor>);

impl SystemExecutor for GuardedExecutor {
    fn init(&mut self, schedule: &SystemSchedule) {
        self.0.init(schedule);
    }

    fn run(
        &mut self,
        schedule: &mut SystemSchedule,
        world: &mut World,
        skipped: Option<&FixedBitSet>,
        on_error: ErrorHandler,
    ) {
        let run = AssertUnwindSafe(|| self.0.run(schedule, world, skipped, on_error));
        let Err(panic) = catch_unwind(run) else { return };
        let Some(mut caught) = world.get_resource_mut::<ViewPanic>() else { resume_unwind(panic) };
        caught.0.get_or_insert_with(|| describe(&*panic));
        // The old one would skip the systems that had already run.
        self.0 = default_executor();
        self.0.init(schedule);
    }

    fn set_apply_final_deferred(&mut self, value: bool) {
        self.0.set_apply_final_deferred(value);
    }
}
