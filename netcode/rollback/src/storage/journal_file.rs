//! The file that holds a match's journal. It is locked while the match is played and deleted at its
//! end, so one that is found unlocked was left by a crash.

use crate::encoding::to_bytes;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

const EXTENSION: &str = "journal";
/// A whole replay, with its inputs once more and its network record.
const MAX_BYTES: u64 = 128 << 20;

/// serde takes a `PathBuf` only if it is UTF-8, and an `OsString` only on these systems.
#[cfg(any(unix, windows))]
type StoredPath = std::ffi::OsString;
#[cfg(not(any(unix, windows)))]
type StoredPath = PathBuf;

pub(crate) struct JournalFile {
    file: File,
    path: PathBuf,
    /// Where the match's replay is.
    pub replay_path: Option<PathBuf>,
}

impl JournalFile {
    pub(super) fn create(
        folder: &Path,
        replay_path: Option<&Path>,
        first: &[u8],
    ) -> io::Result<Self> {
        fs::create_dir_all(folder)?;
        let mut options = File::options();
        options.write(true).create_new(true);
        // It holds what it takes to have the player's seat.
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let name = format!(
            "{}-{}.{EXTENSION}",
            std::process::id(),
            jiff::Timestamp::now().as_nanosecond()
        );
        let path = folder.join(name);
        let replay_path = replay_path.map(std::path::absolute).transpose()?;
        let mut journal = Self { file: options.open(&path)?, path, replay_path };
        journal.file.lock()?;
        journal.append(&to_bytes(&journal.replay_path.clone().map(StoredPath::from)))?;
        journal.append(first).map(|()| journal)
    }

    pub(super) fn append(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.file.write_all(bytes)
    }

    /// Each that a crash has left in `folder`, with its journal. It is locked until it is dropped.
    /// Those that have not been written to for `max_age` are deleted.
    pub fn left_in(folder: &Path, max_age: Duration) -> impl Iterator<Item = (Self, Vec<u8>)> {
        let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
        let journals = paths.filter(|path| path.extension().is_some_and(|it| it == EXTENSION));
        journals.filter_map(move |path| Self::open(path, max_age))
    }

    fn open(path: PathBuf, max_age: Duration) -> Option<(Self, Vec<u8>)> {
        let file = File::options().read(true).write(true).open(&path).ok()?;
        file.try_lock().ok()?;
        let age = SystemTime::now().duration_since(file.metadata().ok()?.modified().ok()?);
        let mut journal = Self { file, path, replay_path: None };
        if age.is_ok_and(|age| age > max_age) {
            journal.delete();
            return None;
        }
        let mut bytes = Vec::new();
        (&journal.file).take(MAX_BYTES).read_to_end(&mut bytes).ok()?;
        let (replay_path, rest) = postcard::take_from_bytes::<Option<StoredPath>>(&bytes).ok()?;
        journal.replay_path = replay_path.map(PathBuf::from);
        Some((journal, rest.to_vec()))
    }

    pub fn delete(self) {
        if let Err(error) = fs::remove_file(&self.path) {
            tracing::warn!("Could not delete {}: {error}.", self.path.display());
        }
    }
}
