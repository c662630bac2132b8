//! No virtual display has a gamepad, so tests feed one's events to the whole game, with no window.

use std::time::Duration;

use bevy::input::gamepad::{
    GamepadConnection, GamepadConnectionEvent, RawGamepadButtonChangedEvent, RawGamepadEvent,
};
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use slipframe_rules::{Bot, BotLevel};

use crate::controls::Controls;
use crate::measure::headless_app;
use crate::stage::{RunId, Stage};
use crate::step::Step;
use crate::storage::Folders;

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

    pub fn shows(&mut self, words: &str) -> bool {
        let world = self.app.world_mut();
        world.query::<&Text>().iter(world).any(|text| text.contains(words))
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
