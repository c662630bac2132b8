//! The `slipframe-signaling` command: flags, logs and signals.

use std::io;
use std::net::{Ipv6Addr, SocketAddr};
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use clap::builder::BoolishValueParser;
use clap::error::ErrorKind;
use clap::{Args, CommandFactory, Parser};
use tracing::{Level, info};

use super::listener::Listener;
use super::settings::{Limits, Settings};
use super::site::{NoSite, Site};
use crate::DEFAULT_PORT;
use crate::seal::ServerKey;

const STOP_GRACE: Duration = Duration::from_secs(2);

/// Introduces Slipframe's players to each other and relays their races: rooms at ws://ADDR/CODE,
/// and their datagrams and STUN on the same port over UDP
#[derive(Parser)]
#[command(version)]
struct Command {
    #[command(flatten)]
    server: ServerFlags,
}

/// Every flag of `slipframe-signaling`.
#[derive(Args)]
#[command(about = None, long_about = None)]
pub struct ServerFlags {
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
    let flags = Command::parse().server;
    flags.prepare(Command::command());
    match serve_rooms(flags) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            tracing::error!("{error:#}");
            ExitCode::FAILURE
        }
    }
}

#[tokio::main]
async fn serve_rooms(flags: ServerFlags) -> anyhow::Result<()> {
    flags.serve(Arc::new(NoSite)).await
}

impl ServerFlags {
    /// Starts the log, or exits with `command`'s usage if the flags conflict.
    pub fn prepare(&self, mut command: clap::Command) {
        let limits = &self.settings.limits;
        // Spectators may fill only half of a player's queue.
        if limits.max_queued_bytes / 2 < limits.max_message_bytes {
            let cause = "--max-queued-bytes must be at least twice --max-message-bytes";
            command.error(ErrorKind::ArgumentConflict, cause).exit();
        }
        let logs = tracing_subscriber::fmt()
            .with_max_level(self.log_level)
            .with_writer(io::stderr)
            // Reporting a closed standard error on standard error would panic.
            .log_internal_errors(false)
            .with_target(false)
            .with_ansi(false);
        if self.log_json {
            logs.json().flatten_event(true).init();
        } else {
            logs.init();
        }
    }

    /// Serves the rooms and `site`, until a signal says to stop.
    pub async fn serve(mut self, site: Arc<impl Site>) -> anyhow::Result<()> {
        fit_to_open_files(&mut self.settings.limits).context("cannot raise the open file limit")?;
        let mut stop_signal = stop_signals().context("cannot watch for signals")?;
        let listener = Listener::bind(self.listen)
            .with_context(|| format!("cannot listen on {}", self.listen))?;
        let max_connections = self.settings.limits.max_connections;
        info!(address = %listener.address(), max_connections, "listening");
        let stop = async {
            stop_signal().await;
            site.finish(stop_signal()).await;
        };
        listener.serve(self.settings, ServerKey::random(), site.clone(), stop, STOP_GRACE).await;
        info!("stopped");
        Ok(())
    }
}

/// Keeps a tenth of the file descriptors spare, so that a full server can still say that it is.
fn fit_to_open_files(limits: &mut Limits) -> io::Result<()> {
    let files = rlimit::increase_nofile_limit(u64::MAX)?;
    let usable = usize::try_from(files - files / 10).unwrap_or(usize::MAX);
    limits.max_connections = limits.max_connections.min(usable);
    Ok(())
}

#[cfg(unix)]
fn stop_signals() -> io::Result<impl AsyncFnMut()> {
    use tokio::signal::unix::{SignalKind, signal};

    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    Ok(async move || {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

#[cfg(not(unix))]
fn stop_signals() -> io::Result<impl AsyncFnMut()> {
    Ok(async || drop(tokio::signal::ctrl_c().await))
}
