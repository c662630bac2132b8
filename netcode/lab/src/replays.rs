//! `replay verify`, `info`, `inspect`, `export` and `diff`.

use crate::output::{Report, progress_bar};
use anyhow::{Context, Result, ensure};
use indicatif::ProgressIterator;
use serde_json::json;
use slipframe_netcode::holds_data;
use slipframe_netcode::racing::{mode_flag, track_label};
use slipframe_rollback::{Game, Incident, Inspection, Outcome, ReplayDifference, ReplayInfo};
use slipframe_rules::{CarModel, RaceFrameRules, RaceMode, RaceOptions};
use slipframe_tracks::{InputScript, refuse_own_input};
use std::path::{Path, PathBuf};

type Replay = slipframe_rollback::Replay<RaceFrameRules>;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Recompute each race from its inputs, and check the file's checksums and result
    Verify {
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
    },
    /// Show what any game's replay says of itself, without playing it
    Info { file: PathBuf },
    /// List what went wrong in an online race, from the network records beside its replay
    #[command(group = clap::ArgGroup::new("outputs").multiple(true))]
    Inspect {
        file: PathBuf,
        /// Write a web page with both players' frames, inputs, rollbacks and links
        #[arg(long, value_name = "OUT", group = "outputs")]
        html: Option<PathBuf>,
        /// Write the same as a trace for Perfetto
        #[arg(long, value_name = "OUT.json", group = "outputs")]
        trace: Option<PathBuf>,
        /// Let those replace existing files
        #[arg(long, requires = "outputs")]
        overwrite: bool,
    },
    /// Print the inputs as CSV, for `run --inputs`
    Export {
        file: PathBuf,
        /// Write them to this file instead
        #[arg(long, value_name = "OUT.csv")]
        output: Option<PathBuf>,
        /// Let --output replace an existing file
        #[arg(long, requires = "output")]
        overwrite: bool,
    },
    /// Show how two replays or desync reports differ: players, result, and the first frame and fields
    Diff { a: PathBuf, b: PathBuf },
}

pub fn run(command: &Command) -> Result<Report> {
    Ok(match command {
        Command::Verify { files } if files.len() == 1 => verify(&files[0]),
        Command::Verify { files } => Report::of_files(
            files
                .iter()
                .progress_with(progress_bar("Verifying", files.len() as u64))
                .map(|file| (file.display().to_string(), verify(file)))
                .collect(),
        ),
        Command::Info { file } => info(file)?,
        Command::Inspect { file, html, trace, overwrite } => {
            inspect(file, [html.as_deref(), trace.as_deref()], *overwrite)?
        }
        Command::Export { file, output, overwrite } => export(file, output.as_deref(), *overwrite)?,
        Command::Diff { a, b } => diff(&load(a)?, &load(b)?),
    })
}

pub fn load(path: &Path) -> Result<Replay> {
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

fn info(path: &Path) -> Result<Report> {
    let mut info = ReplayInfo::load(path).with_context(|| path.display().to_string())?;
    let known_rules = RaceFrameRules::OLDEST_VERSION..=RaceFrameRules::VERSION;
    let is_ours = info.game == RaceFrameRules::NAME && known_rules.contains(&info.rules_version);
    let replay = is_ours.then(|| load(path)).transpose()?;
    info.match_id = replay.as_ref().map(Replay::match_id).or(info.match_id);
    let outcome = info.stated_outcome.unwrap_or(Outcome::Abandoned);
    let started = jiff::Timestamp::from_second(info.started_unix_s).unwrap_or_default();
    let json = json!({
        "game": info.game,
        "race_id": info.match_id.map(|id| id.to_string()),
        "players": info.players,
        "started": started.to_string(),
        "frames": info.frames,
        "bytes": info.bytes,
        "outcome": outcome.name(),
        "winner": outcome.winner(),
        "complete": info.stated_outcome.is_some(),
        "taken_over_at": info.taken_over_at,
        "format_version": info.format_version,
        "rules_version": info.rules_version,
    });
    let Some(replay) = replay else { return Ok(Report::new(info.to_string(), json)) };
    let rules = replay.game();
    let (track, RaceOptions { laps, weapons, swap_grid, mode }) = (rules.track(), rules.options());
    let options = json!({
        "mode": mode_flag(rules),
        "catch_up": mode == RaceMode::CatchUp,
        "laps": laps,
        "weapons": weapons,
        "swap_grid": swap_grid,
    });
    let text = format!(
        "{info}\nTrack    {}, hash {:016x}\nRace     {}\nTuning   {}",
        track_label(track),
        track.hash(),
        option_flags(rules),
        if rules.has_standard_tuning() { "standard" } else { "not the standard one" },
    );
    Ok(Report::new(text, json)
        .with("track", track.name())
        .with("track_hash", format!("{:016x}", track.hash()))
        .with("built_in_track", track.built_in_name())
        .with("options", options)
        .with("cars", rules.cars().map(|car| car.model))
        .with("standard_tuning", rules.has_standard_tuning()))
}

pub fn option_flags(rules: &RaceFrameRules) -> String {
    let options = rules.options();
    let flag = |set, flag| if set { flag } else { "" };
    let cars = match rules.cars().map(|car| car.model) {
        [CarModel::Coupe, CarModel::Coupe] => String::new(),
        [one, other] => format!(" --car {one},{other}"),
    };
    let contest = match options.mode {
        RaceMode::Race => format!("--laps {}", options.laps),
        RaceMode::CatchUp => format!("--laps {} --catch-up", options.laps),
        RaceMode::Duel => "--mode duel".to_owned(),
    };
    format!(
        "{contest}{}{}{cars}",
        flag(options.weapons, " --weapons"),
        flag(options.swap_grid, " --swap-grid")
    )
}

fn inspect(
    file: &Path,
    outputs @ [html, trace]: [Option<&Path>; 2],
    overwrite: bool,
) -> Result<Report> {
    let (replay, mut read) = (load(file)?, Inspection::report_paths(file));
    read.extend(Inspection::record_paths(file).into_iter().chain([file.to_owned()]));
    ensure!(html.is_none() || html != trace, "--html and --trace name the same file");
    for output in outputs {
        refuse_own_input(output, read.iter().map(|path| Some(&**path)))?;
        output.map_or(Ok(()), |path| refuse_to_replace(path, overwrite))?;
    }
    let inspection = Inspection::of(&replay, file)?;
    let incidents = inspection.incidents.iter().map(|incident| {
        let Incident { kind, frame, frames, part, seat, description, fields, .. } = incident;
        json!({ "kind": kind, "frame": frame, "frames": frames, "lap": part, "seat": seat, "text": description.english(), "fields": fields })
    });
    let json = json!({
        "incidents": incidents.collect::<Vec<_>>(),
        "players": replay.players(),
        "seats": inspection.seats(),
        "notes": inspection.notes.iter().map(|note| note.english()).collect::<Vec<_>>(),
    });
    let mut report = Report::new(inspection.to_string(), json);
    for (path, text) in outputs.into_iter().zip([Inspection::html, Inspection::trace]) {
        let Some(path) = path else { continue };
        write(path, &text(&inspection))?;
        report = report.followed_by(&format!("Wrote {}", path.display()));
    }
    Ok(report)
}

fn refuse_to_replace(path: &Path, overwrite: bool) -> Result<()> {
    ensure!(overwrite || !holds_data(path), "{} exists; --overwrite replaces it", path.display());
    Ok(())
}

fn write(path: &Path, text: &str) -> Result<()> {
    std::fs::write(path, text).with_context(|| format!("cannot write {}", path.display()))
}

fn export(file: &Path, output: Option<&Path>, overwrite: bool) -> Result<Report> {
    refuse_own_input(output, [Some(file)])?;
    let replay = load(file)?;
    let stops_early = replay.stated_outcome().is_none_or(|outcome| outcome == Outcome::Abandoned);
    // Under rules 1 the mark was a spare bit, which would mean something in a new race.
    let meant = |input: slipframe_rules::QuantizedInput| {
        replay.game().mark_apart(input, true).map_or(input.with_apart(false), |_| input)
    };
    let inputs: Vec<_> = replay.inputs().iter().map(|pair| pair.map(meant)).collect();
    let csv = InputScript::to_csv(&inputs, stops_early);
    let json = json!({ "frames": replay.frames(), "csv": csv });
    let Some(path) = output else { return Ok(Report::new(csv, json)) };
    refuse_to_replace(path, overwrite)?;
    write(path, &csv)?;
    Ok(Report::new(format!("Wrote {} frames to {}", replay.frames(), path.display()), json))
}

fn diff(a: &Replay, b: &Replay) -> Report {
    let difference = a.difference(b);
    let ReplayDifference { setup_differs, first_input, first_state, .. } = &difference;
    let identical = difference == ReplayDifference::default();
    // The library words all but the setup, of which it knows nothing.
    let mut rest = difference.clone();
    rest.setup_differs = false;
    let lines = [
        identical.then(|| format!("the same in all {} frames", a.frames())),
        setup_differs
            .then(|| "the rules version, track, tuning, options or cars differ".to_owned()),
        (rest != ReplayDifference::default()).then(|| rest.to_string()),
    ];
    let json = json!({
        "identical": identical,
        "setup_differs": setup_differs,
        "first_input_frame": first_input,
        "frame": first_state.as_ref().map(|state| state.frame),
        "fields": first_state.as_ref().map_or(&[][..], |state| &state.fields),
        "frames": [a.frames(), b.frames()],
        "players": [a.players(), b.players()],
        "race_id": ([a, b].map(|replay| replay.match_id().to_string())),
        "complete": [a.is_complete(), b.is_complete()],
    });
    let report = Report::new(lines.into_iter().flatten().collect::<Vec<_>>().join("\n"), json);
    if identical { report } else { report.failed("the files differ") }
}
