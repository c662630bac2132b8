//! An orderly stop: nothing new begins, and what is running has time to finish.

use std::time::Duration;

use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use tokio_util::task::task_tracker::TaskTrackerToken;
use tracing::info;

use crate::refusal::Refusal;

/// For the last results to be stored or written down, and for their players to hear so.
const LAST_RESULTS_LIMIT: Duration = Duration::from_secs(20);

/// A race or a time trial, from its start until its result is safe. A stop waits for every clone.
pub type Work = TaskTrackerToken;

#[derive(Default)]
pub struct Stopping {
    work: TaskTracker,
    has_begun: CancellationToken,
    is_out_of_time: CancellationToken,
}

impl Stopping {
    pub fn check(&self) -> Result<(), Refusal> {
        if self.has_begun.is_cancelled() { Err(Refusal::Restarting) } else { Ok(()) }
    }

    pub fn begin_work(&self) -> Result<Work, Refusal> {
        // Taken before the check, so that no stop can slip between the two.
        let work = self.work.token();
        self.check().map(|()| work)
    }

    pub fn unfinished(&self) -> usize {
        self.work.len()
    }

    /// Waits for `event`, unless the stop begins first.
    pub async fn until_it_begins<T>(&self, event: impl Future<Output = T>) -> Result<T, Refusal> {
        self.has_begun.run_until_cancelled(event).await.ok_or(Refusal::Restarting)
    }

    /// Waits for `event`, unless the stop runs out of time first.
    pub async fn until_out_of_time<T>(&self, event: impl Future<Output = T>) -> Result<T, Refusal> {
        self.is_out_of_time.run_until_cancelled(event).await.ok_or(Refusal::Restarting)
    }

    pub async fn run(&self, limit: Duration, hurry: impl Future) {
        self.has_begun.cancel();
        self.work.close();
        info!(running = self.unfinished(), seconds = limit.as_secs(), "letting races finish");
        tokio::select! {
            () = self.work.wait() => {}
            () = sleep(limit) => {}
            _ = hurry => {}
        }
        self.is_out_of_time.cancel();
        let _ = timeout(LAST_RESULTS_LIMIT, self.work.wait()).await;
    }
}
