//! The league's track of the week.

use bevy::prelude::*;
use slipframe_netcode::league::LeagueError;
use slipframe_netcode::league::protocol::Week;

use super::boards::Boards;
use super::membership::Membership;
use crate::background::Job;
use crate::navigation::{Navigator, Screen, reset};
use crate::notices::Notices;
use crate::series::built_in_tracks;
use crate::ui::Ui;
use crate::words;

const MAX_TITLE_CHARACTERS: usize = 16;

pub fn plugin(app: &mut App) {
    app.init_resource::<WeekRow>().add_systems(OnEnter(Screen::League), reset::<WeekRow>);
}

#[derive(Resource, Default)]
pub(super) struct WeekRow {
    week: Option<Job<Result<Week, LeagueError>>>,
    opening: Option<Job<Result<Boards, LeagueError>>>,
}

impl WeekRow {
    pub fn show(
        &mut self,
        ui: &mut Ui,
        membership: &Membership,
        navigator: &mut Navigator,
        notices: &mut Notices,
    ) {
        let asking = self.week.get_or_insert_with(|| {
            let league = membership.league.clone();
            Job::wait_for(move || league.fetch_week())
        });
        let name = asking
            .ready()
            .and_then(|week| week.as_ref().ok())
            .map(|week| words::track(&week.track_name, MAX_TITLE_CHARACTERS));
        if ui.button_with(tr!("track-of-the-week"), name.unwrap_or_default()) {
            let league = membership.league.clone();
            // It asks again, as the menu may have been open since last week.
            self.opening = Some(Job::wait_for(move || {
                let week = league.fetch_week()?;
                let boards = match built_in_tracks().iter().find(|track| track.hash() == week.track)
                {
                    Some(track) => Boards::of(track.clone(), None),
                    None => {
                        league.fetch_track(week.track).map(|it| Boards::of(it.0, Some(it.1)))?
                    }
                };
                Ok(boards.within(week))
            }));
        }
        if let Some(boards) = Job::take_done(&mut self.opening).and_then(|it| notices.or_report(it))
        {
            navigator.open_with(Screen::Boards, boards);
        }
    }
}
