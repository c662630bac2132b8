//! Slipframe without a window: bots, SyncTest, replays and tracks.

#![deny(clippy::print_stdout, clippy::print_stderr, reason = "they panic if they cannot write")]

mod bench;
mod fault;
mod interrupt;
mod inviting;
mod network;
mod offline;
mod online;
mod output;
mod own_picture;
mod race_loop;
mod ranked;
mod replays;
mod takeover;
mod track;
mod track_svg;

use anyhow::Result;
use clap::{CommandFactory, Parser};
use output::Report;
use slipframe_rollback::Recording;
use std::io::{IsTerminal, Write};
use std::process::ExitCode;
use tracing_subscriber::EnvFilter;

/// Slipframe without a window: bots, SyncTest, replays and tracks.
///
/// Exit codes: 0 success, 1 a failed check or race, 2 bad usage or input, 130 interrupted.
#[derive(Parser)]
#[command(name = "slipframe-lab", version)]
struct Cli {
    /// Print one JSON object, and nothing else on standard output
    #[arg(long, global = true)]
    json: bool,
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Race online, as a bot
    Peer(Box<online::PeerArgs>),
    /// Watch a room's races, and check them
    Watch(online::WatchArgs),
    /// Find out whether a friend could join you here with no server, and what to do if not
    Network(network::NetworkArgs),
    /// Set a time on a league's board, as a bot
    Trial(ranked::TrialArgs),
    /// Show, rename or delete a league's player, and show its public key
    Account(ranked::AccountArgs),
    /// Race offline: two bots, or a file of inputs
    Run(offline::RunArgs),
    /// Roll back and simulate every frame again, to prove the rules deterministic
    Synctest(offline::SyncTestArgs),
    /// Check, describe, inspect, export or compare replays
    #[command(subcommand)]
    Replay(replays::Command),
    /// List, check, draw or convert tracks
    #[command(subcommand)]
    Track(TrackCommand),
    /// Time a frame and a rollback
    Bench(bench::BenchArgs),
    /// Print a script that lets a shell complete these commands and their flags
    Completions {
        #[arg(ignore_case = true)]
        shell: clap_complete::Shell,
    },
}

#[derive(clap::Subcommand)]
enum TrackCommand {
    /// Validate a track, and draw it with --svg
    Check(track::CheckArgs),
    /// Write any track as a TOML file of few points, to edit
    Convert(track::ConvertArgs),
    /// List the built-in tracks
    List,
}

fn main() -> ExitCode {
    let cli = Cli::try_parse().unwrap_or_else(|error| {
        if error.use_stderr() && std::env::args_os().any(|arg| arg == "--json") {
            let json = serde_json::json!({ "error": error.to_string() });
            // Standard error and the exit code say it too.
            let _ = writeln!(std::io::stdout(), "{json}");
        }
        error.exit()
    });
    // The WebRTC stack logs routine events as errors, so only our own crates speak by default.
    let filter = EnvFilter::try_from_default_env()
        .unwrap_or_else(|_| "slipframe=info,slipframe_signaling=warn".into());
    let logger = tracing_subscriber::fmt().with_env_filter(filter).with_writer(std::io::stderr);
    // It would report a log that cannot be written with `eprintln!`, which then panics.
    let logger = logger.log_internal_errors(false);
    logger.with_ansi(std::io::stderr().is_terminal()).with_target(false).init();

    let report =
        run(&cli).unwrap_or_else(|error| Report::failure(format!("{error:#}")).for_bad_input());
    interrupt::print_once(report, cli.json)
}

fn run(cli: &Cli) -> Result<Report> {
    interrupt::catch(cli.json)?;
    match &cli.command {
        Command::Peer(args) => online::peer(args),
        Command::Watch(args) => online::watch(args),
        Command::Network(args) => network::check(args),
        Command::Trial(args) => ranked::trial(args),
        Command::Account(args) => ranked::account(args),
        Command::Run(args) => offline::run(args),
        Command::Synctest(args) => offline::synctest(args),
        Command::Replay(command) => replays::run(command),
        Command::Track(TrackCommand::Check(args)) => track::check(args),
        Command::Track(TrackCommand::Convert(args)) => track::convert(args),
        Command::Track(TrackCommand::List) => Ok(track::list()),
        Command::Bench(args) => bench::run(args),
        Command::Completions { shell } => completions(*shell),
    }
}

fn completions(shell: clap_complete::Shell) -> Result<Report> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "slipframe-lab", &mut script);
    // clap_complete 4.6 spells our hyphen in two ways for bash, which then completes no subcommand.
    let script = String::from_utf8(script)?.replace("slipframe__subcmd__lab", "slipframe__lab");
    Ok(Report::new(script.clone(), serde_json::json!({ "script": script })))
}

/// Where a race is recorded when no flag says otherwise.
fn usual_recording() -> Recording {
    Recording::default_folder().map_or(Recording::Off, Recording::Folder)
}
