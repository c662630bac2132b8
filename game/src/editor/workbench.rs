//! All that the editor holds, and what follows from each change: a new road, and a safe copy.

use std::time::{Duration, Instant};

use bevy::prelude::*;
use slipframe_rules::Track;
use slipframe_tracks::Vec2 as Step;
use slipframe_tracks::design::{self, Curve, Draft, Fault};
use slipframe_tracks::import::{LineOfFile, Reading};

use super::document::{Document, draft_among_lines};
use super::mouse::Mouse;
use super::view::MapView;
use crate::background::Job;
use crate::language::Message;
use crate::scene::Sketch;
use crate::storage::{FileContents, UnsavedTrack};

/// A crash loses no more than this, and the gesture under way.
const SAFE_COPY_INTERVAL: Duration = Duration::from_millis(500);

/// One draft, as the rules have built it.
pub struct Checked {
    pub draft: Draft,
    pub curve: Curve,
    pub road: Result<Sketch, Fault>,
    /// From the track's own coordinates, which are centred, to the draft's.
    pub shift: Step,
}

impl Checked {
    pub fn of(draft: Draft) -> Self {
        let road = design::check(&draft).map(Sketch::of);
        let shift = road.as_ref().map_or(Step::ZERO, |sketch| {
            let ([x, y], first) = (draft.knots[0].at, sketch.track().centre_line()[0]);
            Step::new((x - first.x) as f64, (y - first.y) as f64) / 1000.0
        });
        Self { curve: Curve::of(&draft), draft, road, shift }
    }
}

/// A map, read again along another of its lines.
struct Picked {
    road: Draft,
    notes: Vec<Message>,
    map: FileContents,
    lines: Vec<LineOfFile>,
}

#[derive(Resource)]
pub struct Editor {
    pub document: Document,
    pub view: MapView,
    pub mouse: Mouse,
    /// It is built in the background, so it may be of the frame before's draft.
    pub checked: Checked,
    /// Goes up with each new `checked`.
    pub builds: u64,
    checking: Option<Job<Checked>>,
    picking: Option<Job<Result<Picked, Message>>>,
    recovery_file: UnsavedTrack,
    /// What is on the disk, and since when.
    safe_copy: (Option<Draft>, Instant),
}

impl Drop for Editor {
    fn drop(&mut self) {
        if let Err(error) = self.write_safe_copy() {
            warn!("{error}");
        }
    }
}

impl Editor {
    /// On the work that was left unsaved, if there is some, and otherwise on a new track.
    pub fn new(recovery_file: UnsavedTrack, unsaved: Option<Document>) -> Self {
        let mut editor = Self {
            document: Document::default(),
            view: MapView::default(),
            mouse: Mouse::new(&Document::default()),
            checked: Checked::of(Draft::default()),
            builds: 0,
            checking: None,
            picking: None,
            recovery_file,
            safe_copy: (unsaved.as_ref().map(|it| it.draft().clone()), Instant::now()),
        };
        editor.replace(unsaved.unwrap_or_default());
        editor
    }

    pub fn replace(&mut self, document: Document) {
        (self.checked, self.checking) = (Checked::of(document.draft().clone()), None);
        (self.mouse, self.document) = (Mouse::new(&document), document);
        self.picking = None;
        self.document.notes.iter().for_each(|note| info!("{note}"));
        self.builds += 1;
        self.fit_view();
    }

    pub fn fit_view(&mut self) {
        match self.document.draft() {
            draft if draft.knots.is_empty() => self
                .view
                .fit(self.document.lines.iter().flat_map(|line| line.points.iter().copied())),
            draft => self.view.fit(design::edits::places(draft)),
        }
    }

    /// A long log takes seconds to read again.
    fn follow_picked_line(&mut self) -> Result<(), Message> {
        if let Some(line) = self.mouse.picked_line.take()
            && let Some(mut map) = self.document.map.clone()
        {
            self.picking = Some(Job::wait_for(move || {
                let Reading { import, lines } = map.read(Some(line));
                let import =
                    import.map_err(|cause| message!("editor-line-gives-no-track", cause))?;
                Ok(Picked { road: draft_among_lines(&import), notes: import.notes, map, lines })
            }));
        }
        let Some(picked) = Job::take_done(&mut self.picking).transpose()? else { return Ok(()) };
        self.document.follow(picked.road, picked.notes);
        (self.document.map, self.document.lines) = (Some(picked.map), picked.lines);
        self.mouse.let_go();
        self.fit_view();
        Ok(())
    }

    /// Of the draft as it is now.
    pub fn track(&self) -> Result<Track, Message> {
        design::check(self.document.draft())
            .map_err(|Fault { cause, remedy, .. }| message!("editor-fault", cause, remedy))
    }

    /// Call it once a frame, after the changes.
    pub fn keep_up(&mut self) -> Result<(), Message> {
        self.follow_picked_line()?;
        let draft = self.document.draft();
        if let Some(checked) = Job::take_done(&mut self.checking) {
            match &checked.road {
                Ok(sketch) => debug!("editing {:016x}", sketch.track().hash()),
                Err(fault) => debug!("fault: {}", fault.cause),
            }
            (self.checked, self.builds) = (checked, self.builds + 1);
        }
        if self.checking.is_none() && self.checked.draft != *draft {
            let draft = draft.clone();
            self.checking = Some(Job::start(move || Checked::of(draft)));
        }
        self.mouse.selected.take_if(|knot| *knot >= draft.knots.len());
        if self.mouse.gesture.is_none() && self.safe_copy.1.elapsed() > SAFE_COPY_INTERVAL {
            self.write_safe_copy()?;
        }
        Ok(())
    }

    fn write_safe_copy(&mut self) -> Result<(), Message> {
        let wanted = self.document.is_unsaved().then(|| self.document.draft());
        if wanted == self.safe_copy.0.as_ref() {
            return Ok(());
        }
        self.safe_copy = (wanted.cloned(), Instant::now());
        match wanted {
            Some(draft) => self.recovery_file.write(draft, self.document.track_file()),
            None => self.recovery_file.clear(),
        }
    }
}
