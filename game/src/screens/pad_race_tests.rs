//! Gamepads in a race: seats, unplugging, worn sticks and rumble.

use GamepadButton::{DPadDown, DPadLeft, DPadRight, DPadUp, RightTrigger2, South, Start};
use bevy::input::gamepad::{
    GamepadRumbleRequest, RawGamepadAxisChangedEvent, RawGamepadButtonChangedEvent,
};
use bevy::prelude::*;

use super::windowless::Game;
use crate::controls::Controls;
use crate::fixtures::key_down;
use crate::session::offline::{Mode, Offline};
use crate::stage::Stage;
use crate::storage::Settings;

impl Game {
    fn on_split_screen(folder: &tempfile::TempDir) -> (Self, [Entity; 2]) {
        let mut game = Self::open(folder);
        let pads = [game.pad, game.plug_in()];
        game.press(&[DPadDown, DPadDown, DPadDown, South, South]);
        assert!(game.get::<Offline>().mode == Mode::SplitScreen);
        while game.get::<Stage>().state().countdown_frames() > 0 {
            game.app.update();
        }
        (game, pads)
    }

    fn throttle(&mut self, pad: Entity, depth: f32) {
        self.send(RawGamepadButtonChangedEvent::new(pad, RightTrigger2, depth));
    }

    fn steering_with_stick_at(&mut self, position: f32) -> i8 {
        self.send(RawGamepadAxisChangedEvent::new(self.pad, GamepadAxis::LeftStickX, position));
        self.get::<Controls>().alone.held.steer()
    }

    /// Which cars the race itself has on the throttle.
    fn accelerating(&mut self) -> [bool; 2] {
        (0..3).for_each(|_| self.app.update());
        [0, 1].map(|seat| self.get::<Stage>().car(seat).is_accelerating())
    }

    /// Plays until the right-hand car hits something, and gives the pads that shook.
    fn shaken_by_next_impact(&mut self) -> Vec<Entity> {
        let impacts = |game: &Self| game.get::<Stage>().car(1).events().impacts;
        let before = impacts(self);
        let mut requests = self.get::<Messages<GamepadRumbleRequest>>().get_cursor_current();
        let mut shaken = Vec::new();
        let mut after_impact = 0;
        for _ in 0..3000 {
            self.app.update();
            shaken.extend(requests.read(self.get()).map(GamepadRumbleRequest::gamepad));
            after_impact += u32::from(impacts(self) > before);
            if after_impact == 3 {
                shaken.dedup();
                return shaken;
            }
        }
        panic!("the car hit nothing");
    }
}

#[test]
fn a_pad_keeps_its_car_when_the_other_is_unplugged_which_pauses_the_race() {
    let folder = tempfile::tempdir().unwrap();
    let (mut game, [left, right]) = Game::on_split_screen(&folder);
    let spare = game.plug_in();
    game.throttle(right, 1.0);
    assert_eq!(game.accelerating(), [false, true]);

    game.set_plugged(left, false);
    assert!(game.get::<Offline>().paused);
    game.play_until_it_shows("A gamepad was disconnected");
    game.pad = right;
    game.press(&[Start]);
    assert_eq!(game.accelerating(), [false, true]);

    // Each goes back to its own seat, whichever comes first.
    game.set_plugged(right, false);
    game.set_plugged(right, true);
    game.set_plugged(left, true);
    game.press(&[Start]);
    game.throttle(left, 1.0);
    assert_eq!(game.accelerating(), [true, false]);

    game.set_plugged(right, false);
    game.pad = spare;
    game.press(&[Start]);
    game.throttle(spare, 1.0);
    assert_eq!(game.accelerating(), [true, true]);
}

#[test]
fn an_impact_shakes_the_pad_of_that_car_unless_rumble_is_off() {
    for is_on in [true, false] {
        let folder = tempfile::tempdir().unwrap();
        let (mut game, [left, right]) = Game::on_split_screen(&folder);
        game.app.world_mut().resource_mut::<Settings>().rumble = is_on;
        game.throttle(right, 1.0);
        assert_eq!(game.get::<Controls>().shared[0].pad, Some(left));
        assert_eq!(game.shaken_by_next_impact(), Vec::from_iter(is_on.then_some(right)));
    }
}

#[test]
fn a_worn_stick_steers_only_while_its_pad_is_in_hand() {
    let folder = tempfile::tempdir().unwrap();
    let mut game = Game::open(&folder);
    assert_eq!(game.steering_with_stick_at(0.35), 0);
    game.press(&[DPadDown]);
    assert_eq!(game.steering_with_stick_at(0.36), 2);

    game.app.world_mut().write_message(key_down(KeyCode::KeyW, "w"));
    let trembling = [0.3, 0.45, 0.35].map(|position| game.steering_with_stick_at(position));
    assert_eq!(trembling, [0; 3]);
    assert_eq!([-1.0, -0.3].map(|position| game.steering_with_stick_at(position)), [-7, -2]);
}

#[test]
fn the_dead_zone_is_set_on_the_screen_and_leaves_full_lock() {
    let folder = tempfile::tempdir().unwrap();
    let mut game = Game::open(&folder);
    game.press(&[DPadUp, DPadUp, South, DPadUp, DPadUp, South, DPadLeft]);
    game.press(&[DPadUp; 4]);
    game.press(&[DPadRight; 14]);
    assert_eq!(game.get::<Settings>().dead_zone, 40);
    game.press(&[DPadDown, DPadDown]);
    assert_eq!([0.39, 0.45, 1.0].map(|position| game.steering_with_stick_at(position)), [0, 1, 7]);
}
