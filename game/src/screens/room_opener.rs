//! Opening a room with the player's settings, to race in or to watch.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use slipframe_league_client::League;
use slipframe_netcode::{Meeting, Recording, RoomCode, ServerAddress};

use super::race_picker::RaceChoice;
use crate::navigation::{Navigator, Screen};
use crate::process::Process;
use crate::session::online::{Online, RoomPlan};
use crate::session::watch::{Watch, WatchPlan};
use crate::storage::{Folders, Settings};

#[derive(SystemParam)]
pub(super) struct RoomOpener<'w, 's> {
    pub navigator: Navigator<'w, 's>,
    pub settings: ResMut<'w, Settings>,
    choice: Res<'w, RaceChoice>,
    folders: Res<'w, Folders>,
    process: Res<'w, Process>,
}

impl RoomOpener<'_, '_> {
    fn plan(&self, server: ServerAddress, meeting: Meeting) -> RoomPlan {
        RoomPlan {
            server,
            meeting,
            rules: self.choice.rules.clone(),
            car: self.settings.car,
            settings: self.settings.for_peer(&self.folders),
            hosted: None,
            league: None,
            starts_ready: false,
            bot: None,
        }
    }

    pub fn meet(&mut self, server: ServerAddress, meeting: Meeting) {
        self.navigator
            .open_with(Screen::Room, Online::start(self.plan(server, meeting), &self.process));
    }

    pub fn meet_on_own_server(&mut self, meeting: Meeting) -> anyhow::Result<()> {
        self.meet(self.settings.server_address()?, meeting);
        Ok(())
    }

    pub fn race_ranked(&mut self, league: &League, meeting: Meeting) {
        let plan = RoomPlan {
            league: Some(league.clone()),
            ..self.plan(league.server().clone(), meeting)
        };
        self.navigator.open_with(Screen::Room, Online::start(plan, &self.process));
    }

    pub fn host_here(&mut self) -> anyhow::Result<()> {
        let plan =
            self.plan(Settings::default().server_address()?, Meeting::Room(RoomCode::random()));
        self.navigator.open_with(Screen::Room, Online::start(plan.hosted_here()?, &self.process));
        Ok(())
    }

    pub fn watch(&mut self, server: ServerAddress, room: RoomCode) {
        let (recording, path) = (Recording::Folder(self.folders.replays()), self.settings.path());
        let watch = Watch::start(WatchPlan { server, room, recording, path }, &self.process);
        self.navigator.open_with(Screen::Watch, watch);
    }
}
