//! Driving on from a replay, worked by the keyboard.

use bevy::input::gamepad::{GamepadButton::RightTrigger2, RawGamepadButtonChangedEvent};
use bevy::prelude::KeyCode::{ArrowRight, ArrowUp, Digit2, Enter, Escape, KeyT, Space};
use slipframe_rollback::Replay;
use slipframe_rules::{BotLevel, QuantizedInput, RaceFrameRules};

use super::windowless::{Game, Home, wait_until};
use crate::fixtures::{bot_result, rules_for};
use crate::session::viewer::Viewer;
use crate::stage::Stage;

/// Saves a race between two bots, and pauses the viewer some seconds into it. Gives the frame too.
pub fn paused_replay(home: &Home) -> (Game, Replay<RaceFrameRules>, u32) {
    let replay = bot_result(&rules_for("oval", 1, false), BotLevel::Hard).replay;
    std::fs::create_dir_all(home.path("replays")).unwrap();
    std::fs::write(home.path("replays/bots.slip"), replay.bytes()).unwrap();
    let mut games = [home.open()];
    games[0].choose("Replays");
    wait_until(&mut games, |games| games[0].shows("Oval"));
    let [mut game] = games;
    game.choose("Oval");
    game.play_until_it_shows("drive on together");
    game.keys(&[Space, ArrowRight]);
    let frame = game.get::<Viewer>().frame();
    (game, replay, frame)
}

fn frame_shown(game: &Game) -> u32 {
    game.get::<Stage>().state().frame()
}

#[test]
fn a_car_is_taken_over_tried_again_and_sets_no_record() {
    let home = Home::with_settings("name = 'Ada'");
    let (mut game, original, frame) = paused_replay(&home);
    game.keys(&[Digit2]);
    game.play_until_it_shows("Any control starts the race");
    (0..10).for_each(|_| game.app.update());
    assert_eq!(frame_shown(&game), frame);

    game.keys(&[ArrowUp]);
    (0..10).for_each(|_| game.app.update());
    assert!(frame_shown(&game) > frame + 10);
    game.keys(&[Enter]);
    game.play_until_it_shows("Any control starts the race");
    assert_eq!(frame_shown(&game), frame);

    game.set_key(ArrowUp, true);
    game.play_until_it_shows("TAKEN OVER AT");
    let mut replays = home.replays_in("replays");
    let driven = replays.pop().unwrap();
    driven.verify().unwrap();
    assert_eq!((driven.taken_over_at(), &*driven.players()[1]), (Some(frame), "Ada"));
    let (before, after) = driven.inputs().split_at(frame as usize);
    assert_eq!(before, &original.inputs()[..before.len()]);
    for (driven, recorded) in after.iter().zip(&original.inputs()[before.len()..]).take(20) {
        assert_eq!(*driven, [recorded[0], QuantizedInput::default().with_throttle(true)]);
    }
    assert!(!home.path("records.toml").exists());

    game.set_key(ArrowUp, false);
    game.choose("Choose another moment");
    game.play_until_it_shows("drive on together");
    assert_eq!(game.get::<Viewer>().frame(), frame);
}

#[test]
fn the_trigger_that_takes_a_car_does_not_start_the_race() {
    let home = Home::with_settings("");
    let (mut game, _, frame) = paused_replay(&home);
    game.send(RawGamepadButtonChangedEvent::new(game.pad, RightTrigger2, 1.0));
    (0..10).for_each(|_| game.app.update());
    assert!(game.shows("Any control starts the race") && frame_shown(&game) == frame);
}

#[test]
fn two_players_drive_on_at_one_screen() {
    let home = Home::with_settings("name = 'Ada'\nsecond_name = 'Bob'");
    let (mut game, _, frame) = paused_replay(&home);
    game.keys(&[KeyT]);
    game.choose("Split screen");
    game.play_until_it_shows("Any control starts the race");
    assert_eq!(frame_shown(&game), frame);
    assert_eq!(game.get::<Stage>().names, ["Ada", "Bob"]);
    game.keys(&[ArrowUp, Escape]);
    assert!(frame_shown(&game) > frame && game.shows("Choose another moment"));
}
