//! A result with all that is needed to store it, now or in a later run.

use serde::{Deserialize, Serialize};
use slipframe_netcode::league::protocol::RatingChange;

use super::results::{FinishedRace, RaceRecord};
use super::times::{Entered, FinishedTrial};
use super::{Store, StoreError};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Finished {
    Race(FinishedRace),
    Trial(FinishedTrial),
}

pub enum Stored {
    Race([RatingChange; 2]),
    Trial(Entered),
}

impl Finished {
    fn record(&self) -> &RaceRecord {
        match self {
            Self::Race(race) => &race.record,
            Self::Trial(trial) => &trial.record,
        }
    }

    pub fn id(&self) -> &str {
        &self.record().id
    }

    pub fn finished_at(&self) -> i64 {
        self.record().finished_at
    }

    pub fn kind(&self) -> &'static str {
        match self {
            Self::Race(_) => "race",
            Self::Trial(_) => "lap",
        }
    }

    /// About how much it adds to the database.
    pub fn bytes(&self) -> usize {
        match self {
            Self::Race(race) => race.record.bytes(),
            Self::Trial(trial) => trial.record.bytes() + trial.bytes(),
        }
    }
}

impl Store {
    /// Safe to repeat: what is stored already gives what it gave then.
    pub async fn keep(&self, result: &Finished) -> Result<Stored, StoreError> {
        match result {
            Finished::Race(race) => self.settle(race).await.map(Stored::Race),
            Finished::Trial(trial) => self.enter_time(trial).await.map(Stored::Trial),
        }
    }
}
