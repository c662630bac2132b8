//! The player's medals and best times on every track.

use bevy::prelude::*;
use slipframe_rules::Track;

use super::pages::{WIDE_PAGE, columns, drawing, inset, remark, show_dialog};
use crate::hud::{Pictures, metal};
use crate::medals::{AuthorLap, Medal, Medals};
use crate::navigation::{Navigator, OnClose, OnOpen, Screen, remove};
use crate::session::ghost::GhostChoice;
use crate::session::offline::{Mode, Offline};
use crate::session::{held_medal, setup};
use crate::storage::{Folders, Record, Records, Settings, library};
use crate::ui::{Element, Ui, column, heading, panel, row, text};
use crate::words;

const PER_PAGE: usize = 12;

pub fn plugin(app: &mut App) {
    app.add_systems(OnOpen(Screen::Records), list_tracks)
        .add_systems(Update, drawing(Screen::Records, records_screen))
        .add_systems(OnClose(Screen::Records), remove::<RecordList>);
}

#[derive(Resource)]
struct RecordList {
    tracks: Vec<Track>,
    page: usize,
    /// The track that was last in focus.
    shown: usize,
}

fn list_tracks(mut commands: Commands, folders: Res<Folders>) {
    commands.insert_resource(RecordList { tracks: library::tracks(&folders).0, page: 0, shown: 0 });
}

/// Each medal's time, with those up to `held` filled in. A track with no author's time has none.
pub(super) fn medal_times(
    track: &Track,
    held: Option<Medal>,
    pictures: &mut Pictures,
) -> Option<Element> {
    let medals = Medals::of(track)?;
    let place = |medal: Medal| {
        column()
            .centered()
            .child(pictures.medal(Some(medal).filter(|_| Some(medal) <= held), 42.0))
            .child(heading(format!("{medal:?}"), 14.0).color(metal(Some(medal))))
            .child(text(words::time(medals.time_ms(medal)), 14.0))
    };
    Some(row().spread().children(Medal::ALL.map(place)))
}

fn described(record: Option<Record>) -> String {
    record.map_or("–".to_owned(), |record| format!("{}, {}", words::time(record.ms), record.car))
}

fn records_screen(
    mut ui: ResMut<Ui>,
    mut navigator: Navigator,
    mut list: ResMut<RecordList>,
    mut pictures: Pictures,
    (records, settings): (Res<Records>, Res<Settings>),
) {
    ui.page_keeping_focus("records");
    let RecordList { tracks, page, shown } = &mut *list;
    let trial = |track: &Track, laps| setup::time_trial(track, laps, settings.car);
    ui.pager(page, tracks.len().div_ceil(PER_PAGE));
    let mut lists = Vec::new();
    for (index, track) in tracks.iter().enumerate().skip(*page * PER_PAGE).take(PER_PAGE) {
        let rules = trial(track, 1);
        let held = held_medal(&records, &rules);
        let time = words::optional_time(records.best_first_lap(&rules).map(|best| best.ms));
        let medal = pictures.medal(held, 30.0);
        if ui.button_showing(&words::shortened(track.name(), 19), &time, medal) {
            let mut offline = Offline::new(Mode::TimeTrial, rules, settings.player_name());
            let next = Medal::ALL
                .into_iter()
                .find(|medal| Some(*medal) > held && AuthorLap::of(track).is_some());
            offline.ghost_choice = next.map_or(GhostChoice::OwnBest, GhostChoice::Medal);
            navigator.open_with(Screen::OfflineRace, offline);
        }
        if ui.is_last_row_in_focus() {
            *shown = index;
        }
        if index % PER_PAGE == PER_PAGE / 2 - 1 {
            lists.push(ui.rows().grow());
        }
    }
    if ui.back("Back") {
        navigator.back();
    }
    lists.push(ui.rows().grow());

    let (track, rules) = (&tracks[*shown], trial(&tracks[*shown], 1));
    let fact = |label: &str, record| {
        row().spread().child(text(label, 15.0).muted()).child(text(described(record), 15.0))
    };
    let details = inset()
        .width(340.0)
        .child(heading(words::shortened(track.name(), 22), 22.0))
        .child(row().centered().child(pictures.map(track, 240.0)))
        .children(medal_times(track, held_medal(&records, &rules), &mut pictures))
        .child(fact("First lap", records.best_first_lap(&rules)))
        .child(fact("Best lap", records.best_lap(&rules)))
        .child(fact("Three laps", records.best_time_trial(&trial(track, 3))));
    let held: Vec<_> = tracks.iter().map(|track| held_medal(&records, &trial(track, 1))).collect();
    let tally = Medal::ALL.map(|medal| {
        let count = held.iter().filter(|held| **held >= Some(medal)).count();
        row()
            .gap(4.0)
            .child(pictures.medal(Some(medal), 34.0))
            .child(heading(count.to_string(), 22.0))
    });
    let advice = remark(
        "Medals go by the first lap of a time trial. Choose a track to race the next medal's ghost.",
    );
    let foot = row().gap(22.0).children(tally).child(advice.grow());
    let body = columns(lists.into_iter().chain([details]));
    show_dialog(&mut ui, panel("Records").width(WIDE_PAGE).child(body).child(foot));
}
