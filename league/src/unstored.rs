//! The folder in which results wait for a database that does not take them, one file each.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use serde::{Deserialize, Serialize};
use tracing::error;

use crate::store::{Database, Finished};

/// A later release must read what this one leaves, so the fields of a result may only be added to.
const VERSION: u32 = 1;
const EXTENSION: &str = "json";

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    version: u32,
    result: T,
}

/// The folder exists only while it is needed. Nodes may share one, as no result is stored twice.
pub struct UnstoredResults {
    folder: PathBuf,
}

impl UnstoredResults {
    pub fn of(database: &Database, chosen: Option<PathBuf>) -> io::Result<Self> {
        let folder = chosen.unwrap_or_else(|| {
            // systemd's is the one place where a service may write.
            let state = std::env::var_os("STATE_DIRECTORY").unwrap_or_default();
            let state = std::env::split_paths(&state).next().unwrap_or_default();
            let mut name = database.file().cloned().unwrap_or(state.join("slipframe-league"));
            name.as_mut_os_string().push("-unstored");
            name
        });
        Ok(Self { folder: std::path::absolute(folder)? })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// The folder, or the one in which it would be made.
    pub fn place(&self) -> &Path {
        self.folder.ancestors().find(|it| it.exists()).unwrap_or(&self.folder)
    }

    pub fn check_writable(&self) -> anyhow::Result<()> {
        tempfile::tempfile_in(self.place()).map(drop).with_context(|| {
            let folder = self.folder.display();
            format!("cannot keep results in {folder}: name another with --unstored-results")
        })
    }

    fn path_of(&self, result: &Finished) -> PathBuf {
        self.folder.join(result.id()).with_extension(EXTENSION)
    }

    /// The file appears whole, and outlasts a power cut.
    pub fn write(&self, result: &Finished) -> io::Result<()> {
        fs::create_dir_all(&self.folder)?;
        let mut file = tempfile::NamedTempFile::new_in(&self.folder)?;
        file.write_all(&serde_json::to_vec(&Versioned { version: VERSION, result })?)?;
        file.as_file().sync_all()?;
        file.persist(self.path_of(result))?;
        // Windows cannot open a folder as a file.
        for folder in self.folder.ancestors().take(2).filter(|_| cfg!(unix)) {
            File::open(folder)?.sync_all()?;
        }
        Ok(())
    }

    /// If this fails, the result is found to be stored already at the next start.
    pub fn remove(&self, result: &Finished) {
        let _ = fs::remove_file(self.path_of(result));
    }

    pub fn remove_folder_if_empty(&self) {
        let _ = fs::remove_dir(&self.folder);
    }

    /// Oldest first. A file that cannot be read is reported, and left as it is.
    pub fn read_all(&self) -> anyhow::Result<Vec<Finished>> {
        let entries = match fs::read_dir(&self.folder) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            entries => entries.with_context(|| format!("cannot read {}", self.folder.display()))?,
        };
        let mut results = Vec::new();
        for entry in entries {
            let path = entry?.path();
            if path.extension().is_some_and(|it| it == EXTENSION) {
                let report = |error| error!(file = ?path, "a result cannot be read: {error}");
                results.extend(read(&path).map_err(report));
            }
        }
        results.sort_by_key(Finished::finished_at);
        Ok(results)
    }
}

fn read(path: &Path) -> anyhow::Result<Finished> {
    match serde_json::from_slice(&fs::read(path)?)? {
        Versioned { version: VERSION, result } => Ok(serde_json::from_value(result)?),
        Versioned { version, .. } => bail!("this release reads version {VERSION}, not {version}"),
    }
}
