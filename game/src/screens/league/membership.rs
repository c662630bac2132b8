//! Who the player is in the league at their server, as far as it has said.

use bevy::prelude::*;
use slipframe_netcode::league::protocol::Profile;
use slipframe_netcode::league::{League, LeagueError, PlayerKey};
use slipframe_rollback::{Fingerprint, ServerAddress};

use crate::background::Job;
use crate::navigation::{OnClose, Screen, is_open, remove};
use crate::notices::Notices;
use crate::step::Step;
use crate::storage::{Folders, Settings};

type Answer = Result<Option<Profile>, LeagueError>;

pub fn plugin(app: &mut App) {
    app.add_systems(OnEnter(Screen::League), refresh)
        .add_systems(Update, hear_answer.run_if(is_open(Screen::League)).in_set(Step::Session))
        .add_systems(OnClose(Screen::League), remove::<Membership>);
}

#[derive(Resource)]
pub struct Membership {
    pub league: League,
    pub key: PlayerKey,
    /// `None` until the league has answered for the first time.
    pub known: Option<Answer>,
    /// The name that the player is typing.
    pub name: String,
    asking: Option<Job<Answer>>,
    /// The question would change the account, so a refusal leaves what is known as it is.
    is_change: bool,
}

impl Membership {
    pub fn new(
        server: ServerAddress,
        key: PlayerKey,
        settings: &Settings,
        folders: &Folders,
    ) -> Self {
        Self {
            league: League::new(server, key.clone(), folders.known_leagues()),
            key,
            known: None,
            name: settings.player_name(),
            asking: None,
            is_change: false,
        }
    }

    pub fn profile(&self) -> Option<&Profile> {
        self.known.as_ref()?.as_ref().ok()?.as_ref()
    }

    pub fn is_asking(&self) -> bool {
        self.asking.is_some()
    }

    pub fn look(&mut self) {
        let league = self.league.clone();
        (self.asking, self.is_change) = (Some(Job::wait_for(move || league.profile())), false);
    }

    pub fn accept(&mut self, id: Fingerprint) {
        (self.league, self.known) = (self.league.clone().accepting(id), None);
        self.look();
    }

    pub fn change(&mut self, ask: impl FnOnce(&League, &str) -> Answer + Send + 'static) {
        let (league, name) = (self.league.clone(), self.name.clone());
        (self.asking, self.is_change) = (Some(Job::wait_for(move || ask(&league, &name))), true);
    }
}

/// A race may have changed the rating.
fn refresh(mut membership: ResMut<Membership>) {
    if !membership.is_asking() {
        membership.look();
    }
}

fn hear_answer(mut membership: ResMut<Membership>, mut notices: ResMut<Notices>) {
    match Job::take_done(&mut membership.asking) {
        None => {}
        Some(Err(error))
            if membership.is_change && !matches!(error, LeagueError::Unexpected(_)) =>
        {
            notices.warn(error)
        }
        Some(answer) => {
            match &answer {
                Ok(Some(profile)) => debug!("league: {:?}, rated {}", profile.name, profile.rating),
                Ok(None) => debug!("league: not a member"),
                Err(error) => info!("{error}"),
            }
            membership.known = Some(answer);
        }
    }
}
