//! From the title screen to a rematch, with real keys and clicks.

use crate::harness::{Window, isolated};
use slipframe_rollback::Outcome;

#[test]
fn two_players_host_join_race_and_race_again() {
    isolated(|world| {
        world.give_ring("ada");
        world.give("bob", "settings.toml", "name = 'Bob'\nserver = ''");
        let (host, guest) = (world.title_screen("ada"), world.title_screen("bob"));
        host.click([250, 186], "page: online");
        host.wait_for_page("online", 1);
        host.choose("Host on this network");
        let code = host.latest("waiting in room ");

        guest.choose("Race online");
        guest.choose("Join by code");
        guest.xdotool(&format!("type {}-{}", code[..3].to_lowercase(), &code[3..]));
        guest.go_to("Server");
        guest.xdotool("type 10.77.0.1");
        guest.xdotool("key Return");

        let both = [&host, &guest];
        Window::race_one_lap_of_the_ring(both);

        // The throttle is still held, and must not have moved the focus off Rematch.
        both.iter().for_each(|window| window.xdotool("keyup Up key Return"));
        both.iter().for_each(|window| window.game.wait_for_log("race 2 starts on \"Ring\""));
        guest.send("key Escape", "focus: ");
        guest.choose("Settings");
        assert_eq!(guest.latest("focus: "), "\"Volume\"");
        guest.send("key Escape", "focus: ");
        guest.choose("Give up");
        host.wait_for_page("results", 2);
        assert!(host.latest("race over after ").ends_with("forfeit, won by seat 0"));

        // The room stays open under the viewer.
        host.go_to("Watch the replay");
        host.send("key Return", "playing a replay");
        host.xdotool("key Escape");
        host.wait_for_page("results", 3);
        guest.choose("Leave the room");
        host.game.wait_for_log("Bob has gone. The room stays open.");
        for player in ["ada", "bob"] {
            assert_eq!(world.replays_in(player, "replays").len(), 2);
        }
    });
}

#[test]
fn a_hidden_host_stops_waiting_for_a_killed_guest_and_keeps_its_room() {
    isolated(|world| {
        let _server = world.server();
        let window = world.title_screen("ada");
        window.choose("Race online");
        window.go_to("Hide my address");
        window.xdotool("key Return");
        window.choose("Host a race");
        let code = window.latest("waiting in room ");

        let guest = world.peer_in(&code, "--join");
        window.wait_for_page("lobby", 1);
        window.go_to("Ready");
        window.xdotool("key Return");
        window.game.wait_for_log("cue: Go");
        assert_eq!(window.latest("path: "), "server");
        assert!(!guest.log().contains("path: direct"));
        drop(guest);
        window.game.wait_for_log("the link is silent");
        window.send("key Escape", "focus: ");
        window.choose("Stop waiting");
        window.wait_for_page("results", 1);
        let outcome = world.replays_in("ada", "replays")[0].verify().unwrap().outcome;
        assert_eq!(outcome, Outcome::Forfeit { winner: 0 });

        window.choose("Wait for a rival");
        let guest = world.peer_in(&code, "--join");
        window.wait_for_page("lobby", 2);
        window.go_to("Ready");
        window.send("key Return", "race 2 starts");
        window.close();
        assert_eq!(guest.finish().success()["path"], "server");
    });
}

#[test]
fn two_windows_race_through_the_server_in_quick_match() {
    isolated(|world| {
        let _server = world.server();
        let both = ["ada", "bob"].map(|player| {
            world.give_ring(player);
            world.give(player, "last-race.toml", "track = 'Ring'\nlaps = 1\nweapons = false");
            world.title_screen(player)
        });
        for window in &both {
            window.choose("Race online");
            window.go_to("Quick match");
            window.xdotool("key Return");
        }
        both.iter().for_each(|window| window.wait_for_page("lobby", 1));
        for window in &both {
            window.go_to("Ready");
            window.xdotool("key Return");
        }
        for window in &both {
            window.game.wait_for_log("cue: Go");
            window.xdotool("keydown Up");
        }
        both.iter().for_each(|window| window.wait_for_page("results", 1));
        let [ada, bob] =
            ["ada", "bob"].map(|player| world.replays_in(player, "replays")[0].verify().unwrap());
        assert!(matches!(ada.outcome, Outcome::Finished { .. }) && ada.state == bob.state);
        for window in &both {
            assert_eq!(window.latest("path: "), "server");
            assert!(!window.game.log().contains("path: direct"));
        }
    });
}
