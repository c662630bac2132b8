//! `progress.toml`: trophies, cups that are under way, and whether the lesson has been taken.

use std::collections::BTreeMap;
use std::path::PathBuf;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use slipframe_rules::{MAX_LAPS, RaceOptions};

use super::files::{check_version, parse_table, read_table, write_toml};
use super::folders::Folders;
use crate::language::Message;
use crate::series::{Cup, Round, Series};

const VERSION: u32 = 1;

/// Whom a cup is played against.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Rival {
    Easy,
    Medium,
    Hard,
    Split,
    Online,
}

impl Rival {
    pub fn name(self) -> String {
        match self {
            Self::Easy => tr!("rival-easy"),
            Self::Medium => tr!("rival-medium"),
            Self::Hard => tr!("rival-hard"),
            Self::Split => tr!("split-screen"),
            Self::Online => tr!("online"),
        }
    }
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Entry {
    won: bool,
    /// Of a cup that is not over.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    rounds: Vec<Round>,
    /// What those were raced with.
    options: Option<RaceOptions>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct File {
    version: u32,
    lesson_taken: bool,
    cups: BTreeMap<Cup, BTreeMap<Rival, Entry>>,
}

#[derive(Resource)]
pub struct Progress {
    path: PathBuf,
    file: File,
}

impl Progress {
    pub fn new(folders: &Folders) -> Self {
        Self { path: folders.data.join("progress.toml"), file: File::default() }
    }

    pub fn read(&mut self) -> Result<(), Message> {
        let read = || {
            let table = read_table(&self.path)?;
            check_version(&table, VERSION)?;
            let file: File = parse_table(table)?;
            for Entry { rounds, options, .. } in file.cups.values().flat_map(BTreeMap::values) {
                if rounds.len() >= Cup::RACES {
                    return Err(message!("progress-too-many-rounds"));
                } else if options.is_some_and(|it| !(1..=MAX_LAPS).contains(&it.laps)) {
                    return Err(message!("progress-bad-laps", most = MAX_LAPS));
                } else if rounds.iter().any(|round| round.winner >= Some(2)) {
                    return Err(message!("progress-bad-winner"));
                }
            }
            Ok(file)
        };
        self.file =
            read().map_err(|cause| message!("progress-not-read", path = self.path, cause))?;
        Ok(())
    }

    /// Reads first, since another window may have saved something.
    fn change(&mut self, change: impl FnOnce(&mut File)) -> Result<(), Message> {
        self.read()?;
        change(&mut self.file);
        self.file.version = VERSION;
        write_toml(&self.path, &self.file)
    }

    pub fn has_taken_lesson(&self) -> bool {
        self.file.lesson_taken
    }

    pub fn note_lesson(&mut self) -> Result<(), Message> {
        self.change(|file| file.lesson_taken = true)
    }

    pub fn beaten(&self, cup: Cup) -> Vec<Rival> {
        let entries = self.file.cups.get(&cup).into_iter().flatten();
        entries.filter(|(_, entry)| entry.won).map(|(rival, _)| *rival).collect()
    }

    pub fn rounds(&self, cup: Cup, rival: Rival) -> &[Round] {
        let entry = self.file.cups.get(&cup).and_then(|rivals| rivals.get(&rival));
        entry.map_or(&[], |entry| &entry.rounds)
    }

    pub fn options(&self, cup: Cup, rival: Rival) -> Option<RaceOptions> {
        self.file.cups.get(&cup)?.get(&rival)?.options
    }

    /// Saves a cup as it stands. Its trophy is kept if one of `own_seats` has won it.
    pub fn note_cup(
        &mut self,
        series: &Series,
        options: RaceOptions,
        rival: Rival,
        own_seats: std::ops::Range<usize>,
    ) -> Result<(), Message> {
        let Some(cup) = series.plan.cup() else { return Ok(()) };
        self.change(|file| {
            let entry = file.cups.entry(cup).or_default().entry(rival).or_default();
            entry.won |= series.champion().is_some_and(|seat| own_seats.contains(&seat));
            // The next online rival may be someone else.
            let goes_on = !series.is_over() && rival != Rival::Online;
            entry.rounds = if goes_on { series.rounds.clone() } else { Vec::new() };
            entry.options = goes_on.then_some(options);
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_broken_file_is_reported_and_kept() {
        for (text, cause) in [
            ("version = 2\nnew = 1", "not 2"),
            (
                "cups.coast.hard.options = { laps = 0, weapons = true, swap_grid = false }",
                "1 to 99",
            ),
            ("[cups.moon.hard]\nwon = true", "moon"),
            ("[[cups.coast.hard.rounds]]\ntrack = 'Knot'\nwinner = 2\nmargin_ms = 1", "0 or 1"),
        ] {
            let folder = tempfile::tempdir().unwrap();
            let mut progress = Progress::new(&Folders::within(folder.path()));
            std::fs::write(&progress.path, text).unwrap();
            let error = format!("{:#}", progress.note_lesson().unwrap_err());
            assert!(error.contains(cause), "{error}");
            assert_eq!(std::fs::read_to_string(&progress.path).unwrap(), text);
        }
    }
}
