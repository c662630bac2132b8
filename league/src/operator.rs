//! The operator's commands. They act on the database, so the league can keep running.

use std::path::PathBuf;

use anyhow::{Context, bail, ensure};

use crate::names::Name;
use crate::store::{Database, Status, Store, Struck};
use crate::tracks;

#[derive(clap::Subcommand)]
pub enum Order {
    /// Copy the league, running or not, to a new SQLite file
    Backup { file: PathBuf },
    /// Fill an empty database from a backup
    Restore { file: PathBuf },
    /// Keep a player out, and off the standings and boards
    Ban { name: String },
    /// Let a banned player back in
    Unban { name: String },
    /// Take a time off its board, or a race's effect off both ratings
    Strike {
        /// As on the race's page
        race_id: String,
    },
    /// Remove a published track and its times. It cannot be published again
    RemoveTrack {
        /// As in the address of the track's page
        hash: String,
    },
}

/// A slip in a file's name must not make an empty league.
async fn open_existing(database: &Database) -> anyhow::Result<Store> {
    if let Database::File(path) = database {
        ensure!(path.is_file(), "there is no league in {database}: name it with --database");
    }
    open(database).await
}

async fn open(database: &Database) -> anyhow::Result<Store> {
    let store = Store::connect(database)?;
    store.migrate().await.with_context(|| format!("cannot use {database}"))?;
    Ok(store)
}

impl Order {
    pub async fn carry_out(self, database: &Database) -> anyhow::Result<()> {
        let done = match self {
            Self::Backup { file } => back_up(&open_existing(database).await?, file).await?,
            Self::Restore { file } => restore(database, file).await?,
            Self::Ban { name } => set_status(database, &name, Status::Banned).await?,
            Self::Unban { name } => set_status(database, &name, Status::Active).await?,
            Self::RemoveTrack { hash } => {
                let unknown = || format!("no published track has the hash {hash:?}");
                let number = tracks::hash_of(hash.trim()).with_context(unknown)?;
                let name = open_existing(database).await?.remove_track(number).await?;
                format!("{:?} is removed.", name.with_context(unknown)?)
            }
            Self::Strike { race_id } => {
                match open_existing(database).await?.strike(&race_id.trim().to_lowercase()).await? {
                    Struck::Time => "The time is off its board.",
                    Struck::Race => "The race no longer counts.",
                    Struck::Already => "The race had been struck already.",
                    Struck::NotFound => bail!("there is no race or time with the id {race_id:?}"),
                }
                .to_owned()
            }
        };
        println!("{done}");
        Ok(())
    }
}

/// The file appears whole, or not at all.
async fn back_up(league: &Store, file: PathBuf) -> anyhow::Result<String> {
    ensure!(!file.exists(), "{} already exists: name a new file", file.display());
    let cannot_write = || format!("cannot write {}", file.display());
    let beside = std::path::absolute(&file)?.with_file_name("");
    let scratch = tempfile::tempdir_in(beside).with_context(cannot_write)?;
    let unfinished = scratch.path().join("backup");
    let backup = open(&Database::File(unfinished.clone())).await?;
    let rows = league.copy_to(&backup).await?;
    backup.close().await?;
    std::fs::rename(unfinished, &file).with_context(cannot_write)?;
    Ok(format!("Copied {rows} rows to {}.", file.display()))
}

async fn restore(database: &Database, file: PathBuf) -> anyhow::Result<String> {
    // Migrations may change it, so they get a copy.
    let scratch = tempfile::tempdir()?;
    let copy = scratch.path().join("backup");
    let cannot_read = || format!("cannot read {} as a backup", file.display());
    std::io::copy(
        &mut std::fs::File::open(&file).with_context(cannot_read)?,
        &mut std::fs::File::create(&copy)?,
    )?;
    let backup = Store::connect(&Database::File(copy))?;
    ensure!(backup.is_a_league().await, "{}: it holds no league", cannot_read());
    backup.migrate().await.with_context(cannot_read)?;
    let league = open(database).await?;
    ensure!(
        league.is_empty().await?,
        "{database} already has players: restore to an empty database"
    );
    let rows = backup.copy_to(&league).await?;
    league.close().await?;
    Ok(format!("Restored {rows} rows to {database}."))
}

async fn set_status(database: &Database, name: &str, status: Status) -> anyhow::Result<String> {
    let (store, wanted) = (open_existing(database).await?, Name::parse(name)?);
    let mut players = store.players_called(&wanted).await?;
    // One that merely looks like it is somebody else.
    players.retain(|player| caseless::default_caseless_match_str(&player.name, &wanted.text));
    let player = players.first().with_context(|| format!("no player is called {name:?}"))?;
    store.set_status(player.id, status).await?;
    Ok(format!("{} is now {}.", player.name, status.word()))
}
