//! Taps on every kind of control go into the whole game, and are counted in the race's replay.

use std::time::Duration;

use bevy::input::ButtonState;
use bevy::input::gamepad::{
    RawGamepadAxisChangedEvent, RawGamepadButtonChangedEvent, RawGamepadEvent,
};
use bevy::input::keyboard::{Key, KeyboardInput};
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use slipframe_netcode::PlayerCommand;
use slipframe_rollback::{PeerSettings, Replay};
use slipframe_rules::{QuantizedInput, RaceFrameRules};

use super::offline::{Mode, Offline};
use super::online::Online;
use crate::fixtures::rules_for;
use crate::measure::{headless_app, room_in_memory};
use crate::navigation::{Screen, start_on};
use crate::stage::{Audience, Stage};
use crate::storage::Folders;

const REFRESH_RATES_HZ: [u32; 4] = [30, 60, 144, 240];
/// The presses and releases that come before each of a few drawn frames: four taps in all.
const BURSTS: [&[&[bool]]; 3] =
    [&[&[true, false]], &[&[true], &[false]], &[&[true, false, true, false]]];
const ROUNDS: usize = 4;

/// Works a key, a button, a trigger part of the way, and the stick.
fn work_controls(world: &mut World, pad: Entity, down: bool) {
    world.write_message(KeyboardInput {
        key_code: KeyCode::KeyE,
        logical_key: Key::Character("e".into()),
        state: if down { ButtonState::Pressed } else { ButtonState::Released },
        text: None,
        repeat: false,
        window: Entity::PLACEHOLDER,
    });
    let depth = f32::from(down);
    let button = |button, depth| RawGamepadButtonChangedEvent::new(pad, button, depth).into();
    world.write_message_batch::<RawGamepadEvent>([
        button(GamepadButton::West, depth),
        button(GamepadButton::LeftTrigger2, depth * 0.4),
        RawGamepadAxisChangedEvent::new(pad, GamepadAxis::LeftStickX, depth).into(),
    ]);
}

fn tap_away(app: &mut App) {
    let pad = app.world_mut().spawn(Gamepad::default()).id();
    let frame = |app: &App| app.world().resource::<Stage>().state().frame();
    let rest = |app: &mut App| {
        app.update();
        let until = frame(app) + 9;
        while frame(app) < until {
            app.update();
        }
    };
    for burst in BURSTS.repeat(ROUNDS) {
        rest(app);
        for edges in burst {
            edges.iter().for_each(|down| work_controls(app.world_mut(), pad, *down));
            app.update();
        }
    }
    rest(app);
}

/// On the key, the button, the trigger and the stick.
fn taps_in(replay: &Replay<RaceFrameRules>) -> [usize; 4] {
    let controls: [fn(QuantizedInput) -> bool; 4] =
        [QuantizedInput::fire, QuantizedInput::handbrake, QuantizedInput::brake, |input| {
            input.steer() == QuantizedInput::MAX_STEER
        }];
    controls.map(|is_down| {
        replay
            .inputs()
            .windows(2)
            .filter(|pair| !is_down(pair[0][0]) && is_down(pair[1][0]))
            .count()
    })
}

#[test]
fn every_tap_reaches_an_offline_race() {
    let taps = REFRESH_RATES_HZ.map(|hz| {
        let folder = tempfile::tempdir().unwrap();
        let folders = Folders::within(folder.path());
        let mut app = headless_app(folders.clone(), None);
        app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs(1) / hz));
        let mode = if hz > 60 { Mode::SplitScreen } else { Mode::TimeTrial };
        let race = Offline::new(mode, rules_for("oval", 1, false), "Ada".to_owned());
        start_on(&mut app, Screen::OfflineRace, race);
        tap_away(&mut app);
        drop(app);
        let file = std::fs::read_dir(folders.replays()).unwrap().next().unwrap().unwrap();
        taps_in(&Replay::load(&file.path()).unwrap())
    });
    assert_eq!(taps, [[4 * ROUNDS; 4]; 4]);
}

#[test]
fn every_tap_reaches_an_online_race() {
    let taps = REFRESH_RATES_HZ.map(|hz| {
        let folder = tempfile::tempdir().unwrap();
        let mut app = headless_app(Folders::within(folder.path()), Some(hz));
        let [ours, mut theirs] =
            room_in_memory(rules_for("oval", 1, false), PeerSettings::default(), None).unwrap();
        start_on(&mut app, Screen::Room, ours);
        while app.world().resource::<Stage>().audience != Audience::Driver {
            theirs.send(PlayerCommand::SetReady(true));
            app.update();
        }
        tap_away(&mut app);
        app.world_mut().resource_mut::<Online>().send(PlayerCommand::Resign);
        loop {
            app.update();
            if let Some(summary) = &app.world().resource::<Online>().summary {
                return taps_in(&summary.result.replay);
            }
        }
    });
    assert_eq!(taps, [[4 * ROUNDS; 4]; 4]);
}
