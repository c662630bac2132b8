//! Duels and catch-up through the lab.

use crate::harness::{World, assert_same_result, in_repository};
use serde_json::json;

#[test]
fn a_duel_is_recorded_exported_and_passes_synctest() {
    let world = World::new();
    let duel = world.lab("run --mode Duel --bot-level easy,hard --record duel.slip").success();
    assert_eq!((&duel["mode"], &duel["winner"]), (&"duel".into(), &1.into()));
    assert!(duel["points"][1].as_u64() > duel["points"][0].as_u64(), "{duel}");
    world.assert_replay_verifies(&duel);
    assert_same_result(&duel, &world.lab("synctest duel.slip").success());
    world.lab("replay export duel.slip --output duel.csv").success();
    assert_same_result(
        &duel,
        &world.lab("run --inputs duel.csv --mode duel --no-record").success(),
    );
    let taken_over = world.lab("run --from duel.slip --at 3000 --no-record").success();
    assert_eq!((&taken_over["mode"], &taken_over["outcome"]), (&"duel".into(), &"finished".into()));
}

#[test]
fn catch_up_shows_in_a_result_and_a_replay_and_goes_with_no_duel_or_rating() {
    let world = World::new();
    let race = world.lab("run --catch-up --laps 1 --record race.slip").success();
    assert_eq!(
        json!([race["mode"], race["catch_up"], race["points"]]),
        json!(["race", true, null])
    );
    assert_eq!(world.lab("replay info race.slip").success()["options"]["catch_up"], true);
    for (command, cause) in [
        ("run --mode duel --catch-up", "is for races"),
        ("run --bot-level easy,fast", "easy, medium or hard"),
        ("run --like race.slip --mode duel", "cannot be used with"),
        ("run --from race.slip --at 9 --catch-up", "cannot be used with"),
        ("peer --server localhost --ranked --catch-up", "a ranked race has no"),
        ("trial --server localhost --mode duel", "a ranked time trial has no"),
    ] {
        world.lab(command).assert_fails(2, cause);
    }
}

#[test]
fn a_plain_race_has_the_states_that_it_had_under_the_last_rules() {
    let world = World::new();
    std::fs::copy(in_repository("tests/golden/v2-apart.slip"), world.path("old.slip")).unwrap();
    let old = world.lab("replay info old.slip").success();
    world.lab("replay export old.slip --output old.csv").success();
    let (track, options) = (old["built_in_track"].as_str().unwrap(), &old["options"]);
    let weapons = if options["weapons"] == true { "--weapons" } else { "" };
    let cars = [0, 1].map(|seat| old["cars"][seat].as_str().unwrap()).join(",");
    let flags = format!("--track {track} --laps {} --car {cars} {weapons}", options["laps"]);
    world.lab(&format!("run --inputs old.csv {flags} --record new.slip")).success();
    let difference = world.lab("replay diff old.slip new.slip").json();
    assert_eq!(json!([difference["setup_differs"], difference["frame"]]), json!([true, null]));
}
