//! From a blank map to a friend's lap of it, with the mouse and the keyboard.

use crate::harness::{Window, World, api, isolated};

/// A circle small enough that a car gets round it on the throttle alone, along the barrier.
fn draw_circle(window: &Window) {
    let spot = |step: u32| {
        let angle = f64::from(step) / 40.0 * std::f64::consts::TAU;
        Window::mouse_to(
            [800.0 + 70.0 * angle.cos(), 330.0 + 70.0 * angle.sin()].map(|it| it as u32),
        )
    };
    let stroke: Vec<_> = (1..=40).map(spot).collect();
    window.send(&format!("{} mousedown 1 {} mouseup 1", spot(0), stroke.join(" ")), "editing ");
}

/// Gives the new track's hash.
fn edit(window: &Window, input: &str) -> String {
    window.send(input, "editing ");
    window.latest("editing ")
}

fn drive(window: &Window, keys: &str, end: &str) {
    window.send(keys, "race starts");
    window.send("keydown Up", end);
    window.xdotool("keyup Up");
}

fn hash_of(world: &World, player: &str, file: &str) -> serde_json::Value {
    let path = world.kept_by(player, &format!("tracks/{file}"));
    world.lab(&format!("track check {}", path.display())).success()["hash"].clone()
}

#[test]
fn a_track_is_drawn_driven_saved_and_raced_against_a_guest_who_keeps_it() {
    isolated(|world| {
        world.give("ada", "settings.toml", "name = 'Ada'");
        world.give("ada", "last-race.toml", "track = 'Oval'\nlaps = 1\nweapons = false");
        let ada = world.title_screen("ada");
        ada.choose("Track editor");
        draw_circle(&ada);
        ada.go_to("Run-off");
        let [.., drawn] = [(); 6].map(|()| edit(&ada, "key Left"));
        let [from, to] = [[870, 330], [900, 300]].map(Window::mouse_to);
        assert_ne!(edit(&ada, &format!("{from} mousedown 1 {to} mouseup 1")), drawn);
        assert_eq!(edit(&ada, "key ctrl+z"), drawn);

        drive(&ada, "key t", "race over");
        ada.send("key t", "sets the medals");
        ada.send("key ctrl+s", "Saved ");
        assert_eq!(hash_of(world, "ada", "my-track.toml"), drawn);
        ada.send("key Escape", "page: title");

        let bob = world.title_screen("bob");
        [&ada, &bob].iter().for_each(|window| window.choose("Race online"));
        ada.choose("Host on this network");
        bob.game.wait_for_log("nearby: \"Ada\"");
        bob.choose("Join Ada");
        [&ada, &bob].iter().for_each(|window| window.wait_for_page("lobby", 1));
        // The row goes, and the focus moves by itself.
        bob.choose("Keep this track");
        bob.game.wait_for_log("My track is now among your tracks");
        for window in [&ada, &bob] {
            window.go_to("Ready");
            window.xdotool("key Return keydown Up");
        }
        [&ada, &bob].iter().for_each(|window| window.game.wait_for_log("page: results\n"));
        let raced = world.replays_in("bob", "replays").remove(0);
        let track = raced.game().track();
        assert_eq!(hash_of(world, "bob", "my-track.track"), drawn);
        assert_eq!(format!("{:016x}", track.hash()), drawn);
        assert!(
            raced.verify().unwrap().outcome.winner().is_some() && track.author_time_ms().is_some()
        );
    });
}

#[test]
fn unsaved_work_survives_a_kill_and_is_passed_on_by_code_and_by_league() {
    isolated(|world| {
        let _league = world.league("");
        world.give("ada", "settings.toml", "server = '10.77.0.1'");
        world.give_ring("ada");
        world.lab("account --server 10.77.0.1 --key ada/slipframe/player.key --name Ada").success();
        let ada = world.window("ada", "edit ada/slipframe/tracks/ring.toml");
        ada.take_keyboard("focus: \"Test drive\"");
        let reversed = edit(&ada, "key r");
        crate::harness::wait_until(|| world.kept_by("ada", "unsaved-track.toml").exists());
        drop(ada);

        // The file is older than the work that comes back, and must not take its place.
        let ada = world.window("ada", "edit ada/slipframe/tracks/ring.toml");
        ada.take_keyboard("focus: \"Save\"");
        ada.send("key Return", "page: editor");
        assert_eq!(hash_of(world, "ada", "ring.toml"), reversed);
        std::fs::remove_file(world.kept_by("ada", "tracks/ring.toml")).unwrap();
        ada.send("key ctrl+c", "on the clipboard");
        drive(&ada, "key ctrl+p", "The track is published");
        assert_eq!(api("published")["tracks"][0]["hash"], reversed);
        ada.send("key t", "sets the medals");
        ada.send("key Escape", "page: unsaved");
        ada.go_to("Throw the changes away");
        ada.send("key Return", "page: title");
        assert!(!world.kept_by("ada", "unsaved-track.toml").exists());
        ada.send("key ctrl+v", "Ring is now among your tracks");
        assert_eq!(hash_of(world, "ada", "ring.toml"), reversed);

        ada.choose("Race online");
        ada.choose("Ranked");
        ada.wait_for_page("league", 1);
        ada.choose("Players' tracks");
        ada.wait_for_page("published tracks", 1);
        ada.send("key Return", "focus: \"Open its board\"");
        ada.send("key Return", "board of \"Ring\": 1 times");
    });
}
