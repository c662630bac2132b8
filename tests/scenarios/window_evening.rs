//! Two friends find each other, pick their cars, and play on.

use crate::harness::{SERVER, isolated};
use slipframe_rules::{CarChoice, CarModel};

#[test]
fn a_game_is_found_on_the_network_raced_in_two_cars_and_its_loser_picks_the_next_track() {
    isolated(|world| {
        let [host, guest] = world.lobby_on_this_network();
        host.go_to("After a race");
        host.xdotool("key Left");
        host.go_to("Car");
        host.send("key Right", "settings saved");
        guest.go_to("Car");
        guest.send("key Left", "settings saved");
        guest.go_to("Colour");
        guest.send("key Left", "settings saved");
        guest.go_to("Say");
        guest.xdotool("key Right Return");
        // It follows the choice of car on one channel, so that has arrived too.
        host.game.wait_for_log("Bob: Good race!");
        for window in [&guest, &host] {
            window.go_to("Ready");
            window.xdotool("key Return");
        }
        guest.game.wait_for_log("race 1 starts on \"Oval\"");
        guest.send("key Escape", "focus: ");
        guest.choose("Give up");
        guest.wait_for_page("results", 1);
        guest.go_to("Loser picks");
        guest.send("key Right Right", "lobby: \"Harbour\"");
        host.wait_for_page("results", 1);
        for window in [&guest, &host] {
            window.go_to("Next race");
            window.xdotool("key Return");
        }
        [&host, &guest].iter().for_each(|window| window.game.wait_for_log("race 2 starts"));
        drop([host.close(), guest.close()]);

        let cars = [CarChoice::new(CarModel::Formula, 0), CarChoice::new(CarModel::Truck, 7)];
        for player in ["ada", "bob"] {
            let raced = world.replays_in(player, "replays");
            let facts: Vec<_> =
                raced.iter().map(|it| (it.game().track().name(), it.game().cars())).collect();
            assert_eq!(facts, [("Oval", cars), ("Harbour", cars)]);
        }
        let settings = std::fs::read_to_string(world.kept_by("bob", "settings.toml")).unwrap();
        assert!(settings.contains("red truck") && !settings.contains("10.77"), "{settings}");
    });
}

#[test]
fn a_pasted_invitation_joins_its_own_server_and_leaves_the_saved_one() {
    isolated(|world| {
        let (_server, host) = (world.server(), world.host(""));
        let settings = "server = 'localhost:9'\n";
        world.give("ada", "settings.toml", settings);
        let window = world.title_screen("ada");
        window.choose("Race online");
        window.choose("Join by code");
        let _owner = window.copy(world, &format!("Come and race! {SERVER}#test"));
        window.send("key ctrl+v Return", "focus: \"Ready\"");
        window.send("key Return", "race 1 starts");
        window.close();
        assert_eq!(host.finish().success()["players"][1], "Player");
        assert_eq!(
            std::fs::read_to_string(world.kept_by("ada", "settings.toml")).unwrap(),
            settings
        );
    });
}

#[test]
fn a_rival_who_comes_ends_the_driving_that_passed_the_wait() {
    isolated(|world| {
        let _server = world.server();
        let window = world.title_screen("ada");
        window.choose("Race online");
        window.go_to("Quick match");
        window.send("key Return", "focus: \"Drive meanwhile\"");
        window.send("key Return", "cue: Go");
        let rival = world.start("slipframe-lab", &format!("peer --server {SERVER} --quick --json"));
        window.wait_for_page("lobby", 1);
        window.send("key Return", "race 1 starts");
        window.close();
        assert_eq!(rival.finish().success()["outcome"], "forfeit");
    });
}

#[test]
fn a_cup_waits_for_a_guest_whose_game_was_killed_while_a_stranger_of_that_name_visits() {
    isolated(|world| {
        let _server = world.server();
        let host = world.title_screen("ada");
        host.choose("Race online");
        host.choose("Host a race");
        let race = format!("race --server {SERVER} --room {}", host.latest("waiting in room "));
        let guest = world.window("bob", &race);
        host.wait_for_page("lobby", 1);
        host.go_to("Play for");
        host.xdotool("key Left");
        guest.game.wait_for_log("lobby: \"Comet\"");
        host.go_to("Ready");
        host.send("key Return", "race 1 starts on \"Comet\"");
        host.send("key Escape", "focus: ");
        host.choose("Give up");
        guest.game.wait_for_log("lobby: \"Switchback\"");
        drop(guest);

        let stranger = world.window("eve", &race);
        stranger.game.wait_for_log("series: ");
        stranger.game.wait_for_log("lobby: \"Comet\"");
        stranger.close();
        let guest = world.window("bob", &race);
        guest.game.wait_for_log("lobby: \"Switchback\"");
        assert_eq!(guest.latest("series: "), "Summit Cup, [0, 1]");
    });
}
