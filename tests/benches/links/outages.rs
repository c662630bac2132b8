//! Blackouts and suspensions in mid-race.

use crate::badlink::{Job, Run, SEEDS, for_each_seed, median, number};
use crate::stacks::{INPUT_DELAY, plain_udp, slipframe};
use crate::{TYPICAL_LINK, print_header, shown};
use slipframe_rollback::PeerSettings;

const KINDS: [&str; 2] = ["blackout", "suspend"];
const SECONDS: [u32; 3] = [3, 8, 20];

fn outages() -> impl Iterator<Item = (&'static str, u32)> {
    KINDS.into_iter().flat_map(|kind| SECONDS.map(|seconds| (kind, seconds)))
}

pub fn jobs() -> Vec<Job> {
    let for_outage = |(kind, seconds)| {
        [slipframe(2, "drive"), slipframe(2, "wait"), plain_udp(2)].into_iter().flat_map(
            move |peers| for_each_seed(&format!("{TYPICAL_LINK} --{kind} 12:{seconds}"), peers),
        )
    };
    outages().flat_map(for_outage).collect()
}

pub fn print(runs: &[Run]) {
    // A peer that waits plays on through its window and input delay before the first frame stalls.
    let frames_before_stall = f64::from(PeerSettings::default().max_rollback + INPUT_DELAY);
    print_header(&[
        "outage",
        "stalled frames, worst race",
        "time apart",
        "stalled with `wait`",
        "play resumes after",
        "stalled on plain UDP",
    ]);
    let stalls = |run: &Run| run.worst(|peer| number(peer, "stalled_frames"));
    for ((kind, seconds), runs) in outages().zip(runs.chunks(3 * SEEDS.len())) {
        let [drive, wait, udp] = [0, 1, 2].map(|at| &runs[at * SEEDS.len()..][..SEEDS.len()]);
        println!(
            "| {kind}, {seconds} s | {} | {} | {} | {} | {} |",
            shown(drive.iter().map(stalls).fold(0.0, f64::max), 0, ""),
            shown(
                median(drive, |run| run.worst(|peer| number(peer, "apart_frames"))) / 60.0,
                1,
                " s"
            ),
            shown(median(wait, stalls), 0, ""),
            shown(
                (frames_before_stall + median(wait, stalls)) / 60.0 - f64::from(seconds),
                1,
                " s"
            ),
            shown(median(udp, stalls), 0, ""),
        );
    }
}
