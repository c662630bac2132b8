//! Driving keys keep their places on any keyboard. Their labels, and shortcuts, follow its layout.

use crate::harness::{Window, World, isolated};
use slipframe_rollback::Replay;
use slipframe_rules::{RaceFrameRules, RaceState};

/// The place of the key that is saved for an action, as a US keyboard names it.
fn saved_key(world: &World, side: &str, action: &str) -> toml::Value {
    let settings = std::fs::read_to_string(world.kept_by("ada", "settings.toml")).unwrap();
    settings.parse::<toml::Table>().unwrap()[side][action].clone()
}

/// On the page of controls, swaps Accelerate's key with that of `other`, and back. The notices
/// name both.
#[track_caller]
fn assert_labels(window: &Window, [own, other]: [&str; 2], action: &str) {
    let [own_label, other_label] = [own, other].map(str::to_uppercase);
    for (key, was, now) in [(other, &other_label, &own_label), (own, &own_label, &other_label)] {
        let notice = format!("{action} on the left keys was {was}, and is now {now}.");
        window.send(&format!("key Return {key}"), &notice);
    }
}

fn open_controls(window: &Window) {
    window.send("key Up Up Return", "page: settings");
    window.send("key Up Up Return", "page: controls");
    window.go_to("Accelerate");
}

#[test]
fn labels_are_right_before_their_key_is_pressed_and_after_a_change_of_layout() {
    isolated(|world| {
        let window = world.title_screen_in_layout("ada", "fr");
        open_controls(&window);
        assert_labels(&window, ["z", "q"], "Steer left");

        window.use_layout("us -variant dvorak");
        window.xdotool("key j");
        window.go_to("Steer left");
        assert_labels(&window, ["a", "e"], "Steer right");
        window.go_to("Brake");
        assert_labels(&window, ["o", "p"], "Respawn");
        window.send("key Return p", "Respawn on the left keys was P, and is now O.");
        window.close();
        let places = ["brake", "respawn"].map(|action| saved_key(world, "left_keys", action));
        assert_eq!(places, ["KeyR", "KeyS"].map(toml::Value::from));
    });
}

#[test]
fn shortcuts_go_by_what_a_key_types() {
    isolated(|world| {
        world.lab("run --laps 3 --record race.slip").success();
        let window = world.window("ada", "replay race.slip");
        window.take_keyboard("playing a replay");
        window.send("key space", "showing frame ");
        let replay = Replay::<RaceFrameRules>::load(&world.path("race.slip")).unwrap();
        let frame_after = |key: &str| {
            window.send(&format!("key {key}"), "showing frame ");
            let shown = window.latest("showing frame ");
            let is_shown = |state| shown.contains(&format!("{:016x}", RaceState::checksum(&state)));
            replay.states().position(is_shown).expect("it shows a state of the race")
        };
        let start = frame_after("Right");
        for layout in ["fr", "us -variant dvorak"] {
            window.use_layout(layout);
            assert_eq!(["period", "comma"].map(frame_after), [start + 1, start], "{layout}");
        }
        window.send("key g", "racing the ghost");
    });
}

#[test]
fn labels_follow_the_second_of_two_layouts() {
    isolated(|world| {
        let window = world.title_screen_in_layout("ada", "us,fr");
        open_controls(&window);
        window.send("key Return Up", "Accelerate on the right keys was Up, and is now Z.");
        window.close();
        assert_eq!(saved_key(world, "right_keys", "accelerate"), "KeyW".into());
    });
}
