//! The editor's work that has not been saved, kept in case the game never closes properly.

use std::fs::{File, TryLockError};

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use slipframe_tracks::design::{self, Draft};

use super::files::{delete, parse_table, read_table, write_toml};
use super::folders::Folders;
use super::track_file::TrackFile;
use crate::language::Message;

const STEM: &str = "unsaved-track";

#[derive(Serialize, Deserialize)]
struct Stored {
    /// The file that it is a change to, and what that held.
    file: Option<PathBuf>,
    file_hash: Option<String>,
    track: String,
}

/// One editor's recovery file. No other window touches it until this is dropped, or the process ends.
pub struct UnsavedTrack {
    path: PathBuf,
    _lock: Option<File>,
}

impl UnsavedTrack {
    /// One that holds work which no open editor has, or else a new one.
    pub fn claim(folders: &Folders) -> Self {
        let entries = std::fs::read_dir(&folders.data).into_iter().flatten().flatten();
        let mut with_work: Vec<_> =
            entries.filter_map(|entry| number_in(entry.file_name().to_str()?)).collect();
        with_work.sort_unstable();
        let mut numbers = with_work.into_iter().chain(1..);
        numbers.find_map(|number| Self::lock(folders, number)).expect("numbers never run out")
    }

    /// The lock is on a file of its own, because each write replaces the recovery file.
    fn lock(folders: &Folders, number: u32) -> Option<Self> {
        let suffix = if number == 1 { String::new() } else { format!("-{number}") };
        let path = folders.data.join(format!("{STEM}{suffix}.toml"));
        // A folder that cannot be written is reported at the first write, and can still be read.
        let lock = std::fs::create_dir_all(&folders.data)
            .and_then(|()| File::create(path.with_extension("lock")))
            .ok();
        match lock.as_ref().map(File::try_lock) {
            Some(Err(TryLockError::WouldBlock)) => None,
            _ => Some(Self { path, _lock: lock }),
        }
    }

    /// One that cannot be read is set aside, so that the next does not replace it.
    pub fn read(&self) -> Result<Option<(Draft, Option<TrackFile>)>, Message> {
        let read = || {
            let Stored { file, file_hash, track } = parse_table(read_table(&self.path)?)?;
            Ok::<_, Message>((
                design::read(&track)?,
                file.map(|path| TrackFile { path, hash: file_hash }),
            ))
        };
        self.path.exists().then(read).transpose().or_else(|cause| {
            let path = slipframe_tracks::set_aside(&self.path, "broken")?;
            Err(message!("editor-unsaved-not-read", path, cause))
        })
    }

    pub fn write(&self, draft: &Draft, file: Option<&TrackFile>) -> Result<(), Message> {
        let (file, file_hash) =
            (file.map(|it| it.path.clone()), file.and_then(|it| it.hash.clone()));
        write_toml(&self.path, &Stored { file, file_hash, track: design::to_toml(draft) })
    }

    pub fn clear(&self) -> Result<(), Message> {
        delete(&self.path)
    }
}

fn number_in(file_name: &str) -> Option<u32> {
    match file_name.strip_prefix(STEM)?.strip_suffix(".toml")? {
        "" => Some(1),
        suffix => suffix.strip_prefix('-')?.parse().ok(),
    }
}
