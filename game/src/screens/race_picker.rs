//! Choosing a track and the options, for the lobby and the offline modes alike.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use slipframe_rules::{RaceFrameRules, RaceMode, RaceOptions, Track};

use super::pages::{inset, remark};
use super::track_grid::TrackGrid;
use crate::hud::Pictures;
use crate::language::Message;
use crate::navigation::{OnClose, Screen};
use crate::notices::Notices;
use crate::series::Series;
use crate::session::setup::{on_track, standard_rules};
use crate::storage::{Folders, Records, TrackLibrary, last_race};
use crate::theme::ACCENT;
use crate::ui::{Element, Ui, heading, row, text};
use crate::words;

const LAP_CHOICES: [u8; 7] = [1, 2, 3, 4, 5, 7, 10];

pub fn plugin(app: &mut App) {
    app.init_resource::<RaceChoice>()
        .add_systems(OnClose(Screen::RaceSetup), forget_tracks)
        .add_systems(OnClose(Screen::Room), forget_tracks);
}

#[derive(Resource)]
pub struct RaceChoice {
    /// What the player chose last, on any screen.
    pub rules: RaceFrameRules,
    /// Listed when first needed, and again for each new set-up or room.
    tracks: Option<Vec<Track>>,
}

impl FromWorld for RaceChoice {
    fn from_world(world: &mut World) -> Self {
        let last = last_race::read(world.resource(), world.resource());
        let rules =
            world.resource_mut::<Notices>().or_report(last).flatten().unwrap_or_else(|| {
                let track = Track::built_in("oval").expect("it is built in");
                standard_rules(track, RaceOptions::default())
            });
        Self { rules, tracks: None }
    }
}

impl RaceChoice {
    pub fn forget_tracks(&mut self) {
        self.tracks = None;
    }

    /// For a track that the player has just made or brought.
    pub fn choose(&mut self, track: Track, folders: &Folders) -> Result<(), Message> {
        self.rules = on_track(&self.rules, track);
        last_race::write(folders, &self.rules)
    }
}

fn forget_tracks(mut choice: ResMut<RaceChoice>) {
    choice.forget_tracks();
}

/// Which options can be chosen.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Rows {
    All,
    /// A trophy for beating a bot is won without help.
    OfPlainRace,
    OfTimeTrial,
}

pub(super) fn mode_advice(mode: RaceMode) -> Option<String> {
    match mode {
        RaceMode::Race => None,
        RaceMode::CatchUp => Some(tr!("mode-catch-up-advice")),
        RaceMode::Duel => Some(tr!("mode-duel-advice")),
    }
}

#[derive(SystemParam)]
pub(super) struct RacePicker<'w> {
    pub choice: ResMut<'w, RaceChoice>,
    pub records: Res<'w, Records>,
    pub pictures: Pictures<'w>,
    pub grid: ResMut<'w, TrackGrid>,
    folders: Res<'w, Folders>,
    library: Res<'w, TrackLibrary>,
}

impl RacePicker<'_> {
    /// Adds the rows, and returns the new race if the player changed something.
    pub fn rows(
        &mut self,
        ui: &mut Ui,
        rules: &RaceFrameRules,
        series: &Series,
        rows: Rows,
        notices: &mut Notices,
    ) -> Option<RaceFrameRules> {
        let tracks = self.choice.tracks.get_or_insert_with(|| {
            let (tracks, problems) = self.library.tracks();
            problems.into_iter().for_each(|problem| notices.warn(problem));
            tracks
        });
        let (mut picked, mut options) = (None, rules.options());
        if let Some(due) = series.cup_track() {
            ui.fact(tr!("track"), due.name());
        } else if series.picker() == Some(1) {
            ui.fact(tr!("track"), tr!("picker-your-rival-picks"));
        } else {
            picked = self.grid.row(ui, tr!("track"), rules.track(), (tracks, true));
        }
        if rows == Rows::All {
            ui.choice(tr!("mode"), &mut options.mode, &RaceMode::ALL, words::mode);
        }
        if rows != Rows::All || !rules.is_duel() {
            ui.choice(tr!("laps"), &mut options.laps, &LAP_CHOICES, |laps| laps.to_string());
        }
        if rows != Rows::OfTimeTrial {
            ui.toggle(tr!("weapons"), &mut options.weapons);
        }
        (picked.is_some() || options != rules.options())
            .then(|| standard_rules(picked.unwrap_or_else(|| rules.track().clone()), options))
    }

    /// For the next set-up or room, and the next launch.
    pub fn remember(&mut self, chosen: &RaceFrameRules, notices: &mut Notices) {
        self.choice.rules = chosen.clone();
        notices.or_report(last_race::write(&self.folders, chosen));
    }

    pub fn preview(&mut self, rules: &RaceFrameRules) -> Element {
        let track = rules.track();
        let best = self.records.best_lap(rules).map_or(tr!("picker-no-lap-time-yet"), |best| {
            tr!("picker-best-lap", lap = words::with_car(&words::time(best.ms), best.car))
        });
        let facts =
            format!("{} · {}", words::length(track.length_mm()), words::setting(track.setting()));
        let title = heading(words::track(track.name(), 20), 22.0).wrap();
        inset()
            .grow_from(250.0)
            .gap(2.0)
            .child(title)
            .child(text(facts, 15.0).muted())
            .child(row().centered().child(self.pictures.map(track, 264.0)))
            .child(text(best, 15.0).color(ACCENT))
    }

    pub fn where_tracks_go(&self) -> Element {
        remark(tr!("picker-where-tracks-go", path = self.folders.tracks()))
    }
}
