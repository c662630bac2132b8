//! The tracks and replays that the player has.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use bevy::prelude::Resource;
use slipframe_rules::{Scale, Track, TrackError};
use slipframe_tracks::design::{self, Draft};
use slipframe_tracks::{ReadError, code, import, read_bytes, remark_on_name};

use super::files::write_atomically;
use super::folders::Folders;
use crate::language::Message;
use crate::words;

/// Imports each of the player's track files once, and again only when it has changed.
#[derive(Resource, Clone)]
pub struct TrackLibrary {
    folders: Folders,
    imported: Arc<Mutex<HashMap<PathBuf, Imported>>>,
}

struct Imported {
    /// The file's time of change and its length.
    stamp: Option<(SystemTime, u64)>,
    track: Result<Track, TrackError>,
}

impl Imported {
    fn of(path: &Path, earlier: Option<Self>) -> Result<Self, ReadError> {
        let stamp = path.metadata().and_then(|file| Ok((file.modified()?, file.len()))).ok();
        if let Some(earlier) = earlier.filter(|it| stamp.is_some() && it.stamp == stamp) {
            return Ok(earlier);
        }
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let bytes = read_bytes(path, import::MAX_FILE_BYTES)?;
        Ok(Self { stamp, track: import::read(&name, &bytes, Scale::default()).map(|it| it.track) })
    }
}

impl TrackLibrary {
    pub fn new(folders: &Folders) -> Self {
        Self { folders: folders.clone(), imported: Arc::default() }
    }

    /// So that the first screen to list the tracks finds them ready.
    pub fn import_in_background(&self) {
        let library = self.clone();
        std::thread::spawn(move || library.tracks());
    }

    /// The built-in tracks, then the player's own. Each file with a fault gives a message.
    pub fn tracks(&self) -> (Vec<Track>, Vec<Message>) {
        let mut tracks: Vec<_> = Track::built_in_names().filter_map(Track::built_in).collect();
        let mut problems = Vec::new();
        let left_out = |cause: Message| message!("tracks-left-out", cause);
        let mut imported = self.imported.lock().expect("an import does not panic");
        let mut earlier = std::mem::take(&mut *imported);
        for path in track_files(&self.folders) {
            let file = Imported::of(&path, earlier.remove(&path));
            match file.as_ref().map(|file| &file.track) {
                Ok(Ok(track)) if tracks.iter().any(|known| known.hash() == track.hash()) => {}
                Ok(Ok(track)) => {
                    problems.extend(remark_on_name(track.name()));
                    tracks.push(track.clone());
                }
                Ok(Err(error)) => {
                    problems.push(left_out(words::about(path.display(), error.message())));
                }
                Err(error) => problems.push(left_out(error.message())),
            }
            imported.extend(file.map(|file| (path, file)));
        }
        (tracks, problems)
    }

    /// By the last listing, since this is asked on every frame.
    pub fn is_known_to_have(&self, track: &Track) -> bool {
        let is_it = |file: &Imported| file.track.as_ref().is_ok_and(|it| it.hash() == track.hash());
        track.built_in_name().is_some()
            || self.imported.try_lock().is_ok_and(|files| files.values().any(is_it))
    }

    /// Adds a track, with its hash as it is. Gives false if the player has it already.
    pub fn keep(&self, track: &Track, draft: Option<&Draft>) -> Result<bool, Message> {
        if self.tracks().0.iter().any(|known| known.hash() == track.hash()) {
            return Ok(false);
        }
        let named = |draft: &Draft| Draft { name: Some(track.name().to_owned()), ..draft.clone() };
        let (extension, text) = match draft {
            Some(draft) => ("toml", design::to_toml(&named(draft))),
            None => ("track", code::of_track(track) + "\n"),
        };
        write_atomically(&free_path(&self.folders, track.name(), extension), text.as_bytes())?;
        self.tracks();
        Ok(true)
    }
}

pub fn track_files(folders: &Folders) -> Vec<PathBuf> {
    files(&folders.tracks(), import::EXTENSIONS)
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
    use slipframe_netcode::racing;

    use super::*;

    #[test]
    fn a_file_is_imported_again_only_when_it_has_changed() {
        let folder = tempfile::tempdir().unwrap();
        let folders = Folders::within(folder.path());
        let (library, path) = (TrackLibrary::new(&folders), folders.tracks().join("mine.toml"));
        let write = |side: u32| {
            let text = format!("points = [[0, 0], [{side}, 0], [90, 90], [0, 90]]");
            write_atomically(&path, text.as_bytes()).unwrap();
        };
        let own = || library.tracks().0.get(Track::built_in_names().count()).cloned();
        write(90);
        let [first, again] = [(); 2].map(|()| own().unwrap());
        assert!(std::ptr::eq(first.gates(), again.gates()));
        write(120);
        assert!(own().unwrap().length_mm() > first.length_mm());
        std::fs::remove_file(&path).unwrap();
        assert!(own().is_none());
    }

    #[test]
    fn a_kept_track_has_its_hash_and_a_harmless_name_and_replaces_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let folders = Folders::within(folder.path());
        let library = TrackLibrary::new(&folders);
        let names =
            [("../../A b", "a-b"), ("a:b", "a-b-2"), ("COM1", "track-com1"), ("?", "track")];
        for (side, (name, stem)) in (90..).zip(names) {
            let text =
                format!("name = '{name}'\npoints = [[0, 0], [{side}, 0], [90, 90], [0, 90]]");
            let track = Track::from_toml("", &text, Scale::default()).unwrap();
            assert_eq!([(); 2].map(|()| library.keep(&track, None).unwrap()), [true, false]);
            let path = folders.tracks().join(format!("{stem}.track"));
            let kept = racing::load_track(path.to_str().unwrap(), Scale::default()).unwrap();
            assert_eq!((kept.hash(), kept.name()), (track.hash(), name));
        }
    }
}
