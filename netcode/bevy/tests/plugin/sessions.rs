//! What a game gets from the library: options, rematches, resigning, repair and reports.

use crate::harness::*;
use slipframe_bevy::rollback::{IncidentKind, Inspection};

#[derive(Resource, Clone, Serialize, Deserialize)]
struct Crowd {
    units: u32,
}

#[derive(Resource, Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Terms(u64, [Vec<u8>; 2]);

impl BevyGame for Crowd {
    const NAME: &'static str = "Crowd";
    const VERSION: u16 = 1;
    type Config = Pads;

    fn build(app: &mut App) {
        let gather = |mut commands: Commands,
                      crowd: Res<Self>,
                      seed: Res<MatchSeed>,
                      choices: Res<PlayerChoices>| {
            commands.insert_resource(Terms(seed.0, choices.0.clone()));
            let unit = |health| (Unit { seat: health as usize % 2, health }, Transform::default());
            commands.spawn_batch((0..crowd.units).map(unit));
        };
        let walk = |mut units: Query<(&Unit, &mut Transform)>, inputs: Res<PlayerInputs<Pads>>| {
            units
                .iter_mut()
                .for_each(|(unit, mut at)| at.translation.x += f32::from(inputs[unit.seat].0));
        };
        app.rollback_component_with_copy::<Unit>()
            .rollback_component_with_clone::<Transform>()
            .rollback_resource_with_clone::<Terms>()
            .add_systems(MatchStart, gather)
            .add_systems(GgrsSchedule, walk);
    }

    fn outcome(world: &mut World) -> Option<Outcome> {
        (world.resource::<RollbackFrameCount>().0 == 150)
            .then_some(Outcome::Finished { winner: Some(1) })
    }
}

#[test]
fn a_rematch_waits_for_both_and_has_the_hosts_options_a_new_seed_and_both_choices() {
    let mut apps = pair(Crowd { units: 2 });
    finish::<Crowd, 2>(&mut apps);
    let Terms(first_seed, _) = apps[1].world().resource::<Terms>().clone();
    session::<Crowd>(&mut apps[0]).set_game(Crowd { units: 5 });
    session::<Crowd>(&mut apps[1]).peer_mut().unwrap().set_choice(b"red").unwrap();
    session::<Crowd>(&mut apps[0]).set_ready(true);
    (0..200).for_each(|_| apps.iter_mut().for_each(App::update));
    assert_eq!(session::<Crowd>(&mut apps[0]).status(), "Waiting for Player to be ready.");

    session::<Crowd>(&mut apps[1]).set_ready(true);
    run_until(&mut apps, |app| results::<Crowd>(app).len() == 2);
    let guests = apps[1].world_mut();
    assert_eq!((guests.resource::<Crowd>().units, all::<Unit>(guests).len()), (5, 5));
    let Terms(seed, choices) = guests.resource::<Terms>().clone();
    assert!(seed != first_seed && choices == [vec![], b"red".to_vec()]);
    assert_eq!(guests.resource::<LocalPlayers>().0, [1]);
}

#[test]
fn resigning_forfeits() {
    let mut apps = pair(Crowd { units: 2 });
    run_until(&mut apps, |app| frame(app) > 30);
    session::<Crowd>(&mut apps[1]).peer_mut().unwrap().resign();
    let results = finish::<Crowd, 2>(&mut apps);
    assert_eq!(results.each_ref().map(|it| it.outcome), [Outcome::Forfeit { winner: 0 }; 2]);
    assert!(results[0].replay.verify().unwrap().verified);
}

#[test]
fn a_desync_among_a_thousand_entities_is_repaired_and_a_small_report_names_it() {
    let folder = tempfile::tempdir().unwrap();
    let settings = ["host.slip", "guest.slip"].map(|name| {
        let mut settings = bad_link();
        settings.recording = Recording::File { path: folder.path().join(name), overwrite: false };
        settings
    });
    let mut apps =
        Peer::pair(Crowd { units: 1000 }.into(), settings).map(|it| app_with(Session::online(it)));
    session::<Crowd>(&mut apps[1]).inject_desync(60, |world| {
        let mut units = world.query::<(&Unit, &mut Transform)>();
        units
            .iter_mut(world)
            .filter(|(it, _)| it.health == 6)
            .for_each(|(_, mut at)| at.translation.y = 9.0);
    });
    let [_, guests] = finish::<Crowd, 2>(&mut apps);
    assert_eq!((guests.verified, guests.stats.unwrap().recoveries), (true, 1));
    assert!(guests.desync_reports[0].metadata().unwrap().len() < 100_000);
    let inspection = Inspection::of(&guests.replay, guests.replay_path.as_ref().unwrap()).unwrap();
    let desync = inspection.incidents.iter().find(|it| it.kind == IncidentKind::Desync).unwrap();
    assert_eq!((desync.frame, desync.seat, desync.fields.len()), (60, Some(1), 1));
    assert_eq!(desync.fields[0].field, "entities.0#3.Transform.translation[1]");
}

#[test]
fn the_players_world_cannot_change_the_match() {
    let mut apps = pair(Crowd { units: 4 });
    apps[1].add_systems(Update, |mut commands: Commands, mut units: Query<(Entity, &mut Unit)>| {
        for (entity, mut unit) in &mut units {
            unit.health += 1;
            commands.entity(entity).remove::<Transform>().with_child(Rollback);
        }
        units.iter().take(1).for_each(|(entity, _)| commands.entity(entity).despawn());
    });
    let [_, guests] = finish::<Crowd, 2>(&mut apps);
    assert_eq!((guests.frames, guests.stats.unwrap().desyncs), (150, 0));
}

#[test]
fn the_largest_input_that_the_compiler_allows_arrives_whole() {
    type Wide = GgrsConfig<[u16; 10], (), 32>;
    #[derive(Resource, Clone, Serialize, Deserialize)]
    struct Echo([u16; 10]);
    impl BevyGame for Echo {
        const NAME: &'static str = "Echo";
        const VERSION: u16 = 1;
        type Config = Wide;

        fn build(app: &mut App) {
            let keep =
                |mut echo: ResMut<Self>, inputs: Res<PlayerInputs<Wide>>| echo.0 = inputs[1].0;
            app.rollback_resource_with_clone::<Self>().add_systems(GgrsSchedule, keep);
        }
    }
    let passed = synctest(Echo([0; 10]), 3, |_, _| [[u16::MAX; 10]; 2]).unwrap();
    assert_eq!((passed.frames, passed.world.resource::<Echo>().0), (3, [u16::MAX; 10]));
}
