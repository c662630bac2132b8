//! The menus, as a screen reader hears them.

use crate::harness::{SERVER, isolated};
use nix::sys::signal::Signal;

#[test]
fn the_title_the_settings_and_the_lobby_give_their_names_values_and_focus() {
    isolated(|world| {
        let _server = world.server();
        world.give("ada", "settings.toml", &format!("name = 'Ada'\nserver = '{SERVER}'"));
        let reader = world.screen_reader();
        let window = world.window_with("ada", "", "DBUS_SESSION_BUS_ADDRESS", &reader.bus_address);
        window.take_keyboard("page: title");
        let title = reader.wait_for("*push button|Race online|with a friend or a stranger");
        let places = ["|Race online|", "|Time trial|", "|Settings|", "|Quit|"]
            .map(|it| title.find(it).unwrap());
        assert!(places.is_sorted() && title.matches("Time trial").count() == 1, "{title}");

        window.choose("Settings");
        reader.wait_for("*entry|Name: Ada|");
        window.go_to("Volume");
        window.xdotool("key Left");
        let settings = reader.wait_for("*slider|Volume: 65%|");
        assert!(
            settings.contains("\nspin button|Input delay: Auto|") && !settings.contains('‹'),
            "{settings}"
        );

        window.send("key Escape", "page: title");
        window.choose("Race online");
        window.choose("Host a race");
        let guest = world.peer_in(&window.latest("waiting in room "), "--name 山田");
        let lobby = reader.wait_for("label|山田|");
        assert!(
            lobby.contains("*push button|Ready|") && lobby.contains("spin button|Laps: 3|"),
            "{lobby}"
        );
        guest.signal(Signal::SIGINT);
        reader.wait_for("山田 has gone.");
    });
}
