//! A finished race, as the results screen shows it.

use std::ops::Range;

use slipframe_netcode::racing;
use slipframe_rollback::{Inspection, MatchResult, Outcome};
use slipframe_rules::RaceFrameRules;

use crate::background::Job;
use crate::language::Message;
use crate::medals::{Medal, Medals};
use crate::motion::Clip;
use crate::series::is_one_sided;
use crate::stage::{Audience, Stage, Trial};
use crate::storage::{Records, RecordsUpdate};
use crate::words;

/// How long the finish stays on the screen before the results cover it.
const FINISH_LINGERS_S: f32 = 2.5;

/// The rival's record can take some seconds to arrive.
const INSPECTED_EVERY_S: f32 = 2.0;
const INSPECTIONS: u8 = 5;

pub struct Summary {
    pub result: MatchResult<RaceFrameRules>,
    pub lap_times_ms: [Vec<u32>; 2],
    pub apart_frames: u32,
    pub good_news: Vec<Message>,
    pub trial: Trial,
    /// What a time trial's first lap is worth, and whether the player lacked that until now.
    pub medal: Option<(Medal, bool)>,
    /// The last few frames of a race that was driven to its end.
    finish: Option<Clip>,
    age_s: f32,
    inspecting: Option<Job<bool>>,
    inspections: u8,
    pub has_incidents: bool,
}

/// Whether it counts for the score, a series and a trophy.
pub fn is_scored(result: &MatchResult<RaceFrameRules>) -> bool {
    can_set_records(result) && result.outcome != Outcome::Abandoned
}

fn can_set_records(result: &MatchResult<RaceFrameRules>) -> bool {
    result.verified && result.replay.taken_over_at().is_none()
}

pub fn held_medal(records: &Records, rules: &RaceFrameRules) -> Option<Medal> {
    Medals::of(rules.track())?.medal_for(records.best_first_lap(rules)?.ms)
}

/// Keeps a time trial's first lap. Gives its medal, and whether the player lacked that until now.
pub fn award_medal(
    update: &mut RecordsUpdate,
    rules: &RaceFrameRules,
    lap_ms: u32,
) -> Option<(Medal, bool)> {
    let held = held_medal(update.records(), rules);
    update.enter_first_lap(rules, lap_ms);
    let medal = Medals::of(rules.track())?.medal_for(lap_ms)?;
    Some((medal, Some(medal) > held))
}

impl Summary {
    pub fn new(result: MatchResult<RaceFrameRules>) -> Self {
        let finish = matches!(result.outcome, Outcome::Finished { .. }).then(|| {
            let last = result.state.frame();
            Clip::new(
                result.replay.states().skip(last.saturating_sub(2) as usize),
                last.into(),
                0.0,
            )
        });
        Self {
            finish,
            lap_times_ms: racing::lap_times_ms(&result.replay),
            apart_frames: result.replay.apart_frames(),
            result,
            good_news: Vec::new(),
            trial: Trial::default(),
            medal: None,
            age_s: 0.0,
            inspecting: None,
            inspections: 0,
            has_incidents: false,
        }
    }

    pub fn is_one_sided(&self) -> bool {
        is_scored(&self.result) && is_one_sided(self.result.replay.game(), &self.result.state)
    }

    pub fn names(&self) -> [String; 2] {
        self.result.replay.players().each_ref().map(|name| words::name(name))
    }

    /// Keeps the best lap that one of `seats` drove, if it is a record.
    pub fn enter_laps(
        &mut self,
        records: &mut Records,
        seats: Range<usize>,
    ) -> Result<(), Message> {
        let Some(best) = self.best_verified_lap(seats) else { return Ok(()) };
        let news = records.update(|update| Ok(self.enter_lap(update, best)))?;
        self.good_news.extend(news);
        Ok(())
    }

    /// Keeps the best lap, the first lap and the whole run, each if it is a record.
    pub fn enter_time_trial(&mut self, records: &mut Records) -> Result<(), Message> {
        let Some(best) = self.best_verified_lap(0..1) else { return Ok(()) };
        let (lap_news, medal, is_best_run) = records.update(|update| {
            let lap_news = self.enter_lap(update, best);
            let medal = award_medal(update, self.result.replay.game(), self.lap_times_ms[0][0]);
            Ok((lap_news, medal, update.enter_time_trial(&self.result)))
        })?;
        self.good_news.extend(lap_news);
        self.medal = medal;
        if is_best_run? {
            self.good_news.push(message!("results-best-run"));
        }
        Ok(())
    }

    /// With its seat.
    fn best_verified_lap(&self, seats: Range<usize>) -> Option<(u32, usize)> {
        let best = |seat: usize| Some((*self.lap_times_ms[seat].iter().min()?, seat));
        seats.filter_map(best).min().filter(|_| can_set_records(&self.result))
    }

    /// Gives the news, if it is a record.
    fn enter_lap(
        &self,
        update: &mut RecordsUpdate,
        (lap_ms, seat): (u32, usize),
    ) -> Option<Message> {
        let is_record = update.enter_lap(self.result.replay.game(), seat, lap_ms);
        is_record.then(|| message!("new-lap-record", time = words::time(lap_ms)))
    }

    /// After an online race, from its files.
    pub fn look_for_incidents(&mut self) {
        let is_due = self.age_s > INSPECTED_EVERY_S * f32::from(self.inspections + 1);
        let Some(path) = &self.result.replay_path else { return };
        if let Some(has_incidents) = Job::take_done(&mut self.inspecting) {
            self.has_incidents |= has_incidents;
        } else if is_due
            && self.inspecting.is_none()
            && !self.has_incidents
            && self.inspections < INSPECTIONS
        {
            let (replay, path) = (self.result.replay.clone(), path.clone());
            self.inspections += 1;
            self.inspecting = Some(Job::start(move || {
                Inspection::of(&replay, &path).is_ok_and(|it| !it.incidents.is_empty())
            }));
        }
    }

    /// Whether the finish has had its moment.
    pub fn is_due(&self) -> bool {
        self.age_s > FINISH_LINGERS_S
    }

    /// Holds the race's last moment on the stage.
    pub fn linger(&mut self, stage: &mut Stage, elapsed_s: f32) {
        self.age_s += elapsed_s;
        stage.confirmed = self.result.state;
        // After an outage, the race can end before any snapshot has shown the truth.
        if let Some(finish) = self.finish.as_ref().filter(|_| *stage.state() != stage.confirmed) {
            stage.clip = finish.clone();
        }
        stage.clip.overrun(self.age_s);
        if self.is_due() {
            stage.audience = Audience::Nobody;
        }
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use slipframe_rules::BotLevel;

    use super::*;
    use crate::fixtures::{bot_result, rules_for};
    use crate::storage::Folders;

    #[test]
    fn a_record_that_cannot_be_saved_is_not_announced() {
        // Not even root can make a file there.
        let mut records = Records::new(&Folders::within("/proc/self".as_ref()));
        let mut summary = Summary::new(bot_result(&rules_for("oval", 1, false), BotLevel::Hard));
        assert!(summary.enter_laps(&mut records, 0..2).is_err());
        assert!(summary.enter_time_trial(&mut records).is_err());
        assert!(summary.good_news.is_empty() && summary.medal.is_none());
    }
}
