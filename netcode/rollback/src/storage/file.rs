//! One match's files. A disk that fails costs a warning, never the match.

use super::Recording;
use crate::game::Game;
use crate::network_record::{self, NetworkRecord};
use crate::replay::file_names::{self, RECORD, REPORT, beside, numbered};
use crate::replay::{MatchId, MatchResult, ReplayInfo};
use flate2::write::GzEncoder;
use slipframe_message::{Message, message};
use std::fs::{self, File, OpenOptions};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

/// How many numbered names to try before giving up on a folder.
const MAX_NUMBERED_NAMES: u32 = 10_000;

/// A few seconds of a network record. Each flush costs some compression, and a kill loses the rest.
const RECORD_FLUSH_BYTES: usize = 1500;

/// What became of a match's files.
#[derive(Clone, Default)]
pub(crate) struct Saved {
    pub path: Option<PathBuf>,
    pub network_record: Option<PathBuf>,
    pub desync_reports: Vec<PathBuf>,
    pub warnings: Vec<Message>,
}

impl Saved {
    pub fn add_to<G: Game>(self, result: &mut MatchResult<G>) {
        (result.replay_path, result.desync_reports) = (self.path, self.desync_reports);
        result.network_record = self.network_record;
        result.notes.extend(self.warnings);
    }
}

/// A replay's file, appended to as the replay grows.
#[derive(Default)]
pub(crate) struct ReplayFile {
    file: Option<File>,
    bytes_written: usize,
    /// With how much of it has yet to be flushed.
    record: Option<(GzEncoder<File>, usize)>,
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

    /// Goes on with the file that a crashed program was writing. `None` if that now holds anything
    /// but this replay.
    pub fn reopen(path: PathBuf, replay_bytes: &[u8]) -> Option<Self> {
        let (file, mut held) =
            (OpenOptions::new().read(true).append(true).open(&path).ok()?, Vec::new());
        // Reading a pipe would wait for ever.
        file.metadata().ok().filter(fs::Metadata::is_file)?;
        (&file).take(replay_bytes.len() as u64 + 1).read_to_end(&mut held).ok()?;
        let (mut desync_reports, id) = (reports_beside(&path, REPORT), match_id_of(&path));
        desync_reports.retain(|report| match_id_of(report) == id);
        let saved = Saved { path: Some(path), desync_reports, ..Saved::default() };
        let reopened = Self { file: Some(file), bytes_written: held.len(), record: None, saved };
        replay_bytes.starts_with(&held).then_some(reopened)
    }

    /// Starts the network record beside the replay, unless the replay goes to a pipe or a device.
    pub fn begin_record(&mut self) {
        let Some(replay) = self.saved.path.as_ref().filter(|path| path.is_file()) else { return };
        let path = beside(replay, RECORD);
        match create_record(replay, RECORD) {
            Ok(file) => {
                // So that the first bytes, which show what the file is, are flushed at once.
                self.record = Some((network_record::compressor(file), RECORD_FLUSH_BYTES));
                self.saved.network_record = Some(path);
            }
            Err(error) => self.warn(&path, &error),
        }
    }

    pub fn add_to_record(&mut self, bytes: &[u8], is_last: bool) {
        let Some((record, unflushed)) = &mut self.record else { return };
        *unflushed += bytes.len();
        let written = record.write_all(bytes).and_then(|()| match is_last {
            true => record.try_finish(),
            false if *unflushed < RECORD_FLUSH_BYTES => Ok(()),
            false => record.flush().map(|()| *unflushed = 0),
        });
        if let Err(error) = written {
            let path = self.saved.network_record.take().unwrap_or_default();
            self.record = None;
            self.warn(&path, &error);
        }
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
        let wanted = beside(replay_path, REPORT);
        match write_report(replay_path, REPORT, report) {
            Ok(path) => {
                tracing::warn!("saved a desync report to {}", path.display());
                self.saved.desync_reports.push(path);
            }
            Err(error) => self.warn(&wanted, &error),
        }
    }

    fn warn(&mut self, path: &Path, error: &io::Error) {
        let warning = message!(
            "result-not-saved",
            "Could not save the recording to {path}: {error}.",
            path,
            error
        );
        tracing::warn!("{warning}");
        self.saved.warnings.push(warning);
    }
}

/// Makes one of the records beside `replay`. It replaces only a record whose own replay is gone, or is this one.
pub(super) fn create_record(replay: &Path, extension: &str) -> io::Result<File> {
    let path = beside(replay, extension);
    let old = File::open(&path).ok().and_then(|old| NetworkRecord::header_of(old).ok());
    let bare = path.with_extension("");
    let others = [path.with_extension("slip"), bare.with_extension("slip"), bare];
    let is_owner =
        |other: &PathBuf| other != replay && match_id_of(other) == old.map(|it| it.match_id);
    if holds_data(&path) && (old.is_none() || others.iter().any(is_owner)) {
        return Err(io::ErrorKind::AlreadyExists.into());
    }
    File::create(path)
}

fn match_id_of(replay: &Path) -> Option<MatchId> {
    replay.is_file().then(|| ReplayInfo::load(replay).ok()?.match_id)?
}

pub(super) fn write_report(replay: &Path, extension: &str, bytes: &[u8]) -> io::Result<PathBuf> {
    let (mut file, path) =
        create_first_free(|number| file_names::report(replay, extension, number))?;
    file.write_all(bytes).map(|()| path)
}

/// In the order in which they were saved. Some may be of an earlier replay that had this name.
pub(crate) fn reports_beside(replay: &Path, extension: &str) -> Vec<PathBuf> {
    let names =
        (1..=MAX_NUMBERED_NAMES).map(|number| file_names::report(replay, extension, number));
    names.take_while(|name| name.is_file()).collect()
}

fn holds_data(path: &Path) -> bool {
    path.metadata().is_ok_and(|found| found.is_file() && found.len() > 0)
}

/// Creates `name.ext`, or else the first of `name-2.ext`, `name-3.ext`... that is free.
fn create_numbered(wanted: &Path) -> io::Result<(File, PathBuf)> {
    create_first_free(|number| numbered(wanted, number))
}

fn create_first_free(name: impl Fn(u32) -> PathBuf) -> io::Result<(File, PathBuf)> {
    for path in (1..=MAX_NUMBERED_NAMES).map(name) {
        match OpenOptions::new().write(true).create_new(true).open(&path) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
            opened => return opened.map(|file| (file, path)),
        }
    }
    Err(io::ErrorKind::AlreadyExists.into())
}
