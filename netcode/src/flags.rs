//! Command-line flags that every program built on the netcode can share.

use slipframe_rollback::{InputDelay, MAX_ROLLBACK, PathChoice, PeerSettings, Recording};
use std::path::{Path, PathBuf};

/// Flags for [`PeerSettings`].
#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Player", about = None, long_about = None)]
#[non_exhaustive]
pub struct PlayerFlags {
    /// Your name, as the other player sees it
    #[arg(long, value_name = "TEXT")]
    pub name: Option<String>,
    /// Frames before an input takes effect, 0 to 30 [default: auto]
    #[arg(long, value_name = "N|auto", allow_negative_numbers = true)]
    pub input_delay: Option<InputDelay>,
    /// Frames to predict before waiting, 0 (lockstep) to 60 [default: 40]
    #[arg(long, value_name = "N", allow_negative_numbers = true, value_parser = rollback_window)]
    pub max_rollback: Option<u8>,
    /// When the other player's inputs are late: drive on apart, or freeze [default: drive]
    #[arg(long, value_name = "drive|wait", ignore_case = true, hide_possible_values = true)]
    outage: Option<Outage>,
    /// Who may learn your address. `auto`: only a rival who joins by the room's code. `direct`:
    /// strangers and spectators too, and it includes TURN. `server`: only the server, which by an
    /// invitation is the host's game [default: auto]
    #[arg(long, value_name = "auto|direct|server")]
    pub path: Option<PathChoice>,
    /// As host, let nobody watch
    #[arg(long)]
    pub no_spectators: bool,
    /// Delay each datagram that this player sends
    #[arg(long, value_name = "MS", value_parser = clap::value_parser!(u32).range(..=5000))]
    pub latency: Option<u32>,
    /// Vary that delay by up to this much either way
    #[arg(long, value_name = "MS", value_parser = clap::value_parser!(u32).range(..=5000))]
    pub jitter: Option<u32>,
    /// Drop this share of the datagrams that this player sends
    #[arg(long, value_name = "PERCENT", value_parser = percentage)]
    pub loss: Option<f32>,
    /// Seed for --jitter and --loss [default: 0]
    #[arg(long, value_name = "N")]
    pub link_seed: Option<u64>,
    /// Where the replay goes.
    #[command(flatten)]
    pub record: RecordFlags,
}

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
enum Outage {
    Drive,
    Wait,
}

impl PlayerFlags {
    /// Overrides `settings` with the flags that were given.
    pub fn apply(&self, mut settings: PeerSettings) -> Result<PeerSettings, FlagError> {
        settings.name = self.name.clone().unwrap_or(settings.name);
        settings.input_delay = self.input_delay.unwrap_or(settings.input_delay);
        settings.max_rollback = self.max_rollback.unwrap_or(settings.max_rollback);
        settings.play_apart = self.outage.map_or(settings.play_apart, |it| it == Outage::Drive);
        settings.path = self.path.unwrap_or(settings.path);
        settings.allow_spectators &= !self.no_spectators;
        let conditions = &mut settings.conditions;
        conditions.latency_ms = self.latency.unwrap_or(conditions.latency_ms);
        conditions.jitter_ms = self.jitter.unwrap_or(conditions.jitter_ms);
        conditions.loss_percent = self.loss.unwrap_or(conditions.loss_percent);
        conditions.seed = self.link_seed.unwrap_or(conditions.seed);
        settings.recording = self.record.recording(settings.recording)?;
        Ok(settings)
    }

    /// As [`apply`](Self::apply), for a race that is rejoined. The file that is there is its own.
    pub fn apply_after_crash(&self, settings: PeerSettings) -> Result<PeerSettings, FlagError> {
        let record = RecordFlags { overwrite: true, ..self.record.clone() };
        let mut settings = Self { record, ..self.clone() }.apply(settings)?;
        stop_overwriting(&mut settings.recording);
        Ok(settings)
    }
}

/// Flags for [`Recording`].
#[derive(Clone, Debug, Default, clap::Args)]
#[command(about = None, long_about = None)]
#[non_exhaustive]
pub struct RecordFlags {
    /// Save the replay here, and not in your data folder
    #[arg(long, value_name = "FILE")]
    pub record: Option<PathBuf>,
    /// Let --record replace an existing file
    #[arg(long, requires = "record")]
    pub overwrite: bool,
    /// Save no replay
    #[arg(long, conflicts_with = "record")]
    pub no_record: bool,
}

impl RecordFlags {
    /// What the flags ask for, or `usual` if none was given.
    pub fn recording(&self, usual: Recording) -> Result<Recording, FlagError> {
        match &self.record {
            Some(path) if holds_data(path) && !self.overwrite => {
                Err(FlagError::WouldOverwrite(path.clone()))
            }
            Some(path) => Ok(Recording::File { path: path.clone(), overwrite: self.overwrite }),
            None if self.no_record => Ok(Recording::Off),
            None => Ok(usual),
        }
    }
}

/// `--overwrite` is for the first race, and not for one on a later connection.
pub fn stop_overwriting(recording: &mut Recording) {
    if let Recording::File { overwrite, .. } = recording {
        *overwrite = false;
    }
}

/// Why flags that parse cannot be followed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum FlagError {
    /// `--record` names a file that holds something.
    #[error("{} already exists: record to another file, or add --overwrite", .0.display())]
    WouldOverwrite(PathBuf),
}

/// Whether writing there would lose something, and so needs `--overwrite`.
pub fn holds_data(path: &Path) -> bool {
    path.metadata().is_ok_and(|found| found.is_file() && found.len() > 0)
}

fn rollback_window(text: &str) -> Result<u8, String> {
    let frames = text.parse().ok().filter(|frames| *frames <= MAX_ROLLBACK);
    frames.ok_or_else(|| {
        format!("the rollback window is out of range: use 0 (lockstep) to {MAX_ROLLBACK} frames")
    })
}

fn percentage(text: &str) -> Result<f32, String> {
    let percent = text.trim_end_matches('%').parse().ok();
    percent
        .filter(|percent| (0.0..=100.0).contains(percent))
        .ok_or_else(|| "use a percentage from 0 to 100".to_owned())
}
