//! What no snapshot could hold is refused by name.

use crate::harness::*;

/// Both SyncTest and a real match say the same.
#[track_caller]
fn assert_refused<G: BevyGame<Config = Pads>>(game: G, words: &str) {
    let error = run_synctest(game.clone()).unwrap_err().to_string();
    assert!(error.contains(words), "{error}");
    for result in finish::<G, 2>(&mut pair(game)) {
        assert_eq!(result.outcome, Outcome::Abandoned);
        assert!(
            result.notes.iter().any(|note| note.english().contains(words)),
            "{:?}",
            result.notes
        );
    }
}

#[derive(Component, Default)]
struct Worth;

fn on_frame_9(frame: Res<RollbackFrameCount>) -> bool {
    frame.0 == 9
}

#[test]
fn a_constant_component_that_is_not_registered() {
    fn spawn(mut commands: Commands) {
        commands.spawn((Rollback, Worth));
    }
    game!(AtFirst, |app| app.add_systems(Startup, spawn));
    game!(Later, |app| app.add_systems(GgrsSchedule, spawn.run_if(on_frame_9)));
    assert_refused(AtFirst, "entity 0#0 has `Worth`, neither registered nor declared cosmetic");
    assert_refused(Later, "entity 9#0 has `Worth`");
}

#[test]
fn one_that_is_only_required_or_is_on_a_child() {
    #[derive(Component, Clone)]
    #[require(Transform)]
    struct Picture;
    game!(Required, |app| app
        .cosmetic_component::<Picture>()
        .add_systems(Startup, |mut commands: Commands| _ = commands.spawn((Rollback, Picture))));
    game!(OnChild, |app| app.add_systems(Startup, |mut commands: Commands| _ =
        commands.spawn((Rollback, children![Worth]))));
    assert_refused(Required, "::Transform`, neither");
    assert_refused(OnChild, "has `Worth`, neither");
}

#[test]
fn an_entity_without_rollback_that_comes_or_goes() {
    fn spawn(mut commands: Commands) {
        commands.spawn(Worth);
    }
    fn despawn(mut commands: Commands, wall: Single<Entity, With<Worth>>) {
        commands.entity(*wall).despawn();
    }
    game!(Comes, |app| app.add_systems(GgrsSchedule, spawn.run_if(on_frame_9)));
    game!(Goes, |app| app
        .add_systems(Startup, spawn)
        .add_systems(GgrsSchedule, despawn.run_if(on_frame_9)));
    assert_refused(Comes, "spawned an entity without `Rollback`, which has `Worth`");
    assert_refused(Goes, "despawned an entity without `Rollback`");
    game!(IsReplaced, |app| app
        .add_systems(Startup, spawn)
        .add_systems(GgrsSchedule, (despawn, spawn).chain().run_if(on_frame_9)));
    assert_refused(IsReplaced, "spawned an entity without `Rollback`");
}

#[test]
fn a_reference_to_an_entity_without_rollback() {
    game!(Rules, |app| app.add_systems(Startup, |mut commands: Commands| _ =
        commands.spawn((Worth, children![Rollback]))));
    assert_refused(Rules, "ChildOf: it refers to an entity without `Rollback`");
}

#[test]
fn a_resource_that_only_the_window_has() {
    #[derive(Resource)]
    struct Pictures;
    game!(Rules, |app| app.add_systems(GgrsSchedule, |_: Res<Pictures>| {}));
    assert_refused(Rules, "Pictures");
}

#[test]
fn options_that_are_read_before_there_is_a_match() {
    game!(Rules, |app| app.add_systems(Startup, |_: Res<Rules>| {}));
    assert!(run_synctest(Rules).unwrap_err().to_string().contains("belongs in `MatchStart`"));
}

#[test]
fn two_systems_with_no_order() {
    game!(Rules, |app| app
        .add_systems(GgrsSchedule, (|_: ResMut<Total>| {}, |_: ResMut<Total>| {})));
    assert_refused(Rules, "conflicting data access");
}

#[test]
#[should_panic = "must be added in `BevyGame::build`"]
fn a_system_that_is_added_outside_the_rules() {
    game!(Rules, |app| app);
    app_with(Session::local(Rules, Recording::Off)).add_systems(GgrsSchedule, || {}).update();
}

#[test]
#[should_panic = "must be registered in `BevyGame::build`"]
fn a_component_that_is_registered_outside_the_rules() {
    game!(Rules, |app| app);
    app_with(Session::local(Rules, Recording::Off)).rollback_component_with_copy::<Unit>().update();
}
