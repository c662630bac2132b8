//! The best lap on each track, and the best time trial, which is kept as a replay.

use std::path::PathBuf;

use anyhow::Context;
use bevy::prelude::*;
use slipframe_netcode::{Outcome, RaceResult, Replay};
use slipframe_rules::{RaceFrameRules, Track};

use super::files::write_atomically;
use super::folders::Folders;
use super::physics::Physics;
use super::records_file::{self, Times, TimesByTrack};
use crate::words;

/// Each question is about a race, and is answered from the times that can be compared with it.
#[derive(Resource)]
pub struct Records {
    folder: PathBuf,
    tracks: TimesByTrack,
}

fn key(track: &Track) -> String {
    format!("{:016x}", track.hash())
}

fn is_comparable(physics: Physics, rules: &RaceFrameRules) -> bool {
    physics.class() == Physics::of(rules).class()
}

fn can_set_records(result: &RaceResult<RaceFrameRules>) -> bool {
    result.verified
        && result.outcome != Outcome::Abandoned
        && result.replay.game().has_standard_tuning()
}

impl Records {
    pub fn new(folders: &Folders) -> Self {
        Self { folder: folders.data.clone(), tracks: default() }
    }

    fn path(&self) -> PathBuf {
        self.folder.join("records.toml")
    }

    fn ghost_path(&self, rules: &RaceFrameRules) -> PathBuf {
        let (track, laps) = (key(rules.track()), rules.options().laps);
        let class = Physics::of(rules).class();
        self.folder.join("ghosts").join(format!("{track}-{laps}{class}.slip"))
    }

    pub fn read(&mut self) -> anyhow::Result<()> {
        let path = self.path();
        let kept = || {
            format!(
                "Could not read {}, so it is kept as it is and gets no new records",
                path.display()
            )
        };
        self.tracks = records_file::read(&path).with_context(kept)?;
        Ok(())
    }

    fn comparable(&self, rules: &RaceFrameRules) -> impl Iterator<Item = &Times> {
        let all = self.tracks.get(&key(rules.track())).into_iter().flatten();
        all.filter(|times| is_comparable(times.physics(), rules))
    }

    pub fn best_lap_ms(&self, rules: &RaceFrameRules) -> Option<u32> {
        self.comparable(rules).filter_map(|times| times.lap_ms).min()
    }

    pub fn best_time_trial_ms(&self, rules: &RaceFrameRules) -> Option<u32> {
        let laps = rules.options().laps.to_string();
        self.comparable(rules).filter_map(|times| times.time_trial_ms.get(&laps)).min().copied()
    }

    pub fn ghost(&self, rules: &RaceFrameRules) -> anyhow::Result<Option<Replay<RaceFrameRules>>> {
        let path = self.ghost_path(rules);
        let ghost = path.exists().then(|| Replay::load(&path)).transpose();
        ghost.with_context(|| format!("Could not open the ghost {}", path.display()))
    }

    /// The times set under exactly these rules and this tuning.
    fn entry(&mut self, rules: &RaceFrameRules) -> &mut Times {
        let (all, physics) =
            (self.tracks.entry(key(rules.track())).or_default(), Physics::of(rules));
        let index = all.iter().position(|times| times.physics() == physics).unwrap_or_else(|| {
            all.push(Times::new(physics));
            all.len() - 1
        });
        all[index].name = rules.track().name().to_owned();
        &mut all[index]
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
        let rules = result.replay.game();
        let is_record = self.best_lap_ms(rules).is_none_or(|record_ms| lap_ms < record_ms);
        if is_record {
            self.entry(rules).lap_ms = Some(lap_ms);
            records_file::write(&self.path(), &self.tracks)?;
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
        let listed_ms = self.best_time_trial_ms(rules);
        // The ghost knows its own time, in case the file of records has gone.
        let to_beat = match self.ghost(rules) {
            Ok(ghost) => {
                ghost.and_then(|ghost| ghost.states().last()?.car(0).finish_ms().or(listed_ms))
            }
            Err(error) => Some(listed_ms.ok_or(error)?),
        };
        let is_record = to_beat.is_none_or(|record_ms| time_ms < record_ms);
        if is_record {
            write_atomically(&self.ghost_path(rules), result.replay.bytes())?;
            info!("new ghost: {}", words::time(time_ms));
        }
        let best_ms = to_beat.unwrap_or(time_ms).min(time_ms);
        if listed_ms != Some(best_ms) {
            // A faster time whose ghost was deleted must not outrank this one.
            let laps = rules.options().laps.to_string();
            for times in self.tracks.entry(key(rules.track())).or_default() {
                if is_comparable(times.physics(), rules) {
                    times.time_trial_ms.remove(&laps);
                }
            }
            self.entry(rules).time_trial_ms.insert(laps, best_ms);
            records_file::write(&self.path(), &self.tracks)?;
        }
        Ok(is_record)
    }
}

#[cfg(test)]
mod tests {
    use slipframe_rules::{BotLevel, Tuning};

    use super::*;
    use crate::fixtures::{bot_result, rules_for};
    use crate::session::Summary;

    fn race(level: BotLevel) -> Summary {
        Summary::new(bot_result(&rules_for("oval", 1, false), level))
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
        assert_eq!(records[2].best_lap_ms(rules), fastest.state.car(0).best_lap_ms());
        assert_eq!(records[2].ghost(rules).unwrap().unwrap().bytes(), fastest.replay.bytes());
    }

    #[test]
    fn a_slower_run_leaves_the_ghost_alone_when_the_records_have_gone() {
        let folder = tempfile::tempdir().unwrap();
        let (folders, mut fast) = (Folders::within(folder.path()), race(BotLevel::Hard));
        std::fs::remove_file(enter(&folders, &mut fast).unwrap().path()).unwrap();
        let records = enter(&folders, &mut race(BotLevel::Easy)).unwrap();
        let ghost = records.ghost(fast.result.replay.game()).unwrap().unwrap();
        assert_eq!(ghost.bytes(), fast.result.replay.bytes());
        let best_ms = fast.result.state.car(0).finish_ms();
        assert_eq!(records.best_time_trial_ms(ghost.game()), best_ms);

        let cut_short = &ghost.bytes()[..ghost.bytes().len() - 300];
        std::fs::write(records.ghost_path(ghost.game()), cut_short).unwrap();
        let records = enter(&folders, &mut race(BotLevel::Easy)).unwrap();
        assert_eq!(records.best_time_trial_ms(ghost.game()), best_ms);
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
    fn times_and_ghosts_of_other_rules_or_tuning_are_neither_shown_nor_lost() {
        let mut summary = race(BotLevel::Hard);
        let rules = summary.result.replay.game().clone();
        let (ours, track) = (Physics::of(&rules), key(rules.track()));
        let others = [
            Physics { rules_version: u16::MAX, ..ours },
            Physics { tuning_hash: !ours.tuning_hash, ..ours },
        ];
        let folder = tempfile::tempdir().unwrap();
        let (folders, path) = (Folders::within(folder.path()), folder.path().join("records.toml"));
        let ghost =
            |of: Physics| folder.path().join(format!("ghosts/{track}-1{}.slip", of.class()));
        let mut text = "version = 2\n".to_owned();
        for other in others {
            text += &format!(
                "[[tracks.{track}]]\nRules = {}\ntuning = '{:016X}'\nlap_ms = 5\ntime_trial_ms.1 = 6\n",
                other.rules_version, other.tuning_hash
            );
            write_atomically(&ghost(other), b"theirs").unwrap();
        }
        std::fs::write(&path, text).unwrap();

        let mut records = Records::new(&folders);
        records.read().unwrap();
        assert_eq!((records.best_lap_ms(&rules), records.best_time_trial_ms(&rules)), (None, None));
        assert!(records.ghost(&rules).unwrap().is_none());

        let records = enter(&folders, &mut summary).unwrap();
        let car = summary.result.state.car(0);
        assert_eq!(records.best_lap_ms(&rules), car.best_lap_ms());
        assert_eq!(records.best_time_trial_ms(&rules), car.finish_ms());
        let stored: Vec<_> = (records_file::read(&path).unwrap()[&track].iter())
            .map(|times| (times.physics(), times.lap_ms, times.time_trial_ms.get("1").copied()))
            .collect();
        assert_eq!(stored[..2], others.map(|other| (other, Some(5), Some(6))));
        assert_eq!(stored[2..], [(ours, car.best_lap_ms(), car.finish_ms())]);
        assert_eq!(others.map(|other| std::fs::read(ghost(other)).unwrap()), [b"theirs"; 2]);
    }

    #[test]
    fn a_race_with_another_tuning_has_neither_our_record_nor_our_ghost() {
        let golden = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/golden/v1-other-tuning.slip");
        let other = Replay::<RaceFrameRules>::load(golden.as_ref()).unwrap().game().clone();
        let standard =
            RaceFrameRules::new(other.track().clone(), Tuning::standard(), other.options());
        let (standard, folder) = (standard.unwrap(), tempfile::tempdir().unwrap());
        let mut summary = Summary::new(bot_result(&standard, BotLevel::Hard));
        let records = enter(&Folders::within(folder.path()), &mut summary).unwrap();
        let has = |rules| {
            let times = [records.best_lap_ms(rules), records.best_time_trial_ms(rules)];
            (times.map(|ms| ms.is_some()), records.ghost(rules).unwrap().is_some())
        };
        assert_eq!([has(&standard), has(&other)], [([true; 2], true), ([false; 2], false)]);
    }

    #[test]
    fn a_broken_file_is_reported_and_kept() {
        let mut summary = race(BotLevel::Hard);
        for (text, cause) in [
            ("[tracks", "line 1"),
            ("version = 3", "not 3"),
            ("version = '2'", "version"),
            ("version = 2\n[[tracks.a]]\ntuning = '0'", "rules"),
            ("version = 2\n[[tracks.a]]\nrules = 1\ntuning = 'soft'", "soft"),
        ] {
            let folder = tempfile::tempdir().unwrap();
            let path = folder.path().join("records.toml");
            std::fs::write(&path, text).unwrap();
            let error = enter(&Folders::within(folder.path()), &mut summary).err().unwrap();
            assert!(format!("{error:#}").contains(cause), "{error:#}");
            assert_eq!(std::fs::read_to_string(path).unwrap(), text);
        }
    }
}
