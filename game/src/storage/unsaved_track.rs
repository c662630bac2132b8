//! The editor's work that has not been saved, kept in case the game never closes properly.

use std::io::ErrorKind;
use std::path::PathBuf;

use anyhow::Context;
use serde::{Deserialize, Serialize};
use slipframe_tracks::design::{self, Draft};

use super::files::{parse_table, read_table, write_toml};
use super::folders::Folders;

#[derive(Serialize, Deserialize)]
struct Unsaved {
    /// The file that it is a change to.
    file: Option<PathBuf>,
    track: String,
}

fn path(folders: &Folders) -> PathBuf {
    folders.data.join("unsaved-track.toml")
}

/// One that cannot be read is set aside, so that the next does not replace it.
pub fn read(folders: &Folders) -> anyhow::Result<Option<(Draft, Option<PathBuf>)>> {
    let path = path(folders);
    let read = || {
        let Unsaved { file, track } = parse_table(read_table(&path)?)?;
        anyhow::Ok((design::read(&track)?, file))
    };
    path.exists().then(read).transpose().or_else(|error| {
        let aside = path.with_extension("broken.toml");
        std::fs::rename(&path, &aside)?;
        Err(error.context(format!("Could not read the unsaved track, now in {}", aside.display())))
    })
}

pub fn write(folders: &Folders, draft: &Draft, file: Option<PathBuf>) -> anyhow::Result<()> {
    write_toml(&path(folders), &Unsaved { file, track: design::to_toml(draft) })
}

pub fn clear(folders: &Folders) -> anyhow::Result<()> {
    match std::fs::remove_file(path(folders)) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        removed => removed.with_context(|| format!("Could not delete {}", path(folders).display())),
    }
}
