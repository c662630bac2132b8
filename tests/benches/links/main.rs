//! Races through badlink, beside two baselines. Prints the tables of `docs/performance.md`, and
//! draws its chart. Name some of the parts in `main` to run only those.

#[path = "../badlink/mod.rs"]
mod badlink;
#[path = "../../../netcode/tests/outages/bot_race.rs"]
mod bot_race;
mod chart;
mod corrections;
mod outages;
mod queues;
mod recordings;
mod stacks;
mod through_server;

use badlink::{
    Job, Run, SEEDS, SERVER, for_each_seed, median, number, program, repository, run_all,
    speed_percent, two_bots,
};
use serde_json::Value;
use slipframe_rollback::MAX_INPUT_DELAY;
use stacks::{INPUT_DELAY, plain_udp, slipframe, with_spectators};

/// Round trip, jitter and loss, and the input delay that lockstep gets: the one-way time with its
/// jitter, and the wait for a datagram after a run of losses.
const LINKS: [(u32, u32, u32, u8); 4] =
    [(60, 5, 1, 6), (150, 20, 5, 12), (300, 40, 10, 22), (100, 10, 20, 17)];
const STACKS: [&str; 4] =
    ["Slipframe", "Slipframe, lockstep", "ggrs, matchbox adapter", "ggrs, plain UDP"];
const TYPICAL_LINK: &str = "--rtt 150 --jitter 20 --loss 5";
const RACES: usize = 21;

type Part = (&'static str, Vec<Job>, fn(&[Run]));

fn main() {
    let parts: [Part; 9] = [
        ("rematches", rematch_jobs(), print_rematches),
        ("table", table_jobs(), print_table),
        ("server", through_server::jobs(), through_server::print),
        ("recordings", recordings::jobs(), recordings::print),
        ("outages", outages::jobs(), outages::print),
        ("queues", queues::jobs(), queues::print),
        ("spectators", spectator_jobs(), print_spectators),
        ("moved", Vec::new(), |_| corrections::print_own_car_moved()),
        ("delay", Vec::new(), |_| corrections::print_delay_trade_off()),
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

fn print_header(columns: &[&str]) {
    println!("| {} |\n|{}", columns.join(" | "), " --- |".repeat(columns.len()));
}

/// A race that was not finished, or a stack with no such figure, has a dash.
fn shown(figure: f64, decimals: usize, unit: &str) -> String {
    if figure.is_finite() { format!("{figure:.decimals$}{unit}") } else { "-".to_owned() }
}

fn table_jobs() -> Vec<Job> {
    let baseline = program("examples/baseline");
    let for_link = |(rtt, jitter, loss, lockstep_delay): (u32, u32, u32, u8)| {
        let stacks = [
            slipframe(2, "drive"),
            two_bots(&format!(
                "--laps 2 --max-rollback 0 --input-delay {}",
                lockstep_delay.min(MAX_INPUT_DELAY)
            )),
            [(); 2].map(|()| format!("exec {baseline} 2 matchbox {SERVER}/BENCH")),
            plain_udp(2),
        ];
        stacks.into_iter().flat_map(move |peers| {
            for_each_seed(&format!("--rtt {rtt} --jitter {jitter} --loss {loss}"), peers)
        })
    };
    LINKS.into_iter().flat_map(for_link).collect()
}

impl Run {
    fn kilobytes_a_second(&self) -> f64 {
        self.kilobytes_a_second_of("sent")
    }

    /// The higher of the two peers' rates, in badlink's `sent` or `sent_to_server`.
    fn kilobytes_a_second_of(&self, traffic: &str) -> f64 {
        let [a, b] = ["a", "b"].map(|host| number(&self.0[traffic][host], "bytes_per_s"));
        a.max(b) / 1000.0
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

fn apart_percent(run: &Run) -> f64 {
    run.worst(|peer| 100.0 * number(peer, "apart_frames") / number(peer, "frames"))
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
            let percent = |figure: fn(&Run) -> f64| shown(median(runs, figure), 2, "%");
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
        "\n| link | datagrams a frame | mean rollback depth | difference between peers | peak memory | time apart, worst race |\n| --- | --- | --- | --- | --- | --- |"
    );
    for (link, stacks) in links.iter().zip(&cells) {
        let depth = |peer: &Value| number(peer, "mean_rollback_depth");
        println!(
            "| {link} | {:.2} | {:.1} | {:.2} | {:.1} MB | {} |",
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
            shown(stacks[0].iter().map(apart_percent).fold(0.0, f64::max), 2, "%"),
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

fn spectator_jobs() -> Vec<Job> {
    [slipframe(2, "drive"), with_spectators(slipframe(2, "drive"))]
        .into_iter()
        .flat_map(|peers| for_each_seed(TYPICAL_LINK, peers))
        .collect()
}

/// The figures of each spectator that ended with the players' checksum.
fn playbacks(run: &Run) -> Vec<Value> {
    let checksum = run.players().map(|[host, _]| host["checksum"].clone());
    let reports = run.objects("b").into_iter();
    let agreeing = reports.filter(|report| Some(&report["checksum"]) == checksum.as_ref());
    agreeing.map(|report| report["playback"].clone()).filter(Value::is_object).collect()
}

fn print_spectators(runs: &[Run]) {
    let (alone, watched) = runs.split_at(SEEDS.len());
    let stalls = |runs| median(runs, |run| run.worst(|peer| number(peer, "stalled_frames")));
    let worst = |figure: fn(&Value) -> f64| {
        median(watched, |run| playbacks(run).iter().map(figure).fold(0.0, f64::max))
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
    let peers = two_bots(&format!("--laps 1 --races {RACES}"));
    vec![Job::new(format!("{TYPICAL_LINK} --limit 900"), peers)]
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
