//! A window whose rival falls silent in mid-race.

use crate::harness::{SERVER, assert_same_result, isolated};
use nix::sys::signal::Signal::{SIGCONT, SIGSTOP};

#[test]
fn keys_drive_a_lap_through_an_outage_and_the_guessed_car_is_silent() {
    isolated(|world| {
        let _server = world.server();
        let peer = world.host(&world.give_ring("ada").replace("--laps 1", "--laps 2"));
        let race = format!("race --server {SERVER} --room TEST --exit-after-race --json");
        let window = world.window("ada", &race);
        window.take_keyboard("cue: Go");
        peer.signal(SIGSTOP);
        window.game.wait_for_log("the link is silent");
        window.send("keydown Up", "cue: Car(1, Lap)");
        let log = window.game.log();
        let apart = log.rsplit_once("the cars drive apart").unwrap().1;
        assert!(!apart.contains("cue: Car(0") && !apart.contains("together again"), "{apart}");

        let reunions = log.matches("together again").count();
        peer.signal(SIGCONT);
        window.game.wait_for_log_count("together again", reunions + 1);
        let (ours, theirs) = (window.finish().success(), peer.finish().success());
        assert_same_result(&ours, &theirs);
        assert_eq!((&ours["outcome"], &ours["laps"][1]), (&"finished".into(), &2.into()));
        assert!(ours["apart_frames"].as_u64() > Some(60), "{ours}");
        world.assert_replay_verifies(&ours);
    });
}

#[test]
fn the_lobby_switch_makes_the_race_wait_and_is_saved() {
    isolated(|world| {
        let _server = world.server();
        let window = world.title_screen("ada");
        window.choose("Race online");
        window.choose("Host a race");
        let guest = world.peer_in(&window.latest("waiting in room "), "--join");
        window.wait_for_page("lobby", 1);
        window.go_to("In an outage");
        window.send("key Right", "settings saved");
        let saved = std::fs::read_to_string(world.kept_by("ada", "settings.toml")).unwrap();
        assert!(saved.contains("outage = \"wait\""), "{saved}");

        window.go_to("Ready");
        window.send("key Return", "cue: Go");
        guest.signal(SIGSTOP);
        window.game.wait_for_log("the link is silent");
        assert!(!window.game.log().contains("the cars drive apart"));
        guest.signal(SIGCONT);
        window.close();
        assert_eq!(guest.finish().success()["apart_frames"], 0);
    });
}
