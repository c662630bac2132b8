//! Recorded links. The project ships none: `SLIPFRAME_TRACES` names a folder with `NAME.up` and
//! `NAME.down` for badlink's `--slots`, or `NAME.delays` for its `--delays`.

use crate::badlink::{Job, Run, median, number, repository, speed_percent};
use crate::stacks::{plain_udp, slipframe};
use crate::{apart_percent, print_header, shown, stalled_percent};
use slipframe_rollback::Replay;
use slipframe_rules::RaceFrameRules;
use std::ops::Range;
use std::path::{Path, PathBuf};

/// About 150 s, so that each race meets the whole of a recording.
const LAPS: u32 = 10;
const SKIPS_S: [u32; 3] = [30, 50, 70];
const LONG_GAP_MS: u64 = 300;
const AFTER_GAP_MS: u64 = 1000;
/// When badlink starts its host b.
const GUEST_STARTS_S: f64 = 1.5;

/// The `.up` and `.delays` files.
fn recordings() -> Vec<PathBuf> {
    let usual = || repository().join("../shared/traces");
    let folder = std::env::var_os("SLIPFRAME_TRACES").map_or_else(usual, PathBuf::from);
    let files = folder.read_dir().into_iter().flatten().map(|entry| entry.unwrap().path());
    let is_wanted =
        |file: &PathBuf| file.extension().is_some_and(|it| it == "up" || it == "delays");
    let mut files: Vec<_> = files.filter(is_wanted).collect();
    files.sort();
    files
}

fn slot_files(recording: &Path) -> Option<[PathBuf; 2]> {
    (recording.extension()? == "up")
        .then(|| ["up", "down"].map(|way| recording.with_extension(way)))
}

pub fn jobs() -> Vec<Job> {
    let mut jobs = Vec::new();
    for recording in &recordings() {
        let link = match slot_files(recording) {
            Some([up, down]) => format!("--slots {} {}", up.display(), down.display()),
            None => format!("--delays {0} {0} --loss 0.2", recording.display()),
        };
        for peers in [slipframe(LAPS, "drive"), slipframe(LAPS, "wait"), plain_udp(LAPS)] {
            for skip in SKIPS_S {
                let mut peers = peers.clone();
                let replay = format!("{}/{}.slip", env!("CARGO_TARGET_TMPDIR"), jobs.len());
                peers[1] =
                    peers[1].replace("--no-record", &format!("--record '{replay}' --overwrite"));
                let faults =
                    format!("--rtt 60 {link} --skip {skip} --from first.frame --limit 400");
                jobs.push(Job::new(faults, peers));
            }
        }
    }
    jobs
}

pub fn print(runs: &[Run]) {
    if runs.is_empty() {
        return println!("No recordings were found: set SLIPFRAME_TRACES.");
    }
    print_header(&[
        "recording",
        "stack",
        "stalled frames, worst race",
        "speed",
        "time apart",
        "of it outside the gaps, in all",
        "races finished",
    ]);
    for (recording, runs) in recordings().iter().zip(runs.chunks(3 * SKIPS_S.len())) {
        let stacks = ["Slipframe", "Slipframe, `wait`", "ggrs, plain UDP"];
        for (stack, runs) in stacks.into_iter().zip(runs.chunks(SKIPS_S.len())) {
            let outside = |(run, skip)| seconds_apart_outside_gaps(recording, run, skip);
            println!(
                "| {} | {stack} | {} | {} | {} | {} | {} of {} |",
                recording.file_stem().unwrap().display(),
                shown(runs.iter().map(stalled_percent).fold(0.0, f64::max), 2, "%"),
                shown(median(runs, speed_percent), 2, "%"),
                shown(median(runs, apart_percent), 2, "%"),
                shown(
                    runs.iter().zip(SKIPS_S).map(outside).sum::<Option<f64>>().unwrap_or(f64::NAN),
                    2,
                    " s"
                ),
                runs.iter().filter_map(Run::players).count(),
                runs.len()
            );
        }
    }
}

/// The time with a marked input that is neither in a long gap, either way, nor just after one.
fn seconds_apart_outside_gaps(recording: &Path, run: &Run, skip_s: u32) -> Option<f64> {
    let [_, guest] = run.players()?;
    let replay = Replay::<RaceFrameRules>::load(Path::new(guest["replay"].as_str()?)).unwrap();
    let gaps = slot_files(recording)?.map(|file| long_gaps(&file));
    let first_frame_s = f64::from(skip_s) + GUEST_STARTS_S + number(&run.0, "from_s");
    let frame_s = number(&guest, "seconds") / number(&guest, "frames");
    let is_outside = |frame: usize| {
        let ms = ((first_frame_s + frame as f64 * frame_s) * 1000.0) as u64;
        !gaps.iter().any(|(period, gaps)| {
            // The recording repeats, and the time after a gap can reach into the next turn.
            let times = [ms % period, ms % period + period];
            gaps.iter().any(|gap| times.iter().any(|time| gap.contains(time)))
        })
    };
    let frames = replay.inputs().iter().enumerate();
    let marked = frames.filter(|(_, inputs)| inputs.iter().any(|input| input.apart()));
    Some(marked.filter(|(frame, _)| is_outside(*frame)).count() as f64 * frame_s)
}

/// The recording's length, and each long gap with the time after it, in milliseconds.
fn long_gaps(file: &Path) -> (u64, Vec<Range<u64>>) {
    let text = std::fs::read_to_string(file).unwrap();
    let slots: Vec<u64> = text.split_whitespace().map(|slot| slot.parse().unwrap()).collect();
    let long = slots.windows(2).filter(|pair| pair[1] - pair[0] > LONG_GAP_MS);
    (slots[slots.len() - 1], long.map(|pair| pair[0]..pair[1] + AFTER_GAP_MS).collect())
}
