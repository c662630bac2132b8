//! The demo as a new player meets it, under a real window manager.

use crate::harness::{World, isolated};

fn drive_the_demo(world: &World, screen: [u32; 2], scale: f32) {
    let demo = format!("demo --exit-after-race --json --max-fps 5 {}", world.give_ring("ada"));
    let desktop = world.desktop("ada", &demo, screen, scale);
    // The two windows share one log.
    desktop.game.wait_for_log_count("race 1 starts", 2);
    desktop.xdotool("keydown Up");
    let mut frames = desktop.frames();
    let report = desktop.finish().success();

    assert_eq!(report["players"][0], "Player");
    assert_eq!(report["laps"][0], 1, "the throttle took the player's car round: {frames:?}");
    frames.sort();
    let [bot, player] = frames[..] else { panic!("there are not two windows: {frames:?}") };
    for [left, top, right, bottom] in [bot, player] {
        let fits = left >= 0 && top >= 0 && right <= screen[0] as i32 && bottom <= screen[1] as i32;
        assert!(fits, "{frames:?} on a screen of {screen:?}");
    }
    assert!(bot[2] <= player[0], "the windows overlap: {frames:?}");
}

#[test]
fn the_player_has_the_keyboard_and_both_windows_fit_a_small_laptop() {
    isolated(|world| drive_the_demo(world, [1366, 768], 1.0));
}

#[test]
fn the_same_holds_at_twice_the_scale() {
    isolated(|world| drive_the_demo(world, [1280, 800], 2.0));
}
