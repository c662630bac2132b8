//! Where replays go on disk. A disk that fails costs a warning, never the race.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// How many numbered names to try before giving up on a folder.
const MAX_NUMBERED_NAMES: u32 = 10_000;

/// Where to save replays.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Recording {
    /// Keep them in memory only.
    #[default]
    Off,
    /// A new file for each match, named for its date and time.
    Folder(PathBuf),
    /// This file. Where it already holds something, as in a rematch, a number is added to the name.
    File {
        /// The file's name.
        path: PathBuf,
        /// Replace what the file holds with the first match.
        overwrite: bool,
    },
}

impl Recording {
    /// The folder for replays among the user's data, if the user has a home folder.
    pub fn default_folder() -> Option<PathBuf> {
        let folders = directories::ProjectDirs::from("", "", "slipframe")?;
        Some(folders.data_dir().join("replays"))
    }

    /// For one match of several: only the first may overwrite.
    #[cfg(feature = "online")]
    pub(crate) fn take_turn(&mut self) -> Self {
        let turn = self.clone();
        if let Self::File { overwrite, .. } = self {
            *overwrite = false;
        }
        turn
    }
}

/// A replay's file, appended to as the replay grows.
#[derive(Default)]
pub(crate) struct ReplayFile {
    file: Option<File>,
    bytes_written: usize,
    pub path: Option<PathBuf>,
    pub warnings: Vec<String>,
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
            Ok((file, path)) => (opened.file, opened.path) = (Some(file), Some(path)),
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
                let path = self.path.take().unwrap_or_default();
                self.warn(&path, &error);
            }
        }
    }

    /// Saves a desync report beside the replay.
    #[cfg(feature = "online")]
    pub fn save_report(&mut self, report: &[u8]) -> Option<PathBuf> {
        let wanted = self.path.as_ref()?.with_extension("desync");
        let saved = create_numbered(&wanted)
            .and_then(|(mut file, path)| file.write_all(report).map(|()| path));
        saved.map_err(|error| self.warn(&wanted, &error)).ok()
    }

    fn warn(&mut self, path: &Path, error: &io::Error) {
        let warning = format!("Could not save the recording to {}: {error}.", path.display());
        tracing::warn!("{warning}");
        self.warnings.push(warning);
    }
}

pub(crate) fn holds_data(path: &Path) -> bool {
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
