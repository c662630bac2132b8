//! A world that runs a game's rules and nothing else.

use crate::game::BevyGame;
use crate::lending::swap_with_loan;
use crate::panics::catch_panic;
use crate::schedules::{GgrsSchedule, MatchStart, set_frame};
use crate::world::{
    Audit, Header, Owner, Registry, RollbackOrdered, Shuffle, WorldState, capture, restore,
};
use bevy::app::{MainSchedulePlugin, TaskPoolPlugin};
use bevy::ecs::change_detection::Tick;
use bevy::ecs::message::message_update_system;
use bevy::ecs::schedule::{LogLevel, ScheduleBuildSettings, ScheduleLabel, SingleThreadedExecutor};
use bevy::prelude::*;
use slipframe_rollback::Outcome;
use std::sync::Arc;

pub(crate) struct Simulation {
    pub world: World,
    pub registry: Arc<Registry>,
    audit: Audit,
    /// What the world holds now.
    state: Arc<WorldState>,
    /// How many rollback entities `Startup` spawned.
    pub startup_entities: usize,
}

/// Adds a game's rules to an app, and gives what they registered.
pub(crate) fn add_rules<G: BevyGame>(app: &mut App) -> Arc<Registry> {
    app.init_resource::<RollbackOrdered>().init_resource::<Registry>();
    app.init_schedule(MatchStart).init_schedule(GgrsSchedule);
    set_frame(app.world_mut(), 0);
    G::build(app);
    Arc::new(app.world_mut().remove_resource().expect("it was inserted above"))
}

/// `App::new` would register every type that can be reflected, and SyncTest makes two apps a frame.
pub(crate) fn bare_app() -> App {
    let mut app = App::empty();
    app.init_resource::<AppTypeRegistry>().add_message::<AppExit>();
    app.add_plugins((MainSchedulePlugin, TaskPoolPlugin::default()));
    app
}

impl Simulation {
    /// An error or a panic spoils a simulation, here and in every other method.
    pub fn after_startup<G: BevyGame>(
        before_startup: impl FnOnce(&mut World),
    ) -> Result<Self, String> {
        let (world, registry) = catch_panic(|| {
            let mut app = bare_app();
            let registry = add_rules::<G>(&mut app);
            app.finish();
            app.cleanup();
            Ok((std::mem::take(app.world_mut()), registry))
        })?;
        let (audit, state) = default();
        let mut simulation = Self { world, registry, audit, state, startup_entities: 0 };
        let started = simulation.with_loan(|simulation| {
            let world = &mut simulation.world;
            configure_schedules(world);
            world.init_resource::<Time>();
            before_startup(world);
            for label in startup_schedules() {
                world.try_run_schedule(label).ok();
            }
            simulation.startup_entities = world.resource::<RollbackOrdered>().spawned_count();
            simulation.audit = Audit::after_startup(world);
            Ok(())
        });
        let advice =
            "has only what `build` adds. A system that reads the options belongs in `MatchStart`";
        started
            .map(|()| simulation)
            .map_err(|cause| format!("`Startup` {advice}. In `Startup`, {cause}"))
    }

    pub fn start_match(&mut self) -> Result<(), String> {
        self.with_loan(|simulation| {
            simulation.world.run_schedule(MatchStart);
            simulation.save(Header::default())
        })
    }

    /// What the player's world holds before any match.
    pub fn state_before_match(mut self) -> Result<Arc<WorldState>, String> {
        self.with_loan(|simulation| simulation.save(Header::default())).map(|()| self.state)
    }

    pub fn check_changes(&self, since: Tick) -> Result<(), String> {
        self.audit.check_changes(&self.world, &self.registry, since)
    }

    pub fn state(&self) -> &Arc<WorldState> {
        &self.state
    }

    fn with_loan(
        &mut self,
        work: impl FnOnce(&mut Self) -> Result<(), String>,
    ) -> Result<(), String> {
        swap_with_loan(&mut self.world, &self.registry.cosmetic_resources);
        let result = catch_panic(|| work(self));
        swap_with_loan(&mut self.world, &self.registry.cosmetic_resources);
        result
    }

    /// Does nothing if the world holds that state already, as it does between rollbacks.
    pub fn load(
        &mut self,
        state: &Arc<WorldState>,
        shuffle: Option<Shuffle>,
    ) -> Result<(), String> {
        if Arc::ptr_eq(state, &self.state) && shuffle.is_none() {
            return Ok(());
        }
        self.state = state.clone();
        self.with_loan(|Self { world, registry, .. }| {
            set_clock(world, state.header.frame);
            restore(world, registry, state, Owner::Rules(shuffle))?;
            // They are of a frame that may never have happened.
            drop_messages(world);
            world.clear_trackers();
            Ok(())
        })
    }

    pub fn advance<G: BevyGame>(&mut self, inputs: impl Resource) -> Result<(), String> {
        self.with_loan(|simulation| {
            let (world, frame) = (&mut simulation.world, simulation.state.header.frame + 1);
            update_messages(world);
            set_clock(world, frame);
            world.insert_resource(inputs);
            world.run_schedule(GgrsSchedule);
            let outcome = G::outcome(world);
            if let Some(seat @ 2..) = outcome.and_then(Outcome::winner) {
                return Err(format!(
                    "`outcome` says that seat {seat} won, but the seats are 0 and 1"
                ));
            }
            simulation.save(Header { frame, outcome, has_failed: false })
        })
    }

    /// Changes the values of a state, without playing a frame.
    pub fn edit(&mut self, edit: impl FnOnce(&mut World)) -> Result<(), String> {
        self.with_loan(|simulation| {
            edit(&mut simulation.world);
            // The state has this frame's effects already.
            drop_messages(&mut simulation.world);
            if simulation.world.resource::<RollbackOrdered>().spawned_count() > 0 {
                return Err("an edit cannot spawn".to_owned());
            }
            simulation.save(simulation.state.header)
        })
    }

    fn save(&mut self, header: Header) -> Result<(), String> {
        let Self { world, registry, audit, state: before, .. } = self;
        let mut state = capture(world, registry, audit, header, before.bytes.len())?;
        state.effects = before.effects.and_frame(header.frame, world, &registry.effects);
        world.clear_trackers();
        self.state = Arc::new(state);
        Ok(())
    }
}

fn startup_schedules() -> [impl ScheduleLabel; 3] {
    [PreStartup.intern(), Startup.intern(), PostStartup.intern()]
}

/// Threads would run systems that have no order in a different one each time.
fn configure_schedules(world: &mut World) {
    let mut schedules = world.resource_mut::<Schedules>();
    for (_, schedule) in schedules.iter_mut() {
        schedule.set_executor(SingleThreadedExecutor::new());
    }
    let rules = schedules.entry(GgrsSchedule);
    let ambiguity_detection = LogLevel::Error;
    rules.set_build_settings(ScheduleBuildSettings {
        ambiguity_detection,
        ..rules.get_build_settings()
    });
}

fn set_clock(world: &mut World, frame: u32) {
    let time = set_frame(world, frame);
    world.insert_resource(time.as_generic());
    world.resource_mut::<RollbackOrdered>().frame = frame;
}

/// A message lasts for two updates.
fn drop_messages(world: &mut World) {
    (0..2).for_each(|_| update_messages(world));
}

fn update_messages(world: &mut World) {
    world.run_system_cached(message_update_system).expect("it needs nothing but the world");
}
