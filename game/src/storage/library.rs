//! The tracks and replays that the player has.

use std::path::{Path, PathBuf};

use slipframe_netcode::racing;
use slipframe_rules::{Scale, Track};
use slipframe_tracks::design::{self, Draft};
use slipframe_tracks::{code, import};

use super::files::write_atomically;
use super::folders::Folders;

/// The built-in tracks, then the player's own. Each file that cannot be read gives a message.
pub fn tracks(folders: &Folders) -> (Vec<Track>, Vec<String>) {
    let mut tracks: Vec<_> = Track::built_in_names().filter_map(Track::built_in).collect();
    let mut problems = Vec::new();
    for path in track_files(folders) {
        match racing::load_track(&path.to_string_lossy(), Scale::default()) {
            Ok(track) if tracks.iter().any(|known| known.hash() == track.hash()) => {}
            Ok(track) => tracks.push(track),
            Err(error) => problems.push(format!("A track was left out. {error}")),
        }
    }
    (tracks, problems)
}

pub fn track_files(folders: &Folders) -> Vec<PathBuf> {
    files(&folders.tracks(), import::EXTENSIONS)
}

/// Adds a track, with its hash as it is. Gives false if the player has it already.
pub fn keep(folders: &Folders, track: &Track, draft: Option<&Draft>) -> anyhow::Result<bool> {
    if tracks(folders).0.iter().any(|known| known.hash() == track.hash()) {
        return Ok(false);
    }
    let named = |draft: &Draft| Draft { name: Some(track.name().to_owned()), ..draft.clone() };
    let (extension, text) = match draft {
        Some(draft) => ("toml", design::to_toml(&named(draft))),
        None => ("track", code::of_track(track) + "\n"),
    };
    write_atomically(&free_path(folders, track.name(), extension), text.as_bytes())?;
    Ok(true)
}

/// A new file among the player's tracks. The name may be a stranger's, so only its words are used.
pub fn free_path(folders: &Folders, name: &str, extension: &str) -> PathBuf {
    let words: Vec<_> =
        name.split(|it: char| !it.is_alphanumeric()).filter(|it| !it.is_empty()).collect();
    let mut stem = words.join("-").to_lowercase();
    let on_windows = stem.trim_end_matches(char::is_numeric);
    if ["", "con", "prn", "aux", "nul", "com", "lpt"].contains(&on_windows) {
        stem.insert_str(0, if stem.is_empty() { "track" } else { "track-" });
    }
    let stems = std::iter::once(stem.clone()).chain((2..).map(|number| format!("{stem}-{number}")));
    let mut paths = stems.map(|stem| folders.tracks().join(format!("{stem}.{extension}")));
    paths.find(|path| !path.exists()).expect("numbers never run out")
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_kept_track_has_its_hash_and_a_harmless_name_and_replaces_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let folders = Folders::within(folder.path());
        let names =
            [("../../A b", "a-b"), ("a:b", "a-b-2"), ("COM1", "track-com1"), ("?", "track")];
        for (side, (name, stem)) in (90..).zip(names) {
            let text =
                format!("name = '{name}'\npoints = [[0, 0], [{side}, 0], [90, 90], [0, 90]]");
            let track = Track::from_toml("", &text, Scale::default()).unwrap();
            assert_eq!([(); 2].map(|()| keep(&folders, &track, None).unwrap()), [true, false]);
            let path = folders.tracks().join(format!("{stem}.track"));
            let kept = racing::load_track(path.to_str().unwrap(), Scale::default()).unwrap();
            assert_eq!((kept.hash(), kept.name()), (track.hash(), name));
        }
    }
}
