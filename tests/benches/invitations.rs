//! How soon an invitation is ready, and how soon the friend is in the lobby. Prints a Markdown table,
//! and fails if a target is missed.

#[allow(dead_code, reason = "the other benchmarks use the rest")]
mod badlink;

use badlink::{Job, Run, median, program, run_all};
use std::process::ExitCode;

const RUNS: usize = 5;
const READY_TARGET_S: f64 = 3.0;
const LOBBY_TARGET_S: f64 = 2.0;

fn main() -> ExitCode {
    let (folder, lab) = (tempfile::tempdir().unwrap(), program("slipframe-lab"));
    let mut is_met = true;
    println!("| the host's home | invitation ready, s | friend in the lobby, s |");
    println!("| --- | --- | --- |");
    for kind in ["upnp", "nat-pmp", "pcp", "public", "forwarded", "closed"] {
        let file = format!("'{}'", folder.path().join(kind).display());
        let forwarded = if kind == "forwarded" { "--forwarded 11.0.0.2" } else { "" };
        let job = || Job {
            server: ":".to_owned(),
            faults: format!(
                "--homes {kind} symmetric --rtt 100 --b-after waiting.for.a.player --limit 10 \
                 --from in.the.lobby|racing --stop 0"
            ),
            peers: [
                format!(
                    "rm -f {file}; start=$(date +%s%N); {lab} peer --no-record --invite {file} {forwarded} & \
                     until [ -s {file} ]; do sleep 0.01; done; echo $(($(date +%s%N) - start)); wait"
                ),
                format!("exec {lab} peer --no-record --invitation \"$(cat {file})\""),
            ],
        };
        // One at a time, so that none waits for another's processor.
        let runs: Vec<_> = (0..RUNS).flat_map(|_| run_all(&[job()])).collect();
        let ready = |run: &Run| {
            run.objects("a").first().and_then(|ns| ns.as_f64()).map_or(f64::INFINITY, |ns| ns / 1e9)
        };
        let lobby = |run: &Run| run.0["from_s"].as_f64().unwrap_or(f64::INFINITY);
        let mut cell = |figure: &dyn Fn(&Run) -> f64, target: f64| {
            let worst = runs.iter().map(figure).fold(0.0, f64::max);
            is_met &= worst < target;
            format!("{:.2}, at worst {worst:.2}", median(&runs, figure))
        };
        let ready = cell(&ready, READY_TARGET_S);
        let lobby =
            if kind == "closed" { "cannot come".into() } else { cell(&lobby, LOBBY_TARGET_S) };
        println!("| {kind} | {ready} | {lobby} |");
    }
    println!(
        "{}: ready within {READY_TARGET_S} s, and in the lobby within {LOBBY_TARGET_S} s",
        if is_met { "met" } else { "MISSED" }
    );
    ExitCode::from(u8::from(!is_met))
}
