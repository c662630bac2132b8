//! Keeps those who wait for each other on one node.
//!
//! A proxy sends all who come with one code to the same node, but to another while that one is down.
//! So whoever has waited through a restart may be on a node to which nobody else will come. The
//! newest arrival by the same path shows where that leads now.

use std::time::Duration;

use tokio::time::sleep;

use crate::node::Node;
use crate::refusal::Refusal;
use crate::visitor::Visitor;

const CHECK_PERIOD: Duration = Duration::from_secs(2);

/// Keeps the connection alive until `event`, unless this node stops or is no longer the one for its path.
pub async fn wait_here<T>(
    node: &Node,
    visitor: &mut Visitor,
    event: impl Future<Output = T>,
) -> Result<T, Refusal> {
    let path = visitor.proxied_path.clone();
    let rerouted = async {
        // With no word from the database, this node is as good as any.
        if let Some(path) = path
            && node.store.note_arrival(&path, node.id).await.is_ok()
        {
            loop {
                sleep(CHECK_PERIOD).await;
                if let Ok(Some(last)) = node.store.node_of_last_arrival(&path).await
                    && last != node.id
                {
                    return;
                }
            }
        }
        std::future::pending().await
    };
    let waited = async {
        tokio::select! {
            biased;
            happened = event => Ok(happened),
            () = rerouted => Err(Refusal::Rerouted),
        }
    };
    visitor.wait_for(node.stopping.until_it_begins(waited)).await??
}
