//! Drives stored replays again for their pages, one at a time and off the threads that run races.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use slipframe_signaling::Source;
use tokio::sync::{Semaphore, oneshot};
use tokio::time::timeout;

use super::Playback;
use crate::tally::Tally;

/// It rests so many times as long as it has worked, and so takes a quarter of a core at most.
const REST: u32 = 3;
const LONGEST_WAIT: Duration = Duration::from_secs(3);
/// So that one visitor cannot fill the queue.
const WAITING_AN_ADDRESS: u32 = 4;
/// A race's viewers all come for its page when it ends.
const KEPT_PLAYBACKS: usize = 32;

#[derive(Debug, thiserror::Error)]
#[error("the league is playing too many replays just now: try again in a moment")]
pub struct Busy;

pub struct Replayer {
    turn: Arc<Semaphore>,
    waiting: Tally<Source>,
    /// By race. They hold no names.
    kept: Arc<Mutex<HashMap<String, Arc<Playback>>>>,
}

impl Default for Replayer {
    fn default() -> Self {
        Self { turn: Arc::new(Semaphore::new(1)), waiting: Tally::default(), kept: Arc::default() }
    }
}

fn lock<T>(kept: &Mutex<T>) -> MutexGuard<'_, T> {
    kept.lock().expect("nothing panics under this lock")
}

impl Replayer {
    pub async fn run<T: Send + 'static>(
        &self,
        source: Source,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, Busy> {
        let _place = self.waiting.add(source, WAITING_AN_ADDRESS).ok_or(Busy)?;
        let turn =
            timeout(LONGEST_WAIT, self.turn.clone().acquire_owned()).await.map_err(|_| Busy)?;
        let (tell, done) = oneshot::channel();
        // The thread keeps the turn, as a visitor may hang up meanwhile.
        tokio::task::spawn_blocking(move || {
            let started = Instant::now();
            let _ = tell.send(work());
            std::thread::sleep(started.elapsed() * REST);
            drop(turn);
        });
        Ok(done.await.expect("driving a replay does not panic"))
    }

    pub fn kept(&self, race_id: &str) -> Option<Arc<Playback>> {
        lock(&self.kept).get(race_id).cloned()
    }

    /// `make` is called only if the race has not been made by its turn.
    pub async fn keep(
        &self,
        source: Source,
        race_id: String,
        make: impl FnOnce() -> Option<Playback> + Send + 'static,
    ) -> Result<Option<Arc<Playback>>, Busy> {
        let kept = self.kept.clone();
        self.run(source, move || {
            if let Some(made) = lock(&kept).get(&race_id) {
                return Some(made.clone());
            }
            let made = Arc::new(make()?);
            let mut kept = lock(&kept);
            if kept.len() >= KEPT_PLAYBACKS {
                kept.clear();
            }
            kept.insert(race_id, made.clone());
            Some(made)
        })
        .await
    }
}

#[cfg(test)]
mod tests {
    use std::net::IpAddr;

    use futures_util::future::join_all;

    use super::*;

    #[tokio::test]
    async fn one_address_cannot_fill_the_queue() {
        let (replayer, address) =
            (Replayer::default(), |last| IpAddr::from([10, 0, 0, last]).into());
        let held = replayer.turn.acquire().await;
        let jobs = join_all([1, 1, 1, 1, 1, 2].map(|last| replayer.run(address(last), || ())));
        let (done, ()) = tokio::join!(jobs, async { drop(held) });
        assert_eq!(
            done.iter().map(Result::is_ok).collect::<Vec<_>>(),
            [true, true, true, true, false, true]
        );
    }
}
