//! Ranked races and quick matches, in which each player has a link to the server and no other.

use crate::badlink::{Job, Run, SEEDS, SERVER, for_each_seed, median, number, program};
use crate::{LINKS, apart_percent, print_header, shown};
use serde_json::Value;

const KINDS: [&str; 2] = ["ranked", "relayed"];
/// The mobile link works for this long and is then silent for as long, each in turn.
const MOBILE_SPELLS_MS: [u32; 4] = [4000, 2000, 6000, 3000];
const MOBILE_SLOT_MS: usize = 5;

/// A file for badlink's `--slots`.
fn write_mobile_link() -> String {
    let (mut slots, mut start) = (String::new(), 0);
    for spell in MOBILE_SPELLS_MS {
        slots.extend((start..start + spell).step_by(MOBILE_SLOT_MS).map(|ms| format!("{ms}\n")));
        start += 2 * spell;
    }
    let file = format!("{}/mobile.slots", env!("CARGO_TARGET_TMPDIR"));
    std::fs::write(&file, format!("{slots}{start}\n")).unwrap();
    file
}

fn jobs_of(kind: &str, faults: &str) -> [Job; 3] {
    let peer = format!("{} peer --json --no-record --server {SERVER}", program("slipframe-lab"));
    let in_new_folder = |command| format!("cd $(mktemp -d); trap 'rm -r $PWD' EXIT; {command}");
    if kind == "relayed" {
        let peers = [(); 2].map(|()| format!("exec {peer} --quick --track comet --laps 2"));
        return for_each_seed(faults, peers);
    }
    let league = format!("{} --ranked-tracks comet --ranked-laps 2", program("slipframe-league"));
    let peers = [(); 2].map(|()| in_new_folder(format!("{peer} --ranked --room BENCH --key key")));
    for_each_seed(faults, peers).map(|job| Job { server: in_new_folder(league.clone()), ..job })
}

pub fn jobs() -> Vec<Job> {
    let steady = LINKS.map(|(rtt, jitter, loss, _)| {
        format!("--server-rtt {rtt} --server-jitter {jitter} --server-loss {loss}")
    });
    let mobile = format!("--server-rtt 60 --slots {0} {0}", write_mobile_link());
    let links = steady.into_iter().chain([mobile]);
    links.flat_map(|link| KINDS.map(|kind| jobs_of(kind, &link))).flatten().collect()
}

pub fn print(runs: &[Run]) {
    print_header(&[
        "each player's link",
        "race",
        "time apart, worst race",
        "stalled frames, worst race",
        "mean rollback depth",
        "the path's round trip",
        "IP traffic",
        "races finished",
    ]);
    let steady = LINKS.map(|(rtt, jitter, loss, _)| format!("{rtt} ± {jitter} ms, {loss}%"));
    let links = steady.into_iter().chain(["60 ms, one silent half the time".to_owned()]);
    let rows = links.flat_map(|link| KINDS.map(|kind| format!("{link} | {kind}")));
    for (row, runs) in rows.zip(runs.chunks(SEEDS.len())) {
        let figure = |key| move |run: &Run| run.worst(|peer: &Value| number(peer, key));
        let worst = |figure: &dyn Fn(&Run) -> f64| runs.iter().map(figure).fold(0.0, f64::max);
        println!(
            "| {row} | {} | {} | {} | {} | {:.1} kB/s | {} of {} |",
            shown(worst(&apart_percent), 2, "%"),
            shown(worst(&figure("stalled_frames")), 0, ""),
            shown(median(runs, figure("mean_rollback_depth")), 1, " frames"),
            shown(median(runs, figure("rtt_ms")) * 0.06, 1, " frames"),
            median(runs, |run| run.kilobytes_a_second_of("sent_to_server")),
            runs.iter().filter_map(Run::players).count(),
            runs.len()
        );
    }
}
