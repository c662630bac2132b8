//! The choice of where replays go.

use std::path::PathBuf;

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
    /// Slipframe's own folder for replays among the user's data, if the user has a home folder.
    /// Another game should choose its own.
    pub fn default_folder() -> Option<PathBuf> {
        let folders = directories::ProjectDirs::from("", "", "slipframe")?;
        Some(folders.data_dir().join("replays"))
    }

    /// For one match of several: only the first may overwrite.
    pub(super) fn take_turn(&mut self) -> Self {
        let turn = self.clone();
        if let Self::File { overwrite, .. } = self {
            *overwrite = false;
        }
        turn
    }
}
