//! A time sync sets a player's clock in mid-race.

use crate::harness::{MID_RACE, Program, SERVER, assert_race_finished, binary, isolated};
use slipframe_rollback::Replay;
use slipframe_rules::{FRAMES_PER_SECOND, RaceFrameRules};

#[test]
fn a_clock_that_is_set_forward_takes_nobodys_hands_off() {
    isolated(|world| {
        let _server = world.server();
        let host = world.host("--laps 1 --record host.slip");
        let set_clock = |offset: &str| {
            std::fs::write(world.path("next offset"), offset).unwrap();
            std::fs::rename(world.path("next offset"), world.path("offset")).unwrap();
        };
        set_clock("+0");
        let peer = format!("peer --json --server {SERVER} --room TEST");
        let mut guest = world.command(binary("slipframe-lab"), &peer);
        guest.env("FAKETIME_TIMESTAMP_FILE", world.path("offset")).envs([
            ("LD_PRELOAD", "/usr/$LIB/faketime/libfaketimeMT.so.1"),
            ("FAKETIME_NO_CACHE", "1"),
            ("FAKETIME_DONT_FAKE_MONOTONIC", "1"),
        ]);
        let guest = Program::start(&mut guest);
        guest.wait_for_log("first frame");
        assert!(!guest.log().contains("LD_PRELOAD"), "{}", guest.log());
        world.wait_for_frame("host.slip", MID_RACE);
        set_clock("+10");

        assert_race_finished(world, &[host, guest].map(Program::finish));
        let replay = Replay::<RaceFrameRules>::load(&world.path("host.slip")).unwrap();
        let coasts = replay.inputs().split(|[_, guest]| guest.throttle());
        let longest = coasts.map(<[_]>::len).max().unwrap() as u32;
        assert!(longest < 8 * FRAMES_PER_SECOND, "the guest coasted for {longest} frames");
    });
}
