//! The real program on one core, with this load on another: `scripts/bench league [POSTGRES_URL]`.
//!
//! It listens on loopback only. A PostgreSQL database must be empty, and is left full.

mod boards;
mod races;

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result};

const UNLIMITED: [&str; 4] =
    ["connections-per-address", "joins-per-minute", "sign-ups-per-day", "requests-per-minute"];

struct League {
    process: Child,
    address: String,
}

impl League {
    fn start(database: &str) -> Result<Self> {
        let mut process = Command::new("taskset")
            .args(["-c", "0", env!("CARGO_BIN_EXE_slipframe-league"), "--database", database])
            .args(["--listen", "127.0.0.1:0", "--ranked-tracks", "oval"])
            .args(UNLIMITED.map(|limit| format!("--max-{limit}=1000000")))
            .stderr(Stdio::piped())
            .spawn()?;
        let mut log =
            BufReader::new(process.stderr.take().context("no log")?).lines().map_while(Result::ok);
        let address =
            log.find_map(|line| Some(line.split_once("address=")?.1.split(' ').next()?.to_owned()));
        std::thread::spawn(|| {
            log.filter(|line| !line.contains("INFO")).for_each(|line| eprintln!("{line}"))
        });
        Ok(Self { process, address: address.context("the league did not start")? })
    }

    fn processor_time(&self) -> Result<Duration> {
        let stat = std::fs::read_to_string(format!("/proc/{}/stat", self.process.id()))?;
        let ticks =
            stat.split(' ').skip(13).take(2).map(str::parse::<u64>).sum::<Result<u64, _>>()?;
        Ok(Duration::from_millis(ticks * 10))
    }

    fn peak_memory(&self) -> Result<String> {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.process.id()))?;
        let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
        Ok(peak.context("no peak")?.trim().to_owned())
    }
}

impl Drop for League {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

fn spread(mut samples: Vec<Duration>) -> String {
    samples.sort();
    let at = |percent: usize| samples[(samples.len() - 1) * percent / 100].as_secs_f64() * 1000.0;
    format!("median {:.1} ms, 99th percentile {:.1} ms, worst {:.1} ms", at(50), at(99), at(100))
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let own = std::process::id().to_string();
    Command::new("taskset").args(["-pc", "1", &own]).stdout(Stdio::null()).status()?;
    let folder = tempfile::tempdir()?;
    let file = folder.path().join("league.db").display().to_string();
    let postgres = std::env::args().find(|argument| argument.starts_with("postgres"));
    let league = League::start(postgres.as_deref().unwrap_or(&file))?;
    boards::fill(&postgres.unwrap_or(format!("sqlite://{file}"))).await?;
    boards::measure(&league).await?;
    races::measure(&league).await
}
