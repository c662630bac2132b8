//! What one running league's connections share.

use std::collections::HashMap;
use std::num::NonZeroU32;
use std::sync::{Arc, LazyLock, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use governor::{DefaultKeyedRateLimiter, Quota};
use slipframe_rules::Track;
use slipframe_signaling::Source;
use tokio::sync::Semaphore;
use tokio::time::sleep;
use tracing::warn;

use crate::seating::Seating;
use crate::settings::Settings;
use crate::store::{LIVE_RENEWAL, Store};
use crate::tally::Tally;
use crate::tracks;

const MATCHING_PERIOD: Duration = Duration::from_millis(500);

pub struct Node {
    /// Tells this run's races from those that a crash has left in the database.
    pub id: i64,
    pub store: Store,
    pub settings: Settings,
    pub sign_ups: DefaultKeyedRateLimiter<Source>,
    pub requests: DefaultKeyedRateLimiter<Source>,
    /// By player: races that they are in, or wait for.
    pub seats: Tally<i64>,
    /// By race.
    pub spectators: Tally<String>,
    /// By player.
    pub builds: Tally<i64>,
    pub building: Semaphore,
    /// Published ones, by hash.
    pub built_tracks: Mutex<HashMap<u64, Track>>,
    seating: Mutex<Seating>,
}

fn per_day(count: NonZeroU32) -> Quota {
    let period = Duration::from_secs(24 * 3600) / count.get();
    Quota::with_period(period).expect("it is not zero").allow_burst(count)
}

impl Node {
    pub fn new(store: Store, settings: Settings) -> Self {
        LazyLock::force(&tracks::ALL);
        Self {
            id: rand::random(),
            store,
            sign_ups: DefaultKeyedRateLimiter::keyed(per_day(settings.max_sign_ups_per_day)),
            requests: DefaultKeyedRateLimiter::keyed(Quota::per_minute(
                settings.max_requests_per_minute,
            )),
            settings,
            seats: Tally::default(),
            spectators: Tally::default(),
            builds: Tally::default(),
            built_tracks: Mutex::default(),
            building: Semaphore::new(1),
            seating: Mutex::default(),
        }
    }

    /// Nothing waits while it holds this.
    pub fn seating(&self) -> MutexGuard<'_, Seating> {
        self.seating.lock().expect("nothing panics under this lock")
    }

    pub async fn keep_matching(self: Arc<Self>) {
        loop {
            sleep(MATCHING_PERIOD).await;
            self.seating().match_queue(Instant::now());
        }
    }

    pub async fn keep_up(self: Arc<Self>) {
        loop {
            sleep(LIVE_RENEWAL).await;
            for limiter in [&self.sign_ups, &self.requests] {
                limiter.retain_recent();
                limiter.shrink_to_fit();
            }
            let renewed = async {
                self.store.migrate().await?;
                self.store.renew_live(self.id, |id| self.seating().is_running(id)).await
            };
            if let Err(error) = renewed.await {
                warn!(%error, "the database is down");
            }
        }
    }
}
