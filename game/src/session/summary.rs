//! A finished race, as the results screen shows it.

use std::ops::Range;

use slipframe_netcode::{Outcome, RaceResult, racing};
use slipframe_rules::RaceFrameRules;

use crate::motion::Clip;
use crate::stage::{Audience, Stage};
use crate::storage::Records;
use crate::words;

/// How long the finish stays on the screen before the results cover it.
const FINISH_LINGERS_S: f32 = 1.5;

pub struct Summary {
    pub result: RaceResult<RaceFrameRules>,
    pub lap_times_ms: [Vec<u32>; 2],
    pub apart_frames: u32,
    pub good_news: Vec<String>,
    /// The last few frames of a race that was driven to its end.
    finish: Option<Clip>,
    age_s: f32,
}

impl Summary {
    pub fn new(result: RaceResult<RaceFrameRules>) -> Self {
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
            age_s: 0.0,
        }
    }

    /// Keeps the best lap that one of `seats` drove, if it is a record.
    pub fn enter_laps(&mut self, records: &mut Records, seats: Range<usize>) -> anyhow::Result<()> {
        if let Some(&lap_ms) = self.lap_times_ms[seats].iter().flatten().min()
            && records.enter_lap(&self.result, lap_ms)?
        {
            self.good_news.push(format!("New lap record: {}", words::time(lap_ms)));
        }
        Ok(())
    }

    pub fn enter_time_trial(&mut self, records: &mut Records) -> anyhow::Result<()> {
        if records.enter_time_trial(&self.result)? {
            self.good_news.push("Your best run yet. It is now the ghost to beat.".to_owned());
        }
        Ok(())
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
