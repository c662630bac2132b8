//! What a command prints, and its exit code.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde_json::{Value, json};
use slipframe_netcode::racing;
use slipframe_rollback::{FRAMES_PER_SECOND, MatchResult, NetStats, Outcome};
use slipframe_rules::{RaceFrameRules, RaceMode};
use std::io::Write;
use std::process::ExitCode;

const FAILED_CHECK: u8 = 1;
const BAD_INPUT: u8 = 2;

/// A command's answer, for a person and for a program.
pub struct Report {
    text: String,
    json: Value,
    /// For standard error.
    error: Option<String>,
    exit_code: u8,
}

impl Report {
    pub fn new(text: String, json: Value) -> Self {
        Self { text, json, error: None, exit_code: 0 }
    }

    /// A failure with nothing else to say.
    pub fn failure(error: impl ToString) -> Self {
        Self::new(String::new(), json!({})).failed(error)
    }

    pub fn of_race(result: &MatchResult<RaceFrameRules>) -> Self {
        let json = racing::report(result);
        let players = result.replay.players();
        let verdict = match result.outcome {
            Outcome::Finished { winner: Some(seat) } => {
                format!("{} (seat {seat}) won", players[seat])
            }
            Outcome::Finished { winner: None } => "A draw".to_owned(),
            Outcome::Forfeit { winner } => {
                format!("{} (seat {winner}) won by forfeit", players[winner])
            }
            Outcome::Abandoned => "Abandoned".to_owned(),
        };
        let caveat = match (result.replay.is_complete(), result.verified) {
            (true, true) => "",
            (true, false) => "Unverified: ",
            (false, true) => "Cut short: ",
            (false, false) => "Cut short and unverified: ",
        };
        let (track, checksum) = (result.replay.game().track(), result.state.checksum());
        let mut lines = vec![format!(
            "{caveat}{verdict} on {}: {} frames, checksum {checksum:016x}",
            racing::track_label(track),
            result.frames
        )];
        lines.extend((0..2).map(|seat| format!("  {}: {}", players[seat], showing(&json, seat))));
        if result.replay.game().options().mode == RaceMode::CatchUp {
            lines.push("The race had catch-up, so its times are no records.".to_owned());
        }
        lines.push(format!("Race {}, track {:016x}", result.replay.match_id(), track.hash()));
        if !result.replay.game().has_standard_tuning() {
            lines.push("The tuning is not the standard one.".to_owned());
        }
        if let frames @ 1.. = result.replay.apart_frames() {
            let seconds = f64::from(frames) / f64::from(FRAMES_PER_SECOND);
            lines.push(format!("The cars drove apart for {seconds:.1} s."));
        }
        lines.extend(result.stats.as_ref().map(describe_link));
        lines.extend(result.notes.iter().map(ToString::to_string));
        lines.extend(result.replay_path.iter().map(|path| format!("Replay: {}", path.display())));
        lines.extend(
            result.network_record.iter().map(|path| format!("Network record: {}", path.display())),
        );
        lines.extend(
            result.desync_reports.iter().map(|path| format!("Desync report: {}", path.display())),
        );
        Self::new(lines.join("\n"), json)
    }

    /// As [`of_race`](Self::of_race), for a race that was meant to reach a result.
    pub fn of_played_race(result: &MatchResult<RaceFrameRules>) -> Self {
        match result.outcome {
            Outcome::Abandoned => Self::of_race(result).failed("the race was abandoned"),
            _ => Self::of_race(result),
        }
    }

    /// For a race that went on after its spectator had left.
    pub fn of_race_so_far(result: &MatchResult<RaceFrameRules>) -> Self {
        let track = racing::track_label(result.replay.game().track());
        let mut text =
            format!("You stopped watching a race on {track} after {} frames.", result.frames);
        text.extend(result.replay_path.iter().map(|path| format!("\nReplay: {}", path.display())));
        Self::new(text, racing::report_so_far(result))
    }

    pub fn headed(self, first_line: &str) -> Self {
        Self { text: format!("{first_line}\n{}", self.text), ..self }
    }

    pub fn followed_by(self, last_line: &str) -> Self {
        Self { text: format!("{}\n{last_line}", self.text).trim_start().to_owned(), ..self }
    }

    /// Adds a key for `--json`.
    pub fn with(mut self, key: &str, value: impl serde::Serialize) -> Self {
        self.json[key] = json!(value);
        self
    }

    pub fn failed(mut self, error: impl ToString) -> Self {
        (self.error, self.exit_code) = (Some(error.to_string()), FAILED_CHECK);
        self.json["error"] = json!(self.error);
        self
    }

    pub fn for_bad_input(self) -> Self {
        Self { exit_code: BAD_INPUT, ..self }
    }

    /// One report for several files, which fails as badly as the worst of them.
    pub fn of_files(reports: Vec<(String, Self)>) -> Self {
        let failures = reports.iter().filter(|(_, report)| report.error.is_some()).count();
        let exit_code = reports.iter().map(|(_, report)| report.exit_code).max().unwrap_or(0);
        let error = (failures > 0).then(|| format!("{failures} of {} files failed", reports.len()));
        let line = |(file, report): &(String, Self)| match &report.error {
            Some(error) => format!("FAILED {error}"),
            None => format!("ok     {file}: {}", report.text.replace('\n', "\n       ")),
        };
        let text = reports.iter().map(line).collect::<Vec<_>>().join("\n");
        let files: Vec<_> =
            reports.into_iter().map(|(file, report)| report.with("file", file).json).collect();
        Self { text, json: json!({ "files": files, "failed": failures }), error, exit_code }
    }

    pub fn print(self, as_json: bool) -> ExitCode {
        let output = if as_json { self.json.to_string() } else { self.text };
        let printed = match output.trim_end() {
            "" => Ok(()),
            output => writeln!(std::io::stdout(), "{output}"),
        };
        if let Some(error) = self.error {
            print_error(&error);
        }
        match printed {
            // A reader such as `head` may stop early.
            Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => {
                print_error(&format!("cannot write the output: {error}"));
                ExitCode::from(FAILED_CHECK)
            }
            _ => ExitCode::from(self.exit_code),
        }
    }
}

/// A seat's points in a duel, or else its lap times.
fn showing(report: &Value, seat: usize) -> String {
    let laps = report["lap_times_ms"][seat].as_array().into_iter().flatten();
    let times =
        Vec::from_iter(laps.filter_map(Value::as_f64).map(|ms| format!("{:.3} s", ms / 1e3)));
    match report["points"][seat].as_u64() {
        Some(1) => "1 point".to_owned(),
        Some(points) => format!("{points} points"),
        None if times.is_empty() => "no laps".to_owned(),
        None => times.join(", "),
    }
}

/// Shows on standard error if that is a terminal, and clears itself when dropped.
pub fn progress_bar(doing: &'static str, steps: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {percent}%, {eta} left");
    ProgressBar::new(steps)
        .with_style(style.expect("the template is valid"))
        .with_message(doing)
        .with_finish(ProgressFinish::AndClear)
}

/// If that cannot be written, the exit code is all that is left to tell.
fn print_error(error: &str) {
    let _ = writeln!(std::io::stderr(), "error: {error}");
}

fn describe_link(stats: &NetStats) -> String {
    format!(
        "Round trip {} ms{}, input delay {}. {} rollbacks, {:.1} frames deep on average and {} at most. \
         {} stalled frames, {} desyncs, {} reconnects.",
        stats.rtt_ms,
        match stats.path {
            slipframe_rollback::Path::Direct => "",
            slipframe_rollback::Path::Server => " through the server",
            _ => " through a relay",
        },
        stats.input_delay,
        stats.rollbacks,
        stats.mean_rollback_depth,
        stats.max_rollback_depth,
        stats.stalled_frames,
        stats.desyncs,
        stats.reconnects,
    )
}
