//! Driving aids and mouse buttons, from the settings to the replay.

use bevy::input::ButtonState;
use bevy::prelude::*;

use super::windowless::{Game, Home};
use crate::controls::Controls;
use crate::stage::Stage;

#[test]
fn with_every_aid_and_no_hands_a_time_trial_is_finished_and_its_replay_verifies() {
    let home = Home::with_settings("");
    let mut game = home.open();
    ["Settings", "Aids", "Automatic throttle", "Brake for", "Steering aid"]
        .into_iter()
        .for_each(|row| game.choose(row));
    assert_eq!(
        home.table("settings.toml")["aids"].to_string(),
        "{ braking = true, steering = true, throttle = true }"
    );

    let mut game = home.open();
    ["Time trial", "Start"].into_iter().for_each(|row| game.choose(row));
    game.play_until_it_shows("Try again");
    let result = home.replays_in("replays")[0].verify().unwrap();
    assert!(result.verified && result.state.car(0).finish_ms().is_some());
}

#[test]
fn on_a_split_screen_each_side_has_its_own_aids() {
    let home = Home::with_settings("[second_aids]\nThrottle = true");
    let mut game = home.open();
    ["Split screen", "Start"].into_iter().for_each(|row| game.choose(row));
    (0..150).for_each(|_| game.app.update());
    assert_eq!([0, 1].map(|seat| game.get::<Stage>().car(seat).is_accelerating()), [false, true]);
}

#[test]
fn a_mouse_button_is_bound_saved_and_drives_and_can_be_unbound() {
    let home = Home::with_settings("");
    let mut game = home.open();
    let open_steer_left = |game: &mut Game| {
        ["Settings", "Controls"].into_iter().for_each(|row| game.choose(row));
        game.keys(&[KeyCode::ArrowRight; 2]);
        game.choose("Steer left");
    };
    open_steer_left(&mut game);
    game.set_mouse(MouseButton::Right, ButtonState::Pressed);
    assert!(game.shows("Right button"));

    let mut game = home.open();
    game.set_mouse(MouseButton::Right, ButtonState::Pressed);
    let Controls { alone, shared: [left, right] } = game.get();
    assert_eq!([alone, left, right].map(|it| it.held.steer()), [-7, -7, 0]);
    open_steer_left(&mut game);
    game.keys(&[KeyCode::Delete]);
    assert_eq!(game.get::<Controls>().alone.held.steer(), 0);
    assert!(!home.text("settings.toml").contains("\"Right\""));
}
