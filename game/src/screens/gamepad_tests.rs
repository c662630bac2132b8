//! The screens, worked by a gamepad alone.

use GamepadButton::{DPadDown, DPadLeft, DPadRight, DPadUp, East, Select, South, Start};
use bevy::prelude::*;

use super::windowless::Game;
use crate::navigation::Screen;
use crate::series::Cup;
use crate::session::offline::{Mode, Offline};
use crate::stage::Stage;
use crate::storage::{Action, Progress, Records, Rival, Settings};

#[test]
fn a_gamepad_alone_spells_a_name_rebinds_a_button_and_starts_a_race() {
    let folder = tempfile::tempdir().unwrap();
    let mut game = Game::open(&folder);

    game.press(&[DPadUp, DPadUp, South]);
    assert_eq!(*game.get::<State<Screen>>(), Screen::Settings);
    game.press(&[South, DPadLeft, DPadRight, DPadUp, DPadUp, South]);
    assert_eq!(game.get::<Settings>().name, "PlayeC");
    game.press(&[DPadUp, DPadUp, South, DPadLeft, DPadDown, South, East]);
    assert_eq!(game.get::<Settings>().gamepad.get(Action::Accelerate), Some(East));

    game.press(&[East, East, DPadDown, DPadDown, DPadDown, South, South, East]);
    let offline = game.get::<Offline>();
    assert!(matches!(offline.mode, Mode::Bot(_)) && !offline.paused);
    game.press(&[Start]);
    assert!(game.get::<Offline>().paused);
}

#[test]
fn a_cup_against_a_bot_goes_on_after_the_game_is_closed_and_ends_in_a_trophy() {
    const TO_SUNRISE_CUP: &[GamepadButton] =
        &[DPadDown, DPadDown, DPadDown, DPadDown, South, DPadDown, South];
    let folder = tempfile::tempdir().unwrap();
    let mut game = Game::self_driving(&folder);
    game.press(TO_SUNRISE_CUP);
    game.press(&[DPadDown, DPadDown, DPadLeft, DPadLeft, DPadUp, DPadUp, South]);
    game.play_until_it_shows("After race 1");

    let mut game = Game::self_driving(&folder);
    game.press(TO_SUNRISE_CUP);
    assert!(game.shows("race 2, at 1 : 0"));
    for (track, standings) in [
        ("Meadow", "After race 2"),
        ("Orchard", "After race 3"),
        ("Runway", "Player takes the trophy"),
    ] {
        assert_eq!(game.get::<Progress>().beaten(Cup::Sunrise), []);
        game.press(&[South]);
        game.play_until_it_shows(standings);
        let rules = &game.get::<Stage>().rules;
        assert_eq!((rules.track().name(), rules.options().laps), (track, 1));
    }

    let mut game = Game::open(&folder);
    game.press(&TO_SUNRISE_CUP[..5]);
    assert!(game.shows("Won: Easy bot"));
    assert_eq!(game.get::<Progress>().rounds(Cup::Sunrise, Rival::Easy), []);
}

#[test]
fn a_time_trial_shows_its_medal_and_then_its_record_and_sectors() {
    let folder = tempfile::tempdir().unwrap();
    let mut game = Game::self_driving(&folder);
    game.press(&[
        DPadDown, DPadDown, South, DPadDown, DPadDown, DPadLeft, DPadLeft, DPadUp, DPadUp, South,
    ]);
    game.play_until_it_shows("medal won!");
    let time = crate::words::time(game.get::<Stage>().confirmed.car(0).finish_ms().unwrap());

    game.press(&[South]);
    game.play_until_it_shows("GHOST");
    assert!(game.shows(&time) && game.get::<Stage>().trial.sector_gaps_ms.len() == 1);
    game.press(&[Select]);
    assert!(
        (1..=60).contains(&game.get::<Stage>().state().countdown_frames()) && !game.shows("GHOST")
    );
    game.play_until_it_shows("To your record");
}

#[test]
fn a_first_lap_keeps_its_medal_though_the_trial_is_restarted_or_left() {
    for way_out in [&[Select][..], &[Start, DPadUp, South]] {
        let folder = tempfile::tempdir().unwrap();
        let mut game = Game::self_driving(&folder);
        game.press(&[DPadDown, DPadDown, South, South]);
        game.play_until_it_shows("LAP 2");
        game.press(way_out);
        game.play_until_it_shows("That first lap won the");
        assert!(
            std::fs::read_to_string(folder.path().join("records.toml"))
                .unwrap()
                .contains("first_lap_ms")
        );
    }
}

#[test]
fn a_record_lap_is_kept_though_the_race_is_restarted_left_or_closed() {
    const RESTART: &[GamepadButton] = &[Start, DPadDown, South];
    const LEAVE: &[GamepadButton] = &[Start, DPadUp, South];
    let [bot_race, time_trial] =
        [&[DPadDown, South, South][..], &[DPadDown, DPadDown, South, South]];
    for (race, way_out) in
        [(time_trial, RESTART), (time_trial, LEAVE), (time_trial, &[]), (bot_race, RESTART)]
    {
        let folder = tempfile::tempdir().unwrap();
        let mut game = Game::self_driving(&folder);
        game.press(race);
        game.play_until_it_shows("LAP 2");
        (0..3).for_each(|_| game.app.update());
        let Stage { rules, confirmed, .. } = game.get::<Stage>();
        let (rules, lap_ms) = (rules.clone(), confirmed.car(0).best_lap_ms().unwrap());
        let record = |game: &Game| game.get::<Records>().best_lap(&rules).map(|best| best.ms);
        if !way_out.is_empty() {
            game.press(way_out);
            assert_eq!(record(&game), Some(lap_ms), "{race:?} {way_out:?}");
        }
        drop(game);
        assert_eq!(record(&Game::open(&folder)), Some(lap_ms), "{race:?} {way_out:?}");
    }
}

#[test]
fn a_race_that_is_won_counts_though_it_is_ended_early_and_the_beaten_bot_picks_a_track() {
    let folder = tempfile::tempdir().unwrap();
    let mut game = Game::self_driving(&folder);
    game.press(&[
        DPadDown, South, DPadDown, DPadDown, DPadLeft, DPadDown, DPadDown, DPadDown, DPadLeft,
        DPadLeft,
    ]);
    game.press(&[DPadDown, DPadDown, DPadLeft]);
    game.press(&[DPadUp; 7]);
    game.press(&[South]);
    game.play_until_it_shows("YOU WIN");
    game.press(&[Start, DPadDown, South]);
    game.play_until_it_shows("No finish");
    let offline = game.get::<Offline>();
    assert!(offline.series.wins() == [1, 0] && offline.next_track().name() != "Oval");
}
