//! Adding a track to the player's own: one that is dropped, pasted, hosted or in a replay.

use std::path::Path;

use anyhow::Context;
use bevy::clipboard::Clipboard;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy::window::FileDragAndDrop;
use slipframe_netcode::racing::load_track_with_notes;
use slipframe_rules::{Scale, Track};
use slipframe_tracks::code::{self, Shared};
use slipframe_tracks::design::Draft;
use slipframe_tracks::{import, read_text};

use super::race_picker::RaceChoice;
use crate::navigation::{Navigator, Screen};
use crate::notices::Notices;
use crate::session::viewer::Viewer;
use crate::step::Step;
use crate::storage::{Folders, TrackLibrary};
use crate::ui::Ui;

pub fn plugin(app: &mut App) {
    app.add_message::<Keep>()
        .add_systems(Update, (take_dropped_files, keep_tracks).chain().in_set(Step::Session));
}

/// Asks for a track to be kept, with its author's points if those are known.
#[derive(Message)]
pub struct Keep {
    pub track: Track,
    pub draft: Option<Draft>,
    /// It also becomes the track of the next race that the player sets up.
    pub is_chosen: bool,
}

#[derive(SystemParam)]
pub struct Keeper<'w> {
    requests: MessageWriter<'w, Keep>,
}

impl Keeper<'_> {
    pub fn keep(&mut self, track: &Track, draft: Option<Draft>) {
        self.requests.write(Keep { track: track.clone(), draft, is_chosen: false });
    }

    /// Adds a row, unless the track is a built-in one.
    pub fn button(&mut self, ui: &mut Ui, track: &Track, draft: Option<&Draft>) {
        if track.built_in_name().is_none() && ui.button("Keep this track") {
            self.keep(track, draft.cloned());
        }
    }

    pub fn paste(&mut self, clipboard: &mut Clipboard) -> anyhow::Result<()> {
        let text = clipboard.fetch_text().poll_result().context("the clipboard is busy")??;
        let shared = code::read(&text)?;
        let track = shared.track()?;
        let draft = if let Shared::Draft(draft) = shared { Some(draft) } else { None };
        self.requests.write(Keep { track, draft, is_chosen: true });
        Ok(())
    }

    fn keep_file(&mut self, path: &Path, notices: &mut Notices) -> anyhow::Result<()> {
        let (track, notes) = load_track_with_notes(&path.to_string_lossy(), Scale::default())?;
        notes.iter().for_each(|note| notices.tell(note));
        let draft = import::own_draft(&track, &read_text(path, import::MAX_FILE_BYTES)?.text);
        self.requests.write(Keep { track, draft, is_chosen: true });
        Ok(())
    }
}

/// The editor opens what is dropped on it. Elsewhere a track is kept, and on the title a replay plays.
fn take_dropped_files(
    mut drops: MessageReader<FileDragAndDrop>,
    mut keeper: Keeper,
    mut navigator: Navigator,
    mut notices: ResMut<Notices>,
    screen: Res<State<Screen>>,
) {
    for drop in drops.read() {
        let FileDragAndDrop::DroppedFile { path_buf: path, .. } = drop else { continue };
        let is_replay = path.extension().is_some_and(|it| it.eq_ignore_ascii_case("slip"));
        let taken = match screen.get() {
            Screen::Editor => Ok(()),
            Screen::Title | Screen::Replays if is_replay => {
                Viewer::open(path).map(|viewer| navigator.open_with(Screen::Viewer, viewer))
            }
            _ => keeper.keep_file(path, &mut notices),
        };
        notices.or_report(taken);
    }
}

fn keep_tracks(
    mut requests: MessageReader<Keep>,
    mut choice: ResMut<RaceChoice>,
    mut notices: ResMut<Notices>,
    folders: Res<Folders>,
    library: Res<TrackLibrary>,
) {
    for Keep { track, draft, is_chosen } in requests.read() {
        let Some(is_new) = notices.or_report(library.keep(track, draft.as_ref())) else {
            continue;
        };
        let when = if is_new { "now" } else { "already" };
        notices.tell(&format!("{} is {when} among your tracks.", track.name()));
        choice.forget_tracks();
        if *is_chosen {
            notices.or_report(choice.choose(track.clone(), &folders));
        }
    }
}
