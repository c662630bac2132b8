//! Opening a track or a replay from anywhere: by the system's file dialog, by a paste or by a drop.

use std::collections::VecDeque;
use std::path::PathBuf;

use bevy::clipboard::Clipboard;
use bevy::prelude::*;
use bevy::window::FileDragAndDrop;
use slipframe_netcode::racing::load_track;
use slipframe_rules::Scale;
use slipframe_tracks::import;

use super::clipboard::paste;
use super::editor::Wanted;
use super::track_requests::{Keep, Open};
use crate::background::Job;
use crate::editor::Document;
use crate::language::Message;
use crate::navigation::{Navigator, Screen};
use crate::notices::Notices;
use crate::session::viewer::Viewer;
use crate::step::Step;
use crate::storage::Source;
use crate::words;

/// A larger file takes a second or more to read.
const SLOW_BYTES: u64 = 20 << 20;

pub fn plugin(app: &mut App) {
    app.add_message::<Open>()
        .init_resource::<Opening>()
        .add_systems(Update, (take_requests, open_next).chain().in_set(Step::Session));
}

#[derive(Resource, Default)]
struct Opening {
    dialog: Option<Job<Option<PathBuf>>>,
    waiting: VecDeque<Source>,
    /// A long log takes seconds. With it is the screen that it is read for.
    reading: Option<Job<(Screen, Result<Opened, Message>)>>,
}

enum Opened {
    Replay(Box<Viewer>),
    ToEdit(Box<Document>),
    ToKeep(Box<Keep>, Vec<Message>),
}

fn ask_for_file(is_for_replay: bool) -> Option<PathBuf> {
    let tracks = if is_for_replay { &[] } else { import::EXTENSIONS };
    // Linux's dialogs mind the case, and loggers name their files in capitals.
    let spellings =
        tracks.iter().chain(&["slip"]).flat_map(|it| [it.to_string(), it.to_uppercase()]);
    let what = if is_for_replay { tr!("replays") } else { tr!("opening-tracks-and-replays") };
    rfd::FileDialog::new()
        .set_title(tr!("opening-open-in-slipframe"))
        .add_filter(what, &Vec::from_iter(spellings))
        .add_filter(tr!("opening-all-files"), &["*"])
        .pick_file()
}

fn take_requests(
    mut requests: MessageReader<Open>,
    mut drops: MessageReader<FileDragAndDrop>,
    mut opening: ResMut<Opening>,
    mut clipboard: ResMut<Clipboard>,
    mut notices: ResMut<Notices>,
    screen: Res<State<Screen>>,
) {
    let Opening { dialog, waiting, .. } = &mut *opening;
    for drop in drops.read() {
        if let FileDragAndDrop::DroppedFile { path_buf, .. } = drop {
            waiting.push_back(Source::Path(path_buf.clone()));
        }
    }
    for request in requests.read() {
        match request {
            Open::Dialog if dialog.is_some() => {
                notices.tell(message!("opening-file-dialog-open-already"))
            }
            Open::Dialog => {
                let is_for_replay = *screen == Screen::Replays;
                *dialog = Some(Job::wait_for(move || ask_for_file(is_for_replay)));
            }
            Open::Clipboard => {
                waiting.extend(paste(&mut clipboard, &mut notices).map(Source::pasted));
            }
            Open::File(path) => waiting.push_back(Source::Path(path.clone())),
        }
    }
    match Job::take_done(dialog) {
        Some(Some(path)) => waiting.push_back(Source::Path(path)),
        // A desktop that has no dialog gives the same answer as a player who cancels.
        Some(None) => notices.tell(message!("opening-no-file-was-chosen")),
        None => {}
    }
}

fn read(source: Source, screen: Screen) -> Result<Opened, Message> {
    let keep = |track, draft, notes| {
        Opened::ToKeep(Box::new(Keep { track, draft, is_chosen: true }), notes)
    };
    if screen == Screen::Editor {
        Ok(Opened::ToEdit(Box::new(Document::open(source)?)))
    } else if let (Some(path), Screen::Title | Screen::Replays) = (source.path_to("slip"), screen) {
        Ok(Opened::Replay(Box::new(
            Viewer::open(path).map_err(|it| words::about(path.display(), it))?,
        )))
    } else if let Some(name) = source.ready_made() {
        Ok(keep(load_track(&name, Scale::default())?, None, Vec::new()))
    } else {
        let mut contents = source.contents()?;
        let import = contents.read(None).import.map_err(|it| words::about(&contents.name, it))?;
        Ok(keep(import.track.clone(), contents.own_draft(&import.track), import.notes))
    }
}

fn open_next(
    mut opening: ResMut<Opening>,
    mut navigator: Navigator,
    mut notices: ResMut<Notices>,
    mut keeper: MessageWriter<Keep>,
    mut wanted: ResMut<Wanted>,
    screen: Res<State<Screen>>,
) {
    let screen = *screen.get();
    if opening.reading.is_none()
        && let Some(source) = opening.waiting.pop_front()
    {
        if matches!(&source, Source::Path(path) if path.metadata().is_ok_and(|it| it.len() > SLOW_BYTES))
        {
            notices.tell(message!("opening-reading-a-long-file"));
        }
        opening.reading = Some(Job::wait_for(move || (screen, read(source, screen))));
    }
    let Some((asked_on, opened)) = Job::take_done(&mut opening.reading) else { return };
    match notices.or_report(opened) {
        Some(Opened::ToKeep(keep, notes)) => {
            words::sentences(notes).into_iter().for_each(|notes| notices.tell(notes));
            keeper.write(*keep);
        }
        // The player has gone on, perhaps to a race.
        Some(_) if asked_on != screen => {}
        Some(Opened::Replay(viewer)) => navigator.open_with(Screen::Viewer, *viewer),
        Some(Opened::ToEdit(document)) => wanted.0 = Some(*document),
        None => {}
    }
}
