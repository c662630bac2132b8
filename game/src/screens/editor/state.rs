//! What the editor's screen holds beside the editor.

use std::path::PathBuf;

use bevy::prelude::*;
use slipframe_netcode::league::League;
use slipframe_rollback::Replay;
use slipframe_rules::RaceFrameRules;

use crate::background::Job;
use crate::editor::{Document, Editor};
use crate::language::Message;
use crate::notices::Notices;
use crate::storage::{Folders, UnsavedTrack};
use crate::ui::Target;

/// In the pixels of the layout.
pub const PANEL_WIDTH: f32 = 330.0;
/// The least, as longer words make it higher.
pub const BAR_HEIGHT: f32 = 58.0;
/// On the map. The wheel scrolls it, and does not zoom there.
pub const NOTE: Target = Target::Named("note");
pub const STATUS_BAR: Target = Target::Named("status bar");

/// The track for the editor to open next.
#[derive(Resource, Default)]
pub struct Wanted(pub Option<Document>);

/// What would lose unsaved work.
pub enum Intent {
    Leave,
    Quit,
    Replace(Box<Document>),
}

pub enum Dialog {
    Unsaved(Intent),
    Open(Shelf),
}

/// The player's own files, which come before the built-in tracks.
pub struct Shelf {
    pub files: Vec<PathBuf>,
    pub page: usize,
}

#[derive(Resource, Default)]
pub struct Desk {
    pub dialog: Option<Dialog>,
    /// A test drive is over the editor.
    pub is_driving: bool,
    pub bots_lap: Option<Job<Replay<RaceFrameRules>>>,
    /// Gives the league, once it has said that the player is one of its own.
    pub asking_league: Option<Job<Result<League, Message>>>,
}

impl Desk {
    /// What they would start is no longer what the player last asked for.
    pub fn cancel_jobs(&mut self) {
        (self.bots_lap, self.asking_league) = (None, None);
    }
}

pub fn open_editor(
    mut commands: Commands,
    mut notices: ResMut<Notices>,
    mut wanted: ResMut<Wanted>,
    folders: Res<Folders>,
) {
    let recovery_file = UnsavedTrack::claim(&folders);
    let unsaved = notices.or_report(recovery_file.read()).flatten();
    if unsaved.is_some() {
        notices.tell(message!("editor-recovered"));
    }
    let mut editor =
        Editor::new(recovery_file, unsaved.map(|(draft, file)| Document::recovered(draft, file)));
    let mut desk = Desk::default();
    if let Some(document) = wanted.0.take() {
        match editor.document.is_unsaved() {
            true => desk.dialog = Some(Dialog::Unsaved(Intent::Replace(Box::new(document)))),
            false => editor.replace(document),
        }
    }
    commands.insert_resource(editor);
    commands.insert_resource(desk);
}
