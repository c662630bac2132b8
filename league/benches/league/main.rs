//! The real program on one core, with this load on another: `scripts/bench league [POSTGRES_URL]`.
//! With `memory`, it has every core, and a light load for an hour.
//!
//! It listens on loopback only. A PostgreSQL database must be empty, and is left full. The runs with
//! and without viewers always use SQLite.

mod boards;
mod driver;
mod memory;
mod races;
mod viewers;

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

const UNLIMITED: [&str; 7] = [
    "viewers-per-address",
    "connections-per-address",
    "joins-per-minute",
    "sign-ups-per-day",
    "requests-per-minute",
    "races-per-day",
    "stored-kb-per-day",
];

struct League {
    process: Child,
    address: String,
}

impl League {
    fn start(database: &str) -> Result<Self> {
        let mut process = Command::new(env!("CARGO_BIN_EXE_slipframe-league"))
            .args(["--database", database])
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

    /// On a new connection. The answer comes with its headers.
    async fn get(&self, path: &str) -> Result<String> {
        let (mut stream, mut answer) = (TcpStream::connect(&self.address).await?, String::new());
        stream.write_all(format!("GET {path} HTTP/1.0\r\n\r\n").as_bytes()).await?;
        stream.read_to_string(&mut answer).await.context("no page")?;
        Ok(answer)
    }

    fn processor_time(&self) -> Result<Duration> {
        let stat = std::fs::read_to_string(format!("/proc/{}/stat", self.process.id()))?;
        let ticks =
            stat.split(' ').skip(13).take(2).map(str::parse::<u64>).sum::<Result<u64, _>>()?;
        Ok(Duration::from_millis(ticks * 10))
    }

    fn megabytes(&self, kind: &str) -> Result<f64> {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.process.id()))?;
        let line = status.lines().find(|line| line.starts_with(kind));
        let kibibytes =
            line.and_then(|line| line.split_whitespace().nth(1)).context("no memory")?;
        Ok(kibibytes.parse::<f64>()? * 1024.0 / 1e6)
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

/// A program that is started afterwards keeps to it too.
fn keep_to_core(core: &str) -> Result<()> {
    let own = std::process::id().to_string();
    Command::new("taskset").args(["-pc", core, &own]).stdout(Stdio::null()).status()?;
    Ok(())
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let file = folder.path().join("league.db").display().to_string();
    let postgres = std::env::args().find(|argument| argument.starts_with("postgres"));
    let database = postgres.as_deref().unwrap_or(&file);
    if std::env::args().any(|argument| argument == "memory") {
        return memory::measure(&League::start(database)?).await;
    }
    keep_to_core("0")?;
    let league = League::start(database)?;
    keep_to_core("1")?;
    boards::fill(&postgres.unwrap_or(format!("sqlite://{file}"))).await?;
    boards::measure(&league).await?;
    races::measure(&league, 500, 0).await?;
    drop(league);
    for viewers_a_race in [0, 5] {
        keep_to_core("0")?;
        let league = League::start(&format!("{file}.{viewers_a_race}"))?;
        keep_to_core("1")?;
        races::measure(&league, 100, viewers_a_race).await?;
    }
    Ok(())
}
