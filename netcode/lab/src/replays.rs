//! `replay verify`, `info`, `export` and `diff`.

use crate::output::Report;
use anyhow::{Context, Result};
use indicatif::ProgressIterator;
use serde_json::json;
use slipframe_netcode::{Outcome, ReplayDifference};
use slipframe_rules::{FRAMES_PER_SECOND, InputScript, RULES_VERSION, RaceFrameRules};
use std::path::{Path, PathBuf};

type Replay = slipframe_netcode::Replay<RaceFrameRules>;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Recompute each race from its inputs, and check the file's checksums and result
    Verify {
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
    },
    /// Show what a replay says of itself, without playing it
    Info { file: PathBuf },
    /// Print the inputs as CSV, for `run --inputs`
    Export { file: PathBuf },
    /// Show the first frame and the fields in which two replays or desync reports differ
    Diff { a: PathBuf, b: PathBuf },
}

pub fn run(command: &Command) -> Result<Report> {
    Ok(match command {
        Command::Verify { files } if files.len() == 1 => verify(&files[0]),
        Command::Verify { files } => Report::of_files(
            files
                .iter()
                .progress()
                .map(|file| (file.display().to_string(), verify(file)))
                .collect(),
        ),
        Command::Info { file } => info(&load(file)?),
        Command::Export { file } => export(&load(file)?),
        Command::Diff { a, b } => diff(&load(a)?, &load(b)?),
    })
}

fn load(path: &Path) -> Result<Replay> {
    Replay::load(path).with_context(|| path.display().to_string())
}

fn verify(path: &Path) -> Report {
    match Replay::load(path).and_then(|replay| replay.verify()) {
        Ok(result) => Report::of_race(&result),
        Err(error) => {
            let report = Report::failure(format!("{}: {error}", path.display()));
            if error.is_failed_check() { report } else { report.for_bad_input() }
        }
    }
}

fn info(replay: &Replay) -> Report {
    let (rules, [first, second], frames) = (replay.game(), replay.players(), replay.frames());
    let (track, options) = (rules.track(), rules.options());
    let outcome = replay.stated_outcome().unwrap_or(Outcome::Abandoned);
    let started = jiff::Timestamp::from_second(replay.started_unix_s()).unwrap_or_default();
    let text = format!(
        "Players  {first} and {second}\nStarted  {started}\nTrack    {} ({:016x})\nRace     {}\nTuning   {}\n\
         Length   {frames} frames, {} s, {} bytes\nStated   {outcome}{}\nVersion  format {}, rules {RULES_VERSION}",
        track.name(),
        track.hash(),
        option_flags(rules),
        if rules.has_standard_tuning() { "standard" } else { "not the standard one" },
        frames / FRAMES_PER_SECOND,
        replay.bytes().len(),
        if replay.stated_outcome().is_none() { " (the recording was cut short)" } else { "" },
        replay.format_version(),
    );
    let json = json!({
        "players": replay.players(),
        "started": started.to_string(),
        "track": track.name(),
        "track_hash": format!("{:016x}", track.hash()),
        "options": { "laps": options.laps, "weapons": options.weapons, "swap_grid": options.swap_grid },
        "standard_tuning": rules.has_standard_tuning(),
        "frames": frames,
        "bytes": replay.bytes().len(),
        "outcome": outcome.name(),
        "winner": outcome.winner(),
        "complete": replay.stated_outcome().is_some(),
        "format_version": replay.format_version(),
        "rules_version": RULES_VERSION,
    });
    Report::new(text, json)
}

fn option_flags(rules: &RaceFrameRules) -> String {
    let options = rules.options();
    let flag = |set, flag| if set { flag } else { "" };
    format!(
        "--laps {}{}{}",
        options.laps,
        flag(options.weapons, " --weapons"),
        flag(options.swap_grid, " --swap-grid")
    )
}

fn export(replay: &Replay) -> Report {
    let stops_early = replay.stated_outcome().is_none_or(|outcome| outcome == Outcome::Abandoned);
    let csv = InputScript::to_csv(replay.inputs(), stops_early);
    let json = json!({ "frames": replay.frames(), "csv": csv });
    Report::new(csv, json)
}

fn diff(a: &Replay, b: &Replay) -> Report {
    let difference = a.difference(b);
    let ReplayDifference { setup_differs, first_input, first_state, lengths, .. } = &difference;
    let identical = difference == ReplayDifference::default();
    let lines = [
        identical.then(|| format!("the same in all {} frames", a.frames())),
        setup_differs.then(|| "the track, tuning or options differ".to_owned()),
        first_input.map(|frame| format!("the inputs first differ at frame {frame}")),
        first_state.as_ref().map(ToString::to_string),
        lengths.map(|[a, b]| format!("the first has {a} frames, and the second {b}")),
    ];
    let json = json!({
        "identical": identical,
        "setup_differs": setup_differs,
        "first_input_frame": first_input,
        "frame": first_state.as_ref().map(|state| state.frame),
        "fields": first_state.as_ref().map_or(&[][..], |state| &state.fields),
        "frames": [a.frames(), b.frames()],
    });
    let report = Report::new(lines.into_iter().flatten().collect::<Vec<_>>().join("\n"), json);
    if identical { report } else { report.failed("the files differ") }
}
