//! A window that is killed in mid-race is started again, goes back, and is told what happened.

use crate::harness::{SERVER, isolated};
use nix::sys::signal::Signal::SIGKILL;

#[test]
fn a_killed_window_offers_its_race_again_and_then_says_what_happened() {
    isolated(|world| {
        let _server = world.server();
        let race = world.give_ring("ada").replace("--laps 1", "--laps 2");
        let window = world.window("ada", &format!("race --server {SERVER} --room TEST {race}"));
        window.game.wait_for_log("waiting in room");
        let peer = world.peer("");
        window.take_keyboard("cue: Go");
        window.game.signal(SIGKILL);
        window.finish();

        let window = world.window("ada", "");
        window.take_keyboard("focus: \"Rejoin the race");
        window.send("key Return", "rejoined the match");
        window.send("keydown Up", "cue: Car(0, Lap)");
        window.wait_for_page("results", 1);
        window.xdotool("keyup Up");
        let theirs = peer.finish().success();
        let [replay] = &world.replays_in("ada", "replays")[..] else { panic!("not one replay") };
        assert_eq!(theirs["outcome"], "finished");
        assert_eq!(theirs["frames"], replay.verify().unwrap().frames);

        window.choose("What happened?");
        window.go_to("Save the details");
        window.send("key Return", ".slip.html");
        window.send("key Up Return", "playing a replay");
        window.close();
        let log = std::fs::read_to_string(world.kept_by("ada", "slipframe.log")).unwrap();
        assert!(!log.contains("TEST"), "it has the room's code: {log}");
        let (before, _) = log.split_once("rejoined the match").unwrap();
        assert!(before.contains("race 1 starts"), "the killed game's log is lost: {log}");
    });
}
