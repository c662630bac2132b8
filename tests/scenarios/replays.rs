//! Recording, and the lab's replay commands. `scripts/verify-golden` covers other processors.

use crate::harness::{World, assert_same_result, in_repository};
use slipframe_rollback::{LocalMatch, Recording, Replay};
use slipframe_rules::RaceFrameRules;
use std::fs;

fn golden(world: &World, name: &str) -> Vec<u8> {
    let bytes = fs::read(in_repository("tests/golden").join(name)).unwrap();
    fs::write(world.path(name), &bytes).unwrap();
    bytes
}

#[test]
fn golden_replays_keep_their_checksums() {
    let world = World::new();
    let listed = fs::read_to_string(in_repository("tests/golden/checksums.txt")).unwrap();
    let (checksums, names): (Vec<_>, Vec<_>) =
        listed.lines().map(|line| line.split_once(' ').unwrap()).unzip();
    names.iter().for_each(|name| drop(golden(&world, name)));
    let report = world.lab(&format!("replay verify {}", names.join(" "))).success();
    let verified: Vec<_> = report["files"]
        .as_array()
        .unwrap()
        .iter()
        .map(|file| file["checksum"].as_str().unwrap())
        .collect();
    assert!(verified.len() > 1 && verified == checksums, "{report}");
}

#[test]
fn one_changed_input_fails_and_names_the_frame() {
    let world = World::new();
    let mut bytes = golden(&world, "v1-oval.slip");
    let original = Replay::<RaceFrameRules>::from_bytes(&bytes).unwrap();
    let record = |inputs: &[_]| {
        let mut race =
            LocalMatch::new(original.game().clone(), original.players().clone(), &Recording::Off);
        inputs.iter().for_each(|inputs| race.advance(*inputs));
        race.finish().replay.bytes().to_vec()
    };
    // Swapping one steering value for another changes one stored byte, which shows where it is.
    let mut inputs = original.inputs().to_vec();
    let steer = |frame: usize| original.inputs()[frame][0].steer();
    let frame = (400..)
        .find(|&frame| {
            steer(frame) != steer(frame - 1)
                && steer(frame) != 0
                && steer(frame - 1) != -steer(frame)
        })
        .unwrap();
    for held in (frame..).take_while(|&held| steer(held) == steer(frame)) {
        inputs[held][0] = inputs[held][0].with_steer(-steer(frame));
    }
    let (before, after) = (record(original.inputs()), record(&inputs));
    let past_header = record(&[]).len();
    let at = (past_header..).find(|&at| before[at] != after[at]).unwrap();
    bytes[at] = after[at];
    fs::write(world.path("changed.slip"), bytes).unwrap();

    let checked_frame = (frame / 12 + 1) * 12;
    world
        .lab("replay verify changed.slip")
        .assert_fails(1, &format!("first checked frame that differs is {checked_frame}"));
    let both = world.lab("replay verify v1-oval.slip changed.slip");
    assert_eq!((both.code, &both.json()["failed"]), (Some(1), &1.into()));
}

#[test]
fn files_that_are_not_replays_say_what_they_are() {
    let world = World::new();
    let mut bytes = golden(&world, "v1-oval.slip");
    fs::write(world.path("notes.txt"), "not a race").unwrap();
    fs::write(world.path("stub.slip"), &bytes[..40]).unwrap();
    fs::write(world.path("huge.slip"), &bytes).unwrap();
    fs::File::options()
        .write(true)
        .open(world.path("huge.slip"))
        .unwrap()
        .set_len(1 << 33)
        .unwrap();
    bytes[8] += 1;
    fs::write(world.path("newer.slip"), &bytes).unwrap();
    for command in ["verify", "info", "export"] {
        for (file, cause) in [
            ("missing.slip", "missing.slip: cannot read the file"),
            ("notes.txt", "not a replay"),
            ("/dev/zero", "not a replay"),
            ("stub.slip", "damaged"),
            ("huge.slip", "too large"),
            ("newer.slip", "newer release"),
        ] {
            world.lab(&format!("replay {command} {file}")).assert_fails(2, cause);
        }
    }
}

#[test]
fn exported_inputs_race_to_the_same_checksum() {
    let world = World::new();
    for name in ["v1-oval.slip", "v1-forfeit.slip", "v1-cut-short.slip"] {
        golden(&world, name);
        let laps = world.lab(&format!("replay info {name}")).success()["options"]["laps"].clone();
        let csv = world.start("slipframe-lab", &format!("replay export {name}")).finish().stdout;
        fs::write(world.path("inputs.csv"), csv).unwrap();
        let raced = world.lab(&format!("run --inputs inputs.csv --laps {laps}")).success();
        assert_same_result(&raced, &world.lab(&format!("replay verify {name}")).success());
    }
}

#[test]
fn every_race_is_recorded_and_none_is_overwritten_unasked() {
    let world = World::new();
    let [first, second] =
        [1, 2].map(|seed| world.lab(&format!("run --laps 1 --seed {seed}")).success());
    assert!(
        first["replay"]
            .as_str()
            .unwrap()
            .starts_with(world.path(".local/share/slipframe/replays").to_str().unwrap())
    );
    world.assert_replay_verifies(&first);
    world.assert_replay_verifies(&second);

    let kept = world.lab("run --laps 1 --record kept.slip").success();
    world.lab("run --record kept.slip").assert_fails(2, "--overwrite");
    world.assert_replay_verifies(&kept);
    world.assert_replay_verifies(&world.lab("run --record kept.slip --overwrite").success());
}

#[test]
fn a_full_disk_or_a_missing_folder_costs_only_a_warning() {
    let world = World::new();
    for path in ["/dev/full", "no/such/folder.slip"] {
        let finished = world.lab(&format!("run --laps 1 --record {path}"));
        assert!(finished.stderr.contains("Could not save"), "{}", finished.stderr);
        assert_eq!(
            (&finished.success()["outcome"], &finished.json()["replay"]),
            (&"finished".into(), &().into())
        );
    }
}

#[test]
fn the_referee_says_when_the_tuning_is_not_standard() {
    let world = World::new();
    for (name, is_standard) in [("v1-oval.slip", true), ("v1-other-tuning.slip", false)] {
        golden(&world, name);
        let said = world.start("slipframe-lab", &format!("replay verify {name}")).finish().stdout;
        assert_eq!(said.contains("not the standard one"), !is_standard, "{said}");
    }
}
