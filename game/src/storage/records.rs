//! The best lap on each track, and the best time trial, which is kept as a replay.

use std::path::PathBuf;

use bevy::prelude::*;
use slipframe_rollback::{MatchResult, Replay};
use slipframe_rules::{CarModel, RaceFrameRules, Track};

use super::files::write_atomically;
use super::folders::Folders;
use super::physics::Physics;
use super::records_file::{self, Times, TimesByTrack};
use crate::language::Message;
use crate::words;

/// Each question is about a race, and is answered from the times that can be compared with it.
#[derive(Resource, Clone)]
pub struct Records {
    folder: PathBuf,
    tracks: TimesByTrack,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Record {
    pub ms: u32,
    pub car: CarModel,
}

fn key(track: &Track) -> String {
    format!("{:016x}", track.hash())
}

fn is_comparable(physics: Physics, rules: &RaceFrameRules) -> bool {
    physics.class() == Physics::of(rules).class()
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

    pub fn read(&mut self) -> Result<(), Message> {
        let path = self.path();
        self.tracks =
            records_file::read(&path).map_err(|cause| message!("records-not-read", path, cause))?;
        Ok(())
    }

    fn comparable(&self, rules: &RaceFrameRules) -> impl Iterator<Item = &Times> {
        let all = self.tracks.get(&key(rules.track())).into_iter().flatten();
        all.filter(|times| is_comparable(times.physics(), rules))
    }

    fn best(&self, rules: &RaceFrameRules, time: impl Fn(&Times) -> Option<u32>) -> Option<Record> {
        let record = |times: &Times| Some(Record { ms: time(times)?, car: times.car });
        self.comparable(rules).filter_map(record).min_by_key(|record| record.ms)
    }

    pub fn is_empty(&self) -> bool {
        self.tracks.is_empty()
    }

    pub fn best_lap(&self, rules: &RaceFrameRules) -> Option<Record> {
        self.best(rules, |times| times.lap_ms)
    }

    pub fn best_time_trial(&self, rules: &RaceFrameRules) -> Option<Record> {
        let laps = rules.options().laps.to_string();
        self.best(rules, |times| times.time_trial_ms.get(&laps).copied())
    }

    /// A one-lap time trial from before there were medals counts too.
    pub fn best_first_lap(&self, rules: &RaceFrameRules) -> Option<Record> {
        self.best(rules, |times| {
            times.time_trial_ms.get("1").copied().into_iter().chain(times.first_lap_ms).min()
        })
    }

    pub fn ghost(&self, rules: &RaceFrameRules) -> Result<Option<Replay<RaceFrameRules>>, Message> {
        let path = self.ghost_path(rules);
        let ghost = path.exists().then(|| Replay::load(&path)).transpose();
        ghost.map_err(|cause| message!("ghost-not-opened", path, cause))
    }

    /// The times set under exactly these rules and this tuning, in the car that is in `seat`.
    fn entry(&mut self, rules: &RaceFrameRules, seat: usize) -> &mut Times {
        let all = self.tracks.entry(key(rules.track())).or_default();
        let (physics, car) = (Physics::of(rules), rules.cars()[seat].model);
        let is_it = |times: &Times| (times.physics(), times.car) == (physics, car);
        let index = all.iter().position(is_it).unwrap_or_else(|| {
            all.push(Times::new(physics, car));
            all.len() - 1
        });
        all[index].name = rules.track().name().to_owned();
        &mut all[index]
    }

    /// Enters all that one race has set, with one read of the file and at most one write.
    pub fn update<T>(
        &mut self,
        enter: impl FnOnce(&mut RecordsUpdate) -> Result<T, Message>,
    ) -> Result<T, Message> {
        // Another window may have set a record since this one looked.
        self.read()?;
        let mut update = RecordsUpdate { records: self, is_changed: false };
        // A ghost that cannot be saved does not cost the lap its record.
        let entered = enter(&mut update);
        if update.is_changed {
            records_file::write(&self.path(), &self.tracks)?;
        }
        entered
    }
}

/// The records during [`Records::update`]. The caller vouches for the times that it enters.
pub struct RecordsUpdate<'a> {
    records: &'a mut Records,
    is_changed: bool,
}

impl RecordsUpdate<'_> {
    pub fn records(&self) -> &Records {
        self.records
    }

    fn entry(&mut self, rules: &RaceFrameRules, seat: usize) -> &mut Times {
        self.is_changed = true;
        self.records.entry(rules, seat)
    }

    /// Keeps a lap if it is a record, and returns whether it is.
    pub fn enter_lap(&mut self, rules: &RaceFrameRules, seat: usize, lap_ms: u32) -> bool {
        let is_record = rules.sets_records()
            && self.records.best_lap(rules).is_none_or(|record| lap_ms < record.ms);
        if is_record {
            self.entry(rules, seat).lap_ms = Some(lap_ms);
        }
        is_record
    }

    /// Keeps the first lap of a time trial if it is the best.
    pub fn enter_first_lap(&mut self, rules: &RaceFrameRules, lap_ms: u32) {
        if rules.sets_records()
            && self.records.best_first_lap(rules).is_none_or(|best| lap_ms < best.ms)
        {
            self.entry(rules, 0).first_lap_ms = Some(lap_ms);
        }
    }

    /// Makes the run the new ghost if it is the fastest, and returns whether it is.
    pub fn enter_time_trial(
        &mut self,
        result: &MatchResult<RaceFrameRules>,
    ) -> Result<bool, Message> {
        let rules = result.replay.game();
        let Some(time_ms) = result.state.car(0).finish_ms().filter(|_| rules.sets_records()) else {
            return Ok(false);
        };
        let listed_ms = self.records.best_time_trial(rules).map(|record| record.ms);
        let ghost =
            self.records.ghost(rules).or_else(|error| listed_ms.map(|_| None).ok_or(error))?;
        // Either file may have gone, so the faster of the two is the record.
        let ghost_ms = ghost.as_ref().and_then(|ghost| ghost.states().last()?.car(0).finish_ms());
        let to_beat = ghost_ms.into_iter().chain(listed_ms).min();
        let is_record = to_beat.is_none_or(|record_ms| time_ms < record_ms);
        if is_record {
            write_atomically(&self.records.ghost_path(rules), result.replay.bytes())?;
            info!("new ghost: {}", words::time(time_ms));
        }
        let best_ms = to_beat.unwrap_or(time_ms).min(time_ms);
        if listed_ms != Some(best_ms) {
            let laps = rules.options().laps.to_string();
            let holder = ghost.as_ref().filter(|_| !is_record).map_or(rules, Replay::game);
            self.entry(holder, 0).time_trial_ms.insert(laps, best_ms);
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
    fn enter(folders: &Folders, summary: &mut Summary) -> Result<Records, Message> {
        let mut records = Records::new(folders);
        summary.enter_time_trial(&mut records)?;
        Ok(records)
    }

    #[test]
    fn all_that_a_race_sets_is_written_together_even_if_its_ghost_cannot_be() {
        let folder = tempfile::tempdir().unwrap();
        let (mut records, run) =
            (Records::new(&Folders::within(folder.path())), race(BotLevel::Hard));
        let (path, rules) = (records.path(), run.result.replay.game());
        std::fs::write(folder.path().join("ghosts"), "not a folder").unwrap();
        let entered = records.update(|update| {
            update.enter_lap(rules, 0, 5);
            update.enter_first_lap(rules, 6);
            assert!(!path.exists());
            update.enter_time_trial(&run.result)
        });
        assert!(entered.is_err());
        let stored = &records_file::read(&path).unwrap()[&key(rules.track())][0];
        assert_eq!((stored.lap_ms, stored.first_lap_ms), (Some(5), Some(6)));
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
        assert_eq!(records[2].best_lap(rules).map(|it| it.ms), fastest.state.car(0).best_lap_ms());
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
        assert_eq!(records.best_time_trial(ghost.game()).map(|it| it.ms), best_ms);

        let cut_short = &ghost.bytes()[..ghost.bytes().len() - 300];
        std::fs::write(records.ghost_path(ghost.game()), cut_short).unwrap();
        let records = enter(&folders, &mut race(BotLevel::Easy)).unwrap();
        assert_eq!(records.best_time_trial(ghost.game()).map(|it| it.ms), best_ms);
    }

    #[test]
    fn a_slower_run_leaves_the_record_alone_when_the_ghost_has_gone() {
        let folder = tempfile::tempdir().unwrap();
        let (folders, mut fast) = (Folders::within(folder.path()), race(BotLevel::Hard));
        let rules = fast.result.replay.game().clone();
        std::fs::remove_file(enter(&folders, &mut fast).unwrap().ghost_path(&rules)).unwrap();
        let mut slow = race(BotLevel::Easy);
        let records = enter(&folders, &mut slow).unwrap();
        let best_ms = records.best_time_trial(&rules).map(|it| it.ms);
        assert_eq!((best_ms, slow.good_news), (fast.result.state.car(0).finish_ms(), vec![]));
    }

    #[test]
    fn a_lap_of_a_race_that_was_abandoned_later_is_a_record() {
        let folder = tempfile::tempdir().unwrap();
        let mut summary = race(BotLevel::Hard);
        summary.result.outcome = slipframe_rollback::Outcome::Abandoned;
        let mut records = Records::new(&Folders::within(folder.path()));
        summary.enter_laps(&mut records, 0..1).unwrap();
        let best_ms = records.best_lap(summary.result.replay.game()).map(|it| it.ms);
        assert_eq!(best_ms, summary.result.state.car(0).best_lap_ms());
    }

    #[test]
    fn a_record_and_its_ghost_name_the_car_whichever_comes_next() {
        let folder = tempfile::tempdir().unwrap();
        let folders = Folders::within(folder.path());
        let truck = slipframe_rules::CarChoice::new(CarModel::Truck, 3);
        let rules = rules_for("oval", 1, false).with_cars([truck; 2]);
        enter(&folders, &mut Summary::new(bot_result(&rules, BotLevel::Hard))).unwrap();
        let records = enter(&folders, &mut race(BotLevel::Easy)).unwrap();
        let best = [Records::best_lap, Records::best_time_trial, Records::best_first_lap];
        assert_eq!(best.map(|best| best(&records, &rules).unwrap().car), [CarModel::Truck; 3]);
        assert_eq!(records.ghost(&rules).unwrap().unwrap().game().cars()[0], truck);
    }

    #[test]
    fn a_one_lap_time_of_the_first_release_keeps_its_medal_when_its_ghost_has_gone() {
        let (folder, rules) = (tempfile::tempdir().unwrap(), rules_for("oval", 1, false));
        let text = format!("version = 1\ntracks.{}.time_trial_ms.1 = 16000", key(rules.track()));
        std::fs::write(folder.path().join("records.toml"), text).unwrap();
        let records = enter(&Folders::within(folder.path()), &mut race(BotLevel::Easy)).unwrap();
        assert_eq!(records.best_first_lap(&rules).unwrap().ms, 16000);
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
        assert_eq!(
            (
                records.best_lap(&rules).map(|it| it.ms),
                records.best_time_trial(&rules).map(|it| it.ms)
            ),
            (None, None)
        );
        assert!(records.ghost(&rules).unwrap().is_none());

        let records = enter(&folders, &mut summary).unwrap();
        let car = summary.result.state.car(0);
        assert_eq!(records.best_lap(&rules).map(|it| it.ms), car.best_lap_ms());
        assert_eq!(records.best_time_trial(&rules).map(|it| it.ms), car.finish_ms());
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
            let times = [
                records.best_lap(rules).map(|it| it.ms),
                records.best_time_trial(rules).map(|it| it.ms),
            ];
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
