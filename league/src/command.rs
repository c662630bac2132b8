//! The `slipframe-league` command.

use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Context;
use clap::{CommandFactory, Parser};
use slipframe_signaling::ServerFlags;
use tracing::warn;

use crate::node::Node;
use crate::operator::Order;
use crate::settings::Settings;
use crate::site::LeagueSite;
use crate::store::{Database, Store, StoreError};

/// Slipframe's signaling server, with a referee, ratings, lap records and web pages on the same port
#[derive(Parser)]
#[command(name = "slipframe-league", version)]
struct Command {
    /// An SQLite file, which is made if it is missing, or a postgres:// URL that several nodes share
    #[arg(long, global = true, env = "SLIPFRAME_DATABASE", hide_env_values = true)]
    #[arg(value_name = "FILE|URL", default_value = "slipframe-league.db")]
    database: Database,

    #[command(flatten)]
    server: ServerFlags,

    #[command(flatten)]
    settings: Settings,

    #[command(subcommand)]
    order: Option<Order>,
}

pub fn run() -> ExitCode {
    let command = Command::parse();
    command.server.prepare(Command::command());
    match obey(command) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

#[tokio::main]
async fn obey(Command { database, server, settings, order }: Command) -> anyhow::Result<()> {
    if let Some(order) = order {
        return order.carry_out(&database).await;
    }
    let store = Store::connect(&database)?;
    match store.migrate().await {
        Err(StoreError::Unreachable(cause)) if database.is_server() => {
            warn!(cause, "the database is down: only rooms work until it is back");
        }
        migrated => migrated.with_context(|| format!("cannot use {database}"))?,
    }
    let node = Arc::new(Node::new(store, settings));
    tokio::spawn(node.clone().keep_up());
    tokio::spawn(node.clone().keep_matching());
    server.serve(Arc::new(LeagueSite::new(node))).await
}
