//! Text fields edit as they do in any other program.

use crate::harness::{Window, World, isolated};

/// Opens the settings, with the focus in the name.
fn settings(world: &World) -> Window {
    let window = world.title_screen("ada");
    window.choose("Settings");
    window
}

/// Presses `keys`, checks what the settings file then holds, and leaves the focus in the name.
#[track_caller]
fn assert_stores(world: &World, window: &Window, keys: &str, line: &str) {
    // With no pause between them, several keys fall within one frame.
    window.xdotool(&format!("key --delay 0 {keys}"));
    // Keys are taken in order, so the screen closes only when all of them have had their effect.
    window.send("key Escape", "focus: \"Settings\"");
    window.choose("Settings");
    let stored = std::fs::read_to_string(world.kept_by("ada", "settings.toml")).unwrap();
    assert!(stored.lines().any(|stored| stored == line), "after {keys}, no {line} in\n{stored}");
}

#[test]
fn keys_and_the_mouse_move_the_cursor_and_select() {
    isolated(|world| {
        world.give("ada", "settings.toml", "server = 'example'");
        let window = settings(world);
        window.use_layout("de");
        for (keys, name) in [
            ("ctrl+a A d a", "Ada"),
            ("Home Delete I End space L", "Ida L"),
            ("Left Left BackSpace o ctrl+b", "Ido L"),
            ("Home shift+Right shift+Right ctrl+x End ctrl+v", "o LId"),
            ("ctrl+BackSpace Home Right Delete adiaeresis dead_acute e at", "oäé@"),
            (&format!("ctrl+a {}9 Home 8", "1 2 3 4 ".repeat(8)), &"1234".repeat(8)),
            ("ctrl+a Z Tab Home W shift+Tab o e", "Zoe"),
        ] {
            assert_stores(world, &window, keys, &format!("name = \"{name}\""));
        }
        window.click([232, 164], "focus: \"Server\"");
        assert_stores(world, &window, "y", "server = \"yWexample\"");
    });
}

#[test]
fn a_paste_replaces_the_selection_with_what_fits() {
    isolated(|world| {
        let window = settings(world);
        let _owner = window.copy(world, "Augusta\tAda\u{7} King, Countess of Lovelace");
        assert_stores(
            world,
            &window,
            "ctrl+a ctrl+v",
            "name = \"AugustaAda King, Countess of Lov\"",
        );
        let _owner = window.copy(world, " \n");
        assert_stores(
            world,
            &window,
            "ctrl+a ctrl+v",
            "name = \"AugustaAda King, Countess of Lov\"",
        );

        let _owner = window.copy(world, "Ada\r\nKing");
        assert_stores(world, &window, "ctrl+a ctrl+v", "name = \"Ada King\"");

        window.go_to("Server");
        let _owner = window.copy(world, " race.example.org\n");
        assert_stores(world, &window, "ctrl+a ctrl+v", "server = \"race.example.org\"");
    });
}

#[test]
fn a_modifier_that_is_released_in_another_window_does_not_stick() {
    isolated(|world| {
        let window = settings(world);
        // Keys are taken in order, so each move of the focus shows that all before it was seen.
        window.send("keydown ctrl key Down", "focus: ");
        window.while_unfocused("keyup ctrl");
        window.send("key Up", "focus: ");
        assert_stores(world, &window, "End s", "name = \"Players\"");
    });
}
