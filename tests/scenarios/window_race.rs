//! `slipframe race`, `demo` and `watch` in real windows.

use crate::harness::{SERVER, World, assert_same_result, binary, isolated, wait_until};
use nix::sys::signal::Signal;
use slipframe_rollback::Replay;
use slipframe_rules::RaceFrameRules;

fn race(flags: &str) -> String {
    format!("race --server {SERVER} --room TEST --exit-after-race --json {flags}")
}

#[test]
fn two_windows_agree_though_one_is_hidden_and_draws_twice_a_second() {
    isolated(|world| {
        let _server = world.server();
        let flags = format!("--bot --latency 60 --loss 3 {}", world.give_ring("ada"));
        let seen = world.window("ada", &race(&flags));
        let hidden = world.window("bob", &race(&format!("{flags} --max-fps 2")));
        hidden.game.wait_for_log("race 1 starts");
        hidden.manage("windowunmap");
        let reports = [seen, hidden].map(|window| window.finish().success());

        assert_same_result(&reports[0], &reports[1]);
        for report in &reports {
            assert_eq!(report["outcome"], "finished");
            assert_eq!(report["laps"], serde_json::json!([1, 1]));
            assert!(report["rollbacks"].as_u64() > Some(0), "{report}");
            assert_eq!(report["desyncs"], 0);
            world.assert_replay_verifies(report);
        }
    });
}

#[test]
fn real_keys_drive_a_window_against_a_headless_peer() {
    isolated(|world| {
        let _server = world.server();
        let peer =
            world.host(&format!("--latency 40 --record peer.slip {}", world.give_ring("ada")));
        let window = world.window("ada", &race(""));
        window.take_keyboard("race 1 starts");
        // Held until the peer has it: a timed tap can fall between two frames of a slow window.
        window.xdotool("keydown Up keydown a");
        wait_until(|| {
            let replay = Replay::<RaceFrameRules>::load(&world.path("peer.slip"));
            replay.is_ok_and(|replay| replay.inputs().iter().any(|[_, input]| input.steer() < 0))
        });
        window.xdotool("keyup a");
        let (ours, theirs) = (window.finish().success(), peer.finish().success());

        assert_same_result(&ours, &theirs);
        assert_eq!([&ours["desyncs"], &theirs["desyncs"]], [0, 0]);
        assert_eq!(ours["laps"][1], 1, "the throttle took the car round");
    });
}

#[test]
fn a_window_that_tries_the_overlay_and_closes_in_mid_race_forfeits() {
    isolated(|world| {
        let _server = world.server();
        let peer = world.host("--laps 9");
        let window = world.window("ada", &race("--bot"));
        window.take_keyboard("cue: Go");
        window.send("key F3 Escape", "focus: ");
        window.go_to("Add latency");
        window.send("key Right", "conditioner: Conditions { latency_ms: 20,");
        let (ours, theirs) = (window.close().json(), peer.finish().success());

        assert_eq!((&theirs["outcome"], &theirs["winner"]), (&"forfeit".into(), &0.into()));
        assert_same_result(&ours, &theirs);
        world.assert_replay_verifies(&ours);
    });
}

#[test]
fn the_demo_races_a_second_window() {
    isolated(|world| {
        let demo = format!("demo --bot --exit-after-race --json {}", world.give_ring("ada"));
        let report = world.window("ada", &demo).finish().success();
        assert_eq!((&report["outcome"], &report["track"]), (&"finished".into(), &"Ring".into()));
        assert_eq!(report["players"], serde_json::json!(["Player", "Bot"]));
    });
}

#[test]
fn a_window_that_comes_to_watch_after_the_start_sees_the_same_finish() {
    isolated(|world| {
        let _server = world.server();
        let players = [world.host("--laps 1"), world.peer("")];
        players[0].wait_for_log("racing");
        let watch = format!("watch --server {SERVER} --room TEST --exit-after-race --json");
        let window = world.window("eve", &watch);
        window.take_keyboard("watching race 1");
        window.send("key c", "camera: Seat(0)");
        let watched = window.finish().success();
        for player in players {
            assert_same_result(&watched, &player.finish().success());
        }
    });
}

#[test]
fn a_race_with_no_server_fails_and_says_why() {
    isolated(|world| world.window("ada", &race("")).finish().assert_fails(1, "is unreachable"));
}

#[test]
fn bad_input_is_refused_before_a_window_opens() {
    let world = World::new();
    std::fs::write(world.path("notes.txt"), "not a race").unwrap();
    for (arguments, cause) in [
        ("replay missing.slip", "missing.slip: cannot read"),
        ("replay notes.txt", "not a replay"),
        ("race --room A --input-delay 99", "out of range"),
        ("race --room A --track nowhere", "neither a file nor a built-in track"),
        ("--window 5x5", "from 120"),
        ("", "no display"),
    ] {
        let mut command = world.command(binary("slipframe"), arguments);
        command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
        crate::harness::Program::start(&mut command).finish().assert_fails(2, cause);
    }
}

#[test]
fn trying_again_keeps_the_race_that_was_recorded_with_overwrite() {
    isolated(|world| {
        let _server = world.server();
        let first = world.host("--races 2");
        let race = format!("race --server {SERVER} --room TEST --record ours.slip --overwrite");
        let window = world.window("ada", &race);
        window.take_keyboard("cue: Go");
        window.send("key Escape", "focus: ");
        window.choose("Give up");
        window.wait_for_page("results", 1);
        let recorded = std::fs::read(world.path("ours.slip")).unwrap();
        window.choose("Back to the lobby");
        first.signal(Signal::SIGTERM);
        window.wait_for_page("problem", 1);

        let _second = world.host("");
        window.send("key Return", "cue: Go");
        window.close();
        assert!(std::fs::read(world.path("ours.slip")).unwrap() == recorded);
    });
}
