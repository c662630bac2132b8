//! A page says what is so.

use bevy::prelude::KeyCode::{ArrowLeft, Enter, Escape};

use super::windowless::{Game, Home};
use crate::stage::Stage;

#[test]
fn a_cup_has_its_own_title_and_the_usual_options_whatever_was_raced_last() {
    let home = Home::with_settings("");
    let last = "track = 'Oval'\nlaps = 1\nweapons = true\nmode = 'duel'\n";
    std::fs::write(home.path("last-race.toml"), last).unwrap();
    let mut game = home.open();
    game.choose("Cups");
    game.choose("Coast Cup");
    assert!(!game.shows("Race a bot"));
    game.choose("Start");
    assert_eq!(game.get::<Stage>().rules.options(), Default::default());
    assert_eq!(home.text("last-race.toml"), last);
}

#[test]
fn a_lesson_that_is_skipped_is_not_praised() {
    let home = Home::with_settings("");
    let mut game = home.open();
    game.choose("Lesson");
    game.keys(&[Enter; 5]);
    assert!(game.shows("You skipped 5 steps") && !game.shows("Well driven"));
}

#[test]
fn the_list_of_records_has_a_lap_that_was_set_in_a_race() {
    let folder = tempfile::tempdir().unwrap();
    let mut game = Game::self_driving(&folder);
    game.choose("Race a bot");
    game.go_to("Laps");
    game.keys(&[ArrowLeft, ArrowLeft]);
    game.choose("Start");
    game.play_until_it_shows("New lap record");
    let time = crate::words::time(game.get::<Stage>().confirmed.car(0).best_lap_ms().unwrap());
    game.keys(&[Escape, Escape]);
    game.choose("Records");
    assert!(game.words().contains(&time), "{:?}", game.words());
}

#[test]
fn a_time_trial_on_a_track_with_no_medals_says_so_and_names_its_ghost_plainly() {
    let folder = tempfile::tempdir().unwrap();
    let ring = "name = 'Ring'\npoints = [[0, -40], [40, 0], [0, 40], [-40, 0]]";
    let last = "track = 'Ring'\nlaps = 1\nweapons = false";
    std::fs::create_dir(folder.path().join("tracks")).unwrap();
    std::fs::write(folder.path().join("tracks/ring.toml"), ring).unwrap();
    std::fs::write(folder.path().join("last-race.toml"), last).unwrap();
    let mut game = Game::self_driving(&folder);
    game.choose("Time trial");
    game.choose("Start");
    game.play_until_it_shows("Try again");
    assert!(game.shows("no medals"));
    game.choose("Try again");
    game.play_until_it_shows("To your record");
    assert!(game.shows("To the ghost"));
}
