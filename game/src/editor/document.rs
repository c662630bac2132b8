//! A track that is being edited: its history, and its file.

use std::path::Path;

use slipframe_netcode::racing::load_track;
use slipframe_rules::{Scale, Track};
use slipframe_tracks::code::{self, Shared};
use slipframe_tracks::design::{self, Draft, Knot};
use slipframe_tracks::import::{self, Import, LineOfFile, Reading};
use slipframe_tracks::{read_text, remark_on_name};

use crate::language::Message;
use crate::storage::{FileContents, Folders, Source, TrackFile, library};
use crate::words;

const MAX_UNDO_STEPS: usize = 500;

pub struct Document {
    draft: Draft,
    /// As it was opened or last saved. `None` for work that a crash left.
    saved: Option<Draft>,
    /// `None` until a new track or a copy is saved.
    file: Option<TrackFile>,
    earlier: Vec<Draft>,
    later: Vec<Draft>,
    /// A sentence on each guess that reading its file took, and the points that this gave.
    pub notes: Vec<Message>,
    noted_knots: Vec<Knot>,
    /// The map or drawing that it is a copy of, if that has other lines to pick.
    pub map: Option<FileContents>,
    pub lines: Vec<LineOfFile>,
}

impl Default for Document {
    fn default() -> Self {
        Self::of(
            Draft { name: Some(tr!("editor-new-name")), width: 14_000, ..Draft::default() },
            None,
        )
    }
}

fn is_same_road(one: &Draft, other: &Draft) -> bool {
    (one.width, one.run_off, &one.knots, &one.items)
        == (other.width, other.run_off, &other.knots, &other.items)
}

/// A copy of the track, where its file has it.
pub fn draft_among_lines(import: &Import) -> Draft {
    let mut draft = design::copy_of(&import.track);
    let centre = [import.centre.x, import.centre.y].map(|metres| metres.round() as i64 * 1000);
    draft
        .knots
        .iter_mut()
        .for_each(|knot| knot.at = [0, 1].map(|axis| knot.at[axis] + centre[axis]));
    draft
}

impl Document {
    fn of(draft: Draft, file: Option<TrackFile>) -> Self {
        let (earlier, later, notes, map, lines) = Default::default();
        let (saved, noted_knots) = (Some(draft.clone()), draft.knots.clone());
        Self { saved, draft, file, earlier, later, notes, noted_knots, map, lines }
    }

    pub fn recovered(draft: Draft, file: Option<TrackFile>) -> Self {
        Self { saved: None, ..Self::of(draft, file) }
    }

    pub fn copy_of(track: &Track) -> Self {
        let mut draft = design::copy_of(track);
        if track.built_in_name().is_some() {
            draft.name = Some(tr!("editor-name-of-copy", name = track.name()));
        }
        Self::of(draft, None)
    }

    /// A TOML file is edited in place, even one that is no valid track or is not there yet. Any
    /// other track opens as a copy.
    pub fn open(source: Source) -> Result<Self, Message> {
        if let Some(path) = source.path_to("toml") {
            return Self::in_place(path);
        } else if let Some(name) = source.ready_made() {
            return Ok(Self::copy_of(&load_track(&name, Scale::default())?));
        }
        let mut contents = source.contents()?;
        let (name, text) = (contents.name.clone(), contents.text());
        if code::is_in(&text) {
            return Ok(match code::read(&text).map_err(|cause| words::about(name, cause))? {
                Shared::Draft(draft) => Self::of(draft, None),
                Shared::Exact(track) => Self::copy_of(&track),
            });
        }
        let Reading { import, lines } = contents.read(None);
        let mut document = match import {
            Ok(import) => {
                let draft =
                    contents.own_draft(&import.track).unwrap_or_else(|| draft_among_lines(&import));
                let name = Some(import.track.name().to_owned());
                Self { notes: import.notes, ..Self::of(Draft { name, ..draft }, None) }
            }
            // Another of its lines may do.
            Err(cause) if lines.len() > 1 => Self {
                notes: vec![message!("editor-no-track-yet", name, cause)],
                ..Self::default()
            },
            Err(cause) => return Err(words::about(name, cause)),
        };
        if lines.len() > 1 {
            (document.map, document.lines) = (Some(contents), lines);
        }
        Ok(document)
    }

    fn in_place(path: &Path) -> Result<Self, Message> {
        let text = || read_text(path, import::MAX_FILE_BYTES).map(|file| file.text);
        let read = || design::read(&text()?).map_err(|cause| words::about(path.display(), cause));
        let found = path.exists().then(read).transpose()?;
        let file = TrackFile::holding(std::path::absolute(path)?, found.as_ref());
        let mut draft = found.unwrap_or_else(|| Draft { name: None, ..Self::default().draft });
        draft.name.get_or_insert(path.file_stem().unwrap_or_default().to_string_lossy().into());
        let notes = draft.name.as_deref().and_then(remark_on_name).into_iter().collect();
        Ok(Self { notes, ..Self::of(draft, Some(file)) })
    }

    /// One step that can be undone, to another reading of its map.
    pub fn follow(&mut self, road: Draft, notes: Vec<Message>) {
        let has_road = !self.draft.knots.is_empty();
        let name = self.draft.name.clone().filter(|_| has_road).or(road.name.clone());
        (self.notes, self.noted_knots) = (notes, road.knots.clone());
        self.change(Draft { name, setting: self.draft.setting, ..road });
    }

    /// Whether the notes, and which of the lines are used, are still true of the road.
    pub fn is_as_read(&self) -> bool {
        self.draft.knots == self.noted_knots
    }

    pub fn draft(&self) -> &Draft {
        &self.draft
    }

    pub fn file(&self) -> Option<&Path> {
        Some(&self.file.as_ref()?.path)
    }

    pub fn track_file(&self) -> Option<&TrackFile> {
        self.file.as_ref()
    }

    pub fn is_unsaved(&self) -> bool {
        self.saved.as_ref() != Some(&self.draft)
    }

    /// One step that can be undone.
    pub fn change(&mut self, draft: Draft) {
        if draft != self.draft {
            self.earlier.push(self.draft.clone());
            self.earlier.drain(..self.earlier.len().saturating_sub(MAX_UNDO_STEPS));
            self.later.clear();
            self.amend(draft);
        }
    }

    /// More of the last step, such as a drag. The author's time was of the road as it was.
    pub fn amend(&mut self, draft: Draft) {
        let before = self.earlier.last().unwrap_or(&self.draft);
        let author_ms = draft.author_ms.filter(|_| is_same_road(&draft, before));
        self.draft = Draft { author_ms, ..draft };
    }

    /// Letters typed one after another are one step.
    pub fn rename(&mut self, name: String) {
        let renamed = Draft { name: Some(name), ..self.draft.clone() };
        let was_renaming = self.earlier.last().is_some_and(|before| {
            Draft { name: self.draft.name.clone(), ..before.clone() } == self.draft
        });
        if was_renaming && self.later.is_empty() {
            self.amend(renamed)
        } else {
            self.change(renamed)
        }
    }

    pub fn can_undo(&self) -> bool {
        !self.earlier.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.later.is_empty()
    }

    pub fn undo(&mut self) {
        let earlier = self.earlier.pop();
        self.later.extend(earlier.map(|earlier| std::mem::replace(&mut self.draft, earlier)));
    }

    pub fn redo(&mut self) {
        let later = self.later.pop();
        self.earlier.extend(later.map(|later| std::mem::replace(&mut self.draft, later)));
    }

    /// In place, or among the player's tracks if it is new, or its own file has changed or cannot be
    /// written. Then this also gives the reason.
    pub fn save(&mut self, folders: &Folders) -> Result<Option<Message>, Message> {
        let in_place = self.file.as_mut().map(|file| file.update(&self.draft));
        if !matches!(in_place, Some(Ok(()))) {
            let name = self.draft.name.as_deref().unwrap_or_default();
            let mut file = TrackFile::holding(library::free_path(folders, name, "toml"), None);
            file.update(&self.draft)?;
            self.file = Some(file);
        }
        self.saved = Some(self.draft.clone());
        Ok(in_place.and_then(Result::err))
    }

    pub fn give_up_changes(&mut self) {
        self.saved = Some(self.draft.clone());
    }
}
