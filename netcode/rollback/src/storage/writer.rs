//! Writes one replay after another on a thread of its own, so that a slow disk holds up no frame.

use super::Recording;
use super::file::{ReplayFile, Saved};
use crate::replay::DesyncReport;
use std::sync::{Arc, OnceLock, mpsc};
use std::thread::{self, JoinHandle};

enum Job {
    Append(Vec<u8>),
    Report(DesyncReport),
    Close(PendingSave),
}

/// Dropping it waits until everything has been written.
pub(crate) struct ReplayWriter {
    /// Or, with no thread, what becomes of every match.
    thread: Result<(mpsc::Sender<Job>, JoinHandle<()>), Saved>,
    bytes_sent: usize,
}

/// A file that the thread may still be writing.
#[derive(Clone, Default)]
pub(crate) struct PendingSave(Arc<OnceLock<Saved>>);

impl PendingSave {
    pub fn wait(&self) -> Saved {
        self.0.wait().clone()
    }
}

impl ReplayWriter {
    pub fn start(recording: Recording) -> Self {
        if recording == Recording::Off {
            return Self { thread: Err(Saved::default()), bytes_sent: 0 };
        }
        let (jobs, jobs_in) = mpsc::channel();
        let thread = thread::Builder::new().name("replays".to_owned());
        let thread = thread.spawn(|| write(recording, jobs_in)).map_err(|error| Saved {
            warnings: vec![format!("Could not start to save recordings: {error}.")],
            ..Saved::default()
        });
        Self { thread: thread.map(|thread| (jobs, thread)), bytes_sent: 0 }
    }

    /// Saves the part of `replay_bytes` that is new. The first bytes after a close open a new file.
    pub fn catch_up(&mut self, replay_bytes: &[u8]) {
        let new = &replay_bytes[self.bytes_sent..];
        if !new.is_empty() {
            self.send(Job::Append(new.to_vec()));
            self.bytes_sent = replay_bytes.len();
        }
    }

    /// The replay must have caught up first.
    pub fn save_report(&mut self, report: DesyncReport) {
        self.send(Job::Report(report));
    }

    pub fn close_file(&mut self) -> PendingSave {
        self.bytes_sent = 0;
        if let Err(saved) = &self.thread {
            return PendingSave(Arc::new(saved.clone().into()));
        }
        let pending = PendingSave::default();
        self.send(Job::Close(pending.clone()));
        pending
    }

    fn send(&self, job: Job) {
        if let Ok((jobs, _)) = &self.thread {
            jobs.send(job).expect("the thread runs until the writer is dropped");
        }
    }
}

impl Drop for ReplayWriter {
    fn drop(&mut self) {
        if let Ok((jobs, thread)) = std::mem::replace(&mut self.thread, Err(Saved::default())) {
            drop(jobs);
            let _ = thread.join();
        }
    }
}

fn write(mut recording: Recording, jobs: mpsc::Receiver<Job>) {
    let (mut file, mut bytes) = (None, Vec::new());
    for job in jobs {
        let open = file.get_or_insert_with(|| ReplayFile::create(&recording.take_turn()));
        match job {
            Job::Append(new) => {
                bytes.extend(new);
                open.catch_up(&bytes);
            }
            Job::Report(DesyncReport { replay_bytes, records }) => {
                open.save_report(&[&bytes[..replay_bytes], &records].concat());
            }
            Job::Close(pending) => {
                let saved = std::mem::take(&mut open.saved);
                (file, bytes) = (None, Vec::new());
                pending.0.get_or_init(|| saved);
            }
        }
    }
}
