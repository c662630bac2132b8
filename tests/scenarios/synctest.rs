//! SyncTest on whole races. The same through bevy_ggrs is in the game's own tests.

use crate::harness::{World, assert_same_result, in_repository};
use serde_json::json;

#[test]
fn whole_races_with_contact_pass_at_each_distance() {
    let world = World::new();
    for (distance, race) in [(2, "--seed 1"), (7, "--seed 2 --weapons"), (29, "--seed 3")] {
        let report = world.lab(&format!("synctest --check-distance {distance} {race}")).success();
        assert!(
            report["outcome"] == "finished" && report["contacts"].as_u64() > Some(0),
            "{report}"
        );
        assert_same_result(&report, &world.lab(&format!("run --no-record {race}")).success());
    }
}

#[test]
fn a_replay_can_be_the_race_and_frames_can_be_limited() {
    let world = World::new();
    std::fs::copy(in_repository("tests/golden/v1-oval.slip"), world.path("race.slip")).unwrap();
    assert_same_result(
        &world.lab("synctest race.slip").success(),
        &world.lab("replay verify race.slip").success(),
    );
    assert_eq!(world.lab("synctest race.slip --frames 100").success()["frames"], 100);
}

/// A world with a golden replay as `race.slip` and its export as `inputs.csv`, and its checksum.
fn exported(golden: &str) -> (World, String) {
    let world = World::new();
    std::fs::copy(in_repository("tests/golden").join(golden), world.path("race.slip")).unwrap();
    let export = world.lab("replay export race.slip").success();
    std::fs::write(world.path("inputs.csv"), export["csv"].as_str().unwrap()).unwrap();
    let verified = world.lab("replay verify race.slip").success();
    (world, verified["checksum"].as_str().unwrap().to_owned())
}

#[test]
fn an_export_raced_like_its_replay_has_its_checksum() {
    for golden in [
        "v1-bridge-weapons.slip",
        "v1-other-tuning.slip",
        "v1-cut-short.slip",
        "v1-wild-driving.slip",
        "v2-apart.slip",
        "v2-depot.slip",
    ] {
        let (world, checksum) = exported(golden);
        for command in ["run --no-record", "synctest"] {
            let like = format!("{command} --inputs inputs.csv --like race.slip --expect-checksum");
            let report = world.lab(&format!("{like} {}", checksum.to_uppercase())).success();
            assert_eq!(
                (&report["checksum"], &report["notes"]),
                (&checksum.as_str().into(), &json!([]))
            );
            world
                .lab(&format!("{like} 1234"))
                .assert_fails(1, &format!("the checksum is {checksum}"));
        }
    }
}

#[test]
fn an_export_on_the_wrong_track_says_what_to_pass() {
    let (world, _) = exported("v1-bridge-weapons.slip");
    for command in ["run --no-record", "synctest --check-distance 2"] {
        let report = world.lab(&format!("{command} --inputs inputs.csv")).success();
        assert_eq!(report["outcome"], "abandoned");
        assert!(report["notes"][0].as_str().unwrap().contains("pass --like REPLAY"), "{report}");
    }
}

#[test]
fn an_injected_desync_fails_and_is_named() {
    let world = World::new();
    let last = world.lab("synctest --laps 1").success()["frames"].as_u64().unwrap();
    for frame in [1, 400, last] {
        let failed = world.lab(&format!("synctest --laps 1 --inject-desync {frame}"));
        failed.assert_fails(1, &format!("first differ at frame {frame}\n  cars[1]."));
        assert_eq!(failed.json()["mismatch"]["frame"], frame);
    }
}

#[test]
fn a_test_that_could_not_fail_or_is_ambiguous_is_refused() {
    let (world, _) = exported("v1-oval.slip");
    std::fs::write(world.path("stop.csv"), "frame,stop\n0,1\n").unwrap();
    for (flags, cause) in [
        ("--frames 0", "--frames"),
        ("--inputs stop.csv", "not one frame"),
        ("--frames 100 --inject-desync 101", "past the last frame"),
        ("--like race.slip --laps 2", "cannot be used with"),
        ("race.slip --inputs inputs.csv", "cannot be used with"),
        ("race.slip --laps 2", "cannot be used with"),
        ("--expect-checksum oval", "hexadecimal"),
    ] {
        world.lab(&format!("synctest {flags}")).assert_fails(2, cause);
    }
}
