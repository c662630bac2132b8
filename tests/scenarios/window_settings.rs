//! Settings outlast the window, and a typo in them is safe.

use crate::harness::{SERVER, isolated};
use slipframe_rollback::Replay;
use slipframe_rules::RaceFrameRules;

#[test]
fn settings_chosen_on_the_screen_count_after_a_restart() {
    isolated(|world| {
        let window = world.title_screen("ada");
        window.choose("Settings");
        window.xdotool("key --repeat 6 BackSpace");
        window.xdotool("type Ada");
        window.go_to("Input delay");
        window.xdotool("key --repeat 6 Right");
        window.choose("Controls");
        window.go_to("Accelerate");
        window.send("key Return Up", "Accelerate on the right keys was Up, and is now W.");
        // Keys are taken in order, so the page closes only after the new key is saved.
        window.send("key Return i Escape", "page: settings");
        window.close();

        let _server = world.server();
        let peer = world.host("--laps 9");
        let window = world.window("ada", &format!("race --server {SERVER} --room TEST"));
        window.take_keyboard("race 1 starts");
        window.xdotool("keydown i");
        window.game.wait_for_log("cue: Car(1, Impact)");
        window.close();

        let report = peer.finish().success();
        assert_eq!((&report["players"][1], &report["input_delay"]), (&"Ada".into(), &5.into()));
        let replay =
            Replay::<RaceFrameRules>::load(&world.path(report["replay"].as_str().unwrap()))
                .unwrap();
        assert!(replay.inputs().iter().any(|[_, input]| input.throttle()));
    });
}

#[test]
fn a_misspelt_setting_shows_nobody_the_address_and_costs_no_other() {
    isolated(|world| {
        let _server = world.server();
        let typed = "hide_adress = true\nname = 'Ada'\n";
        world.give("ada", "settings.toml", typed);
        let peer = world.host(world.short_race());
        let window = world.window(
            "ada",
            &format!("race --server {SERVER} --room TEST --bot --exit-after-race --json"),
        );
        let report = window.finish().success();
        assert_eq!((&report["path"], &report["players"][1]), (&"server".into(), &"Ada".into()));
        assert_eq!(peer.finish().success()["path"], "server");
        // A bot has driven, so the lap is not the player's.
        assert!(!world.kept_by("ada", "records.toml").exists());
    });
}

#[test]
fn a_cup_opens_by_a_click_on_its_trophy() {
    isolated(|world| {
        let window = world.title_screen("ada");
        window.choose("Cups");
        window.click([640, 340], "page: setup");
        window.send("key Return", "race starts on \"Harbour\"");
    });
}

#[test]
fn the_window_speaks_the_systems_language_and_logs_in_english() {
    isolated(|world| {
        let window = world.window_with("ada", "", "LANGUAGE", "sv_SE:de_AT.UTF-8");
        window.take_keyboard("page: title");
        window.choose("Einstellungen");
        window.choose("Steuerung");
        window.send("key Down Return Up", "Accelerate on the right keys was Up, and is now W.");
        window.close();
        let settings = std::fs::read_to_string(world.kept_by("ada", "settings.toml")).unwrap();
        assert!(
            settings.contains("\"Spieler\"") && settings.contains("language = \"\""),
            "{settings}"
        );
    });
}
