//! Each mistake that makes rollback go wrong is reported with its cause and field, or does no harm.

use crate::harness::*;
use slipframe_bevy::{Cause, SyncTestError};
use std::sync::atomic::{AtomicU32, Ordering};

#[track_caller]
fn assert_found<G: BevyGame<Config = Pads>>(game: G, expected: Cause, field: &str) {
    match run_synctest(game).map(drop) {
        Err(SyncTestError::Mismatch { cause, difference, .. }) => {
            assert_eq!(cause, expected, "{difference}");
            assert!(difference.fields.iter().any(|it| it.field.ends_with(field)), "{difference}");
        }
        other => panic!("{other:?}"),
    }
}

#[derive(Component, Clone, Copy, Serialize, Deserialize)]
struct Poisoned;

#[test]
fn an_entity_reference_that_is_not_mapped() {
    #[derive(Component, Clone, Serialize, Deserialize)]
    struct Aim {
        target: Entity,
    }
    fn aim(mut commands: Commands, units: Query<Entity, With<Unit>>) {
        units.iter().for_each(|unit| _ = commands.entity(unit).insert(Aim { target: unit }));
    }
    game!(Rules, |app| with_units(app)
        .rollback_component_with_clone::<Aim>()
        .add_systems(GgrsSchedule, aim));
    assert_found(Rules, Cause::EntityValues, "entities.0#0.Aim.target");
}

#[test]
fn an_entitys_bits_in_logic() {
    fn hurt(mut units: Query<(Entity, &mut Unit)>) {
        units.iter_mut().for_each(|(entity, mut unit)| unit.health += entity.to_bits() as u32 % 2);
    }
    game!(Rules, |app| with_units(app).add_systems(GgrsSchedule, hurt));
    assert_found(Rules, Cause::EntityValues, "Unit.health");
}

#[test]
fn random_numbers_in_query_order_though_nothing_despawns() {
    fn roll(mut units: Query<&mut Unit>, mut dice: ResMut<Total>) {
        units.iter_mut().for_each(|mut unit| unit.health = dice.stir(0));
    }
    game!(Rules, |app| with_units(app).add_systems(GgrsSchedule, roll));
    assert_found(Rules, Cause::QueryOrder, "entities.0#1.Unit.health");
}

#[test]
fn an_order_that_matters_on_one_frame_only() {
    fn first_come(mut units: Query<&mut Unit>, frame: Res<RollbackFrameCount>) {
        units.iter_mut().take(usize::from(frame.0 == 77)).for_each(|mut unit| unit.health = 0);
    }
    game!(Rules, |app| with_units(app).add_systems(GgrsSchedule, first_come));
    assert_found(Rules, Cause::QueryOrder, "Unit.health");
}

#[test]
fn the_order_of_archetypes() {
    #[derive(Component, Clone, Copy, Serialize, Deserialize)]
    struct Blessed;
    fn mark(mut commands: Commands, units: Query<(Entity, &Unit)>, frame: Res<RollbackFrameCount>) {
        for (entity, unit) in units.iter().filter(|(_, unit)| frame.0 == 9 + unit.seat as i32) {
            commands
                .entity(entity)
                .insert_if(Poisoned, || unit.seat == 0)
                .insert_if(Blessed, || unit.seat == 1);
        }
    }
    fn count(units: Query<&Unit>, mut total: ResMut<Total>, frame: Res<RollbackFrameCount>) {
        units.iter().filter(|_| frame.0 > 20).for_each(|unit| _ = total.stir(unit.seat as u32));
    }
    game!(Rules, |app| with_units(app)
        .rollback_component_with_copy::<Poisoned>()
        .rollback_component_with_copy::<Blessed>()
        .add_systems(GgrsSchedule, (mark, count).chain()));
    assert_found(Rules, Cause::QueryOrder, "resources.Total.value");
}

#[test]
fn a_float_sum_in_query_order() {
    #[derive(Component, Clone, Copy, Serialize, Deserialize)]
    #[require(Rollback)]
    struct Mass(f32);
    fn weigh(masses: Query<&Mass>, mut total: ResMut<Total>) {
        total.value = masses.iter().map(|it| it.0).sum::<f32>().to_bits();
    }
    game!(Rules, |app| app
        .rollback_component_with_copy::<Mass>()
        .add_systems(Startup, |mut commands: Commands| commands
            .spawn_batch([0.4, 1e7, 0.4].map(Mass)))
        .add_systems(GgrsSchedule, weigh));
    assert_found(Rules, Cause::QueryOrder, "resources.Total.value");
}

#[test]
fn a_local() {
    fn count(mut calls: Local<u32>, mut units: Query<&mut Unit>) {
        *calls += 1;
        units.iter_mut().for_each(|mut unit| unit.health = *calls / 100);
    }
    game!(Rules, |app| with_units(app).add_systems(GgrsSchedule, count));
    assert_found(Rules, Cause::UnsavedState, "entities.0#0.Unit.health");
}

#[test]
fn added_and_changed() {
    game!(UsesAdded, |app| with_units(app).add_systems(
        GgrsSchedule,
        |mut new: Query<&mut Unit, Added<Unit>>| {
            new.iter_mut().for_each(|mut unit| unit.health += 1)
        }
    ));
    game!(UsesChanged, |app| with_units(app).add_systems(
        GgrsSchedule,
        |changed: Query<(), Changed<Unit>>, mut total: ResMut<Total>| total.value +=
            changed.count() as u32
    ));
    assert_found(UsesAdded, Cause::UnsavedState, "entities.0#0.Unit.health");
    assert_found(UsesChanged, Cause::UnsavedState, "resources.Total.value");
}

#[test]
fn a_message_that_is_read_a_frame_later() {
    #[derive(Message)]
    struct Hit;
    fn hurt(mut hits: MessageReader<Hit>, mut units: Query<&mut Unit>) {
        let hits = hits.read().count() as u32;
        units.iter_mut().for_each(|mut unit| unit.health += hits);
    }
    fn hit(mut hits: MessageWriter<Hit>, inputs: Res<PlayerInputs<Pads>>) {
        hits.write_batch((0..inputs[0].0).map(|_| Hit));
    }
    game!(Late, |app| with_units(app)
        .add_message::<Hit>()
        .add_systems(GgrsSchedule, (hurt, hit).chain()));
    game!(InTime, |app| with_units(app)
        .add_message::<Hit>()
        .add_systems(GgrsSchedule, (hit, hurt).chain()));
    assert_found(Late, Cause::UnsavedState, "entities.0#0.Unit.health");
    assert!(all::<Unit>(&mut run_synctest(InTime).unwrap())[0].health > 100);
}

#[test]
fn a_resource_that_is_not_registered() {
    #[derive(Resource, Default)]
    struct Wind(u32);
    fn blow(mut wind: ResMut<Wind>, mut total: ResMut<Total>) {
        wind.0 += 1;
        total.value = wind.0;
    }
    game!(Rules, |app| app.init_resource::<Wind>().add_systems(GgrsSchedule, blow));
    let error = run_synctest(Rules).unwrap_err().to_string();
    assert!(error.contains("frame 1: the rules change `Wind`, which is not registered"), "{error}");

    game!(Kept, |app| app
        .init_resource::<Wind>()
        .scratch_resource::<Wind>()
        .add_systems(GgrsSchedule, blow));
    game!(Cleared, |app| app
        .init_resource::<Wind>()
        .scratch_resource::<Wind>()
        .add_systems(GgrsSchedule, (|mut wind: ResMut<Wind>| wind.0 = 0, blow).chain()));
    assert_found(Kept, Cause::UnsavedState, "resources.Total.value");
    run_synctest(Cleared).unwrap();
}

#[test]
fn a_change_to_an_entity_without_rollback() {
    game!(Rules, |app| app
        .add_systems(Startup, |mut commands: Commands| _ = commands.spawn(Transform::default()))
        .add_systems(GgrsSchedule, |mut camera: Single<&mut Transform>| camera.translation.x +=
            1.0));
    let error = run_synctest(Rules).unwrap_err().to_string();
    assert!(error.contains("::Transform`, of an entity without `Rollback`"), "{error}");
}

#[test]
fn a_global_transform_which_nothing_computes() {
    game!(Rules, |app| app
        .rollback_component_with_clone::<Transform>()
        .add_systems(Startup, |mut commands: Commands| _ =
            commands.spawn((Rollback, Transform::from_xyz(5.0, 0.0, 0.0))))
        .add_systems(GgrsSchedule, |place: Single<&GlobalTransform>, mut total: ResMut<Total>| {
            total.value = place.translation().x as u32
        }));
    assert_found(Rules, Cause::Cosmetics, "resources.Total.value");
}

#[test]
fn a_cosmetic_component_that_the_rules_read() {
    #[derive(Component, Clone)]
    struct Worth(u32);
    game!(Rules, |app| app
        .cosmetic_component::<Worth>()
        .add_systems(Startup, |mut commands: Commands| _ = commands.spawn((Rollback, Worth(5))))
        .add_systems(GgrsSchedule, |all: Query<&Worth>, mut total: ResMut<Total>| {
            total.value += all.iter().map(|it| it.0).sum::<u32>()
        }));
    assert_found(Rules, Cause::Cosmetics, "resources.Total.value");
}

#[test]
fn a_static() {
    static CALLS: AtomicU32 = AtomicU32::new(0);
    game!(Rules, |app| app.add_systems(GgrsSchedule, |mut total: ResMut<Total>| {
        total.value = CALLS.fetch_add(1, Ordering::Relaxed)
    }));
    assert_found(Rules, Cause::Chance, "resources.Total.value");
}

#[test]
fn a_hash_map_is_named_though_its_fields_are_equal() {
    #[derive(Resource, Clone, Serialize, Deserialize)]
    struct Scores(std::collections::HashMap<u32, u32>);
    game!(Rules, |app| app
        .rollback_resource_with_clone::<Scores>()
        .insert_resource(Scores((0..30).map(|it| (it, it)).collect())));
    let error = run_synctest(Rules).unwrap_err().to_string();
    assert!(error.contains("`HashMap`") && error.ends_with("differ are Scores."), "{error}");
}

#[test]
fn an_observer_that_changes_state_does_no_harm() {
    fn poison(
        mut commands: Commands,
        units: Query<(Entity, &Unit)>,
        inputs: Res<PlayerInputs<Pads>>,
    ) {
        for (entity, unit) in &units {
            match inputs[unit.seat].0 {
                0 => commands.entity(entity).insert(Poisoned),
                _ => commands.entity(entity).remove::<Poisoned>(),
            };
        }
    }
    fn suffer(
        added: On<Add, Poisoned>,
        mut units: Query<&mut Unit>,
        mut total: ResMut<Total>,
        mut commands: Commands,
    ) {
        total.value += 1;
        units.get_mut(added.entity).into_iter().for_each(|mut unit| unit.health -= 1);
        commands.spawn(Rollback);
        commands.entity(added.entity).with_child(());
    }
    game!(Rules, |app| with_units(app)
        .rollback_component_with_copy::<Poisoned>()
        .add_observer(suffer)
        .add_systems(GgrsSchedule, poison));
    run_synctest(Rules).unwrap();
    let mut apps = pair(Rules);
    assert_eq!(finish::<Rules, 2>(&mut apps)[0].stats.unwrap().desyncs, 0);
    let world = apps[1].world_mut();
    let (times, lost) = (
        world.resource::<Total>().value,
        all::<Unit>(world).iter().map(|it| 100 - it.health).sum(),
    );
    assert!(times > 5);
    assert_eq!((times, all::<Rollback>(world).len() as u32 - 2), (lost, lost));
}

#[test]
fn spawning_in_query_order_does_no_harm() {
    #[derive(Component, Clone, Serialize, Deserialize)]
    struct Holds(#[entities] Entity);
    #[derive(Component, Clone, Serialize, Deserialize)]
    struct Tip(usize);
    // The swords are alike. Only who holds one, or what is on its child, tells them apart.
    fn arm(
        mut commands: Commands,
        units: Query<(Entity, &Unit, Option<&Holds>)>,
        old: Query<Entity, With<Poisoned>>,
    ) {
        old.iter().for_each(|entity| commands.entity(entity).despawn());
        for (entity, unit, _) in &units {
            let sword = commands.spawn((Rollback, Poisoned)).id();
            commands.entity(entity).insert(Holds(sword));
            commands.spawn((Rollback, Poisoned, children![children![Tip(unit.seat)]]));
        }
    }
    game!(Rules, |app| with_units(app)
        .rollback_component_with_clone::<Poisoned>()
        .rollback_component_with_clone::<Holds>()
        .rollback_component_with_clone::<Tip>()
        .add_systems(GgrsSchedule, arm));
    assert_eq!(all::<Tip>(&mut run_synctest(Rules).unwrap()).len(), 2);
}

#[test]
fn bevys_maths_is_not_the_platforms() {
    let angles = (0..2000).map(|it| std::hint::black_box(it as f32 * 0.37));
    assert!(
        angles.map(|it| (ops::sin(it), libm::sinf(it))).all(|(ours, portable)| ours == portable)
    );
}
