//! The player's medals and best times on every track.

use bevy::prelude::*;
use slipframe_netcode::racing::AuthorLap;
use slipframe_rules::{CarChoice, Track};

use super::pages::{WIDE_PAGE, columns, drawing, inset, remark, show_dialog};
use crate::hud::{Pictures, metal};
use crate::medals::{Medal, Medals};
use crate::navigation::{Navigator, OnClose, OnOpen, Screen, remove};
use crate::session::ghost::GhostChoice;
use crate::session::offline::{Mode, Offline};
use crate::session::{held_medal, setup};
use crate::storage::{Record, Records, Settings, TrackLibrary};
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
    tracks: Vec<TrackRecords>,
    page: usize,
    /// The track that was last in focus.
    shown: usize,
}

struct TrackRecords {
    track: Track,
    medal: Option<Medal>,
    first_lap: Option<Record>,
    best_lap: Option<Record>,
    three_laps: Option<Record>,
}

impl TrackRecords {
    fn of(track: Track, records: &Records) -> Self {
        // Times in every car count.
        let [one, three] = [1, 3].map(|laps| setup::time_trial(&track, laps, CarChoice::default()));
        Self {
            track,
            medal: held_medal(records, &one),
            first_lap: records.best_first_lap(&one),
            best_lap: records.best_lap(&one),
            three_laps: records.best_time_trial(&three),
        }
    }
}

fn list_tracks(mut commands: Commands, library: Res<TrackLibrary>, records: Res<Records>) {
    let tracks = library.tracks().0.into_iter().map(|track| TrackRecords::of(track, &records));
    commands.insert_resource(RecordList { tracks: tracks.collect(), page: 0, shown: 0 });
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
            .child(heading(medal.name(), 14.0).color(metal(Some(medal))))
            .child(text(words::time(medals.time_ms(medal)), 14.0))
    };
    Some(row().spread().children(Medal::ALL.map(place)))
}

fn described(record: Option<Record>) -> String {
    record.map_or("–".to_owned(), |record| words::with_car(&words::time(record.ms), record.car))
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
    // The page stays open under a time trial that it starts.
    if records.is_changed() {
        tracks.iter_mut().for_each(|it| *it = TrackRecords::of(it.track.clone(), &records));
    }
    ui.pager(page, tracks.len().div_ceil(PER_PAGE));
    let mut lists = Vec::new();
    for (index, listed) in tracks.iter().enumerate().skip(*page * PER_PAGE).take(PER_PAGE) {
        let (track, held) = (&listed.track, listed.medal);
        let time = words::optional_time(listed.best_lap.or(listed.first_lap).map(|best| best.ms));
        let medal = pictures.medal(held, 30.0);
        if ui.button_showing(words::track(track.name(), 19), &time, medal) {
            let rules = setup::time_trial(track, 1, settings.car);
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
            lists.push(ui.rows().grow_from(340.0));
        }
    }
    if ui.back(tr!("back")) {
        navigator.back();
    }
    lists.push(ui.rows().grow_from(340.0));

    let TrackRecords { track, medal, first_lap, best_lap, three_laps } = &tracks[*shown];
    let fact = |label: String, record| {
        row().spread().child(text(label, 15.0).muted()).child(text(described(record), 15.0))
    };
    let details = inset()
        .width(340.0)
        .child(heading(words::track(track.name(), 22), 22.0).wrap())
        .child(row().centered().child(pictures.map(track, 240.0)))
        .children(medal_times(track, *medal, &mut pictures))
        .child(fact(tr!("records-first-lap"), *first_lap))
        .child(fact(tr!("best-lap"), *best_lap))
        .child(fact(tr!("records-three-laps"), *three_laps));
    let tally = Medal::ALL.map(|medal| {
        let count = tracks.iter().filter(|listed| listed.medal >= Some(medal)).count();
        row()
            .gap(4.0)
            .child(pictures.medal(Some(medal), 34.0))
            .child(heading(count.to_string(), 22.0))
    });
    let advice = remark(tr!("records-advice"));
    let foot = row().flowing().gap(22.0).children(tally).child(advice.grow_from(400.0));
    let body = columns(lists.into_iter().chain([details]));
    show_dialog(&mut ui, panel(tr!("records")).width(WIDE_PAGE).child(body).child(foot));
}
