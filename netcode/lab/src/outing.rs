//! One stay on a server: its races, and when to leave.

use crate::output::Report;
use anyhow::Result;
use slipframe_netcode::{ConnectError, Outcome, Phase, RaceResult};
use slipframe_rules::RaceFrameRules;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

const TICK: Duration = Duration::from_millis(2);

pub struct Outing {
    wanted: Option<u32>,
    pub races: u32,
    last: Option<RaceResult<RaceFrameRules>>,
    phase: Phase,
    interrupted: Arc<AtomicBool>,
}

impl Outing {
    pub fn begin(wanted: Option<u32>) -> Result<Self> {
        let interrupted = Arc::new(AtomicBool::new(false));
        let flag = Arc::clone(&interrupted);
        ctrlc::set_handler(move || flag.store(true, Ordering::Relaxed))?;
        Ok(Self { wanted, races: 0, last: None, phase: Phase::Connecting, interrupted })
    }

    /// Waits for the next tick, unless it is over.
    pub fn goes_on(&mut self, phase: Phase) -> bool {
        if std::mem::replace(&mut self.phase, phase) != phase {
            match phase {
                Phase::Waiting => tracing::info!("waiting for a player"),
                Phase::Connecting => tracing::info!("connecting to a player"),
                Phase::Lobby => tracing::info!("in the lobby"),
                Phase::Racing => tracing::info!("racing"),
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
        self.has_had_enough() || self.interrupted.load(Ordering::Relaxed)
    }

    pub fn add(&mut self, result: RaceResult<RaceFrameRules>) {
        self.races += 1;
        tracing::info!("race {} is over: {}", self.races, result.outcome);
        self.last = Some(result);
    }

    pub fn report(&self, error: Option<&ConnectError>) -> Report {
        let report = match (&self.last, error) {
            (None, Some(error)) => Report::failure(error),
            (None, None) => Report::failure("stopped before any race"),
            (Some(result), Some(error)) if result.outcome == Outcome::Abandoned => {
                Report::of_race(result).failed(error)
            }
            (Some(result), Some(error @ ConnectError::BadPeer { .. })) => {
                Report::of_race(result).failed(error)
            }
            // Once there is a result, the other side is free to go.
            (Some(result), _) => Report::of_played_race(result),
        };
        report.with("races", self.races)
    }
}
