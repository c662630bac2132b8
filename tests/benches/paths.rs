//! How soon a race starts, and how well the server carries one. Prints a Markdown table.

mod badlink;

use badlink::{Job, Run, for_each_seed, median, number, run_all, speed_percent, two_bots};

const JOINS: u32 = 49;
/// The guest starts when the host is in its room, so that only its own joining is timed.
const HOST_FIRST: &str = "--b-after waiting.for.a.player";

fn main() {
    // Apart from the races, whose load would slow the handshakes.
    let joins = run_all(&(1..=JOINS).map(join).collect::<Vec<_>>());
    let relayed = for_each_seed(
        &format!("{HOST_FIRST} --server-rtt 150 --server-loss 2"),
        two_bots("--laps 2 --path server --outage wait"),
    );
    let cut = for_each_seed(
        &format!(
            "{HOST_FIRST} --rtt 60 --server-rtt 60 --from first.frame --from path:.direct --cut 8:inf"
        ),
        two_bots("--laps 2 --outage wait"),
    );
    let races = run_all(&relayed.into_iter().chain(cut).collect::<Vec<_>>());
    let (relayed, cut) = races.split_at(races.len() / 2);

    println!("| figure | link | median | range | runs that count |");
    println!("| --- | --- | --- | --- | --- |");
    print_row(
        "from the guest's start to its first frame, s",
        "100 ms and 20% loss, between the players and on each leg",
        &joins,
        |run| run.0["from_s"].as_f64().unwrap_or(f64::INFINITY),
    );
    print_row(
        "speed through the server only, %",
        "150 ms and 2% loss on each leg",
        relayed,
        |run| if ended_on_server(run) { speed_percent(run) } else { f64::NEG_INFINITY },
    );
    print_row(
        "stalled frames when the direct path is cut",
        "60 ms, between the players and on each leg",
        cut,
        |run| match ended_on_server(run) {
            true => run.worst(|peer| number(peer, "stalled_frames")),
            false => f64::INFINITY,
        },
    );
}

fn join(seed: u32) -> Job {
    let link = "--rtt 100 --loss 20 --server-rtt 100 --server-loss 20";
    let faults =
        format!("{HOST_FIRST} {link} --from first.frame --stop 0 --limit 35 --seed {seed}");
    Job::new(faults, two_bots("--laps 1"))
}

fn ended_on_server(run: &Run) -> bool {
    run.players().is_some_and(|players| players.iter().all(|report| report["path"] == "server"))
}

/// A run that failed has an infinite figure, so that it weighs on the median as the worst.
fn print_row(name: &str, link: &str, runs: &[Run], figure: fn(&Run) -> f64) {
    let figures = || runs.iter().map(figure);
    println!(
        "| {name} | {link} | {:.1} | {:.1} to {:.1} | {} of {} |",
        median(runs, figure),
        figures().fold(f64::INFINITY, f64::min),
        figures().fold(f64::NEG_INFINITY, f64::max),
        figures().filter(|figure| figure.is_finite()).count(),
        runs.len()
    );
}
