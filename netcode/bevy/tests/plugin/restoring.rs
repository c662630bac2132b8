//! All that a world can hold survives a rollback, a new world, and the copy to the player's.

use crate::harness::*;
use bevy::ecs::entity::MapEntities;
use slipframe_bevy::rollback::StateBytes;
use slipframe_bevy::{ConfirmedFrameCount, Snapshot};

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[component(immutable)]
struct Coin {
    born_ms: u32,
}

/// It may outlive its coin.
#[derive(Resource, Clone, Default, Serialize, Deserialize)]
struct Newest(Option<Entity>);

impl MapEntities for Newest {
    fn map_entities<M: EntityMapper>(&mut self, mapper: &mut M) {
        self.0.map_entities(mapper);
    }
}

/// It exists only now and then.
#[derive(Resource, Clone, Serialize, Deserialize)]
struct Luck;

#[derive(Component)]
#[relationship(relationship_target = Minted)]
struct MintedBy(Entity);

#[derive(Component)]
#[relationship_target(relationship = MintedBy)]
struct Minted(Vec<Entity>);

#[derive(Resource, Default)]
struct Palette(u8);

#[derive(Component, Clone, Debug, PartialEq)]
struct Paint(u8);

type Units<'w, 's> =
    Query<'w, 's, (Entity, &'static Unit, Option<&'static Children>, &'static RollbackId)>;

/// Each unit's children are a purse, in which the order counts.
fn trade(
    mut commands: Commands,
    units: Units,
    (inputs, time, palette): (Res<PlayerInputs<Pads>>, Res<Time>, Res<Palette>),
    mut newest: ResMut<Newest>,
) {
    let units: Vec<_> = units.iter().sort::<&RollbackId>().collect();
    for &(entity, unit, purse, _) in &units {
        let first = purse.and_then(|it| it.first().copied());
        match (inputs[unit.seat].0, first) {
            (0, Some(coin)) => commands.entity(coin).despawn_rollback(),
            (1, Some(coin)) => _ = commands.entity(units[1 - unit.seat].0).insert_child(0, coin),
            (2, Some(coin)) => _ = commands.entity(entity).detach_child(coin).add_child(coin),
            _ => {
                let born_ms = time.elapsed().as_millis() as u32 + time.delta().subsec_nanos() % 7;
                newest.0 = Some(
                    commands
                        .spawn((
                            Coin { born_ms },
                            Paint(palette.0),
                            ChildOf(entity),
                            MintedBy(entity),
                        ))
                        .id(),
                );
            }
        }
    }
}

fn tally(
    mut commands: Commands,
    units: Units,
    coins: Query<&Coin>,
    minted: Query<&Minted>,
    (newest, luck): (Res<Newest>, Option<Res<Luck>>),
    mut total: ResMut<Total>,
) {
    for (entity, _, purse, _) in units.iter().sort::<&RollbackId>() {
        let listed =
            purse.into_iter().flatten().chain(minted.get(entity).into_iter().flat_map(|it| &it.0));
        coins.iter_many(listed.chain(&newest.0)).for_each(|coin| _ = total.stir(coin.born_ms));
    }
    match total.stir(luck.is_some().into()) % 3 {
        0 => commands.insert_resource(Luck),
        _ => commands.remove_resource::<Luck>(),
    }
}

game!(Coins, |app| with_units(app)
    .rollback_immutable_component_with_clone::<Coin>()
    .rollback_relationship::<MintedBy>()
    .rollback_resource_with_clone::<Newest>()
    .update_resource_with_map_entities::<Newest>()
    .rollback_resource_with_clone::<Luck>()
    .cosmetic_component::<Paint>()
    .cosmetic_resource::<Palette>()
    .init_resource::<Newest>()
    .add_systems(GgrsSchedule, (trade, tally).chain()));

/// Each purse in order, and the newest coin.
fn contents(world: &mut World) -> (Vec<Vec<Coin>>, Option<Coin>, Total) {
    let mut units = world.query::<(&Unit, Option<&Children>)>();
    let mut units: Vec<_> = units.iter(world).collect();
    units.sort_by_key(|(unit, _)| unit.seat);
    let coins = |purse: Option<&Children>| {
        purse.into_iter().flatten().filter_map(|it| world.get(*it).cloned()).collect()
    };
    let newest = world.resource::<Newest>().0.and_then(|it| world.get(it).cloned());
    (units.into_iter().map(|(_, purse)| coins(purse)).collect(), newest, *world.resource())
}

#[test]
fn a_clean_game_raises_no_alarm() {
    assert!(all::<Coin>(&mut run_synctest(Coins).unwrap()).len() > 3);
}

#[test]
fn both_players_worlds_end_as_a_new_world_made_from_bytes_does() {
    let mut apps = pair(Coins);
    let [result, _] = finish::<Coins, 2>(&mut apps);
    let stats = result.stats.unwrap();
    assert!(stats.rollbacks > 15 && stats.desyncs == 0 && result.verified, "{stats:?}");
    let stored = Snapshot::from_state_bytes(&result.state.state_bytes()).unwrap();
    let expected = contents(&mut result.replay.game().world_at(&stored).unwrap());
    assert!(expected.0.concat().len() > 3);
    for app in &mut apps {
        assert_eq!(contents(app.world_mut()), expected);
        assert_eq!(app.world().resource::<Time<GgrsTime>>().elapsed().as_secs(), 4);
        assert_eq!(app.world().resource::<ConfirmedFrameCount>().0, FRAMES as i32);
    }
}

fn assert_all_painted(app: &mut App, colour: u8) -> usize {
    let coins = all::<Coin>(app.world_mut()).len();
    assert_eq!(all::<Paint>(app.world_mut()), vec![Paint(colour); coins]);
    assert_eq!(app.world().resource::<Palette>().0, colour);
    coins
}

#[test]
fn each_player_sees_their_own_cosmetics_through_every_rollback() {
    let mut apps = pair(Coins);
    (0..).zip(&mut apps).for_each(|(seat, app)| _ = app.insert_resource(Palette(seat + 7)));
    while results::<Coins>(&apps[1]).is_empty() {
        for (seat, app) in (0..).zip(&mut apps) {
            app.update();
            assert_all_painted(app, seat + 7);
        }
    }
    assert!(assert_all_painted(&mut apps[1], 8) > 3);
}

#[test]
fn a_seek_either_way_shows_that_frame_with_its_cosmetics() {
    let replay = play_locally(Coins).replay;
    let mut app = app_with(Session::replay(replay.clone()));
    app.insert_resource(Palette(3));
    for target in [200, 30, 131, FRAMES, 0] {
        session::<Coins>(&mut app).replay_mut().unwrap().seek(target);
        (0..3).for_each(|_| app.update());
        let state = replay.states().nth(frame(&app) as usize).unwrap();
        assert!(frame(&app) - target <= 2);
        assert_eq!(
            contents(app.world_mut()),
            contents(&mut replay.game().world_at(&state).unwrap())
        );
        assert_all_painted(&mut app, 3);
    }
}

#[test]
fn what_the_players_systems_add_stays_and_only_real_changes_are_changes() {
    #[derive(Component)]
    struct Label;
    #[derive(Resource, Default)]
    struct Changes(usize);
    let label = |mut commands: Commands,
                 new: Query<Entity, Added<Unit>>,
                 changed: Query<(), Changed<Unit>>,
                 mut count: ResMut<Changes>| {
        count.0 += changed.count();
        for unit in &new {
            commands.spawn(children![]).add_child(unit);
            commands.spawn((Label, ChildOf(unit)));
        }
    };
    let mut apps = pair(Coins);
    apps[0].init_resource::<Changes>().add_systems(Update, label);
    finish::<Coins, 2>(&mut apps);
    let world = apps[0].world_mut();
    assert_eq!(world.query::<(&Label, &ChildOf)>().iter(world).count(), 2);
    assert_eq!(world.query::<(&Unit, &ChildOf)>().iter(world).count(), 2);
    // Two units in the lobby, and the match's two.
    assert_eq!(world.resource::<Changes>().0, 4);
}

#[test]
fn an_id_that_a_rollback_gives_to_something_else_is_a_new_entity() {
    #[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
    #[require(Rollback)]
    struct Shot(u8);
    #[derive(Component, Clone)]
    struct DrawnAs(u8);
    game!(Shots, |app| app.rollback_component_with_clone::<Shot>().add_systems(
        GgrsSchedule,
        |mut commands: Commands, inputs: Res<PlayerInputs<Pads>>| _ =
            commands.spawn(Shot(inputs[1].0))
    ));
    let mut apps = pair(Shots);
    apps[0].add_systems(
        Update,
        |mut commands: Commands, new: Query<(Entity, &Shot), Added<Shot>>| {
            new.iter()
                .for_each(|(entity, shot)| _ = commands.entity(entity).insert(DrawnAs(shot.0)));
        },
    );
    finish::<Shots, 2>(&mut apps);
    let drawn: Vec<_> = all::<DrawnAs>(apps[0].world_mut()).iter().map(|it| Shot(it.0)).collect();
    assert_eq!((drawn.len(), &drawn), (FRAMES as usize, &all::<Shot>(apps[0].world_mut())));
}

#[test]
fn a_state_with_any_byte_changed_is_refused_or_plays_on() {
    let replay = play_locally(Coins).replay;
    let (setup, bytes) =
        (replay.game(), replay.states().nth(60).unwrap().state_bytes().into_owned());
    let (mut accepted, mut causes) = (0, String::new());
    for (at, flip) in (0..bytes.len()).flat_map(|at| [1, 2, 4, 0x80, 0xff].map(|flip| (at, flip))) {
        let mut changed = bytes.clone();
        changed[at] ^= flip;
        let Some(state) = setup.read_state(&changed) else { continue };
        match setup.validate(&state) {
            // The game indexes by seat and by row of its two units, and nothing else can fail.
            Ok(()) => match setup.failure(&setup.advance(&state, default())) {
                Some(cause) => assert!(cause.contains("index out of bounds"), "{cause}"),
                None => accepted += 1,
            },
            Err(cause) => causes += &cause,
        }
    }
    assert!(
        accepted > 0 && causes.contains("in a circle") && causes.contains("does not exist"),
        "{causes}"
    );
}

#[test]
fn a_registered_global_transform_is_left_to_the_players_world() {
    game!(Still, |app| app
        .rollback_component_with_clone::<Transform>()
        .rollback_component_with_clone::<GlobalTransform>()
        .add_systems(Startup, |mut commands: Commands| _ =
            commands.spawn((Rollback, Transform::from_xyz(5.0, 0.0, 0.0)))));
    let mut apps = [app_with(Session::local(Still, Recording::Off))];
    apps[0].add_plugins(TransformPlugin);
    run_until(&mut apps, |app| frame(app) == 9);
    assert_eq!(
        all::<GlobalTransform>(apps[0].world_mut()),
        [GlobalTransform::from_xyz(5.0, 0.0, 0.0)]
    );
}

#[test]
fn a_value_that_is_written_through_display_survives() {
    #[derive(Component, Clone, Serialize, Deserialize)]
    #[require(Rollback)]
    struct Label(#[serde(serialize_with = "displayed")] String);
    fn displayed<S: serde::Serializer>(text: &str, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(text)
    }
    game!(Labels, |app| app.rollback_component_with_clone::<Label>().add_systems(
        Startup,
        |mut commands: Commands| {
            commands.spawn(Label("x".repeat(500)));
        }
    ));
    assert_eq!(all::<Label>(&mut run_synctest(Labels).unwrap())[0].0.len(), 500);
}

#[test]
fn an_entity_that_the_player_disables_gets_no_twin() {
    use bevy::ecs::entity_disabling::Disabled;
    let mut apps = [app_with(Session::local(Coins, Recording::Off))];
    apps[0].add_systems(Update, |mut commands: Commands, units: Query<Entity, With<Unit>>| {
        units.iter().for_each(|unit| _ = commands.entity(unit).insert(Disabled));
    });
    run_until(&mut apps, |app| frame(app) == 9);
    let world = apps[0].world_mut();
    assert_eq!(world.query::<(&Unit, &Disabled)>().iter(world).count(), 2);
}
