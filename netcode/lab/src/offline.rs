//! `run` and `synctest`: races with no network.

use crate::output::Report;
use crate::usual_recording;
use anyhow::{Context, Result};
use slipframe_netcode::racing::{RaceFlags, read_text};
use slipframe_netcode::{LocalRace, RaceResult, RecordFlags, Recording, Replay, SyncTestError};
use slipframe_rules::{FRAMES_PER_SECOND, InputScript, QuantizedInput, RaceFrameRules, RaceState};
use std::path::PathBuf;

/// An input file's last row holds until the race ends, but no longer than this.
const LAST_ROW_FRAMES: u32 = 600 * FRAMES_PER_SECOND;

#[derive(clap::Args)]
pub struct RunArgs {
    /// Race the inputs in this file, and not two bots
    #[arg(long, value_name = "FILE.csv")]
    inputs: Option<PathBuf>,
    #[command(flatten)]
    record: RecordFlags,
    #[command(flatten)]
    race: RaceFlags,
}

#[derive(clap::Args)]
pub struct SyncTestArgs {
    /// A replay to take the race and its inputs from, instead of two bots
    #[arg(conflicts_with = "RaceFlags")]
    file: Option<PathBuf>,
    /// Stop after this many frames, if the race has not ended
    #[arg(long, value_name = "N")]
    frames: Option<u32>,
    /// Frames to roll back and simulate again at every step, 2 to 60
    #[arg(long, value_name = "N", default_value_t = 7)]
    check_distance: u8,
    #[command(flatten)]
    race: RaceFlags,
}

pub fn run(args: &RunArgs) -> Result<Report> {
    let (rules, recording) = (args.race.rules()?, args.record.recording(usual_recording())?);
    let Some(path) = &args.inputs else {
        let result = play(&rules, "Bot", &recording, u32::MAX, two_bots(&args.race, &rules));
        return Ok(Report::of_played_race(&result));
    };
    let text = read_text(path, InputScript::MAX_FILE_BYTES)?;
    let script = InputScript::parse(&text).with_context(|| path.display().to_string())?;
    let frames = script.stop_frame().unwrap_or(script.last_frame().saturating_add(LAST_ROW_FRAMES));
    // The file was raced as written, whether or not its cars reach the finish.
    Ok(Report::of_race(&play(&rules, "Player", &recording, frames, |frame, _| {
        script.inputs_at(frame)
    })))
}

pub fn synctest(args: &SyncTestArgs) -> Result<Report> {
    let max_frames = args.frames.unwrap_or(u32::MAX);
    let result = match &args.file {
        Some(path) => {
            let replay = Replay::load(path).with_context(|| path.display().to_string())?;
            let inputs = |frame, _: &_| replay.inputs()[frame as usize];
            play(replay.game(), "Player", &Recording::Off, max_frames.min(replay.frames()), inputs)
        }
        None => {
            let rules = args.race.rules()?;
            play(&rules, "Bot", &Recording::Off, max_frames, two_bots(&args.race, &rules))
        }
    };
    let (replay, distance) = (&result.replay, args.check_distance);
    match slipframe_netcode::synctest(replay.game(), distance, result.frames, |frame, _| {
        replay.inputs()[frame as usize]
    }) {
        Ok((_, state)) if state != result.state => {
            Ok(Report::failure("SyncTest ended in another state than a plain run"))
        }
        Ok((frames, _)) => {
            let verdict = format!("SyncTest passed: {frames} frames at check distance {distance}.");
            Ok(Report::of_race(&result).headed(&verdict).with("check_distance", distance))
        }
        Err(ref error @ SyncTestError::Mismatch(ref difference)) => {
            Ok(Report::failure(error).with("mismatch", difference))
        }
        Err(error) => Err(error.into()),
    }
}

fn two_bots(
    flags: &RaceFlags,
    rules: &RaceFrameRules,
) -> impl FnMut(u32, &RaceState) -> [QuantizedInput; 2] + use<> {
    let mut bots = [0, 1].map(|seat| flags.bot(rules, seat));
    move |_, state| bots.each_mut().map(|bot| bot.drive(state))
}

fn play(
    rules: &RaceFrameRules,
    name: &str,
    recording: &Recording,
    max_frames: u32,
    mut inputs: impl FnMut(u32, &RaceState) -> [QuantizedInput; 2],
) -> RaceResult<RaceFrameRules> {
    let mut race =
        LocalRace::new(rules.clone(), [1, 2].map(|number| format!("{name} {number}")), recording);
    while !race.is_over() && race.frame() < max_frames {
        race.advance(inputs(race.frame(), race.state()));
    }
    race.finish()
}
