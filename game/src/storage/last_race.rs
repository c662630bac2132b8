//! The track and the options that the player chose last.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use slipframe_rules::{RaceFrameRules, RaceMode, RaceOptions, Track, Tuning};

use super::files::{parse_table, read_table, write_toml};
use super::folders::Folders;
use super::library::TrackLibrary;
use crate::language::Message;

#[derive(Serialize, Deserialize)]
struct LastRace {
    /// Finds the track again after an edit has changed its hash.
    track: String,
    #[serde(default)]
    hash: String,
    laps: u8,
    weapons: bool,
    #[serde(default)]
    mode: RaceMode,
}

fn hash_of(track: &Track) -> String {
    format!("{:016x}", track.hash())
}

fn path(folders: &Folders) -> PathBuf {
    folders.data.join("last-race.toml")
}

/// `None` at the first launch, or if the track has gone.
pub fn read(folders: &Folders, library: &TrackLibrary) -> Result<Option<RaceFrameRules>, Message> {
    let path = path(folders);
    let read = || {
        let table = read_table(&path)?;
        if table.is_empty() {
            return Ok::<_, Message>(None);
        }
        let LastRace { track, hash, laps, weapons, mode } = parse_table(table)?;
        let is_same = |known: &Track| hash_of(known) == hash;
        let built_in = Track::built_in_names().filter_map(Track::built_in).find(is_same);
        let track = built_in.or_else(|| {
            let known = library.tracks().0.into_iter();
            known.filter(|known| is_same(known) || known.name() == track).max_by_key(is_same)
        });
        let options = RaceOptions { laps, weapons, mode, ..RaceOptions::default() };
        Ok(track
            .map(|track| RaceFrameRules::new(track, Tuning::standard(), options))
            .transpose()?)
    };
    read().map_err(|cause| message!("file-not-read", path, cause))
}

pub fn write(folders: &Folders, rules: &RaceFrameRules) -> Result<(), Message> {
    let RaceOptions { laps, weapons, mode, .. } = rules.options();
    let (track, hash) = (rules.track().name().to_owned(), hash_of(rules.track()));
    write_toml(&path(folders), &LastRace { track, hash, laps, weapons, mode })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_choice_comes_back_unless_its_track_has_gone() {
        let folder = tempfile::tempdir().unwrap();
        let folders = Folders::within(folder.path());
        let options =
            RaceOptions { laps: 7, weapons: true, mode: RaceMode::CatchUp, swap_grid: false };
        let track = Track::built_in("harbour").unwrap();
        let chosen = RaceFrameRules::new(track, Tuning::standard(), options).unwrap();
        let library = TrackLibrary::new(&folders);
        assert!(read(&folders, &library).unwrap().is_none());
        write(&folders, &chosen).unwrap();
        let rules = read(&folders, &library).unwrap().unwrap();
        assert_eq!(
            (rules.track().hash(), rules.options()),
            (chosen.track().hash(), chosen.options())
        );

        std::fs::write(path(&folders), "track = 'Gone'\nlaps = 1\nweapons = false").unwrap();
        assert!(read(&folders, &library).unwrap().is_none());
        std::fs::write(path(&folders), "track = 'Oval'\nlaps = 0\nweapons = false").unwrap();
        assert!(format!("{:#}", read(&folders, &library).err().unwrap()).contains("lap"));
    }
}
