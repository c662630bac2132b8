//! The operator's commands. They act on the database, so the league can keep running.

use std::path::PathBuf;

use anyhow::{Context, bail, ensure};
use slipframe_rules::Track;

use crate::names::Name;
use crate::store::{Database, Player, Status, Store, Struck, WeekSet};
use crate::unstored::UnstoredResults;
use crate::{backup, tracks};

#[derive(clap::Subcommand)]
pub enum Order {
    /// Copy the league, running or not, to a new SQLite file
    Backup { file: PathBuf },
    /// Fill an empty database from a backup, or from the file of a league that is not running
    Restore { file: PathBuf },
    /// Keep a player out and off the standings and boards, end their race, and strike their wins
    Ban { name: String },
    /// Let a banned player back in. Their wins stay struck
    Unban { name: String },
    /// Give a name, with its rating and times, to a new key. The old key stops working
    SetKey {
        name: String,
        /// 64 hexadecimal digits, from the player's Account screen or `slipframe-lab account`
        public_key: String,
    },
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
    /// Choose the track of the week, in place of the league's own pick
    SetWeek {
        /// A built-in track's name, or any track's hash, as in the address of its page
        track: String,
        /// For the week from next Monday
        #[arg(long)]
        next: bool,
    },
}

impl Order {
    /// Gives what to tell the operator.
    pub async fn carry_out(
        self,
        store: &Store,
        database: &Database,
        unstored_folder: Option<PathBuf>,
    ) -> anyhow::Result<String> {
        if !matches!(self, Self::Restore { .. }) {
            open_existing(store, database).await?;
        }
        match self {
            Self::Backup { file } => {
                let unstored = UnstoredResults::of(database, unstored_folder)?;
                backup::back_up(store, &unstored, &file).await
            }
            Self::Restore { file } => {
                backup::restore(store, database, &file, unstored_folder).await
            }
            Self::Ban { name } => {
                let (holder, done) = set_status(store, &name, Status::Banned).await?;
                let struck = store.strike_gains_of(holder).await?;
                Ok(format!("{done} Races struck, whose losers have their points back: {struck}."))
            }
            Self::Unban { name } => Ok(set_status(store, &name, Status::Active).await?.1),
            Self::SetKey { name, public_key } => set_key(store, &name, &public_key).await,
            Self::RemoveTrack { hash } => {
                let unknown = || format!("no published track has the hash {hash:?}");
                let number = tracks::hash_of(hash.trim()).with_context(unknown)?;
                let name = store.remove_track(number).await?;
                Ok(format!("{:?} is removed.", name.with_context(unknown)?))
            }
            Self::SetWeek { track, next } => set_week(store, track.trim(), next).await,
            Self::Strike { race_id } => {
                let done = match store.strike(&race_id.trim().to_lowercase()).await? {
                    Struck::Time => "The time is off its board.",
                    Struck::Race => "The race no longer counts.",
                    Struck::Already => "The race had been struck already.",
                    Struck::NotFound => bail!("there is no race or time with the id {race_id:?}"),
                };
                Ok(done.to_owned())
            }
        }
    }
}

/// A slip in a database's name must not make an empty league.
async fn open_existing(store: &Store, database: &Database) -> anyhow::Result<()> {
    let cannot_use = || format!("cannot use {database}");
    ensure!(
        database.file().is_none_or(|file| file.is_file())
            && store.is_a_league().await.with_context(cannot_use)?,
        "there is no league in {database}: name it with --database"
    );
    store.open().await.map(drop).with_context(cannot_use)
}

async fn set_week(store: &Store, typed: &str, is_next: bool) -> anyhow::Result<String> {
    let hash = Track::built_in(typed).map(|track| track.hash()).or_else(|| tracks::hash_of(typed));
    let done = match hash {
        Some(hash) => store.set_week(hash, is_next).await?,
        None => WeekSet::UnknownTrack,
    };
    match done {
        WeekSet::Done(week) => {
            Ok(format!("{:?} is the track of the week from {}.", week.track_name, week.monday()))
        }
        WeekSet::HasTimes => {
            bail!("players have set times this week already: choose next week's track with --next")
        }
        WeekSet::UnknownTrack => bail!(
            "{typed:?} is neither a published track's hash nor one of {}",
            Track::built_in_names().collect::<Vec<_>>().join(", ")
        ),
    }
}

async fn player_called(store: &Store, name: &str) -> anyhow::Result<Player> {
    let wanted = Name::of(name);
    if let Some(player) = store.player_named(&wanted.text).await? {
        return Ok(player);
    }
    let mut players = store.players_called(&wanted).await?.into_iter();
    // One that merely looks like it is somebody else.
    let player = players.find(|it| caseless::default_caseless_match_str(&it.name, &wanted.text));
    player.with_context(|| format!("no player is called {name:?}"))
}

/// Gives the player's holder, and what to say.
async fn set_status(store: &Store, name: &str, status: Status) -> anyhow::Result<(i64, String)> {
    let player = player_called(store, name).await?;
    store.set_status(player.id, status).await?;
    Ok((player.holder_id, format!("{} is now {}.", player.name, status.word())))
}

async fn set_key(store: &Store, name: &str, typed: &str) -> anyhow::Result<String> {
    // Never quoted, as it may be the secret one.
    let key = typed.split_whitespace().collect::<String>().to_lowercase();
    ensure!(
        hex::decode(&key).is_ok_and(|bytes| bytes.len() == 32),
        "a public key is 64 hexadecimal digits. One that begins with `slipframe-key` is the \
         secret one, which a player should keep to themselves"
    );
    let player = player_called(store, name).await?;
    if let Some(holder) = store.player_with_key(&key).await?.filter(|it| it.id != player.id) {
        bail!("that is the key of {:?}, who must leave the league first", holder.name);
    }
    store.set_key(player.id, &key).await?;
    Ok(format!("{} now has that key, and the old one is no player.", player.name))
}
