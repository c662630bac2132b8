//! `run` and `synctest`: races with no network.

use crate::fault::FaultyRules;
use crate::output::{Report, progress_bar};
use crate::replays::{load, option_flags};
use crate::usual_recording;
use anyhow::{Context, Result, ensure};
use slipframe_netcode::RecordFlags;
use slipframe_netcode::racing::{RaceFlags, track_file, track_label};
use slipframe_rollback::{LocalMatch, MatchResult, Outcome, Recording, SyncTestError};
use slipframe_rules::{FRAMES_PER_SECOND, QuantizedInput, RaceFrameRules, RaceState};
use slipframe_tracks::{InputScript, read_text, refuse_own_input};
use std::path::PathBuf;

/// An input file's last row holds until the race ends, but no longer than this.
const LAST_ROW_FRAMES: u32 = 600 * FRAMES_PER_SECOND;

/// What is raced, by whom, and how it should end.
#[derive(clap::Args)]
struct Source {
    /// Race the inputs in this file, and not two bots
    #[arg(long, value_name = "FILE.csv")]
    inputs: Option<PathBuf>,
    /// Take the rules version, track, tuning, options and cars from this replay
    #[arg(long, value_name = "REPLAY", conflicts_with_all = ["track", "scale", "laps", "weapons", "swap_grid", "car"])]
    like: Option<PathBuf>,
    /// Fail unless the race ends with this checksum
    #[arg(long, value_name = "HEX", value_parser = checksum)]
    expect_checksum: Option<u64>,
    #[command(flatten)]
    race: RaceFlags,
}

#[derive(clap::Args)]
pub struct RunArgs {
    #[command(flatten)]
    record: RecordFlags,
    #[command(flatten)]
    source: Source,
}

#[derive(clap::Args)]
pub struct SyncTestArgs {
    /// A replay to take the race and its inputs from, instead of two bots
    #[arg(conflicts_with_all = ["RaceFlags", "inputs", "like"])]
    file: Option<PathBuf>,
    /// Stop after this many frames, if the race has not ended
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    frames: Option<u32>,
    /// Frames to roll back and simulate again at every step, 2 to 60
    #[arg(long, value_name = "N", default_value_t = 7)]
    check_distance: u8,
    /// Corrupt the state at a frame, to see the test fail
    #[arg(long, value_name = "FRAME", value_parser = clap::value_parser!(u32).range(1..))]
    inject_desync: Option<u32>,
    #[command(flatten)]
    source: Source,
}

pub fn run(args: &RunArgs) -> Result<Report> {
    let Source { inputs, like, race, .. } = &args.source;
    let files = [inputs.as_deref(), like.as_deref(), track_file(&race.track)];
    refuse_own_input(args.record.record.as_deref(), files)?;
    let result = args.source.play(&args.record.recording(usual_recording())?, u32::MAX)?;
    let report = match args.source.inputs {
        // The file was raced as written, whether or not its cars reach the finish.
        Some(_) => Report::of_race(&result),
        None => Report::of_played_race(&result),
    };
    Ok(args.source.check(&result, report))
}

pub fn synctest(args: &SyncTestArgs) -> Result<Report> {
    let max_frames = args.frames.unwrap_or(u32::MAX);
    let result = match &args.file {
        Some(path) => {
            let replay = load(path)?;
            let inputs = |frame, _: &_| replay.inputs()[frame as usize];
            play(replay.game(), "Player", &Recording::Off, max_frames.min(replay.frames()), inputs)
        }
        None => args.source.play(&Recording::Off, max_frames)?,
    };
    let (rules, frames, distance) = (result.replay.game(), result.frames, args.check_distance);
    ensure!(frames > 0, "there is not one frame to test");
    let progress = progress_bar("Rolling back", frames.into());
    let inputs = |frame: u32, _: &_| {
        progress.set_position(frame.into());
        result.replay.inputs()[frame as usize]
    };
    let tested = match args.inject_desync {
        Some(frame) => {
            ensure!(frame <= frames, "--inject-desync {frame} is past the last frame, {frames}");
            let faulty = FaultyRules::new(rules.clone(), frame);
            slipframe_rollback::synctest(&faulty, distance, frames, inputs)
        }
        None => slipframe_rollback::synctest(rules, distance, frames, inputs),
    };
    match tested {
        Ok((_, state)) if state != result.state => {
            Ok(Report::failure("SyncTest ended in another state than a plain run"))
        }
        Ok((frames, _)) => {
            let verdict = format!("SyncTest passed: {frames} frames at check distance {distance}.");
            let report = Report::of_race(&result).headed(&verdict).with("check_distance", distance);
            Ok(args.source.check(&result, report))
        }
        Err(ref error @ SyncTestError::Mismatch(ref difference)) => {
            Ok(Report::failure(error).with("mismatch", difference))
        }
        Err(error @ SyncTestError::CheckDistance) => Err(error.into()),
        Err(error) => Ok(Report::failure(error)),
    }
}

impl Source {
    fn play(&self, recording: &Recording, max_frames: u32) -> Result<MatchResult<RaceFrameRules>> {
        let rules = match &self.like {
            Some(path) => load(path)?.game().clone(),
            None => self.race.rules()?,
        };
        let Some(path) = &self.inputs else {
            let mut bots = [0, 1].map(|seat| self.race.bot(&rules, seat));
            return Ok(play(&rules, "Bot", recording, max_frames, |_, state| {
                bots.each_mut().map(|bot| bot.drive(state))
            }));
        };
        let text = read_text(path, InputScript::MAX_FILE_BYTES)?.text;
        let script = InputScript::parse(&text).with_context(|| path.display().to_string())?;
        let frames =
            script.stop_frame().unwrap_or(script.last_frame().saturating_add(LAST_ROW_FRAMES));
        let mut result = play(&rules, "Player", recording, frames.min(max_frames), |frame, _| {
            script.inputs_at(frame)
        });
        // Not by `--frames`, or by the six hours that a replay can hold.
        let was_played_in_full = result.frames == frames;
        let is_unexpected = match self.expect_checksum {
            Some(expected) => expected != result.state.checksum(),
            None => result.outcome == Outcome::Abandoned && was_played_in_full,
        };
        if is_unexpected && self.like.is_none() {
            result.notes.push(format!(
                "The inputs were raced on {} with {}. If they were exported from a replay, pass --like REPLAY to race them as they were driven.",
                track_label(rules.track()),
                option_flags(&rules),
            ));
        }
        Ok(result)
    }

    fn check(&self, result: &MatchResult<RaceFrameRules>, report: Report) -> Report {
        match (self.expect_checksum, result.state.checksum()) {
            (Some(expected), found) if expected != found => {
                report.failed(format!("the checksum is {found:016x}, and not {expected:016x}"))
            }
            _ => report,
        }
    }
}

fn checksum(text: &str) -> Result<u64, String> {
    let digits = text.trim().trim_start_matches("0x");
    u64::from_str_radix(digits, 16).map_err(|_| "use up to 16 hexadecimal digits".to_owned())
}

fn play(
    rules: &RaceFrameRules,
    name: &str,
    recording: &Recording,
    max_frames: u32,
    mut inputs: impl FnMut(u32, &RaceState) -> [QuantizedInput; 2],
) -> MatchResult<RaceFrameRules> {
    let mut race =
        LocalMatch::new(rules.clone(), [1, 2].map(|number| format!("{name} {number}")), recording);
    while !race.is_over() && race.frame() < max_frames {
        race.advance(inputs(race.frame(), race.state()));
    }
    race.finish()
}
