//! Writes one match's files after another on a thread of its own, so that a slow disk holds up no frame.

use super::file::{ReplayFile, Saved, create_record, write_report};
use super::{JournalFile, Recording};
use crate::replay::DesyncReport;
use crate::replay::file_names::{RIVALS_RECORD, RIVALS_REPORT};
use slipframe_message::message;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock, mpsc};
use std::thread::{self, JoinHandle};

/// What each of a match's files has grown by.
struct Additions {
    replay: Vec<u8>,
    record: Vec<u8>,
    journal: Vec<u8>,
}

enum Job {
    TakeOver(JournalFile),
    Append(Additions),
    Report(DesyncReport),
    Close(PendingSave),
    FromRival { own: PendingSave, record: Option<Vec<u8>>, reports: Vec<Vec<u8>> },
}

/// Dropping it waits until everything has been written.
pub(crate) struct MatchWriter {
    /// Or, with no thread, what becomes of every match.
    thread: Result<(mpsc::Sender<Job>, JoinHandle<()>), Saved>,
    replay_bytes_sent: usize,
    record_bytes_sent: usize,
}

/// A match's files, which the thread may still be writing.
#[derive(Clone, Default)]
pub(crate) struct PendingSave(Arc<OnceLock<Saved>>);

impl PendingSave {
    pub fn wait(&self) -> Saved {
        self.0.wait().clone()
    }
}

impl MatchWriter {
    pub fn start(recording: Recording, journal_folder: Option<PathBuf>) -> Self {
        let thread = if recording == Recording::Off && journal_folder.is_none() {
            Err(Saved::default())
        } else {
            let (jobs, jobs_in) = mpsc::channel();
            let mut files = Files { recording, journal_folder, ..Files::default() };
            let work = move || jobs_in.into_iter().for_each(|job| files.work(job));
            let thread = thread::Builder::new().name("replays".to_owned()).spawn(work);
            thread.map(|thread| (jobs, thread)).map_err(|error| Saved {
                warnings: vec![message!(
                    "result-saving-not-started",
                    "Could not start to save recordings: {error}.",
                    error
                )],
                ..Saved::default()
            })
        };
        Self { thread, replay_bytes_sent: 0, record_bytes_sent: 0 }
    }

    /// The next match is the one that a crash has left this of, and goes on in the same files.
    pub fn take_over(&mut self, journal: JournalFile) {
        self.send(Job::TakeOver(journal));
    }

    pub fn is_behind(&self, replay: &[u8]) -> bool {
        replay.len() > self.replay_bytes_sent
    }

    /// Saves the parts of `replay` and `record` that are new, and all of `journal`. The first bytes
    /// after a close open new files.
    pub fn catch_up(&mut self, replay: &[u8], record: &[u8], journal: Vec<u8>) {
        let new = |all: &[u8], sent: &mut usize| all[std::mem::replace(sent, all.len())..].to_vec();
        let replay = new(replay, &mut self.replay_bytes_sent);
        let record = new(record, &mut self.record_bytes_sent);
        if !(replay.is_empty() && record.is_empty() && journal.is_empty()) {
            self.send(Job::Append(Additions { replay, record, journal }));
        }
    }

    /// The replay must have caught up first.
    pub fn save_report(&mut self, report: DesyncReport) {
        self.send(Job::Report(report));
    }

    pub fn close_files(&mut self) -> PendingSave {
        (self.replay_bytes_sent, self.record_bytes_sent) = (0, 0);
        if let Err(saved) = &self.thread {
            return PendingSave(Arc::new(saved.clone().into()));
        }
        let pending = PendingSave::default();
        self.send(Job::Close(pending.clone()));
        pending
    }

    /// Saves the other player's files of a match, beside our own.
    pub fn save_from_rival(
        &mut self,
        own: PendingSave,
        record: Option<Vec<u8>>,
        reports: Vec<Vec<u8>>,
    ) {
        self.send(Job::FromRival { own, record, reports });
    }

    fn send(&self, job: Job) {
        if let Ok((jobs, _)) = &self.thread {
            jobs.send(job).expect("the thread runs until the writer is dropped");
        }
    }
}

impl Drop for MatchWriter {
    fn drop(&mut self) {
        if let Ok((jobs, thread)) = std::mem::replace(&mut self.thread, Err(Saved::default())) {
            drop(jobs);
            let _ = thread.join();
        }
    }
}

/// The thread's side.
#[derive(Default)]
struct Files {
    recording: Recording,
    journal_folder: Option<PathBuf>,
    replay: Option<ReplayFile>,
    replay_bytes: Vec<u8>,
    journal: Option<JournalFile>,
    left_by_a_crash: Option<JournalFile>,
}

impl Files {
    fn work(&mut self, job: Job) {
        match job {
            Job::TakeOver(journal) => self.left_by_a_crash = Some(journal),
            Job::Append(additions) => self.append(additions),
            Job::Report(report) => {
                self.replay
                    .iter_mut()
                    .for_each(|it| it.save_report(&report.bytes(&self.replay_bytes)));
            }
            Job::Close(pending) => {
                let mut replay = self.replay.take().unwrap_or_default();
                replay.add_to_record(&[], true);
                self.journal.take().into_iter().for_each(JournalFile::delete);
                self.replay_bytes = Vec::new();
                pending.0.get_or_init(|| replay.saved);
            }
            Job::FromRival { own, record, reports } => {
                if let Some(replay) = own.wait().path.filter(|path| path.is_file())
                    && let Err(error) = save_from_rival(&replay, record, &reports)
                {
                    tracing::warn!("Could not save the other player's network record: {error}.");
                }
            }
        }
    }

    fn append(&mut self, Additions { replay, record, journal }: Additions) {
        self.replay_bytes.extend(replay);
        let (mut file, journalled) = match self.replay.take() {
            Some(file) => (file, self.journal.as_mut().map_or(Ok(()), |it| it.append(&journal))),
            None => self.open(!record.is_empty(), &journal),
        };
        if let Err(error) = journalled {
            tracing::warn!("Could not keep a journal, so a crash would end this match: {error}.");
            self.journal.take().into_iter().for_each(JournalFile::delete);
        }
        // After the journal, so that the file never holds a frame that the journal lacks.
        file.catch_up(&self.replay_bytes);
        file.add_to_record(&record, false);
        self.replay = Some(file);
    }

    fn open(&mut self, has_record: bool, journal: &[u8]) -> (ReplayFile, io::Result<()>) {
        let (recording, earlier) = (self.recording.take_turn(), self.left_by_a_crash.take());
        let earlier_path = earlier.as_ref().and_then(|it| it.replay_path.clone());
        let reopened = earlier_path.and_then(|path| ReplayFile::reopen(path, &self.replay_bytes));
        let mut file = reopened.unwrap_or_else(|| ReplayFile::create(&recording));
        if has_record {
            file.begin_record();
        }
        let folder = self.journal_folder.as_ref().filter(|_| !journal.is_empty());
        let created = folder.map(|it| JournalFile::create(it, file.saved.path.as_deref(), journal));
        earlier.into_iter().for_each(JournalFile::delete);
        (file, created.transpose().map(|journal| self.journal = journal))
    }
}

fn save_from_rival(replay: &Path, record: Option<Vec<u8>>, reports: &[Vec<u8>]) -> io::Result<()> {
    for report in reports {
        write_report(replay, RIVALS_REPORT, report)?;
    }
    let Some(record) = record else { return Ok(()) };
    create_record(replay, RIVALS_RECORD)?.write_all(&record)
}
