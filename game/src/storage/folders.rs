//! Where the player's files are.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use anyhow::Context;
use bevy::prelude::*;
use slipframe_netcode::league::{KnownLeagues, PlayerKey};
use slipframe_rollback::PlayerToken;

#[derive(Resource, Clone)]
pub struct Folders {
    pub config: PathBuf,
    pub data: PathBuf,
    token: Arc<OnceLock<PlayerToken>>,
}

impl Folders {
    pub fn of_user() -> anyhow::Result<Self> {
        let folders = directories::ProjectDirs::from("", "", "slipframe")
            .context("there is no home folder to keep settings and replays in; set HOME")?;
        Ok(Self::new(folders.config_dir(), folders.data_dir()))
    }

    pub fn within(folder: &Path) -> Self {
        Self::new(folder, folder)
    }

    pub fn new(config: &Path, data: &Path) -> Self {
        Self { config: config.to_owned(), data: data.to_owned(), token: Arc::default() }
    }

    /// By which a host knows this window again. It is held from the first online race until the
    /// window closes, so that no other window takes it between two visits to a room.
    pub fn token(&self) -> PlayerToken {
        self.token.get_or_init(|| PlayerToken::kept_in(&self.data.join("tokens"))).clone()
    }

    pub fn key(&self) -> PathBuf {
        self.config.join(PlayerKey::FILE_NAME)
    }

    pub fn known_leagues(&self) -> KnownLeagues {
        KnownLeagues::beside(&self.key())
    }

    pub fn settings(&self) -> PathBuf {
        self.config.join("settings.toml")
    }

    pub fn replays(&self) -> PathBuf {
        self.data.join("replays")
    }

    /// Of online races in progress, for rejoining one after a crash.
    pub fn journals(&self) -> PathBuf {
        self.data.join("journals")
    }

    pub fn log(&self) -> PathBuf {
        self.data.join("slipframe.log")
    }

    pub fn tracks(&self) -> PathBuf {
        self.data.join("tracks")
    }
}
