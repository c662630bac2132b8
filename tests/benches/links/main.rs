//! Races through badlink, beside two baselines. Prints the tables of `docs/performance.md`, and
//! draws its chart. Name `table`, `outages`, `spectators` or `rematches` to run only those parts.

#[path = "../badlink/mod.rs"]
mod badlink;
mod chart;

use badlink::{
    Job, Run, SEEDS, SERVER, for_each_seed, lab, median, number, program, repository, run_all,
    speed_percent, two_bots,
};
use serde_json::Value;
use slipframe_netcode::{MAX_INPUT_DELAY, PeerSettings};

const INPUT_DELAY: u8 = 2;
/// Round trip, jitter and loss, and the input delay that lockstep gets: the one-way time with its
/// jitter, and the wait for a datagram after a run of losses.
const LINKS: [(u32, u32, u32, u8); 4] =
    [(60, 5, 1, 6), (150, 20, 5, 12), (300, 40, 10, 22), (100, 10, 20, 17)];
const STACKS: [&str; 4] =
    ["Slipframe", "Slipframe, lockstep", "ggrs, matchbox adapter", "ggrs, plain UDP"];
const OUTAGES: [(&str, u32); 6] = [
    ("blackout", 3),
    ("blackout", 8),
    ("blackout", 20),
    ("suspend", 3),
    ("suspend", 8),
    ("suspend", 20),
];
const TYPICAL_LINK: &str = "--rtt 150 --jitter 20 --loss 5";
const RACES: usize = 21;

type Part = (&'static str, Vec<Job>, fn(&[Run]));

fn main() {
    let parts: [Part; 4] = [
        ("rematches", rematch_jobs(), print_rematches),
        ("table", table_jobs(), print_table),
        ("outages", outage_jobs(), print_outages),
        ("spectators", spectator_jobs(), print_spectators),
    ];
    let wanted: Vec<_> =
        std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let (mut jobs, mut printers) = (Vec::new(), Vec::new());
    for (_, more, print) in parts
        .into_iter()
        .filter(|(name, ..)| wanted.is_empty() || wanted.iter().any(|wanted| wanted == name))
    {
        printers.push((jobs.len()..jobs.len() + more.len(), print));
        jobs.extend(more);
    }
    let runs = run_all(&jobs);
    for (range, print) in printers {
        print(&runs[range]);
        println!();
    }
}

fn usual_bots() -> [String; 2] {
    two_bots(&format!("--laps 2 --input-delay {INPUT_DELAY}"))
}

fn table_jobs() -> Vec<Job> {
    let baseline = program("examples/baseline");
    let for_link = |(rtt, jitter, loss, lockstep_delay): (u32, u32, u32, u8)| {
        let stacks = [
            usual_bots(),
            two_bots(&format!(
                "--laps 2 --max-rollback 0 --input-delay {}",
                lockstep_delay.min(MAX_INPUT_DELAY)
            )),
            [(); 2].map(|()| format!("exec {baseline} matchbox {SERVER}/BENCH")),
            [
                format!("exec {baseline} udp 0 10.77.0.3:7000"),
                format!("exec {baseline} udp 1 10.77.0.2:7000"),
            ],
        ];
        stacks.into_iter().flat_map(move |peers| {
            for_each_seed(&format!("--rtt {rtt} --jitter {jitter} --loss {loss}"), peers)
        })
    };
    LINKS.into_iter().flat_map(for_link).collect()
}

impl Run {
    fn kilobytes_a_second(&self) -> f64 {
        number(&self.0["sent"]["a"], "bytes_per_s").max(number(&self.0["sent"]["b"], "bytes_per_s"))
            / 1000.0
    }

    /// A host's `resident_kb` or `allocated_kb`, second by second.
    fn megabytes(&self, host: &str, kind: &str) -> Vec<f64> {
        self.0[host][kind]
            .as_array()
            .unwrap()
            .iter()
            .filter_map(Value::as_f64)
            .map(|kibibytes| kibibytes * 1024.0 / 1e6)
            .collect()
    }
}

fn stalled_percent(run: &Run) -> f64 {
    run.worst(|peer| 100.0 * number(peer, "stalled_frames") / number(peer, "frames"))
}

fn print_table(runs: &[Run]) {
    let links = LINKS.map(|(rtt, jitter, loss, _)| format!("{rtt} ± {jitter} ms, {loss}%"));
    let cells: Vec<Vec<_>> = runs
        .chunks(STACKS.len() * SEEDS.len())
        .map(|link| link.chunks(SEEDS.len()).collect())
        .collect();
    println!(
        "| link | stack | input delay | stalled frames | speed | IP traffic | races finished |\n| --- | --- | --- | --- | --- | --- | --- |"
    );
    for ((link, (.., lockstep_delay)), stacks) in links.iter().zip(LINKS).zip(&cells) {
        for ((stack, delay), runs) in
            STACKS.iter().zip([INPUT_DELAY, lockstep_delay, INPUT_DELAY, INPUT_DELAY]).zip(stacks)
        {
            let percent = |figure: fn(&Run) -> f64| {
                Some(median(runs, figure))
                    .filter(|it| it.is_finite())
                    .map_or("-".to_owned(), |it| format!("{it:.2}%"))
            };
            let (traffic, finished) = (
                median(runs, Run::kilobytes_a_second),
                runs.iter().filter_map(Run::players).count(),
            );
            println!(
                "| {link} | {stack} | {delay} | {} | {} | {traffic:.1} kB/s | {finished} of {} |",
                percent(stalled_percent),
                percent(speed_percent),
                runs.len()
            );
        }
    }

    println!(
        "\n| link | datagrams a frame | mean rollback depth | difference between peers | peak memory |\n| --- | --- | --- | --- | --- |"
    );
    for (link, stacks) in links.iter().zip(&cells) {
        let depth = |peer: &Value| number(peer, "mean_rollback_depth");
        println!(
            "| {link} | {:.2} | {:.1} | {:.2} | {:.1} MB |",
            -median(stacks[0], |run| run
                .worst(|peer| -number(peer, "datagrams_sent") / number(peer, "frames"))),
            median(stacks[0], |run| run.worst(depth)),
            median(stacks[0], |run| run
                .players()
                .map_or(f64::INFINITY, |[a, b]| (depth(&a) - depth(&b)).abs())),
            stacks[0]
                .iter()
                .flat_map(|run| ["a", "b"].map(|host| run.megabytes(host, "resident_kb")))
                .flatten()
                .fold(0.0, f64::max),
        );
    }

    let panel = |title, figure: fn(&Run) -> f64| chart::Panel {
        title,
        values: cells
            .iter()
            .map(|stacks| stacks.iter().map(|runs| median(runs, figure)).collect())
            .collect(),
    };
    let panels = [
        panel("Speed, % of real time", speed_percent),
        panel("IP traffic a peer, kB/s", Run::kilobytes_a_second),
    ];
    chart::draw(&repository().join("docs/images/links.svg"), &links, &STACKS, &panels).unwrap();
}

fn outage_jobs() -> Vec<Job> {
    OUTAGES
        .iter()
        .flat_map(|(kind, seconds)| {
            for_each_seed(&format!("{TYPICAL_LINK} --{kind} 15:{seconds}"), usual_bots())
        })
        .collect()
}

fn print_outages(runs: &[Run]) {
    // A peer plays on through its window and input delay before the first frame stalls.
    let frames_before_stall = f64::from(PeerSettings::default().max_rollback + INPUT_DELAY);
    println!("| outage | play resumes after, median | slowest |\n| --- | --- | --- |");
    for ((kind, seconds), runs) in OUTAGES.iter().zip(runs.chunks(SEEDS.len())) {
        let resumed = |run: &Run| {
            run.worst(|peer| {
                (frames_before_stall + number(peer, "stalled_frames")) / 60.0 - f64::from(*seconds)
            })
        };
        println!(
            "| {kind}, {seconds} s | {:.1} s | {:.1} s |",
            median(runs, resumed),
            runs.iter().map(resumed).fold(0.0, f64::max)
        );
    }
}

fn spectator_jobs() -> Vec<Job> {
    let [host, guest] = usual_bots();
    let watchers = format!(
        "for n in 1 2 3 4 5 6 7 8; do (sleep $((8 + n)); exec {}) & done; ({guest}); wait",
        lab("watch")
    );
    [usual_bots(), [host, watchers]]
        .into_iter()
        .flat_map(|peers| for_each_seed(TYPICAL_LINK, peers))
        .collect()
}

fn print_spectators(runs: &[Run]) {
    let (alone, watched) = runs.split_at(SEEDS.len());
    let stalls = |runs| median(runs, |run| run.worst(|peer| number(peer, "stalled_frames")));
    let playbacks = |run: &Run| {
        let checksum = run.players().map(|[host, _]| host["checksum"].clone());
        let agreeing = run
            .objects("b")
            .into_iter()
            .filter(move |report| Some(&report["checksum"]) == checksum.as_ref());
        agreeing.map(|report| report["playback"].clone()).filter(Value::is_object)
    };
    let worst = |figure: fn(&Value) -> f64| {
        median(watched, |run| playbacks(run).map(|playback| figure(&playback)).fold(0.0, f64::max))
    };
    println!("| figure | value |\n| --- | --- |");
    println!(
        "| players' stalled frames with no spectators | {} |\n| with eight | {} |",
        stalls(alone),
        stalls(watched)
    );
    println!(
        "| spectators that ended with the players' checksum | {} of {} |",
        watched.iter().flat_map(playbacks).count(),
        8 * watched.len()
    );
    println!(
        "| catching up, once connected | {:.0} ms |",
        worst(|playback| number(playback, "catch_up_ms"))
    );
    // A spectator cannot see the one-way time, which is at most 95 ms here.
    println!(
        "| furthest behind the host | {:.0} ms |",
        worst(|playback| number(playback, "max_behind_ms") + 95.0)
    );
    println!(
        "| frames held still | {:.2}% |",
        worst(
            |playback| 100.0 * number(playback, "held_frames") / number(playback, "played_frames")
        )
    );
}

fn rematch_jobs() -> Vec<Job> {
    vec![Job {
        faults: format!("{TYPICAL_LINK} --limit 900"),
        peers: two_bots(&format!("--laps 1 --races {RACES}")),
    }]
}

fn print_rematches(runs: &[Run]) {
    println!(
        "| peer | races | allocated in race 2 | in race 11 | in race {RACES} |\n| --- | --- | --- | --- | --- |"
    );
    for (peer, host) in [("host", "a"), ("guest", "b")] {
        let (megabytes, races) = (
            runs[0].megabytes(host, "allocated_kb"),
            runs[0].objects(host).first().map_or(0.0, |report| number(report, "races")),
        );
        let [early, middle, late] =
            [2, 11, RACES].map(|race| megabytes[megabytes.len() * (2 * race - 1) / (2 * RACES)]);
        println!("| {peer} | {races} | {early:.1} MB | {middle:.1} MB | {late:.1} MB |");
    }
}
