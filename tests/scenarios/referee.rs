//! What the lab says of edited replays. All but `half-oval.slip` are edits of `untouched.slip`,
//! with the file's own hashes made to fit.

use crate::harness::{World, in_repository};
use serde_json::{Value, json};

fn with_cases() -> World {
    let world = World::new();
    for folder in ["tests/cases/replays", "tests/golden", "tests/stored/e075f62/desync"] {
        for file in std::fs::read_dir(in_repository(folder)).unwrap().map(Result::unwrap) {
            std::fs::copy(file.path(), world.path("").join(file.file_name())).unwrap();
        }
    }
    world
}

fn printed(world: &World, arguments: &str) -> String {
    world.start("slipframe-lab", arguments).finish().stdout
}

/// The four keys, on which `verify` and `info` must agree.
fn identity(world: &World, file: &str) -> [Value; 4] {
    let [verified, info] = ["verify", "info"].map(|command| {
        let report = world.lab(&format!("replay {command} {file}")).success();
        ["race_id", "track_hash", "built_in_track", "complete"]
            .map(|key| report.get(key).unwrap_or_else(|| panic!("no {key} in {report}")).clone())
    });
    assert_eq!(verified, info);
    verified
}

#[test]
fn a_race_and_its_replay_have_one_identity() {
    let world = World::new();
    let raced = world.lab("run --laps 1 --track knot --record race.slip").success();
    let hash = world.lab("track check knot").success()["hash"].clone();
    assert_eq!(
        identity(&world, "race.slip"),
        [raced["race_id"].clone(), hash, json!("Knot"), json!(true)]
    );
    for command in ["verify", "info"] {
        let text = printed(&world, &format!("replay {command} race.slip"));
        assert!(text.contains(raced["race_id"].as_str().unwrap()), "{text}");
    }
}

#[test]
fn the_id_of_a_released_file_never_changes() {
    assert_eq!(identity(&with_cases(), "v1-oval.slip")[0], "93d42ab02c16c2dbbb918dac7b1324ac");
}

#[test]
fn swapped_names_make_another_race() {
    let world = with_cases();
    let arguments = "replay diff untouched.slip names-swapped.slip";
    let diff = world.lab(arguments);
    assert_eq!((diff.code, &diff.json()["players"]), (Some(1), &json!([["A", "B"], ["B", "A"]])));
    assert!(printed(&world, arguments).starts_with(r#"the players differ: "A" and "B""#));
    assert_ne!(identity(&world, "untouched.slip")[0], identity(&world, "names-swapped.slip")[0]);
}

#[test]
fn a_track_is_known_by_its_hash_and_not_its_name() {
    let world = with_cases();
    for (file, built_in, label) in [
        ("half-oval.slip", Value::Null, r#""Oval" (not a built-in track)"#),
        ("track-renamed.slip", json!("Oval"), r#"Oval (renamed "Comet")"#),
    ] {
        let [_, hash, built_in_track, _] = identity(&world, file);
        assert_eq!(built_in_track, built_in);
        for command in ["verify", "info"] {
            let text = printed(&world, &format!("replay {command} {file}"));
            assert!(text.contains(label) && text.contains(hash.as_str().unwrap()), "{text}");
        }
    }
}

#[test]
fn a_misplaced_state_or_inputs_after_the_finish_fail() {
    let world = with_cases();
    world.lab("replay verify adopted-win-no-inputs.slip").assert_fails(1, "a state of frame 288");
    world.lab("replay verify inputs-after-finish.slip").assert_fails(1, "go on to frame 26732");
    for honest in ["v1-adopted.slip", "host.desync", "guest.desync"] {
        assert_eq!(world.lab(&format!("replay verify {honest}")).success()["verified"], false);
    }
    assert!(printed(&world, "replay verify v1-adopted.slip").starts_with("Unverified: "));
}

#[test]
fn a_file_that_is_cut_short_opens_and_says_so_first() {
    let world = with_cases();
    for (file, is_verified) in [
        ("truncated-plus-resign.slip", false),
        ("header-only.slip", false),
        ("v1-cut-short.slip", true),
    ] {
        let arguments = format!("replay verify {file}");
        assert_eq!(identity(&world, file)[3], false);
        assert_eq!(world.lab(&arguments).success()["verified"], is_verified);
        assert!(printed(&world, &arguments).starts_with("Cut short"));
    }
}
