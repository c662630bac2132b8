//! A time trial leaves a ghost, which is still there when the game is opened again.

use crate::harness::{SERVER, Window, World, isolated};

fn start_trial(window: &Window) {
    window.go_to("Start");
    window.send("key Return", "race starts");
}

#[test]
fn the_best_run_comes_back_as_a_ghost() {
    isolated(|world| {
        world.give_ring("ada");
        let window = world.title_screen("ada");
        window.choose("Time trial");
        window.pick_one_lap_of_own_track();
        start_trial(&window);
        assert_eq!(window.latest("race starts on "), "\"Ring\"");
        window.send("keydown Up", "new ghost: ");
        window.close();
        let ghost = std::fs::read_dir(world.kept_by("ada", "ghosts"))
            .unwrap()
            .next()
            .unwrap()
            .unwrap()
            .path();
        let run = world.lab(&format!("replay verify {}", ghost.display())).success();
        assert_eq!((&run["laps"][0], &run["contacts"]), (&1.into(), &0.into()));
        let records = std::fs::read_to_string(world.kept_by("ada", "records.toml")).unwrap();
        assert!(records.contains(&format!("lap_ms = {}", run["lap_times_ms"][0][0])), "{records}");

        let window = world.title_screen("ada");
        // The track and the laps are remembered.
        window.choose("Time trial");
        start_trial(&window);
        assert_eq!(window.latest("race starts on "), "\"Ring\"");
        assert_eq!(window.latest("racing the ghost "), "\"Your best\"");
        window.xdotool("keydown Up");
        let gap_ms: i32 =
            window.latest("behind the ghost by ").trim_end_matches(" ms").parse().unwrap();
        assert!(gap_ms.abs() < 3000, "the same driving is {gap_ms} ms off the ghost's");
    });
}

fn assert_lap_is_kept(world: &World) {
    let [race] = &world.replays_in("ada", "replays")[..] else { panic!("there is one replay") };
    let lap_ms = race.states().last().unwrap().car(0).best_lap_ms().unwrap();
    let records = std::fs::read_to_string(world.kept_by("ada", "records.toml")).unwrap();
    assert!(records.contains(&format!("\nlap_ms = {lap_ms}\n")), "{records}");
}

#[test]
fn a_record_lap_outlasts_a_window_that_is_closed_in_mid_run() {
    isolated(|world| {
        world.give_ring("ada");
        world.give("ada", "last-race.toml", "track = 'Ring'\nlaps = 10\nweapons = false");
        let window = world.title_screen("ada");
        window.choose("Time trial");
        start_trial(&window);
        window.send("keydown Up", "cue: Car(0, Lap)");
        window.close();
        assert_lap_is_kept(world);
    });
}

#[test]
fn a_record_lap_outlasts_an_online_race_that_is_left() {
    isolated(|world| {
        let _server = world.server();
        let ring = world.give_ring("ada").replace("--laps 1", "--laps 30");
        let window = world.window("ada", &format!("race --server {SERVER} --room TEST {ring}"));
        window.take_keyboard("waiting in room");
        let _rival = world.peer("--bot-level easy");
        window.send("keydown Up", "cue: Car(0, Lap)");
        window.send("keyup Up key Escape", "page: race menu");
        window.choose("Leave the room");
        window.close();
        assert_lap_is_kept(world);
    });
}
