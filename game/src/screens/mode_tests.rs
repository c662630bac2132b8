//! Duels and catch-up on this machine, from their set-up to their results.

use bevy::prelude::KeyCode::{ArrowLeft, ArrowRight};
use slipframe_rules::RaceMode;

use super::windowless::{Game, Home};
use crate::scene::CameraViews;
use crate::stage::Stage;

impl Game {
    fn start_with(&mut self, kind: &str, rows: &[(&str, &[bevy::prelude::KeyCode])]) {
        self.choose(kind);
        for (row, keys) in rows {
            self.go_to(row);
            self.keys(keys);
        }
        self.choose("Start");
    }
}

#[test]
fn a_duel_against_a_bot_is_played_to_its_end_and_counts_for_a_series() {
    let folder = tempfile::tempdir().unwrap();
    let mut game = Game::self_driving(&folder);
    let rows = [("Play for", &[ArrowRight][..]), ("Mode", &[ArrowLeft]), ("Bot", &[ArrowLeft])];
    game.start_with("Race a bot", &rows);
    for words in
        ["Pull 45 m ahead", "BEST OF 3", "YOUR POINT!", "MATCH POINT, Player", "After race 1"]
    {
        game.play_until_it_shows(words);
    }
    let stage = game.get::<Stage>();
    let [own, other] = stage.rules.duel(&stage.confirmed).unwrap().points();
    assert!(game.shows(&format!("Player wins {own} : {other}")));
    assert!(game.shows(&format!("Player {own} : {other}")) && !game.shows("With catch-up"));
    assert!(!folder.path().join("records.toml").exists());
}

#[test]
fn two_players_duel_under_one_camera_and_the_one_behind_is_warned() {
    let home = Home::with_settings("name = 'Ada'");
    let mut game = home.open();
    game.start_with("Split screen", &[("Mode", &[ArrowLeft])]);
    game.set_key(bevy::prelude::KeyCode::KeyW, true);
    game.play_until_it_shows("KEEP UP!");
    assert!(game.get::<CameraViews>().0.len() == 1 && !game.shows("Point to"));
    game.play_until_it_shows("Point to Ada");
    assert_eq!(home.table("last-race.toml")["mode"].as_str(), Some("duel"));
}

#[test]
fn catch_up_is_offered_after_a_one_sided_race_and_then_sets_no_record() {
    let folder = tempfile::tempdir().unwrap();
    let mut game = Game::self_driving(&folder);
    game.start_with("Race a bot", &[("Laps", &[ArrowLeft]), ("Bot", &[ArrowLeft])]);
    game.play_until_it_shows("New lap record");
    let records = folder.path().join("records.toml");
    std::fs::remove_file(&records).unwrap();

    game.choose("With catch-up");
    assert_eq!(game.get::<Stage>().rules.options().mode, RaceMode::CatchUp);
    game.play_until_it_shows("WINS");
    game.play_until_it_shows("Oval, 2 laps with catch-up");
    assert!(!records.exists() && !game.shows("With catch-up"));
}
