//! Going back to an online race after a crash.

use std::sync::Arc;

use slipframe_netcode::league::{League, PlayerKey};
use slipframe_netcode::{PlayerPlan, Venue};
use slipframe_rollback::host::Host;
use slipframe_rollback::{
    Interrupted, MAX_NAME_LETTERS, Meeting, RoomCode, ServerAddress, first_letters,
};
use slipframe_rules::RaceFrameRules;

use super::online::{Online, RoomPlan};
use crate::language::Message;
use crate::process::Process;
use crate::storage::{Folders, Settings};

/// A race that was cut off less than half a minute ago.
pub struct InterruptedRace(pub Interrupted<RaceFrameRules>);

impl InterruptedRace {
    pub fn all(folders: &Folders) -> impl Iterator<Item = Self> + use<> {
        Vec::from_iter(Interrupted::in_folder(&folders.journals())).into_iter().map(Self)
    }

    /// Whether it was this player's, in this room.
    pub fn was_of(&self, name: &str, server: &ServerAddress, room: &RoomCode) -> bool {
        let Some((at, Meeting::Room(code) | Meeting::Join(code), _)) = self.0.meeting() else {
            return false;
        };
        // The library cuts a name at this length.
        (&at, &code) == (server, room)
            && first_letters(name, MAX_NAME_LETTERS) == self.0.players()[self.0.seat()]
    }

    pub fn rival(&self) -> &str {
        &self.0.players()[1 - self.0.seat()]
    }

    pub fn rejoin(
        self,
        settings: &Settings,
        folders: &Folders,
        process: &Process,
    ) -> Result<Online, Message> {
        let Self(mut race) = self;
        let hosted = Host::again(&mut race, settings.forwarded().unwrap_or_default())
            .map_err(|cause| message!("rejoin-no-server", cause))?;
        let league_at = |server| {
            Ok::<_, Message>(League::new(
                server,
                PlayerKey::open(&folders.key())?,
                folders.known_leagues(),
            ))
        };
        let venue =
            Venue::of_interrupted(&race, league_at)?.ok_or_else(|| message!("rejoin-damaged"))?;
        let (rules, mut settings) = (race.game().clone(), settings.for_peer(folders));
        settings.path = race.meeting().map_or(settings.path, |(.., path)| path);
        let player =
            PlayerPlan { venue, car: rules.cars()[race.seat()], rules, opening: None, settings };
        let plan =
            RoomPlan { player, hosted: hosted.map(Arc::new), starts_ready: false, bot: None };
        Ok(Online::start_or_rejoin(plan, Some(race), process))
    }
}
