//! The lab drives on from a frame of a replay, offline and online.

use crate::harness::{World, assert_race_finished, isolated};
use slipframe_rollback::Replay;
use slipframe_rules::RaceFrameRules;

const AT: usize = 400;

fn load(world: &World, name: &str) -> Replay<RaceFrameRules> {
    Replay::load(&world.path(name)).unwrap()
}

fn world_with_a_race() -> (World, Replay<RaceFrameRules>) {
    let world = World::new();
    world.lab("run --laps 1 --record race.slip").success();
    let original = load(&world, "race.slip");
    (world, original)
}

#[test]
fn the_car_that_is_left_follows_its_recording_and_the_replay_says_where() {
    let (world, original) = world_with_a_race();
    std::fs::write(world.path("brake.csv"), "frame,p1_brake,p2_brake\n0,1,1\n").unwrap();
    let flags = format!("--from race.slip --at {AT} --seat 1 --inputs brake.csv --record new.slip");
    let report = world.lab(&format!("run {flags}")).success();
    world.assert_replay_verifies(&report);
    assert_eq!([&report["taken_over_at"], &report["winner"]], [AT, 0]);
    assert_eq!(world.lab("replay info new.slip").success()["taken_over_at"], AT);
    let (driven, recorded) = (load(&world, "new.slip"), original.inputs());
    assert_eq!(driven.inputs()[..AT], recorded[..AT]);
    for (driven, recorded) in driven.inputs()[AT..AT + 30].iter().zip(&recorded[AT..]) {
        assert!(driven[0] == recorded[0] && driven[1].brake());
    }
}

#[test]
fn a_replay_of_each_release_can_be_taken_over() {
    let world = World::new();
    for file in crate::harness::in_repository("tests/golden").read_dir().unwrap() {
        let path = file.unwrap().path();
        if path.extension().is_some_and(|it| it == "slip") {
            std::fs::copy(&path, world.path("old.slip")).unwrap();
            let at = load(&world, "old.slip").frames() / 2;
            let run = format!("run --from old.slip --at {at} --record new.slip --overwrite");
            world.assert_replay_verifies(&world.lab(&run).success());
        }
    }
}

#[test]
fn a_frame_that_cannot_be_driven_from_is_refused() {
    let (world, original) = world_with_a_race();
    let last = original.frames() - 1;
    for at in [last + 1, u32::MAX] {
        world.lab(&format!("run --from race.slip --at {at}")).assert_fails(2, &last.to_string());
    }
    let own = world.lab("run --from race.slip --at 1 --record race.slip --overwrite");
    assert_eq!((own.code, load(&world, "race.slip").bytes()), (Some(2), original.bytes()));
}

#[test]
fn two_peers_drive_on_from_the_hosts_replay() {
    isolated(|_| {
        let (world, original) = world_with_a_race();
        let _server = world.server();
        let host = world.host(&format!("--name Ada --from race.slip --at {AT} --seat 1"));
        let guest = world.peer("--name Bob --record new.slip");
        assert_race_finished(&world, &[host.finish(), guest.finish()]);
        let driven = load(&world, "new.slip");
        assert_eq!(driven.inputs()[..AT], original.inputs()[..AT]);
        assert_eq!(driven.taken_over_at(), Some(AT as u32));
        assert_eq!(driven.players(), &["Bob", "Ada"]);
    });
}
