//! Medals, ghosts, cups and the lesson, in real windows.

use crate::harness::{World, isolated};

fn stored(world: &World, player: &str, name: &str) -> toml::Table {
    std::fs::read_to_string(world.kept_by(player, name)).unwrap().parse().unwrap()
}

/// Trefoil's barriers lead a speedster round in time for a bronze, on the throttle alone.
#[test]
fn a_lap_wins_a_medal_and_the_records_page_then_offers_the_next() {
    isolated(|world| {
        world.give("ada", "settings.toml", "car = 'Teal Speedster'");
        let window = world.title_screen("ada");
        window.choose("Records");
        window.go_to("Trefoil");
        window.send("key Return", "racing the ghost \"Bronze\"");
        window.send("key Return keydown Up", "race starts on \"Trefoil\"");
        window.wait_for_page("results", 1);
        window.xdotool("keyup Up");

        let [ghost] = &world.replays_in("ada", "ghosts")[..] else { panic!("there is one ghost") };
        let lap_ms = ghost.verify().unwrap().state.car(0).finish_ms().unwrap();
        let records = stored(world, "ada", "records.toml");
        let times = &records["tracks"][&format!("{:016x}", ghost.game().track().hash())][0];
        assert_eq!((&times["first_lap_ms"], &times["car"]), (&lap_ms.into(), &"speedster".into()));
        assert_eq!(world.replays_in("ada", "replays").len(), 1, "the restart left a replay");

        window.go_to("Watch the replay");
        window.send("key Return", "playing a replay");
        window.send("key g", "racing the ghost \"Player\"");
        window.close();
        let window = world.title_screen("ada");
        window.choose("Records");
        window.go_to("Trefoil");
        window.send("key Return", "racing the ghost \"Silver\"");
    });
}

#[test]
fn an_online_cup_goes_through_its_four_tracks_to_a_trophy() {
    isolated(|world| {
        let [host, guest] = world.lobby_on_this_network();
        host.go_to("Play for");
        host.xdotool("key Left Left");
        guest.game.wait_for_log("series: Coast Cup");
        let tracks = ["Harbour", "Knot", "Depot", "Quarry"];
        for (number, track) in (1..).zip(tracks) {
            for window in [&host, &guest] {
                window.game.wait_for_log(&format!("lobby: \"{track}\""));
                window.go_to(if number == 1 { "Ready" } else { "Next race" });
                window.xdotool("key Return");
            }
            // The guest wins the first race, and the host the rest.
            let loser = if number == 1 { &host } else { &guest };
            loser.game.wait_for_log(&format!("race {number} starts on \"{track}\""));
            loser.send("key Escape", "focus: ");
            loser.choose("Give up");
            [&host, &guest].iter().for_each(|window| window.wait_for_page("results", number));
            let won = ["ada", "bob"].map(|player| {
                stored(world, player, "progress.toml")["cups"]["coast"]["online"]["won"].clone()
            });
            assert_eq!(won, [(number == 4).into(), false.into()]);
        }
        assert_eq!(guest.latest("focus: "), "\"Play it again\"");
        let raced = world.replays_in("bob", "replays");
        assert!(raced.iter().map(|replay| replay.game().track().name()).eq(tracks));
    });
}

#[test]
fn the_lesson_is_offered_at_the_first_launch() {
    isolated(|world| {
        let window = world.title_screen("ada");
        window.send("key l", "race starts on \"Oval\"");
        window.send("key --repeat 5 --delay 200 Return", "focus: \"Back to the menu\"");
        assert_eq!(stored(world, "ada", "progress.toml")["lesson_taken"], true.into());
        assert!(!world.kept_by("ada", "replays").exists());
    });
}
