//! The loop of an online command: its pace, its races so far, and when to leave.

use crate::interrupt;
use crate::output::Report;
use slipframe_netcode::{PlayerError, racing};
use slipframe_rollback::{ConnectError, MatchResult, Outcome, Phase};
use slipframe_rules::RaceFrameRules;
use std::time::Duration;

const TICK: Duration = Duration::from_millis(2);

pub struct RaceLoop {
    wanted: Option<u32>,
    pub races: u32,
    last: Option<MatchResult<RaceFrameRules>>,
    /// The last race went on without this spectator.
    was_left: bool,
    phase: Phase,
}

impl RaceLoop {
    pub fn begin(wanted: Option<u32>) -> Self {
        interrupt::defer();
        Self { wanted, races: 0, last: None, was_left: false, phase: Phase::Connecting }
    }

    /// Waits for the next tick, unless it is over.
    pub fn goes_on(&mut self, phase: Phase) -> bool {
        if std::mem::replace(&mut self.phase, phase) != phase {
            match phase {
                Phase::Waiting => tracing::info!("waiting for a player"),
                Phase::Connecting => tracing::info!("connecting to a player"),
                Phase::Lobby => tracing::info!("in the lobby"),
                Phase::Playing => tracing::info!("racing"),
                Phase::Closed => {}
            }
        }
        std::thread::sleep(TICK);
        phase != Phase::Closed
    }

    pub fn has_had_enough(&self) -> bool {
        self.wanted.is_some_and(|wanted| self.races >= wanted)
    }

    pub fn should_leave(&self) -> bool {
        self.has_had_enough() || interrupt::has_come()
    }

    pub fn add(&mut self, result: MatchResult<RaceFrameRules>) {
        self.was_left = self.should_leave() && racing::stops_before_the_end(&result);
        self.races += 1;
        if !self.was_left {
            tracing::info!("race {} is over: {}", self.races, result.outcome);
        }
        self.last = Some(result);
    }

    pub fn report(&self, error: Option<PlayerError>) -> Report {
        let is_failure = |result: &MatchResult<_>, error: &PlayerError| match error {
            PlayerError::Friendly(ConnectError::BadPeer { .. }) | PlayerError::Ranked(_) => true,
            // Once there is a result, the other side is free to go.
            PlayerError::Friendly(_) => result.outcome == Outcome::Abandoned,
        };
        let report = match (&self.last, error) {
            (None, Some(error)) => Report::failure(error),
            (None, None) => Report::failure("stopped before any race"),
            (Some(result), Some(error)) if is_failure(result, &error) => {
                Report::of_race(result).failed(error)
            }
            (Some(result), _) if self.was_left => Report::of_race_so_far(result),
            (Some(result), _) => Report::of_played_race(result),
        };
        report.with("races", self.races)
    }
}
