//! Copying a league to a file, and back.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};

use crate::store::{Database, Finished, Store, StoreError};
use crate::unstored::UnstoredResults;

/// The file appears whole, or not at all.
pub async fn back_up(
    league: &Store,
    unstored: &UnstoredResults,
    file: &Path,
) -> anyhow::Result<String> {
    ensure!(!file.exists(), "{} already exists: name a new file", file.display());
    let cannot_write = || format!("cannot write {}", file.display());
    let beside = std::path::absolute(file)?.with_file_name("");
    let scratch = private_folder_in(&beside).with_context(cannot_write)?;
    let unfinished = scratch.path().join("backup");
    let backup = Store::connect(&Database::File(unfinished.clone()))?;
    backup.open().await.with_context(cannot_write)?;
    // Read first, so that one which is stored meanwhile is in either place.
    let waiting = unstored.read_all()?;
    let rows = league.copy_to(&backup).await?;
    let added = add(&backup, &waiting).await?;
    backup.close().await?;
    fs::rename(unfinished, file).with_context(cannot_write)?;
    // Said even of none, as the operator's shell may look in another folder than their service.
    let (file, folder) = (file.display(), unstored.folder().display());
    Ok(format!("Copied {rows} rows to {file}. {added} of its results waited in {folder}."))
}

/// `file` is a backup, or the file of a league that is not running.
pub async fn restore(
    league: &Store,
    database: &Database,
    file: &Path,
    unstored_folder: Option<PathBuf>,
) -> anyhow::Result<String> {
    let cannot_read = || format!("cannot read {} as a backup", file.display());
    // Migrations may change it, so they get a copy.
    let scratch = private_folder_in(&std::env::temp_dir())?;
    let copy = scratch.path().join("backup");
    copy_with_log(file, &copy).with_context(cannot_read)?;
    let waiting_in =
        |folder| UnstoredResults::of(&Database::File(file.to_owned()), folder)?.read_all();
    let mut waiting = waiting_in(None)?;
    if unstored_folder.is_some() {
        waiting.extend(waiting_in(unstored_folder)?);
    }
    let backup = Store::connect(&Database::File(copy))?;
    ensure!(
        matches!(backup.is_a_league().await, Ok(true)),
        "{}: it holds no league",
        cannot_read()
    );
    backup.open().await.with_context(cannot_read)?;
    let added = add(&backup, &waiting).await?;
    league.open().await.with_context(|| format!("cannot use {database}"))?;
    ensure!(
        league.count_players().await? == 0,
        "{database} already has players: restore to an empty database"
    );
    let rows = backup.copy_to(league).await?;
    Ok(format!("Restored {rows} rows to {database}. {added} of its results were waiting."))
}

/// For a copy of the database, which has the league's key in it.
fn private_folder_in(parent: &Path) -> io::Result<tempfile::TempDir> {
    #[cfg_attr(not(unix), allow(unused_mut))]
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder.tempdir_in(parent)
}

/// Gives how many were of this league.
async fn add(copy: &Store, waiting: &[Finished]) -> Result<usize, StoreError> {
    let mut added = 0;
    for result in waiting {
        match copy.keep(result).await {
            Ok(_) => added += 1,
            // Two leagues may share the folder.
            Err(StoreError::NoSuchPlayer) => {}
            Err(error) => return Err(error),
        }
    }
    Ok(added)
}

/// A league that was killed has its newest data in SQLite's write-ahead log, beside the file.
fn copy_with_log(from: &Path, to: &Path) -> anyhow::Result<()> {
    let with_log = |file: PathBuf| {
        let mut log = file.clone();
        log.as_mut_os_string().push("-wal");
        [file, log]
    };
    let sources = with_log(from.canonicalize()?);
    let changed_at =
        || sources.each_ref().map(|it| it.metadata().and_then(|it| it.modified()).ok());
    let before = changed_at();
    for (source, copy) in sources.iter().zip(with_log(to.to_owned())) {
        if source.try_exists()? {
            io::copy(&mut File::open(source)?, &mut File::create(copy)?)?;
        }
    }
    ensure!(changed_at() == before, "its league is running: make a backup, and restore that");
    Ok(())
}
