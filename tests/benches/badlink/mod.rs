//! What the benchmarks share: races through badlink, several at a time.

use serde_json::Value;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;

/// A race is mostly waiting, so two cores carry this many.
const AT_ONCE: usize = 7;
pub const SEEDS: [u32; 3] = [1, 2, 3];
pub const SERVER: &str = "ws://10.77.0.1:3536";

pub struct Job {
    /// badlink's flags.
    pub faults: String,
    /// The shell commands for its hosts.
    pub server: String,
    pub peers: [String; 2],
}

impl Job {
    /// With the signaling server.
    pub fn new(faults: String, peers: [String; 2]) -> Self {
        Self { faults, server: format!("exec {}", program("slipframe-signaling")), peers }
    }
}

/// badlink's report.
pub struct Run(pub Value);

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// A built program's path, quoted for the shell.
pub fn program(name: &str) -> String {
    let path: PathBuf = std::env::current_exe().unwrap().ancestors().nth(2).unwrap().join(name);
    assert!(path.exists(), "{} is not built: run scripts/bench", path.display());
    format!("'{}'", path.display())
}

pub fn lab(command: &str) -> String {
    format!(
        "{} {command} --json --no-record --server {SERVER} --room BENCH",
        program("slipframe-lab")
    )
}

pub fn two_bots(flags: &str) -> [String; 2] {
    [(); 2].map(|()| format!("exec {} {flags}", lab("peer")))
}

pub fn for_each_seed(faults: &str, peers: [String; 2]) -> [Job; 3] {
    SEEDS.map(|seed| Job::new(format!("{faults} --limit 120 --seed {seed}"), peers.clone()))
}

/// Gives the runs in the order of their jobs.
pub fn run_all(jobs: &[Job]) -> Vec<Run> {
    let (queue, runs) = (Mutex::new(jobs.iter().enumerate()), Mutex::new(Vec::new()));
    let next = || queue.lock().unwrap().next();
    std::thread::scope(|scope| {
        for _ in 0..AT_ONCE {
            scope.spawn(|| {
                while let Some((number, job)) = next() {
                    let run = run(job);
                    eprintln!(
                        "{} of {}: {}{}",
                        number + 1,
                        jobs.len(),
                        job.faults,
                        run.complaints()
                    );
                    runs.lock().unwrap().push((number, run));
                }
            });
        }
    });
    let mut runs = runs.into_inner().unwrap();
    runs.sort_by_key(|(number, _)| *number);
    runs.into_iter().map(|(_, run)| run).collect()
}

fn run(job: &Job) -> Run {
    let tools = repository().join("tests/tools");
    // A bot that an earlier run has killed leaves a journal, and the next would try to rejoin its race.
    let data = tempfile::tempdir().unwrap();
    let output = Command::new(tools.join("isolated"))
        .env("XDG_DATA_HOME", data.path())
        .arg(tools.join("badlink"))
        .args(job.faults.split(' '))
        .args(["--server", &job.server, "--a", &job.peers[0], "--b", &job.peers[1]])
        .output()
        .unwrap();
    Run(serde_json::from_slice(&output.stdout)
        .unwrap_or_else(|_| panic!("{}", String::from_utf8_lossy(&output.stderr))))
}

impl Run {
    /// The JSON objects that a host's commands printed.
    pub fn objects(&self, host: &str) -> Vec<Value> {
        self.0[host]["stdout"]
            .as_str()
            .unwrap_or_default()
            .lines()
            .filter_map(|line| serde_json::from_str(line).ok())
            .collect()
    }

    /// The two players' reports, if both raced to the end.
    pub fn players(&self) -> Option<[Value; 2]> {
        let is_finished_race = |report: &Value| {
            report["seconds"].is_number()
                && report["outcome"].as_str().is_none_or(|outcome| outcome == "finished")
        };
        let [a, b] = ["a", "b"].map(|host| self.objects(host).into_iter().find(is_finished_race));
        Some([a?, b?]).filter(|[a, b]| a["checksum"] == b["checksum"])
    }

    /// The higher of the two players' figures, or infinity if the race was not finished.
    pub fn worst(&self, figure: impl Fn(&Value) -> f64) -> f64 {
        self.players().map_or(f64::INFINITY, |[a, b]| figure(&a).max(figure(&b)))
    }

    fn complaints(&self) -> String {
        let last_line = |host: &str| {
            self.0[host]["stderr"].as_str().and_then(|log| log.lines().last()).unwrap_or_default()
        };
        let was_stopped = self.0["stopped"] == true;
        if self.players().is_some() || was_stopped {
            String::new()
        } else {
            format!(" (did not finish: {:?}, {:?})", last_line("a"), last_line("b"))
        }
    }
}

pub fn number(report: &Value, key: &str) -> f64 {
    report[key].as_f64().unwrap_or(f64::NAN)
}

pub fn speed_percent(run: &Run) -> f64 {
    -run.worst(|peer| -100.0 * number(peer, "frames") / 60.0 / number(peer, "seconds"))
}

pub fn median(runs: &[Run], figure: impl Fn(&Run) -> f64) -> f64 {
    let mut figures: Vec<_> = runs.iter().map(figure).collect();
    figures.sort_by(f64::total_cmp);
    figures[figures.len() / 2]
}
