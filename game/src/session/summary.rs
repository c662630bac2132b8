//! A finished race, as the results screen shows it.

use slipframe_netcode::{Outcome, RaceResult, racing};
use slipframe_rules::RaceFrameRules;

use super::FINISH_LINGERS_S;
use crate::stage::{Audience, Stage};

pub struct Summary {
    pub result: RaceResult<RaceFrameRules>,
    pub lap_times_ms: [Vec<u32>; 2],
    /// Good news, such as a record.
    pub honours: Vec<String>,
    age_s: f32,
}

impl Summary {
    pub fn new(result: RaceResult<RaceFrameRules>) -> Self {
        Self {
            lap_times_ms: racing::lap_times_ms(&result.replay),
            result,
            honours: Vec::new(),
            age_s: 0.0,
        }
    }

    /// Whether its times may be compared with others.
    pub fn counts_for_records(&self) -> bool {
        self.result.verified
            && self.result.outcome != Outcome::Abandoned
            && self.result.replay.game().has_standard_tuning()
    }

    /// Whether the finish has had its moment.
    pub fn is_due(&self) -> bool {
        self.age_s > FINISH_LINGERS_S
    }

    /// Holds the race's last moment on the stage.
    pub fn linger(&mut self, stage: &mut Stage, elapsed_s: f32) {
        self.age_s += elapsed_s;
        stage.confirmed = self.result.state;
        stage.clip.overrun(self.age_s);
        if self.is_due() {
            stage.audience = Audience::Nobody;
        }
    }
}
