//! The `slipframe-league` command.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context, ensure};
use clap::error::ErrorKind;
use clap::{CommandFactory, Parser};
use slipframe_signaling::ServerFlags;
use tracing::warn;

use crate::node::Node;
use crate::operator::Order;
use crate::saving;
use crate::settings::Settings;
use crate::site::LeagueSite;
use crate::store::{Database, Store, StoreError};
use crate::unstored::UnstoredResults;

/// Slipframe's signaling server, with a referee, ratings, lap records and web pages on the same port
#[derive(Parser)]
#[command(name = "slipframe-league", version)]
struct Command {
    /// An SQLite file, which is made if it is missing, or a postgres:// URL that several nodes share
    #[arg(long, global = true, env = "SLIPFRAME_DATABASE", hide_env_values = true)]
    #[arg(value_name = "FILE|URL", default_value = "slipframe-league.db")]
    // Text, because clap would quote a bad one, password and all.
    database: String,

    /// Where results wait while the database does not take them [default: beside an SQLite file, or
    /// else in systemd's state folder or the working folder]
    #[arg(long, global = true, env = "SLIPFRAME_UNSTORED_RESULTS", value_name = "FOLDER")]
    unstored_results: Option<PathBuf>,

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
    let database = Database::parse(&command.database).unwrap_or_else(|cause| {
        Command::command().error(ErrorKind::ValueValidation, format!("--database: {cause}")).exit()
    });
    match obey(command, database) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            let _ = writeln!(io::stderr(), "error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

#[tokio::main]
async fn obey(command: Command, database: Database) -> anyhow::Result<()> {
    let store = Store::connect(&database)?;
    let cannot_close = format!("{database} is whole only with the -wal file beside it");
    if let Some(order) = command.order {
        let done = order.carry_out(&store, &database, command.unstored_results).await;
        let closed = store.close().await;
        let _ = writeln!(io::stdout(), "{}", done?);
        return closed.context(cannot_close);
    }
    let unstored = UnstoredResults::of(&database, command.unstored_results)?;
    let node = Arc::new(Node::new(store, database, unstored, command.settings));
    let served = serve(&node, command.server).await;
    node.unstored.remove_folder_if_empty();
    served.and(node.store.close().await.context(cannot_close))
}

async fn serve(node: &Arc<Node>, server: ServerFlags) -> anyhow::Result<()> {
    let database = &node.database;
    match node.open_store().await {
        Err(StoreError::Unreachable(cause)) if database.file().is_none() => {
            warn!(%database, cause, "the database is down: only rooms work until it is back");
        }
        opened => opened.with_context(|| format!("cannot use {database}"))?,
    }
    node.unstored.check_writable()?;
    tokio::spawn(saving::store_leftovers(node.clone(), node.unstored.read_all()?));
    tokio::spawn(node.clone().keep_up());
    tokio::spawn(node.clone().keep_tidy());
    tokio::spawn(node.clone().keep_matching());
    server.serve(Arc::new(LeagueSite::new(node.clone()))).await?;
    ensure!(
        node.stopping.unfinished() == 0,
        "results are lost, as neither the database nor the disk would take them"
    );
    Ok(())
}
