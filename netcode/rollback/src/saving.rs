//! Hands a timeline's replay, network record and journal to the disk as they grow.

use crate::game::Game;
use crate::interrupted::Preface;
use crate::settings::PeerSettings;
use crate::storage::{MatchWriter, PendingSave};
use crate::timeline::{JournalWriter, Moment, Timeline};
use std::time::{Duration, Instant};

/// A crash loses no more than this of the player's inputs.
const INTERVAL: Duration = Duration::from_millis(100);

pub(crate) struct Saver {
    pub writer: MatchWriter,
    /// `None` if no journal is kept.
    journal: Option<JournalWriter>,
    /// `None` until the match's files are open.
    saved_at: Option<Instant>,
}

impl Saver {
    pub fn new(settings: &PeerSettings) -> Self {
        Self {
            writer: MatchWriter::start(settings.recording.clone(), settings.rejoin_folder.clone()),
            journal: settings.rejoin_folder.is_some().then(JournalWriter::default),
            saved_at: None,
        }
    }

    /// Saves what is new, if that is due. `preface` is asked once a match, for what the journal begins with.
    pub fn save<G: Game>(
        &mut self,
        now: Instant,
        timeline: &Timeline<G>,
        moment: Moment,
        ticket: &[u8],
        preface: impl FnOnce() -> Preface,
    ) {
        let replay = timeline.replay().bytes();
        if !self.writer.is_behind(replay) && self.saved_at.is_some_and(|at| now - at < INTERVAL) {
            return;
        }
        let is_first = self.saved_at.replace(now).is_none();
        let journal = self.journal.as_mut().map(|journal| {
            [
                if is_first { preface().to_bytes::<G>() } else { Vec::new() },
                journal.step(timeline, moment, ticket),
            ]
            .concat()
        });
        self.writer.catch_up(replay, timeline.record.bytes(), journal.unwrap_or_default());
    }

    /// The writer must have caught up with the match's end. Its journal is deleted.
    pub fn close_files(&mut self) -> PendingSave {
        self.journal = self.journal.take().map(|_| JournalWriter::default());
        self.saved_at = None;
        self.writer.close_files()
    }
}
