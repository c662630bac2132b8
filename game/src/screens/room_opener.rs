//! Opening a room with the player's settings, to race in or to watch.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use slipframe_netcode::{PlayerPlan, Venue};
use slipframe_rollback::host::Host;
use slipframe_rollback::{Meeting, Recording, RoomCode, ServerAddress};

use super::race_picker::RaceChoice;
use super::takeover::ChosenOpening;
use crate::language::Message;
use crate::navigation::{Navigator, Screen};
use crate::process::Process;
use crate::session::online::{Online, RoomPlan};
use crate::session::watch::{Watch, WatchPlan};
use crate::storage::{Folders, Settings};

/// A forwarded address that cannot be read is left out. The page that has its field says why.
pub(super) fn start_inviting(settings: &Settings) -> std::io::Result<Host> {
    Host::for_the_internet(settings.forwarded().unwrap_or_default())
}

#[derive(SystemParam)]
pub(super) struct RoomOpener<'w, 's> {
    pub navigator: Navigator<'w, 's>,
    pub settings: ResMut<'w, Settings>,
    choice: Res<'w, RaceChoice>,
    pub opening: Option<Res<'w, ChosenOpening>>,
    folders: Res<'w, Folders>,
    process: Res<'w, Process>,
}

impl RoomOpener<'_, '_> {
    fn plan(&self, venue: Venue) -> RoomPlan {
        let is_for_a_friend = matches!(venue, Venue::Friendly { meeting: Meeting::Room(_), .. });
        let chosen = self.opening.as_deref().filter(|_| is_for_a_friend);
        let player = PlayerPlan {
            venue,
            opening: chosen.map(|ChosenOpening(opening, seat)| (opening.clone(), *seat)),
            rules: self.choice.rules.clone(),
            car: self.settings.car,
            settings: self.settings.for_peer(&self.folders),
        };
        RoomPlan { player, hosted: None, starts_ready: false, bot: None }
    }

    pub fn race_at(&mut self, venue: Venue) {
        self.navigator.open_with(Screen::Room, Online::start(self.plan(venue), &self.process));
    }

    pub fn meet(&mut self, server: ServerAddress, meeting: Meeting) {
        self.race_at(Venue::Friendly { server, meeting });
    }

    pub fn meet_on_own_server(&mut self, meeting: Meeting) -> Result<(), Message> {
        self.meet(self.settings.server_address()?, meeting);
        Ok(())
    }

    pub fn host_here(&mut self, started: std::io::Result<Host>) -> Result<(), Message> {
        let (server, meeting) =
            (Settings::default().server_address()?, Meeting::Room(RoomCode::random()));
        let plan = self.plan(Venue::Friendly { server, meeting }).hosted_by(started)?;
        self.navigator.open_with(Screen::Room, Online::start(plan, &self.process));
        Ok(())
    }

    pub fn watch(&mut self, server: ServerAddress, room: RoomCode) {
        let (recording, path) = (Recording::Folder(self.folders.replays()), self.settings.path());
        let known_leagues = self.folders.known_leagues();
        let watch =
            Watch::start(WatchPlan { server, room, recording, path, known_leagues }, &self.process);
        self.navigator.open_with(Screen::Watch, watch);
    }
}
