//! Where the player's files are.

use std::path::{Path, PathBuf};

use anyhow::Context;
use bevy::prelude::*;
use slipframe_netcode::league::PlayerKey;

#[derive(Resource, Clone)]
pub struct Folders {
    pub config: PathBuf,
    pub data: PathBuf,
}

impl Folders {
    pub fn of_user() -> anyhow::Result<Self> {
        let folders = directories::ProjectDirs::from("", "", "slipframe")
            .context("there is no home folder to keep settings and replays in; set HOME")?;
        Ok(Self { config: folders.config_dir().to_owned(), data: folders.data_dir().to_owned() })
    }

    pub fn within(folder: &Path) -> Self {
        Self { config: folder.to_owned(), data: folder.to_owned() }
    }

    pub fn key(&self) -> PathBuf {
        self.config.join(PlayerKey::FILE_NAME)
    }

    pub fn settings(&self) -> PathBuf {
        self.config.join("settings.toml")
    }

    pub fn replays(&self) -> PathBuf {
        self.data.join("replays")
    }

    pub fn tracks(&self) -> PathBuf {
        self.data.join("tracks")
    }
}
