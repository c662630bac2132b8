//! A state from the other peer or a file that makes a system panic ends the match, and nothing more.

use crate::harness::*;
use slipframe_bevy::rollback::{Replay, ReplayError};

/// The rules read it against all advice, so that the host's machine really differs.
#[derive(Resource, Default)]
struct IsHost(bool);

#[derive(Resource, Default)]
struct SkipsHealing(bool);

/// From frame 50 the host has a unit in a seat that does not exist.
fn stray(mut units: Query<&mut Unit>, is_host: Res<IsHost>, frame: Res<RollbackFrameCount>) {
    if is_host.0 && frame.0 == 50 {
        units.iter_mut().for_each(|mut unit| unit.seat += 7 * unit.seat);
    }
}

fn heal(mut units: Query<&mut Unit>, inputs: Res<PlayerInputs<Pads>>, skips: Res<SkipsHealing>) {
    for mut unit in units.iter_mut().filter(|_| !skips.0) {
        unit.health += u32::from(inputs[unit.seat].0 / 9);
    }
}

game!(RulesPanic, |app| with_units(app)
    .cosmetic_resource::<IsHost>()
    .cosmetic_resource::<SkipsHealing>()
    .add_systems(GgrsSchedule, (stray, heal).chain()));
game!(RulesCope, |app| with_units(app)
    .cosmetic_resource::<IsHost>()
    .add_systems(GgrsSchedule, stray));

fn with_odd_host<G: BevyGame<Config = Pads>>(game: G) -> [App; 2] {
    let mut apps = pair(game);
    apps[0].insert_resource(IsHost(true)).insert_resource(SkipsHealing(true));
    apps
}

#[derive(Resource, Default)]
struct Drawn(u32);

fn add_drawing(app: &mut App) {
    let draw = |units: Query<&Unit>, mut drawn: ResMut<Drawn>| {
        drawn.0 += units.iter().map(|unit| vec![1, 0][unit.seat]).sum::<u32>();
    };
    app.init_resource::<Drawn>().add_systems(Update, draw);
}

/// Gives the error. The app must then go on drawing, and be able to play another match.
fn assert_survives<G: BevyGame<Config = Pads>>(mut app: App, game: G) -> String {
    let error = session::<G>(&mut app).error().unwrap();
    let (drawn, matches) = (app.world().resource::<Drawn>().0, results::<G>(&app).len());
    app.update();
    assert_eq!(app.world().resource::<Drawn>().0, drawn + 1);
    app.insert_resource(Session::local(game, Recording::Off));
    let mut apps = [app];
    run_until(&mut apps, |app| results::<G>(app).len() > matches);
    assert_eq!(results::<G>(&apps[0])[matches].frames, FRAMES);
    error
}

#[test]
fn a_hosts_state_that_the_rules_panic_on() {
    let mut apps = with_odd_host(RulesPanic);
    let [_, guests] = finish::<RulesPanic, 2>(&mut apps);
    assert_eq!(guests.outcome, Outcome::Abandoned);
    run_until(&mut apps, |app| {
        app.world().resource::<Session<RulesPanic>>().phase() == Phase::Closed
    });
    let error = session::<RulesPanic>(&mut apps[1]).error().unwrap();
    assert!(error.contains("The game failed") && error.contains("index out of bounds"), "{error}");
}

#[test]
fn a_files_state_that_the_rules_panic_on() {
    let mut apps = with_odd_host(RulesPanic);
    apps[1].insert_resource(SkipsHealing(true));
    let [hosts, _] = finish::<RulesPanic, 2>(&mut apps);
    let file = Replay::<Setup<RulesPanic>>::from_bytes(hosts.replay.bytes()).unwrap();
    let verdict = file.verify().map(|it| (it.frames, it.notes));
    assert!(matches!(verdict, Err(ReplayError::GameFailed { .. })), "{verdict:?}");
    let mut viewer = app_with(Session::replay(file));
    add_drawing(&mut viewer);
    (0..2).for_each(|_| viewer.update());
    assert!(assert_survives(viewer, RulesPanic).contains("index out of bounds"));
}

#[test]
fn a_hosts_state_that_only_the_picture_panics_on() {
    let mut apps = with_odd_host(RulesCope);
    add_drawing(&mut apps[1]);
    let [hosts, _] = finish::<RulesCope, 2>(&mut apps);
    let [_, guest] = apps;
    assert!(assert_survives(guest, RulesCope).contains("index out of bounds"));

    let mut viewer = [app_with(Session::replay(hosts.replay))];
    add_drawing(&mut viewer[0]);
    run_until(&mut viewer, |app| app.world().resource::<Session<RulesCope>>().error().is_some());
    let [viewer] = viewer;
    assert!(assert_survives(viewer, RulesCope).contains("cannot be shown"));
}

#[test]
fn a_hosts_state_that_is_harmless_is_played_on_unverified() {
    let results = finish::<RulesCope, 2>(&mut with_odd_host(RulesCope));
    assert_eq!(results.map(|it| (it.frames, it.verified)), [(FRAMES, false); 2]);
}

#[test]
#[should_panic = "index out of bounds"]
fn a_panic_on_the_games_own_state_is_not_hidden() {
    let mut app = app_with(Session::local(RulesCope, Recording::Off));
    add_drawing(app.insert_resource(IsHost(true)));
    finish::<RulesCope, 1>(&mut [app]);
}

#[test]
fn a_hosts_state_that_the_controls_panic_on() {
    let mut apps = with_odd_host(RulesCope);
    apps[1].add_systems(ReadInputs, |units: Query<&Unit>| {
        units.iter().for_each(|it| assert!(it.seat < 2))
    });
    finish::<RulesCope, 2>(&mut apps);
    assert!(session::<RulesCope>(&mut apps[1]).error().unwrap().contains("it.seat < 2"));
}

#[derive(Resource, Clone, Serialize, Deserialize)]
struct Map(usize);

impl BevyGame for Map {
    const NAME: &'static str = "Map";
    const VERSION: u16 = 1;
    type Config = Pads;

    fn build(app: &mut App) {
        with_units(app);
    }

    fn check(&self) -> Result<(), String> {
        if self.0 < 100 { Ok(()) } else { Err("there is no such map".to_owned()) }
    }

    fn outcome(world: &mut World) -> Option<Outcome> {
        (world.resource::<RollbackFrameCount>().0 == FRAMES as i32)
            .then_some(Outcome::Finished { winner: None })
    }
}

#[test]
fn options_that_are_refused_or_that_the_picture_panics_on() {
    let refused = Replay::<Setup<Map>>::from_bytes(play_locally(Map(100)).replay.bytes());
    assert!(refused.is_err_and(|error| error.to_string().contains("no such map")));

    let mut viewer = [app_with(Session::replay(play_locally(Map(7)).replay))];
    add_drawing(
        viewer[0].insert_resource(Map(0)).add_systems(Update, |map: Res<Map>| assert!(map.0 < 3)),
    );
    run_until(&mut viewer, |app| app.world().resource::<Session<Map>>().error().is_some());
    let [viewer] = viewer;
    assert!(assert_survives(viewer, Map(1)).contains("map.0 < 3"));
}
