//! `run` and `synctest`: races with no network.

use crate::fault::FaultyRules;
use crate::output::{Report, progress_bar};
use crate::replays::{load, option_flags};
use crate::takeover::TakeoverFlags;
use crate::usual_recording;
use anyhow::{Context, Result, ensure};
use slipframe_netcode::RecordFlags;
use slipframe_netcode::racing::{RaceFlags, Takeover, track_file, track_label};
use slipframe_rollback::{LocalMatch, MatchResult, Message, Outcome, Recording, SyncTestError};
use slipframe_rules::{FRAMES_PER_SECOND, QuantizedInput, RaceFrameRules, RaceState};
use slipframe_tracks::{InputScript, read_text, refuse_own_input};
use std::path::{Path, PathBuf};

/// An input file's last row holds until the race ends, but no longer than this.
const LAST_ROW_FRAMES: u32 = 600 * FRAMES_PER_SECOND;

/// What is raced, by whom, and how it should end.
#[derive(clap::Args)]
#[command(mut_args(help_for_both_seats))]
struct Source {
    /// Race the inputs in this file, and not two bots
    #[arg(long, value_name = "FILE.csv")]
    inputs: Option<PathBuf>,
    /// Take the rules version, track, tuning, options and cars from this replay
    #[arg(long, value_name = "REPLAY", conflicts_with_all = ["track", "scale", "mode", "catch_up", "laps", "weapons", "swap_grid", "car"])]
    like: Option<PathBuf>,
    /// Fail unless the race ends with this checksum
    #[arg(long, value_name = "HEX", value_parser = checksum)]
    expect_checksum: Option<u64>,
    #[command(flatten)]
    race: RaceFlags,
}

fn help_for_both_seats(flag: clap::Arg) -> clap::Arg {
    if !matches!(flag.get_long(), Some("car" | "bot-level")) {
        return flag;
    }
    let help = format!("{}. `A,B` gives each seat its own", flag.get_help().expect("it has one"));
    flag.help(help)
}

#[derive(clap::Args)]
pub struct RunArgs {
    #[command(flatten)]
    record: RecordFlags,
    #[command(flatten)]
    source: Source,
    #[command(flatten)]
    takeover: TakeoverFlags,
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
    let files = [
        inputs.as_deref(),
        like.as_deref(),
        track_file(&race.track),
        args.takeover.from.as_deref(),
    ];
    ensure!(
        like.is_none() || args.takeover.from.is_none(),
        "--from takes the race from its replay, so it cannot go with --like"
    );
    refuse_own_input(args.record.record.as_deref(), files)?;
    let (takeover, recording) = (args.takeover.load()?, args.record.recording(usual_recording())?);
    let result = args.source.play(
        takeover.as_ref().map(|it| (it, args.takeover.seat())),
        &recording,
        u32::MAX,
    )?;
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
            let race = LocalMatch::new(replay.game().clone(), names("Player"), &Recording::Off);
            play(race, max_frames.min(replay.frames()), inputs)
        }
        None => args.source.play(None, &Recording::Off, max_frames)?,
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
    /// With a `takeover` that names a seat, the other car follows its recording.
    fn play(
        &self,
        takeover: Option<(&Takeover, Option<usize>)>,
        recording: &Recording,
        max_frames: u32,
    ) -> Result<MatchResult<RaceFrameRules>> {
        let rules = match (takeover, &self.like) {
            (Some((takeover, _)), _) => takeover.opening.game().clone(),
            (None, Some(path)) => load(path)?.game().clone(),
            (None, None) => self.race.rules()?,
        };
        let script = self.inputs.as_deref().map(read_script).transpose()?;
        let first_frame = takeover.map_or(0, |(takeover, _)| takeover.opening.frames());
        let frames = script.as_ref().map_or(u32::MAX, |script| {
            let last_row = script.last_frame().max(first_frame);
            script.stop_frame().unwrap_or(last_row.saturating_add(LAST_ROW_FRAMES))
        });
        ensure!(
            frames >= first_frame,
            "the inputs stop at frame {frames}: their frames count from the start of the replay"
        );
        let names = names(if script.is_some() { "Player" } else { "Bot" });
        let race = match takeover {
            Some((takeover, _)) => LocalMatch::taking_over(&takeover.opening, names, recording),
            None => LocalMatch::new(rules.clone(), names, recording),
        };
        let mut recorded = [0, 1].map(|seat| {
            let (takeover, taken) = takeover?;
            let is_left = taken.map_or(takeover.is_solo && seat == 1, |taken| taken != seat);
            is_left.then(|| takeover.recorded_driver(seat))
        });
        let mut bots = [None, None];
        let mut result = play(race, frames.min(max_frames), |frame, state| {
            [0, 1].map(|seat| {
                let given = match &mut recorded[seat] {
                    Some(driver) => driver.drive(state),
                    None => script.as_ref().map(|script| script.inputs_at(frame)[seat]),
                };
                given.unwrap_or_else(|| {
                    bots[seat]
                        .get_or_insert_with(|| self.race.bot_of_seat(&rules, seat))
                        .drive(state)
                })
            })
        });
        // Not by `--frames`, or by the six hours that a replay can hold.
        let was_played_in_full = result.frames == frames;
        let is_unexpected = match self.expect_checksum {
            Some(expected) => expected != result.state.checksum(),
            None => result.outcome == Outcome::Abandoned && was_played_in_full,
        };
        if is_unexpected && script.is_some() && self.like.is_none() && takeover.is_none() {
            result.notes.push(Message::quoting(format!(
                "The inputs were raced on {} with {}. If they were exported from a replay, pass --like REPLAY to race them as they were driven.",
                track_label(rules.track()),
                option_flags(&rules),
            )));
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

fn read_script(path: &Path) -> Result<InputScript> {
    let text = read_text(path, InputScript::MAX_FILE_BYTES)?.text;
    InputScript::parse(&text).with_context(|| path.display().to_string())
}

fn names(name: &str) -> [String; 2] {
    [1, 2].map(|number| format!("{name} {number}"))
}

fn play(
    mut race: LocalMatch<RaceFrameRules>,
    max_frames: u32,
    mut inputs: impl FnMut(u32, &RaceState) -> [QuantizedInput; 2],
) -> MatchResult<RaceFrameRules> {
    while !race.is_over() && race.frame() < max_frames {
        race.advance(inputs(race.frame(), race.state()));
    }
    race.finish()
}
