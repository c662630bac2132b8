//! `--from REPLAY --at FRAME`: racing on from a frame of a replay.

use crate::replays::load;
use anyhow::{Context, Result, ensure};
use slipframe_netcode::racing::Takeover;
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(next_help_heading = "Taking over a replay")]
pub struct TakeoverFlags {
    /// Go on from a frame of this replay, with its track, options and cars. Such a race sets no record
    #[arg(long, value_name = "REPLAY", requires = "at", conflicts_with_all = ["track", "scale", "mode", "catch_up", "laps", "weapons", "swap_grid", "car"])]
    pub from: Option<PathBuf>,
    /// How many of its frames stay as they were
    #[arg(long, value_name = "FRAME", requires = "from")]
    at: Option<u32>,
    /// The car to take. Offline the other then follows its recording, and with no seat both are taken
    #[arg(long, value_name = "0|1", requires = "from", value_parser = clap::value_parser!(u8).range(..2))]
    seat: Option<u8>,
}

impl TakeoverFlags {
    pub fn seat(&self) -> Option<usize> {
        self.seat.map(usize::from)
    }

    pub fn load(&self) -> Result<Option<Takeover>> {
        let Some((path, frame)) = self.from.as_ref().zip(self.at) else { return Ok(None) };
        let takeover =
            Takeover::new(&load(path)?, frame).with_context(|| path.display().to_string())?;
        ensure!(
            !takeover.is_solo || self.seat != Some(1),
            "{} is a time trial, which has no car in seat 1",
            path.display()
        );
        Ok(Some(takeover))
    }
}
