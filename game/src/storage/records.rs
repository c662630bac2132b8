//! The best lap on each track, and the best time trial, which is kept as a replay.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Context;
use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use slipframe_netcode::{Outcome, RaceResult, Replay};
use slipframe_rules::{RaceFrameRules, Track};

use super::files::{FormatVersion, read_toml, write_atomically, write_toml};
use super::folders::Folders;
use crate::words;

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Book {
    version: FormatVersion,
    /// By the track's hash, so that an edited track starts afresh.
    tracks: BTreeMap<String, Best>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Best {
    name: String,
    lap_ms: Option<u32>,
    /// By the number of laps.
    time_trial_ms: BTreeMap<String, u32>,
}

#[derive(Resource)]
pub struct Records {
    folder: PathBuf,
    book: Book,
}

fn key(track: &Track) -> String {
    format!("{:016x}", track.hash())
}

fn can_set_records(result: &RaceResult<RaceFrameRules>) -> bool {
    result.verified
        && result.outcome != Outcome::Abandoned
        && result.replay.game().has_standard_tuning()
}

impl Records {
    pub fn new(folders: &Folders) -> Self {
        Self { folder: folders.data.clone(), book: Book::default() }
    }

    fn path(&self) -> PathBuf {
        self.folder.join("records.toml")
    }

    fn ghost_path(&self, rules: &RaceFrameRules) -> PathBuf {
        self.folder.join("ghosts").join(format!(
            "{}-{}.slip",
            key(rules.track()),
            rules.options().laps
        ))
    }

    pub fn read(&mut self) -> anyhow::Result<()> {
        let path = self.path();
        let kept = || {
            format!(
                "Could not read {}, so it is kept as it is and gets no new records",
                path.display()
            )
        };
        self.book = read_toml(&path).with_context(kept)?;
        Ok(())
    }

    pub fn best_lap_ms(&self, track: &Track) -> Option<u32> {
        self.book.tracks.get(&key(track))?.lap_ms
    }

    pub fn best_time_trial_ms(&self, track: &Track, laps: u8) -> Option<u32> {
        self.book.tracks.get(&key(track))?.time_trial_ms.get(&laps.to_string()).copied()
    }

    pub fn ghost(&self, rules: &RaceFrameRules) -> anyhow::Result<Option<Replay<RaceFrameRules>>> {
        let path = self.ghost_path(rules);
        let ghost = path.exists().then(|| Replay::load(&path)).transpose();
        ghost.with_context(|| format!("Could not open the ghost {}", path.display()))
    }

    fn entry(&mut self, track: &Track) -> &mut Best {
        let best = self.book.tracks.entry(key(track)).or_default();
        best.name = track.name().to_owned();
        best
    }

    /// Keeps a lap of the race if it is a record, and returns whether it is.
    pub fn enter_lap(
        &mut self,
        result: &RaceResult<RaceFrameRules>,
        lap_ms: u32,
    ) -> anyhow::Result<bool> {
        if !can_set_records(result) {
            return Ok(false);
        }
        // Another window may have set a record since this one looked.
        self.read()?;
        let track = result.replay.game().track();
        let is_record = self.best_lap_ms(track).is_none_or(|record_ms| lap_ms < record_ms);
        if is_record {
            self.entry(track).lap_ms = Some(lap_ms);
            write_toml(&self.path(), &self.book)?;
        }
        Ok(is_record)
    }

    /// Makes the run the new ghost if it is the fastest, and returns whether it is.
    pub fn enter_time_trial(
        &mut self,
        result: &RaceResult<RaceFrameRules>,
    ) -> anyhow::Result<bool> {
        let (Some(time_ms), true) = (result.state.car(0).finish_ms(), can_set_records(result))
        else {
            return Ok(false);
        };
        self.read()?;
        let rules = result.replay.game();
        let (track, laps) = (rules.track(), rules.options().laps);
        let to_beat =
            self.best_time_trial_ms(track, laps).filter(|_| self.ghost_path(rules).exists());
        let is_record = to_beat.is_none_or(|record_ms| time_ms < record_ms);
        if is_record {
            write_atomically(&self.ghost_path(rules), result.replay.bytes())?;
            self.entry(track).time_trial_ms.insert(laps.to_string(), time_ms);
            write_toml(&self.path(), &self.book)?;
            info!("new ghost: {}", words::time(time_ms));
        }
        Ok(is_record)
    }
}

#[cfg(test)]
mod tests {
    use slipframe_netcode::{LocalRace, Recording};
    use slipframe_rules::{Bot, BotLevel};

    use super::*;
    use crate::fixtures::rules_for;
    use crate::session::Summary;

    fn race(level: BotLevel) -> Summary {
        let rules = rules_for("oval", 1, false);
        let mut bots = [0, 1].map(|seat| Bot::new(&rules, seat, level, 1));
        let mut race = LocalRace::new(rules, default(), &Recording::Off);
        while !race.is_over() {
            race.advance(bots.each_mut().map(|bot| bot.drive(race.state())));
        }
        Summary::new(race.finish())
    }

    /// Enters the race as a window that has just been opened would.
    fn enter(folders: &Folders, summary: &mut Summary) -> anyhow::Result<Records> {
        let mut records = Records::new(folders);
        summary.enter_laps(&mut records, 0..1)?;
        summary.enter_time_trial(&mut records)?;
        Ok(records)
    }

    #[test]
    fn only_a_faster_run_replaces_the_record_and_the_ghost() {
        let folder = tempfile::tempdir().unwrap();
        let mut races = [BotLevel::Easy, BotLevel::Hard, BotLevel::Easy].map(race);
        let records = races
            .each_mut()
            .map(|summary| enter(&Folders::within(folder.path()), summary).unwrap());
        assert_eq!(races.each_ref().map(|summary| summary.good_news.len()), [2, 2, 0]);
        let fastest = &races[1].result;
        let rules = fastest.replay.game();
        assert_eq!(records[2].best_lap_ms(rules.track()), fastest.state.car(0).best_lap_ms());
        assert_eq!(records[2].ghost(rules).unwrap().unwrap().bytes(), fastest.replay.bytes());
    }

    #[test]
    fn an_unverified_race_sets_no_record() {
        let folder = tempfile::tempdir().unwrap();
        let mut summary = race(BotLevel::Hard);
        summary.result.verified = false;
        enter(&Folders::within(folder.path()), &mut summary).unwrap();
        assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 0);
    }

    #[test]
    fn a_broken_file_is_reported_and_kept() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("records.toml");
        std::fs::write(&path, "[tracks").unwrap();
        let error =
            enter(&Folders::within(folder.path()), &mut race(BotLevel::Hard)).err().unwrap();
        assert!(format!("{error:#}").contains("line 1"), "{error:#}");
        assert_eq!(std::fs::read_to_string(path).unwrap(), "[tracks");
    }
}
