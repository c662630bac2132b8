//! Serves ggrs's requests through bevy_ggrs, with the whole `RaceState` as one rollback resource.
//!
//! The race has a small world of its own, apart from the window's, so that it can be advanced from
//! any thread and at the netcode's pace.

use std::time::Duration;

use bevy::ecs::schedule::{ScheduleLabel, SingleThreadedExecutor};
use bevy::prelude::*;
use bevy_ggrs::ggrs::P2PSession;
use bevy_ggrs::{
    GgrsPlugin, GgrsSchedule, LocalInputs, PlayerInputs, RollbackApp, RollbackFrameRate, Session,
};
use slipframe_rollback::{Driver, GgrsConfig};
use slipframe_rules::{QuantizedInput, RaceFrameRules, RaceState};

type Config = GgrsConfig<RaceFrameRules>;

/// One run of it is one `advance_frame` of ggrs.
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
struct OneFrame;

#[derive(Resource)]
struct Rules(RaceFrameRules);

#[derive(Resource, Clone, Copy)]
struct Race(RaceState);

#[derive(Resource, Default)]
struct Simulated(Vec<RaceState>);

fn advance_race(
    mut race: ResMut<Race>,
    mut simulated: ResMut<Simulated>,
    rules: Res<Rules>,
    inputs: Res<PlayerInputs<Config>>,
) {
    race.0 = rules.0.advance_one_frame(&race.0, [inputs[0].0, inputs[1].0]);
    simulated.0.push(race.0);
}

fn race_world(rules: &RaceFrameRules, session: Session<Config>, state: RaceState) -> World {
    let mut app = App::empty();
    app.init_resource::<Time<Virtual>>()
        .add_plugins(GgrsPlugin::<Config>::new(OneFrame))
        // bevy_ggrs paces itself from `Time`. At this rate both its normal and its slowed period
        // are 1 ns, so moving `Time` on by 1 ns always gives exactly one frame.
        .insert_resource(RollbackFrameRate(1_000_000_000))
        .insert_resource(session)
        .insert_resource(Rules(rules.clone()))
        .insert_resource(Race(state))
        .init_resource::<Simulated>()
        .rollback_resource_with_copy::<Race>()
        .checksum_resource::<Race>(|race| race.0.checksum())
        .add_systems(GgrsSchedule, advance_race);
    let mut world = std::mem::take(app.world_mut());
    // The window's systems may be holding Bevy's shared threads.
    for (_, schedule) in world.resource_mut::<Schedules>().iter_mut() {
        schedule.set_executor(SingleThreadedExecutor::new());
    }
    world
}

fn run_one_frame(world: &mut World, inputs: impl IntoIterator<Item = (usize, QuantizedInput)>) {
    let mut time = Time::<()>::default();
    time.advance_by(Duration::from_nanos(1));
    world.insert_resource(time);
    world.insert_resource(LocalInputs::<Config>(inputs.into_iter().collect()));
    world.run_schedule(OneFrame);
    world.clear_trackers();
}

#[derive(Default)]
pub struct BevyDriver {
    running: Option<(World, usize)>,
}

impl Driver<RaceFrameRules> for BevyDriver {
    // A new world leaves none of bevy_ggrs's counters or snapshots behind.
    fn start(&mut self, rules: &RaceFrameRules, session: P2PSession<Config>, state: RaceState) {
        let seat = session.local_player_handles()[0];
        self.running = Some((race_world(rules, Session::P2P(session), state), seat));
    }

    fn advance(&mut self, input: QuantizedInput, simulated: &mut Vec<RaceState>) {
        let (world, seat) = self.running.as_mut().expect("start comes before advance");
        run_one_frame(world, [(*seat, input)]);
        simulated.append(&mut world.resource_mut::<Simulated>().0);
    }
}

#[cfg(test)]
mod tests {
    use bevy_ggrs::ggrs::SessionBuilder;
    use bevy_ggrs::{RollbackFrameCount, SyncTestMismatch};

    use super::*;
    use crate::fixtures::{bot_race, rules_for};

    /// bevy_ggrs only logs a mismatch and triggers an event.
    #[derive(Resource)]
    struct FirstMismatch(i32);

    /// Plays the inputs under ggrs's SyncTest, and fails with the first frame that differs.
    fn sync_test(
        rules: &RaceFrameRules,
        inputs: &[[QuantizedInput; 2]],
        check_distance: usize,
        prepare: impl FnOnce(&mut World),
    ) -> Result<RaceState, i32> {
        let builder =
            SessionBuilder::<Config>::new().with_max_prediction_window(check_distance + 1);
        let session = builder.with_check_distance(check_distance).start_synctest_session().unwrap();
        let mut world = race_world(rules, Session::SyncTest(session), rules.initial_state());
        world.add_observer(|mismatch: On<SyncTestMismatch>, mut commands: Commands| {
            commands.insert_resource(FirstMismatch(mismatch.mismatched_frames[0]));
        });
        prepare(&mut world);
        for frame in inputs {
            run_one_frame(&mut world, frame.iter().copied().enumerate());
            world.flush();
            if let Some(FirstMismatch(frame)) = world.get_resource() {
                return Err(*frame);
            }
        }
        let simulated = world.resource::<Simulated>().0.len();
        assert!(simulated > inputs.len() * check_distance * 9 / 10, "SyncTest rolled back");
        Ok(world.resource::<Race>().0)
    }

    #[test]
    fn sync_test_passes_on_a_whole_race_with_contact() {
        let rules = rules_for("oval", 2, true);
        let mut races = (0..50).map(|seed| bot_race(&rules, seed));
        let (states, inputs) =
            races.find(|(states, _)| states.last().unwrap().contacts() > 0).unwrap();
        for check_distance in [2, 7, 29] {
            assert_eq!(
                sync_test(&rules, &inputs, check_distance, |_| {}),
                Ok(*states.last().unwrap())
            );
        }
    }

    #[test]
    fn sync_test_names_the_frame_at_which_a_system_stops_being_deterministic() {
        /// Remembers something outside the rollback resource: the classic mistake.
        fn respawn_every_other_time(
            mut done: Local<u8>,
            mut race: ResMut<Race>,
            rules: Res<Rules>,
            frame: Res<RollbackFrameCount>,
        ) {
            if frame.0 == 400 {
                *done += 1;
                let input = QuantizedInput::default().with_respawn(done.is_multiple_of(2));
                race.0 = rules.0.advance_one_frame(&race.0, [input; 2]);
            }
        }
        let rules = rules_for("oval", 1, false);
        let failure = sync_test(&rules, &bot_race(&rules, 1).1, 7, |world| {
            world
                .resource_mut::<Schedules>()
                .add_systems(GgrsSchedule, respawn_every_other_time.after(advance_race));
        });
        assert_eq!(failure, Err(400));
    }
}
