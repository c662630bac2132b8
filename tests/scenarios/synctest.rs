//! SyncTest on whole races. The same through bevy_ggrs is in the game's own tests.

use crate::harness::{World, assert_same_result, in_repository};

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
