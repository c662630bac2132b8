//! Choosing a language and the text's size, and pages that are higher than the window.

use bevy::input::ButtonState;
use bevy::input::mouse::{MouseScrollUnit, MouseWheel};
use bevy::input::touch::TouchPhase;
use bevy::prelude::KeyCode::{ArrowDown, ArrowLeft, ArrowUp, Escape};
use bevy::prelude::*;

use super::windowless::{Game, Home};
use crate::storage::SettingsFile;

/// In the window's pixels.
fn area(game: &mut Game, words: &str) -> Rect {
    let world = game.app.world_mut();
    let mut texts = world.query::<(&Text, &ComputedNode, &UiGlobalTransform)>();
    let (_, node, place) = texts.iter(world).find(|(text, ..)| text.0.starts_with(words)).unwrap();
    Rect::from_center_size(place.translation, node.size())
}

fn is_in_sight(game: &mut Game, words: &str) -> bool {
    game.app.update();
    let area = area(game, words);
    area.min.y >= 0.0 && area.max.y <= 720.0
}

#[test]
fn a_language_is_chosen_by_its_own_name_and_kept_until_the_systems_is_chosen_again() {
    let home = Home::with_settings("");
    let mut game = home.open();
    game.choose("Language");
    assert_eq!(game.focused_row(), "English");
    game.choose("Deutsch");
    assert!(game.shows("Einstellungen") && !game.shows("Settings"));
    assert_eq!(home.table("settings.toml")["language"].as_str(), Some("de"));

    let mut game = home.open();
    game.choose("Sprache");
    assert_eq!(game.focused_row(), "Deutsch");
    assert!(game.shows("English") && game.shows("简体中文"));
    game.choose(&tr!("language-of-system"));
    assert!(game.shows("Settings"));
}

#[test]
fn the_settings_file_takes_a_tag_as_a_system_writes_it_and_names_the_choices_for_any_other() {
    assert!(Home::with_settings("Language = ' DE_at'").open().shows("Einstellungen"));
    let game = Home::with_settings("language = 'tlh'").open();
    let problem = game.get::<SettingsFile>().problem.clone().unwrap();
    assert!(problem.english().contains("`language` is empty, or one of de, en,"), "{problem}");
}

#[test]
fn the_largest_text_is_twice_as_wide_and_as_high() {
    let home = Home::with_settings("");
    let mut game = home.open();
    ["Settings", "Aids"].into_iter().for_each(|row| game.choose(row));
    game.go_to("Text size");
    let usual = area(&mut game, "Flashes").height();
    let usual_width = area(&mut game, "Back").width();
    game.keys(&[ArrowLeft]);
    let growth = [
        area(&mut game, "Flashes").height() / usual,
        area(&mut game, "Back").width() / usual_width,
    ];
    assert!(growth.iter().all(|it| (1.9..2.1).contains(it)), "{growth:?}");
    assert!(is_in_sight(&mut game, "Text size"));
    assert_eq!(home.table("settings.toml")["text_size"].as_integer(), Some(200));
}

#[test]
fn a_high_page_follows_the_focus_and_shows_the_text_beyond_its_first_and_last_rows() {
    let home = Home::with_settings("text_size = 200");
    let mut game = home.open();
    game.choose("Settings");
    assert!(is_in_sight(&mut game, "Settings") && !is_in_sight(&mut game, "Back"));
    while game.focused_row() != "Back" {
        game.keys(&[ArrowDown]);
        let row = game.focused_row().to_owned();
        assert!(is_in_sight(&mut game, &row), "{row}");
    }
    assert!(!is_in_sight(&mut game, "More input delay"));
    game.keys(&[ArrowDown]);
    assert!(is_in_sight(&mut game, "More input delay") && game.focused_row() == "Back");
    game.keys(&[ArrowDown]);
    assert!(is_in_sight(&mut game, "Name"));
    game.keys(&[ArrowUp]);
    assert!(is_in_sight(&mut game, "Settings") && game.focused_row() == "Name");
    game.keys(&[Escape]);
    assert!(is_in_sight(&mut game, "Settings") && game.focused_row() == "Settings");
}

#[test]
fn the_wheel_moves_a_high_page() {
    let home = Home::with_settings("text_size = 200");
    let mut game = home.open();
    assert!(!is_in_sight(&mut game, "Quit"));
    let world = game.app.world_mut();
    let (window, mut state) = world.query::<(Entity, &mut Window)>().single_mut(world).unwrap();
    state.set_cursor_position(Some(Vec2::splat(100.0)));
    world.write_message(MouseWheel {
        unit: MouseScrollUnit::Line,
        x: 0.0,
        y: -20.0,
        window,
        phase: TouchPhase::Moved,
    });
    assert!(is_in_sight(&mut game, "Quit"));
}

#[test]
fn a_click_on_the_editors_map_leaves_its_panel_where_it_was_scrolled() {
    let home = Home::with_settings("text_size = 200");
    let mut game = home.open();
    game.choose("Track editor");
    game.go_to("Leave");
    assert!(is_in_sight(&mut game, "Leave"));
    game.point_at(vec2(1000.0, 300.0));
    game.set_mouse(MouseButton::Left, ButtonState::Pressed);
    game.set_mouse(MouseButton::Left, ButtonState::Released);
    assert_ne!(game.focused_row(), "Leave");
    assert!(is_in_sight(&mut game, "Leave"));
    game.keys(&[ArrowDown]);
    let row = game.focused_row().to_owned();
    assert!(is_in_sight(&mut game, &row), "{row}");
}

#[test]
fn a_page_follows_a_gamepad_after_the_mouse_has_touched_a_row() {
    let home = Home::with_settings("text_size = 200");
    let mut game = home.open();
    game.choose("Settings");
    let position = area(&mut game, "Input delay").center();
    game.point_at(position);
    game.press(&[GamepadButton::DPadDown; 9]);
    assert!(game.focused_row() == "Controls" && is_in_sight(&mut game, "Controls"));
}

#[test]
fn a_replay_keeps_its_standing_with_large_text() {
    let home = Home::with_settings("text_size = 200");
    let (mut game, ..) = super::takeover_tests::paused_replay(&home);
    assert!(game.shows("GAP"));
}
