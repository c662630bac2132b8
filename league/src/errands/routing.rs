//! Keeps those who wait for each other on one node.
//!
//! A proxy sends all who come with one code to the same node, but to another while that one is down.
//! So whoever has waited through a restart may be on a node to which nobody else will come. The
//! newest arrival shows where the code leads now.

use std::time::Duration;

use slipframe_rollback::RoomCode;
use tokio::time::sleep;

use crate::node::Node;
use crate::refusal::Refusal;
use crate::visitor::Visitor;

const CHECK_PERIOD: Duration = Duration::from_secs(2);

/// Keeps the connection alive until `event`, unless this node stops or is no longer the one for `code`.
pub async fn wait_at<T>(
    node: &Node,
    visitor: &mut Visitor,
    code: &RoomCode,
    event: impl Future<Output = T>,
) -> Result<T, Refusal> {
    let is_proxied = visitor.is_proxied;
    let rerouted = async {
        // With no word from the database, this node is as good as any.
        if !is_proxied || node.store.note_arrival(code, node.id).await.is_err() {
            return std::future::pending().await;
        }
        loop {
            sleep(CHECK_PERIOD).await;
            if node
                .store
                .node_of_last_arrival(code)
                .await
                .is_ok_and(|it| it.is_some_and(|it| it != node.id))
            {
                return;
            }
        }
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
