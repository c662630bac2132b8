//! `network`: what this network allows.

use crate::interrupt;
use crate::output::Report;
use anyhow::{Context, Result};
use serde_json::json;
use slipframe_rollback::host::{ForwardedAddress, Host, Reach, check_server};
use slipframe_rollback::{Message, ServerAddress};

#[derive(clap::Args)]
pub struct NetworkArgs {
    /// Also measure the round trip, loss and kind of NAT on the way to this server
    #[arg(long, value_name = "URL")]
    server: Option<ServerAddress>,
    /// Your public address, if you have forwarded port 3536 to this computer by hand
    #[arg(long, value_name = "HOST[:PORT]")]
    forwarded: Option<ForwardedAddress>,
}

/// From here on an interrupt waits for the command, which has the router's ports to close.
pub fn start_host(forwarded: Option<ForwardedAddress>) -> Result<Host> {
    interrupt::defer();
    Host::for_the_internet(forwarded).context("cannot start a server on this computer")
}

pub fn joined(advice: &[Message], separator: &str) -> String {
    advice.iter().map(Message::english).collect::<Vec<_>>().join(separator)
}

pub fn with_reach(report: Report, reach: &Reach) -> Report {
    (report.with("can_host", reach.can_host()).with("way", reach.way))
        .with("obstacle", reach.obstacle)
        .with("advice", joined(&reach.advice(), " "))
}

pub fn check(args: &NetworkArgs) -> Result<Report> {
    let reach = start_host(args.forwarded.clone())?.wait_for_reach();
    interrupt::stop_deferring();
    if interrupt::has_come() {
        return Ok(Report::failure("interrupted"));
    }
    let report = with_reach(Report::new(joined(&reach.advice(), "\n"), json!({})), &reach);
    Ok(match args.server.as_ref().map(check_server) {
        None => report,
        Some(Err(error)) => report.failed(error),
        Some(Ok(check)) => (report.followed_by(&joined(&check.advice(), "\n")))
            .with("advice", joined(&[reach.advice(), check.advice()].concat(), " "))
            .with("rtt_ms", check.rtt_ms)
            .with("loss_percent", check.loss_percent)
            .with("nat", check.nat),
    })
}
