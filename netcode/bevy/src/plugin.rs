//! The plugin: ticks the session once for each frame that is drawn.

use crate::game::BevyGame;
use crate::inputs::{LocalInputs, LocalPlayers, input_bytes};
use crate::lending::{swap_with_loan, while_lending};
use crate::panics::{SchedulesAreGuarded, ViewPanic, catch_panic, guard_schedules};
use crate::schedules::{ConfirmedFrameCount, GgrsSchedule, MatchStart, ReadInputs, RunGgrsSystems};
use crate::session::{Clock, MatchEnded, Progress, Session};
use crate::setup::Setup;
use crate::simulation::add_rules;
use crate::view::View;
use crate::world::Registry;
use bevy::app::MainScheduleOrder;
use bevy::ecs::lifecycle::{ADD, DESPAWN, DISCARD, INSERT, REMOVE};
use bevy::ecs::schedule::ScheduleLabel;
use bevy::input::InputSystems;
use bevy::prelude::*;
use slipframe_rollback::Game;
use std::io::Write;
use std::marker::PhantomData;

/// Plays the [`Session`], if there is one, and shows it in this world. It needs `TimePlugin`, which
/// both `DefaultPlugins` and `MinimalPlugins` have.
///
/// # Panics
///
/// At startup, if rules were added or registered outside [`BevyGame::build`], where they would do nothing.
pub struct SlipframePlugin<G>(PhantomData<G>);

impl<G> Default for SlipframePlugin<G> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

/// A window that closes asks for the exit in `Last`, and none of the usual schedules is running now.
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
struct AfterLast;

impl<G: BevyGame> Plugin for SlipframePlugin<G> {
    fn build(&self, app: &mut App) {
        let was_registered_before = app.world().contains_resource::<Registry>();
        let (systems_before, observers_before) =
            (count_rules(app.world()), lifecycle_observers(app.world_mut()));
        let registry = add_rules::<G>(app);
        let systems = count_rules(app.world()) - systems_before;
        // They are rules, and would act a second time when a frame is copied here.
        for observer in lifecycle_observers(app.world_mut()) {
            if !observers_before.contains(&observer) {
                app.world_mut().despawn(observer);
            }
        }
        let check_placement = move |world: &World| {
            assert!(
                count_rules(world) == systems,
                "systems for `GgrsSchedule` and `MatchStart` must be added in `BevyGame::build`"
            );
            assert!(
                !was_registered_before && !world.contains_resource::<Registry>(),
                "components, resources and effects must be registered in `BevyGame::build`"
            );
        };
        app.insert_resource(View::<G>::new(registry))
            .init_resource::<LocalPlayers>()
            .init_resource::<ConfirmedFrameCount>()
            .init_schedule(ReadInputs)
            .add_message::<MatchEnded<G>>()
            .add_systems(PreStartup, check_placement)
            .add_systems(PreUpdate, tick::<G>.in_set(RunGgrsSystems).after(InputSystems))
            .add_systems(
                AfterLast,
                (
                    guard_schedules.run_if(needs_guards::<G>),
                    close::<G>.run_if(on_message::<AppExit>),
                ),
            );
        app.world_mut().resource_mut::<MainScheduleOrder>().insert_after(Last, AfterLast);
    }
}

fn count_rules(world: &World) -> usize {
    let schedules = world.resource::<Schedules>();
    [schedules.get(GgrsSchedule), schedules.get(MatchStart)]
        .into_iter()
        .flatten()
        .map(Schedule::systems_len)
        .sum()
}

fn lifecycle_observers(world: &mut World) -> Vec<Entity> {
    world.flush();
    let is_lifecycle = |observer: &Observer| {
        observer
            .descriptor()
            .event_keys()
            .iter()
            .any(|key| [ADD, INSERT, DISCARD, REMOVE, DESPAWN].contains(key))
    };
    let mut observers = world.query::<(Entity, &Observer)>();
    observers.iter(world).filter(|(_, it)| is_lifecycle(it)).map(|(entity, _)| entity).collect()
}

fn tick<G: BevyGame>(world: &mut World) {
    let Some(now) = world.resource::<Time<Real>>().last_update() else { return };
    let clock = Clock { now, elapsed: world.resource::<Time<Virtual>>().delta() };
    world.resource_scope(|world, mut view: Mut<View<G>>| {
        if let Some(panic) = world.get_resource_mut::<ViewPanic>().and_then(|mut it| it.0.take()) {
            world.get_resource_mut::<Session<G>>().into_iter().for_each(|mut it| it.fail(&panic));
            view.clear(world);
        }
        world.try_resource_scope(|world, mut session: Mut<Session<G>>| {
            if session.is_local() || world.contains_resource::<SchedulesAreGuarded>() {
                tick_session(world, &mut view, &mut session, clock);
            }
        });
    });
}

fn tick_session<G: BevyGame>(
    world: &mut World,
    view: &mut View<G>,
    session: &mut Session<G>,
    clock: Clock,
) {
    let Progress { moment, result } = play(world, &view.registry, session, clock);
    let shown = match moment {
        None => Ok(()),
        Some(moment) if session.is_local() => {
            world.remove_resource::<ViewPanic>();
            view.show(world, session.id, moment)
        }
        Some(moment) => {
            world.init_resource::<ViewPanic>();
            catch_panic(|| view.show(world, session.id, moment))
        }
    };
    if let Err(cause) = shown {
        session.fail(&cause);
        view.clear(world);
    }
    if let Some(result) = result {
        result.notes.iter().for_each(|note| warn!("{note}"));
        result.replay_path.iter().for_each(|path| info!("The replay is {}", path.display()));
        world.write_message(MatchEnded { result });
    }
    world.resource_mut::<LocalPlayers>().set_if_neq(LocalPlayers(session.local_seats()));
    print_status(session);
}

fn needs_guards<G: BevyGame>(
    session: Option<Res<Session<G>>>,
    guarded: Option<Res<SchedulesAreGuarded>>,
) -> bool {
    guarded.is_none() && session.is_some_and(|it| !it.is_local())
}

fn play<G: BevyGame>(
    world: &mut World,
    registry: &Registry,
    session: &mut Session<G>,
    clock: Clock,
) -> Progress<G> {
    let lent = &registry.cosmetic_resources;
    while_lending(world, lent, |world| {
        session.tick(clock, &mut |seats| {
            swap_with_loan(world, lent);
            let inputs = read_inputs::<G>(world, seats);
            swap_with_loan(world, lent);
            inputs
        })
    })
}

fn read_inputs<G: BevyGame>(world: &mut World, seats: &[usize]) -> [<Setup<G> as Game>::Input; 2] {
    world.resource_mut::<LocalPlayers>().set_if_neq(LocalPlayers(seats.to_vec()));
    world.run_schedule(ReadInputs);
    let inputs = world.remove_resource::<LocalInputs<G::Config>>();
    [0, 1].map(|seat| {
        let input = inputs.as_ref().and_then(|it| it.0.get(&seat)).copied().unwrap_or_default();
        input_bytes::<G::Config>(input)
            .inspect_err(|cause| error_once!("{cause}"))
            .unwrap_or_default()
    })
}

fn print_status<G: BevyGame>(session: &mut Session<G>) {
    if let Some(printed) = &session.printed_status
        && let status = session.status()
        && status != *printed
    {
        // `eprintln!` would panic on a closed pipe.
        writeln!(std::io::stderr(), "{status}").ok();
        session.printed_status = Some(status);
    }
}

fn close<G: BevyGame>(session: Option<ResMut<Session<G>>>, time: Res<Time<Real>>) {
    if let (Some(mut session), Some(now)) = (session, time.last_update()) {
        session.close(now);
    }
}
