//! One match's files. A disk that fails costs a warning, never the match.

use super::Recording;
use crate::game::Game;
use crate::replay::MatchResult;
use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// How many numbered names to try before giving up on a folder.
const MAX_NUMBERED_NAMES: u32 = 10_000;

/// What became of a match's files.
#[derive(Clone, Default)]
pub(crate) struct Saved {
    pub path: Option<PathBuf>,
    pub desync_reports: Vec<PathBuf>,
    pub warnings: Vec<String>,
}

impl Saved {
    pub fn add_to<G: Game>(self, result: &mut MatchResult<G>) {
        (result.replay_path, result.desync_reports) = (self.path, self.desync_reports);
        result.notes.extend(self.warnings);
    }
}

/// A replay's file, appended to as the replay grows.
#[derive(Default)]
pub(crate) struct ReplayFile {
    file: Option<File>,
    bytes_written: usize,
    pub saved: Saved,
}

impl ReplayFile {
    pub fn create(recording: &Recording) -> Self {
        let (wanted, created) = match recording {
            Recording::Off => return Self::default(),
            Recording::Folder(folder) => {
                let name = jiff::Zoned::now().strftime("%Y-%m-%d_%H-%M-%S.slip").to_string();
                let created =
                    fs::create_dir_all(folder).and_then(|()| create_numbered(&folder.join(name)));
                (folder, created)
            }
            Recording::File { path, overwrite } if *overwrite || !holds_data(path) => {
                (path, File::create(path).map(|file| (file, path.clone())))
            }
            Recording::File { path, .. } => (path, create_numbered(path)),
        };
        let mut opened = Self::default();
        match created {
            Ok((file, path)) => (opened.file, opened.saved.path) = (Some(file), Some(path)),
            Err(error) => opened.warn(wanted, &error),
        }
        opened
    }

    /// Writes the part of `replay_bytes` that is new. Nothing is buffered, so a kill loses nothing.
    pub fn catch_up(&mut self, replay_bytes: &[u8]) {
        let Some(file) = &mut self.file else { return };
        match file.write_all(&replay_bytes[self.bytes_written..]) {
            Ok(()) => self.bytes_written = replay_bytes.len(),
            Err(error) => {
                self.file = None;
                let path = self.saved.path.take().unwrap_or_default();
                self.warn(&path, &error);
            }
        }
    }

    /// Saves a desync report beside the replay.
    pub fn save_report(&mut self, report: &[u8]) {
        let Some(replay_path) = &self.saved.path else { return };
        let wanted = replay_path.with_extension("desync");
        let written = create_numbered(&wanted)
            .and_then(|(mut file, path)| file.write_all(report).map(|()| path));
        match written {
            Ok(path) => {
                tracing::warn!("saved a desync report to {}", path.display());
                self.saved.desync_reports.push(path);
            }
            Err(error) => self.warn(&wanted, &error),
        }
    }

    fn warn(&mut self, path: &Path, error: &io::Error) {
        let warning = format!("Could not save the recording to {}: {error}.", path.display());
        tracing::warn!("{warning}");
        self.saved.warnings.push(warning);
    }
}

fn holds_data(path: &Path) -> bool {
    path.metadata().is_ok_and(|found| found.is_file() && found.len() > 0)
}

/// Creates `name.ext`, or else the first of `name-2.ext`, `name-3.ext`... that is free.
fn create_numbered(wanted: &Path) -> io::Result<(File, PathBuf)> {
    for number in 1..=MAX_NUMBERED_NAMES {
        let mut path = wanted.to_owned();
        if number > 1 {
            let mut stem = wanted.file_stem().unwrap_or_default().to_owned();
            stem.push(format!("-{number}"));
            path.set_file_name(stem);
            path.add_extension(wanted.extension().unwrap_or_default());
        }
        match OpenOptions::new().write(true).create_new(true).open(&path) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
            opened => return opened.map(|file| (file, path)),
        }
    }
    Err(io::ErrorKind::AlreadyExists.into())
}
