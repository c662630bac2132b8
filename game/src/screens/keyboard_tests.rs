//! The offline screens, worked by the keyboard.

use bevy::prelude::KeyCode::{ArrowLeft, ArrowUp, Enter, KeyG, KeyL};

use super::windowless::{Game, Home, wait_until};
use crate::stage::Stage;

/// It is loaded in the background.
fn ghost_name(game: &mut Game) -> String {
    let name = |game: &Game| game.get::<Stage>().trial.ghost_name.clone();
    wait_until(std::slice::from_mut(game), |games| name(&games[0]).is_some());
    name(game).unwrap()
}

/// Trefoil's barriers lead a speedster round in time for a bronze, on the throttle alone.
#[test]
fn a_lap_wins_a_medal_and_the_records_page_then_offers_the_next() {
    let home = Home::with_settings("car = 'Teal Speedster'");
    let mut game = home.open();
    game.choose("Records");
    game.choose("Trefoil");
    assert!(ghost_name(&mut game).starts_with("Bronze"));
    game.keys(&[Enter]);
    game.set_key(ArrowUp, true);
    game.play_until_it_shows("Watch the replay");
    game.set_key(ArrowUp, false);

    let [ghost] = &home.replays_in("ghosts")[..] else { panic!("there is one ghost") };
    let lap_ms = ghost.verify().unwrap().state.car(0).finish_ms().unwrap();
    let records = home.table("records.toml");
    let times = &records["tracks"][&format!("{:016x}", ghost.game().track().hash())][0];
    assert_eq!((&times["first_lap_ms"], &times["car"]), (&lap_ms.into(), &"speedster".into()));
    assert_eq!(home.replays_in("replays").len(), 1, "the restart left a replay");

    game.choose("Watch the replay");
    game.keys(&[KeyG]);
    assert!(ghost_name(&mut game).starts_with("Player"));
    let mut game = home.open();
    game.choose("Records");
    game.choose("Trefoil");
    assert!(ghost_name(&mut game).starts_with("Silver"));
}

#[test]
fn the_lesson_is_offered_at_the_first_launch() {
    let home = Home::with_settings("");
    let mut game = home.open();
    assert!(game.shows("New here?"));
    game.keys(&[KeyL]);
    assert!(game.shows("LESSON 1 OF"));
    game.keys(&[Enter; 5]);
    game.play_until_it_shows("End of the lesson");
    assert_eq!(home.table("progress.toml")["lesson_taken"], true.into());
    assert!(!home.path("replays").exists() && !home.open().shows("New here?"));
}

#[test]
fn a_broken_settings_file_is_reported_and_not_overwritten() {
    let broken = "name = 'Ada'\nvolume = loud\n";
    let home = Home::with_settings(broken);
    let mut game = home.open();
    game.play_until_it_shows("settings.toml: line 2");
    game.choose("Settings");
    game.go_to("Music");
    game.keys(&[ArrowLeft]);
    assert!(game.shows("55%"));
    game.choose("Back");
    assert_eq!(home.text("settings.toml"), broken);
}
