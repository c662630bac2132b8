//! Gets a result into the database, however long that takes. Meanwhile it is kept on local disk.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use slipframe_message::{Message, message};
use tokio::sync::oneshot;
use tokio::task::block_in_place;
use tokio::time::{sleep, timeout};
use tracing::{error, info, warn};

use crate::node::Node;
use crate::stopping::Work;
use crate::store::{Finished, StoreError, Stored};

/// How long players wait for a database that is down at the finish.
pub const SAVE_LIMIT: Duration = Duration::from_secs(15);
/// Ever longer pauses, from the first to the second.
const RETRY: [Duration; 2] = [Duration::from_millis(250), Duration::from_secs(4)];

pub struct Saving {
    stored: Option<oneshot::Receiver<Stored>>,
    is_on_disk: Arc<AtomicBool>,
}

impl Saving {
    /// `work` ends once the result is safe, in either place.
    pub fn begin(node: &Arc<Node>, result: Finished, work: Work) -> Self {
        let (tell, stored) = oneshot::channel();
        let is_on_disk = Arc::new(AtomicBool::new(false));
        let (node, on_disk) = (node.clone(), is_on_disk.clone());
        tokio::spawn(async move {
            let mut work = Some(work);
            let keep_on_disk = || {
                if work.is_some() && write_down(&node, &result) {
                    on_disk.store(true, Ordering::Relaxed);
                    work = None;
                }
            };
            let first_try = node.store.keep(&result).await;
            if let Some(stored) = retry(&node, &result, first_try, keep_on_disk).await {
                let _ = tell.send(stored);
            }
        });
        Self { stored: Some(stored), is_on_disk }
    }

    /// What the database made of it, or else what to tell the players.
    pub async fn wait(&mut self, limit: Duration) -> Result<Stored, Message> {
        if let Some(stored) = &mut self.stored
            && let Ok(answer) = timeout(limit, stored).await
        {
            self.stored = None;
            if let Ok(stored) = answer {
                return Ok(stored);
            }
        }
        Err(if self.is_on_disk.load(Ordering::Relaxed) {
            message!(
                "league-result-on-disk",
                "its database takes no results just now. This one is kept, and will count"
            )
        } else {
            message!(
                "league-result-in-memory",
                "its database and its disk both fail, so this counts only if one is mended before \
                it stops"
            )
        })
    }
}

/// Stores the results that an earlier run left, in the order in which they came. One that has to
/// wait holds up no other.
pub async fn store_leftovers(node: Arc<Node>, results: Vec<Finished>) {
    for result in results {
        let (first_try, node) = (node.store.keep(&result).await, node.clone());
        tokio::spawn(async move { retry(&node, &result, first_try, || ()).await });
    }
}

fn write_down(node: &Node, result: &Finished) -> bool {
    let written = block_in_place(|| node.unstored.write(result));
    written
        .map_err(|error| error!(race = result.id(), %error, "a result is only in memory"))
        .is_ok()
}

/// `None` if it can never be stored. Its file then stays.
async fn retry(
    node: &Node,
    result: &Finished,
    mut last_try: Result<Stored, StoreError>,
    mut on_failure: impl FnMut(),
) -> Option<Stored> {
    let (race, kind, mut pause) = (result.id(), result.kind(), RETRY[0]);
    let mut failures = 0_u64;
    loop {
        let error = match last_try {
            Ok(stored) => {
                node.unstored.remove(result);
                info!(race, "{kind} stored");
                return Some(stored);
            }
            Err(error) => error,
        };
        on_failure();
        failures += 1;
        if let StoreError::NoSuchPlayer = error {
            error!(race, "a {kind} is not stored, as its players are not in this database");
            return None;
        } else if failures.is_power_of_two() {
            warn!(race, %error, "a {kind} waits to be stored");
        }
        sleep(pause).await;
        pause = RETRY[1].min(pause * 2);
        // However many wait for a locked row, they take one writer between them.
        let _turn = node.retrying.acquire().await;
        last_try = node.store.keep(result).await;
    }
}
