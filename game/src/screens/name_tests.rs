//! Names in any script: how they are drawn and typed. These need a system font with Chinese and Arabic.

use bevy::prelude::*;
use bevy::text::{ComputedTextBlock, EditableText, TextLayoutInfo};
use bevy::window::WindowEvent;

use super::windowless::{Game, Home};
use crate::editor::Editor;
use crate::notices::Notices;
use crate::storage::{MAX_SERVER_CHARACTERS, Settings};
use crate::ui::Target;
use crate::words;

/// Each letter of a notice from left to right, with its glyph, and how many glyphs leave a mark.
fn drawn(notice: &str) -> (Vec<(char, u32)>, usize) {
    let home = Home::with_settings("");
    let mut game = home.open();
    game.app.world_mut().resource_mut::<Notices>().tell(crate::language::Message::quoting(notice));
    (0..3).for_each(|_| game.app.update());
    let world = game.app.world_mut();
    let mut texts = world.query::<(&Text, &ComputedTextBlock, &TextLayoutInfo)>();
    let (_, block, info) = texts.iter(world).find(|(text, ..)| text.0 == notice).unwrap();
    let mut letters = Vec::new();
    for run in block.buffer().lines().next().unwrap().runs() {
        for cluster in run.visual_clusters().filter(|it| it.advance() > 0.0) {
            letters.push((
                cluster.source_char(),
                cluster.glyphs().next().map_or(u32::MAX, |it| it.id),
            ));
        }
    }
    (letters, info.glyphs.iter().filter(|it| it.atlas_info.rect.size().min_element() > 2.0).count())
}

#[test]
fn the_systems_fonts_draw_other_scripts_and_a_box_stands_for_what_none_has() {
    let (letters, marks) = drawn("山田محمد");
    assert!(
        letters.len() == 6 && marks >= 6 && letters.iter().all(|(_, glyph)| *glyph != 0),
        "{letters:?}"
    );
    assert_eq!(drawn("\u{10fff0}"), (vec![('\u{10fff0}', 0)], 1));
}

#[test]
fn a_name_that_runs_from_right_to_left_leaves_the_words_around_it_in_order() {
    let order =
        |notice: String| drawn(&notice).0.into_iter().map(|(letter, _)| letter).collect::<String>();
    let [first, second] = ["אבג", "דה"].map(words::name);
    assert_eq!(order(format!("{first}: 5 laps!")), "גבא: 5 laps!");
    assert_eq!(order(format!("{first} · {second} 2")), "גבא · הד 2");
}

fn compose(game: &mut Game, draft: &str) {
    let (window, cursor) = (Entity::PLACEHOLDER, Some((draft.len(), draft.len())));
    game.app.world_mut().write_message(WindowEvent::from(Ime::Preedit {
        window,
        value: draft.into(),
        cursor,
    }));
}

fn commit(game: &mut Game, text: &str) {
    compose(game, "");
    game.app.world_mut().write_message(WindowEvent::from(Ime::Commit {
        window: Entity::PLACEHOLDER,
        value: text.into(),
    }));
}

fn name_after_a_moment(game: &mut Game) -> &str {
    (0..6).for_each(|_| game.app.update());
    &game.get::<Settings>().name
}

#[test]
fn an_input_method_shows_its_draft_keeps_its_keys_and_commits_what_fits() {
    let home = Home::with_settings("name = 'A'");
    let mut game = home.open();
    game.choose("Settings");
    game.keys(&[KeyCode::End]);
    let world = game.app.world_mut();
    assert!(world.query::<&Window>().single(world).unwrap().ime_enabled);

    compose(&mut game, "やまだ");
    game.keys(&[KeyCode::ArrowDown, KeyCode::Escape]);
    assert_eq!(
        (name_after_a_moment(&mut game).to_owned(), game.focused_row()),
        ("A".to_owned(), "Name")
    );
    let world = game.app.world_mut();
    assert!(world.query::<&EditableText>().iter(world).any(|it| it.editor.raw_text() == "Aやまだ"));

    commit(&mut game, "山田");
    game.type_text("b");
    assert_eq!(name_after_a_moment(&mut game), "A山田b");
    commit(&mut game, &"कि".repeat(40));
    assert_eq!(name_after_a_moment(&mut game), format!("A山田b{}", "कि".repeat(28)));
    assert_eq!(home.open().get::<Settings>().name, game.get::<Settings>().name);
}

#[test]
fn an_accent_typed_in_front_of_a_full_name_does_not_push_out_its_last_letter() {
    let name = format!("{}z", "a".repeat(31));
    let home = Home::with_settings(&format!("name = '{name}'"));
    let mut game = home.open();
    game.choose("Settings");
    game.keys(&[KeyCode::Home]);
    game.type_text("\u{301}");
    assert_eq!(name_after_a_moment(&mut game), name);
}

#[test]
fn a_gamepad_turns_an_accented_last_letter_whole() {
    let start = "a".repeat(31);
    let home = Home::with_settings(&format!("name = '{start}e\u{301}'"));
    let mut game = home.open();
    game.choose("Settings");
    game.press(&[GamepadButton::South, GamepadButton::DPadUp]);
    assert_eq!(name_after_a_moment(&mut game), start + "A");
}

#[test]
fn a_stored_text_that_is_too_long_for_its_field_is_kept_and_can_only_be_shortened() {
    let server = format!("wss://example.org/{}", "p".repeat(MAX_SERVER_CHARACTERS));
    let home = Home::with_settings(&format!("server = '{server}'"));
    let mut game = home.open();
    game.choose("Settings");
    game.go_to("Server");
    game.keys(&[KeyCode::End]);
    game.type_text("q");
    assert_eq!(game.get::<Settings>().server, server);
    game.keys(&[KeyCode::Backspace]);
    assert_eq!(game.get::<Settings>().server, server[..server.len() - 1]);
}

#[test]
fn the_mouse_does_not_take_a_draft_to_another_row() {
    let home = Home::with_settings("name = ''");
    let mut game = home.open();
    game.choose("Settings");
    let move_to_the_server = |game: &mut Game| {
        let world = game.app.world_mut();
        let mut rows = world.query::<(&Target, &UiGlobalTransform)>();
        let position =
            rows.iter(world).find(|(it, _)| **it == Target::Widget(1)).unwrap().1.translation;
        game.point_at(position);
    };
    compose(&mut game, "やまだ");
    move_to_the_server(&mut game);
    commit(&mut game, "山田");
    assert_eq!(name_after_a_moment(&mut game), "山田");
    move_to_the_server(&mut game);
    assert_eq!(game.focused_row(), "Server");
}

#[test]
fn the_editors_map_does_not_take_the_keys_from_a_draft() {
    let home = Home::with_settings("");
    let mut game = home.open();
    game.choose("Track editor");
    let world = game.app.world_mut();
    let mut fields = world.query_filtered::<&UiGlobalTransform, With<EditableText>>();
    let on_the_name = fields.single(world).unwrap().translation;
    for (pixel, draft) in [(on_the_name, "やま"), (vec2(900.0, 300.0), "やまだ")] {
        game.point_at(pixel);
        assert_eq!(game.focused_row(), "Name", "{pixel}");
        compose(&mut game, draft);
        game.app.update();
    }
    commit(&mut game, "山田");
    (0..6).for_each(|_| game.app.update());
    assert!(game.get::<Editor>().document.draft().name.as_ref().unwrap().contains("山田"));
}
