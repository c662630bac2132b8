//! Narrow uplinks with a deep queue. The races wait in an outage, so that lateness shows as speed.

use crate::badlink::{Job, Run, SEEDS, for_each_seed, median, number, speed_percent};
use crate::stacks::{plain_udp, slipframe, with_spectators};
use crate::{playbacks, print_header, shown};

const UPLINKS_KBIT: [u32; 2] = [64, 48];
const SHARED_UPLINK_KBIT: u32 = 256;

pub fn jobs() -> Vec<Job> {
    let on = |kbit: u32, peers| for_each_seed(&format!("--rtt 60 --uplink {kbit}"), peers);
    let alone = UPLINKS_KBIT.map(|kbit| [on(kbit, slipframe(2, "wait")), on(kbit, plain_udp(2))]);
    let watched = on(SHARED_UPLINK_KBIT, with_spectators(slipframe(2, "wait")));
    alone.into_iter().flatten().flatten().chain(watched).collect()
}

pub fn print(runs: &[Run]) {
    let alone = UPLINKS_KBIT.into_iter().flat_map(|kbit| {
        ["Slipframe", "ggrs, plain UDP"].map(|stack| format!("{kbit} kbit/s | {stack}"))
    });
    let watched = format!("{SHARED_UPLINK_KBIT} kbit/s | Slipframe, eight spectators");
    print_header(&["uplink", "stack", "speed", "round trip at the finish", "races finished"]);
    for (row, runs) in alone.chain([watched]).zip(runs.chunks(SEEDS.len())) {
        println!(
            "| {row} | {} | {} | {} of {} |",
            shown(median(runs, speed_percent), 2, "%"),
            shown(median(runs, |run| run.worst(|peer| number(peer, "rtt_ms"))), 0, " ms"),
            runs.iter().filter_map(Run::players).count(),
            runs.len()
        );
    }
    let watched = &runs[runs.len() - SEEDS.len()..];
    let served: usize = watched.iter().map(|run| playbacks(run).len()).sum();
    println!("\n{served} of {} spectators saw the finish.", 8 * watched.len());
}
