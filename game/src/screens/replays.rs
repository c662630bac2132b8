//! The list of saved replays.

use std::path::{Path, PathBuf};

use bevy::prelude::*;
use slipframe_netcode::{Outcome, Replay};
use slipframe_rules::RaceFrameRules;

use super::pages::{drawing, paragraph, remark, show_dialog};
use crate::navigation::{Navigator, OnClose, OnOpen, Screen, remove};
use crate::notices::Notices;
use crate::session::offline::is_time_trial;
use crate::session::viewer::Viewer;
use crate::storage::{Folders, library};
use crate::ui::{Ui, panel};
use crate::words;

const PER_PAGE: usize = 7;

pub fn plugin(app: &mut App) {
    app.add_systems(OnOpen(Screen::Replays), list_replays)
        .add_systems(Update, drawing(Screen::Replays, replays_screen))
        .add_systems(OnClose(Screen::Replays), remove::<ReplayList>);
}

/// Only the page in sight is read, however many replays there are.
#[derive(Resource, Default)]
struct ReplayList {
    paths: Vec<PathBuf>,
    page: usize,
    /// A title and a remark for each replay on the page.
    entries: Vec<(String, String)>,
}

fn list_replays(mut commands: Commands, folders: Res<Folders>) {
    commands.insert_resource(ReplayList { paths: library::replays(&folders), ..default() });
}

fn describe(path: &Path) -> (String, String) {
    let replay = match Replay::<RaceFrameRules>::load(path) {
        Ok(replay) => replay,
        Err(error) => {
            return (
                words::shortened(&path.file_name().unwrap_or_default().to_string_lossy(), 30),
                words::shortened(&error.to_string(), 50),
            );
        }
    };
    let [one, other] = replay.players().each_ref().map(|name| words::shortened(name, 12));
    let solo = is_time_trial(&replay);
    let who = if solo { format!("{one}, time trial") } else { format!("{one} v {other}") };
    let outcome = match replay.stated_outcome() {
        None | Some(Outcome::Abandoned) => "unfinished".to_owned(),
        _ if solo => words::count(replay.game().options().laps, "lap"),
        Some(outcome) => outcome
            .winner()
            .map_or("a draw".to_owned(), |seat| format!("{} won", [&one, &other][seat % 2])),
    };
    let started = jiff::Timestamp::from_second(replay.started_unix_s()).unwrap_or_default();
    let when = started.to_zoned(jiff::tz::TimeZone::system()).strftime("%-d %b %Y, %H:%M");
    (
        format!("{} · {who}", words::shortened(replay.game().track().name(), 14)),
        format!("{outcome} · {when}"),
    )
}

fn replays_screen(
    mut ui: ResMut<Ui>,
    mut navigator: Navigator,
    mut list: ResMut<ReplayList>,
    mut notices: ResMut<Notices>,
    folders: Res<Folders>,
) {
    ui.page_keeping_focus("replays");
    let ReplayList { paths, page, entries } = &mut *list;
    let pages = paths.len().div_ceil(PER_PAGE);
    if pages > 1 {
        let step = ui.stepper("Page", &format!("{} of {pages}", *page + 1));
        if step != 0 {
            *page = (*page as i32 + step).rem_euclid(pages as i32) as usize;
            entries.clear();
        }
    }
    let in_sight = paths.chunks(PER_PAGE).nth(*page).unwrap_or_default();
    if entries.is_empty() {
        *entries = in_sight.iter().map(|path| describe(path)).collect();
    }
    for (path, (title, remark)) in in_sight.iter().zip(entries.iter()) {
        if ui.button_with(title, remark)
            && let Some(viewer) = notices.or_report(Viewer::open(path))
        {
            navigator.open_with(Screen::Viewer, viewer);
        }
    }
    if paths.is_empty() {
        ui.add(
            paragraph("Nothing here yet. Every race that you drive or watch is recorded.")
                .pad(0.0, 10.0),
        );
    }
    if ui.back("Back") {
        navigator.back();
    }
    let page = panel("Replays")
        .width(864.0)
        .child(ui.rows())
        .child(remark(format!("They are kept in {}", folders.replays().display())));
    show_dialog(&mut ui, page);
}
