//! The tracks and replays that the player has.

use std::path::{Path, PathBuf};

use slipframe_netcode::racing;
use slipframe_rules::{Scale, Track};

use super::folders::Folders;

/// The built-in tracks, then the player's own. Each file that cannot be read gives a message.
pub fn tracks(folders: &Folders) -> (Vec<Track>, Vec<String>) {
    let mut tracks: Vec<_> = Track::built_in_names().filter_map(Track::built_in).collect();
    let mut problems = Vec::new();
    for path in files(&folders.tracks(), &["toml", "csv"]) {
        match racing::load_track(&path.to_string_lossy(), Scale::default()) {
            Ok(track) if tracks.iter().any(|known| known.hash() == track.hash()) => {}
            Ok(track) => tracks.push(track),
            Err(error) => problems.push(format!("A track was left out. {error}")),
        }
    }
    (tracks, problems)
}

/// Newest first.
pub fn replays(folders: &Folders) -> Vec<PathBuf> {
    let mut paths = files(&folders.replays(), &["slip"]);
    paths.sort_by_cached_key(|path| path.metadata().and_then(|file| file.modified()).ok());
    paths.reverse();
    paths
}

fn files(folder: &Path, extensions: &[&str]) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let wanted = |path: &PathBuf| {
        let extension = path.extension().unwrap_or_default();
        path.is_file() && extensions.iter().any(|wanted| extension.eq_ignore_ascii_case(wanted))
    };
    let mut paths: Vec<_> = entries.map(|entry| entry.path()).filter(wanted).collect();
    paths.sort();
    paths
}
