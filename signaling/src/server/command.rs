//! The `slipframe-signaling` command: flags, logs and signals.

use std::io;
use std::net::{Ipv6Addr, SocketAddr};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Context;
use clap::builder::BoolishValueParser;
use clap::error::ErrorKind;
use clap::{CommandFactory, Parser};
use tracing::{Level, info};

use super::listener::Listener;
use super::settings::{Limits, Settings};
use crate::DEFAULT_PORT;

const STOP_GRACE: Duration = Duration::from_secs(2);

/// Introduces Slipframe's players to each other and relays their races: rooms at ws://ADDR/CODE,
/// and STUN on the same port over UDP
#[derive(Parser)]
#[command(version)]
struct Command {
    /// The address for TCP and UDP. [::] takes IPv6 if there is any, and IPv4. Port 0 picks a
    /// free port
    #[arg(long, env = "SLIPFRAME_LISTEN", value_name = "ADDR")]
    #[arg(default_value_t = (Ipv6Addr::UNSPECIFIED, DEFAULT_PORT).into())]
    listen: SocketAddr,

    /// error, warn, or info, which adds a line for each connection
    #[arg(long, env = "SLIPFRAME_LOG_LEVEL", value_name = "LEVEL", default_value = "info")]
    log_level: Level,

    /// Log one JSON object a line
    #[arg(long, env = "SLIPFRAME_LOG_JSON", value_parser = BoolishValueParser::new())]
    log_json: bool,

    #[command(flatten)]
    settings: Settings,
}

/// The command's `main`. It lives in the library only so that the settings can stay private.
pub fn run_command() -> ExitCode {
    let command = Command::parse();
    let limits = &command.settings.limits;
    // Spectators may fill only half of a player's queue.
    if limits.max_queued_bytes / 2 < limits.max_message_bytes {
        let cause = "--max-queued-bytes must be at least twice --max-message-bytes";
        let error = Command::command().error(ErrorKind::ArgumentConflict, cause);
        error.exit();
    }
    start_logging(&command);
    match serve(command) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            tracing::error!("{error:#}");
            ExitCode::FAILURE
        }
    }
}

fn start_logging(command: &Command) {
    let logs = tracing_subscriber::fmt()
        .with_max_level(command.log_level)
        .with_writer(io::stderr)
        // Reporting a closed standard error on standard error would panic.
        .log_internal_errors(false)
        .with_target(false)
        .with_ansi(false);
    if command.log_json {
        logs.json().flatten_event(true).init();
    } else {
        logs.init();
    }
}

#[tokio::main]
async fn serve(mut command: Command) -> anyhow::Result<()> {
    fit_to_open_files(&mut command.settings.limits).context("cannot raise the open file limit")?;
    let stop = stop_signal().context("cannot watch for signals")?;
    let listener = Listener::bind(command.listen)
        .with_context(|| format!("cannot listen on {}", command.listen))?;
    let max_connections = command.settings.limits.max_connections;
    info!(address = %listener.address(), max_connections, "listening");
    listener.serve(command.settings, stop, STOP_GRACE).await;
    info!("stopped");
    Ok(())
}

/// Keeps a tenth of the file descriptors spare, so that a full server can still say that it is.
fn fit_to_open_files(limits: &mut Limits) -> io::Result<()> {
    let files = rlimit::increase_nofile_limit(u64::MAX)?;
    let usable = usize::try_from(files - files / 10).unwrap_or(usize::MAX);
    limits.max_connections = limits.max_connections.min(usable);
    Ok(())
}

#[cfg(unix)]
fn stop_signal() -> io::Result<impl Future> {
    use tokio::signal::unix::{SignalKind, signal};

    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

#[cfg(not(unix))]
fn stop_signal() -> io::Result<impl Future> {
    Ok(tokio::signal::ctrl_c())
}
