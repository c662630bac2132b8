//! The whole game with no window, for tests that press keys and buttons and read the screen.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use bevy::input::ButtonState;
use bevy::input::gamepad::{
    GamepadConnection, GamepadConnectionEvent, RawGamepadButtonChangedEvent, RawGamepadEvent,
};
use bevy::input::keyboard::{Key, KeyboardInput, NativeKey};
use bevy::input::mouse::MouseButtonInput;
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy::window::{WindowEvent, WindowResized};
use slipframe_rollback::Replay;
use slipframe_rules::{Bot, BotLevel, RaceFrameRules};

use crate::controls::Controls;
use crate::fixtures::key_down;
use crate::measure::headless_app;
use crate::stage::{RunId, Stage};
use crate::step::Step;
use crate::storage::{Folders, Settings};
use crate::ui::Ui;

/// Only ends a test that hangs.
const PATIENCE: Duration = Duration::from_secs(120);

/// One player's files.
pub struct Home(tempfile::TempDir);

impl Home {
    pub fn with_settings(settings: &str) -> Self {
        let home = Self(tempfile::tempdir().unwrap());
        std::fs::write(home.path("settings.toml"), settings).unwrap();
        home
    }

    pub fn open(&self) -> Game {
        Game::open(&self.0)
    }

    pub fn open_self_driving(&self) -> Game {
        Game::self_driving(&self.0)
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn text(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn table(&self, name: &str) -> toml::Table {
        self.text(name).parse().unwrap()
    }

    /// Oldest first.
    pub fn replays_in(&self, folder: &str) -> Vec<Replay<RaceFrameRules>> {
        let entries = std::fs::read_dir(self.path(folder)).unwrap();
        let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
        paths.retain(|path| path.extension().is_some_and(|it| it == "slip"));
        paths.sort_by_key(|path| path.metadata().unwrap().modified().unwrap());
        paths.iter().map(|path| Replay::load(path).unwrap()).collect()
    }
}

pub struct Game {
    pub app: App,
    /// The one that [`Game::press`] uses.
    pub pad: Entity,
}

impl Game {
    /// Each drawn frame is two of the race's.
    pub fn open(folder: &tempfile::TempDir) -> Self {
        let mut app = headless_app(Folders::within(folder.path()), None);
        app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs(1) / 30));
        let mut game = Self { app, pad: Entity::PLACEHOLDER };
        game.pad = game.plug_in();
        game
    }

    /// Its player is a hard bot.
    pub fn self_driving(folder: &tempfile::TempDir) -> Self {
        let drive = |stage: Res<Stage>,
                     mut controls: ResMut<Controls>,
                     mut bot: Local<Option<(RunId, Bot)>>| {
            bot.take_if(|(run, _)| *run != stage.run);
            let fresh = || (stage.run, Bot::new(&stage.rules, 0, BotLevel::Hard, 0).with_delay(1));
            controls.alone = default();
            controls.alone.held = bot.get_or_insert_with(fresh).1.drive(stage.state());
        };
        let mut game = Self::open(folder);
        game.app.add_systems(Update, drive.after(Step::Input).before(Step::Session));
        game
    }

    pub fn get<R: Resource>(&self) -> &R {
        self.app.world().resource()
    }

    pub fn settings(&mut self) -> &mut Settings {
        self.app.world_mut().resource_mut::<Settings>().into_inner()
    }

    pub fn resize(&mut self, size: UVec2) {
        let (world, Vec2 { x: width, y: height }) = (self.app.world_mut(), size.as_vec2());
        let (window, mut state) = world.query::<(Entity, &mut Window)>().single_mut(world).unwrap();
        state.resolution.set(width, height);
        world.write_message(WindowResized { window, width, height });
    }

    pub fn set_plugged(&mut self, pad: Entity, is_plugged: bool) {
        let connection = if is_plugged {
            GamepadConnection::Connected {
                name: "Pad".to_owned(),
                vendor_id: None,
                product_id: None,
            }
        } else {
            GamepadConnection::Disconnected
        };
        self.app.world_mut().write_message(GamepadConnectionEvent::new(pad, connection));
        self.app.update();
    }

    pub fn plug_in(&mut self) -> Entity {
        let pad = self.app.world_mut().spawn_empty().id();
        self.set_plugged(pad, true);
        pad
    }

    pub fn send(&mut self, event: impl Into<RawGamepadEvent>) {
        self.app.world_mut().write_message(event.into());
        self.app.update();
    }

    pub fn press(&mut self, buttons: &[GamepadButton]) {
        for (button, value) in buttons.iter().flat_map(|button| [(*button, 1.0), (*button, 0.0)]) {
            self.send(RawGamepadButtonChangedEvent::new(self.pad, button, value));
        }
    }

    /// A letter's key types that letter.
    pub fn set_key(&mut self, key: KeyCode, is_down: bool) {
        let event = match format!("{key:?}").strip_prefix("Key") {
            Some(letter) => key_down(key, &letter.to_lowercase()),
            None => KeyboardInput {
                logical_key: match key {
                    KeyCode::Home => Key::Home,
                    KeyCode::End => Key::End,
                    KeyCode::Backspace => Key::Backspace,
                    _ => Key::Unidentified(NativeKey::Unidentified),
                },
                text: None,
                ..key_down(key, "")
            },
        };
        let state = if is_down { ButtonState::Pressed } else { ButtonState::Released };
        self.send_key(KeyboardInput { state, ..event });
        self.app.update();
    }

    /// Both ways, as a window does.
    fn send_key(&mut self, event: KeyboardInput) {
        self.app.world_mut().write_message(WindowEvent::from(event.clone()));
        self.app.world_mut().write_message(event);
    }

    pub fn keys(&mut self, keys: &[KeyCode]) {
        for key in keys {
            self.set_key(*key, true);
            self.set_key(*key, false);
        }
    }

    pub fn type_text(&mut self, text: &str) {
        for letter in text.chars() {
            self.send_key(key_down(KeyCode::KeyA, &letter.to_string()));
            self.set_key(KeyCode::KeyA, false);
        }
    }

    pub fn focused_row(&self) -> &str {
        self.get::<Ui>().focused_row()
    }

    /// Presses Down until the focus is on the row whose label starts so.
    #[track_caller]
    pub fn go_to(&mut self, label: &str) {
        for _ in 0..20 {
            if self.focused_row().starts_with(label) {
                return;
            }
            self.keys(&[KeyCode::ArrowDown]);
        }
        panic!("there is no row {label:?} in {:?}", self.words());
    }

    /// Moves the mouse to a pixel of the window.
    pub fn point_at(&mut self, position: Vec2) {
        let world = self.app.world_mut();
        let (window, mut state) = world.query::<(Entity, &mut Window)>().single_mut(world).unwrap();
        state.set_cursor_position(Some(position));
        let moved = CursorMoved { window, position, delta: Some(Vec2::Y) };
        world.write_message(WindowEvent::from(moved));
        self.app.update();
    }

    pub fn set_mouse(&mut self, button: MouseButton, state: ButtonState) {
        let window = Entity::PLACEHOLDER;
        self.app.world_mut().write_message(MouseButtonInput { button, state, window });
        self.app.update();
    }

    #[track_caller]
    pub fn choose(&mut self, label: &str) {
        self.go_to(label);
        self.keys(&[KeyCode::Enter]);
    }

    /// All that is written on the screen.
    pub fn words(&mut self) -> Vec<String> {
        let world = self.app.world_mut();
        world.query::<&Text>().iter(world).map(|text| text.0.clone()).collect()
    }

    pub fn shows(&mut self, words: &str) -> bool {
        self.words().iter().any(|text| text.contains(words))
    }

    #[track_caller]
    pub fn play_until_it_shows(&mut self, words: &str) {
        let is_shown = (0..6000).any(|_| {
            self.app.update();
            self.shows(words)
        });
        assert!(is_shown, "{words:?} never showed");
    }
}

/// Runs the games, in real time, for what another thread or player must do.
#[track_caller]
pub fn wait_until(games: &mut [Game], mut has_happened: impl FnMut(&mut [Game]) -> bool) {
    let started = Instant::now();
    while !has_happened(games) {
        if started.elapsed() > PATIENCE {
            panic!("it never happened: {:?}", Vec::from_iter(games.iter_mut().map(Game::words)));
        }
        games.iter_mut().for_each(|game| game.app.update());
        std::thread::sleep(Duration::from_millis(15));
    }
}
