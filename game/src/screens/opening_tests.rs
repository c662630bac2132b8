//! Picking a track from the grid, and bringing one from elsewhere.

use bevy::prelude::GamepadButton::{DPadDown, DPadLeft, DPadRight, DPadUp, East, South};
use bevy::prelude::*;

use super::race_picker::RaceChoice;
use super::track_requests::Open;
use super::windowless::{Game, Home, wait_until};
use crate::editor::{Document, Editor, Tool};
use crate::storage::Source;

fn at_the_grid(home: &Home) -> Game {
    let mut game = home.open();
    game.choose("Time trial");
    game.choose("Track");
    game.app.update();
    game
}

fn chosen(game: &Game) -> &str {
    game.get::<RaceChoice>().rules.track().name()
}

fn case(name: &str) -> String {
    format!("{}/../tests/cases/tracks/{name}", env!("CARGO_MANIFEST_DIR"))
}

#[test]
fn a_pad_moves_about_the_grid_and_picks_or_leaves() {
    let home = Home::with_settings("");
    let mut game = at_the_grid(&home);
    assert_eq!(game.focused_row(), "Oval");
    for (button, name) in [
        (DPadDown, "Orchard"),
        (DPadLeft, "Comet"),
        (DPadUp, "Back"),
        (DPadDown, "Meadow"),
        (DPadRight, "Harbour"),
    ] {
        game.press(&[button]);
        assert_eq!(game.focused_row(), name);
    }
    game.press(&[South]);
    assert_eq!((chosen(&game), game.focused_row()), ("Harbour", "Track"));

    game.choose("Track");
    game.press(&[DPadRight]);
    assert_eq!(game.focused_row(), "Knot");
    game.press(&[East]);
    assert_eq!((chosen(&game), game.focused_row()), ("Harbour", "Track"));
}

#[test]
fn a_file_that_is_opened_from_the_grid_is_picked_and_is_on_its_next_page_from_then_on() {
    let home = Home::with_settings("");
    let mut games = [at_the_grid(&home)];
    games[0].app.world_mut().write_message(Open::File(case("lap.kml").into()));
    wait_until(&mut games, |games| games[0].focused_row() == "Track");
    let [game] = &mut games;
    assert_eq!(chosen(game), "Club Circuit");
    game.choose("Track");
    game.app.update();
    assert!(game.focused_row() == "Club Circuit" && game.shows("Tracks, 2 of 2"));
    game.choose("Next page");
    assert_eq!(game.focused_row(), "Oval");
}

#[test]
fn pasted_text_of_any_format_opens_at_a_size_that_can_be_raced() {
    let tiny = "<svg><circle r='9'/></svg>".to_owned();
    let toml = "points = [[0, 0], [90, 0], [90, 90], [0, 90]]".to_owned();
    for (text, note) in [
        (std::fs::read_to_string(case("lap.kml")).unwrap(), "which way"),
        (tiny, "resized by"),
        (toml, ""),
    ] {
        let document = Document::open(Source::pasted(text)).unwrap();
        slipframe_tracks::design::check(document.draft()).unwrap();
        let notes: String = document.notes.iter().map(|it| it.english()).collect();
        assert!(notes.contains(note), "{:?}", document.notes);
    }
    let refusal = Document::open(Source::pasted("hello".to_owned())).err().unwrap();
    assert!(format!("{refusal:#}").starts_with("Pasted track: too few points"), "{refusal:#}");
}

#[test]
fn a_file_with_several_circuits_opens_in_the_editor_to_pick_from() {
    let home = Home::with_settings("");
    std::fs::write(home.path("two.svg"), "<svg><circle r='100'/><circle cx='500' r='90'/></svg>")
        .unwrap();
    let mut games = [home.open()];
    games[0].choose("Track editor");
    games[0].app.world_mut().write_message(Open::File(home.path("two.svg")));
    wait_until(&mut games, |games| games[0].shows("holds 2 or more circuits"));
    let editor = games[0].get::<Editor>();
    assert_eq!((editor.mouse.tool, editor.document.lines.len()), (Tool::Line, 2));
}
