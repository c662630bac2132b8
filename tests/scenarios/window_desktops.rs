//! The window under Wayland, and under a window manager on X11.

use crate::harness::{SERVER, Window, assert_same_result, isolated, wait_until};

#[test]
fn keys_drive_a_race_under_wayland() {
    isolated(|world| {
        let _server = world.server();
        let peer = world.host(&world.give_ring("ada"));
        let race = format!("race --server {SERVER} --room TEST --exit-after-race --json");
        let window = world.wayland_window("ada", &race);
        window.game.wait_for_log("cue: Go");
        window.xdotool("keydown Up");
        let (ours, theirs) = (window.finish().success(), peer.finish().success());

        assert_same_result(&ours, &theirs);
        assert_eq!(ours["laps"][1], 1, "the throttle took the car round");
    });
}

/// Openbox can name a window as active while the keyboard is elsewhere, so this asks the X server.
fn activate(window: &Window, id: &str) {
    window.xdotool(&format!("windowactivate {id}"));
    wait_until(|| window.run("xdotool", "getwindowfocus -f").trim() == id);
}

fn wait_for_size(window: &Window, id: &str, size: &str) {
    let geometry = || window.run("xdotool", &format!("getwindowgeometry {id}"));
    wait_until(|| geometry().contains(&format!("Geometry: {size}")));
}

#[test]
fn at_twice_the_scale_a_race_pauses_when_it_is_left_or_minimised_and_fills_the_screen() {
    isolated(|world| {
        let window = world.desktop("ada", "--window 200x126 --max-fps 15", [640, 360], 2.0);
        window.game.wait_for_log("focus: \"Race online\"");
        let id = window.run("xdotool", "search --sync --onlyvisible --name Slipframe");
        let id = id.trim().to_owned();
        activate(&window, &id);
        wait_for_size(&window, &id, "400x252");
        window.choose("Time trial");
        window.send("key Return", "cue: Count");

        // Openbox's second desktop is empty, so nothing of ours has the focus there.
        for leave in ["set_desktop 1".to_owned(), format!("windowminimize {id}")] {
            window.send(&leave, "page: paused");
            activate(&window, &id);
            window.send("key Down", "focus: \"Restart");
            window.send("key Return", "cue: Go");
        }

        window.send("key F11", "settings saved");
        wait_for_size(&window, &id, "640x360");
        window.send("key F11", "settings saved");
        wait_for_size(&window, &id, "400x252");

        // The mouse lands on what it points at, and Openbox's Alt+F4 is the close button.
        window.send("key Escape", "page: paused");
        window.send(
            &format!("mousemove --window {id} 200 160 mousemove_relative 1 0"),
            "focus: \"Leave",
        );
        window.xdotool("key alt+F4");
        assert_eq!(window.finish().code, Some(0));
    });
}
