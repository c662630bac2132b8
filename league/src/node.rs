//! What one running league's connections share.

use std::collections::HashMap;
use std::num::NonZeroU32;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use governor::{DefaultKeyedRateLimiter, Quota};
use slipframe_rollback::refereed::{Foul, Ruling};
use slipframe_rules::Track;
use slipframe_signaling::Source;
use slipframe_signaling::seal::ServerKey;
use tokio::sync::Semaphore;
use tokio::time::sleep;
use tracing::{info, warn};

use crate::playback::Replayer;
use crate::refusal::Refusal;
use crate::seating::Seating;
use crate::settings::Settings;
use crate::stopping::Stopping;
use crate::storage_limit::StorageLimit;
use crate::store::{Database, LIVE_RENEWAL, Opened, Store, StoreError};
use crate::tally::Tally;
use crate::tracks;
use crate::unstored::UnstoredResults;

const MATCHING_PERIOD: Duration = Duration::from_millis(500);
/// For what changes by the day.
const TIDYING_PERIOD: Duration = Duration::from_secs(60);
/// Free disk that is kept for each running race, and for a few more. The longest replay fits.
const BYTES_A_RESULT: u64 = 256 << 10;
const SPARE_RESULTS: u64 = 4;

pub struct Node {
    /// Tells this run's races from those that a crash has left in the database.
    pub id: i64,
    pub database: Database,
    pub store: Store,
    pub unstored: UnstoredResults,
    /// Held while a result is tried again.
    pub retrying: Semaphore,
    pub stopping: Stopping,
    pub storage: StorageLimit,
    pub settings: Settings,
    pub sign_ups: DefaultKeyedRateLimiter<Source>,
    pub requests: DefaultKeyedRateLimiter<Source>,
    /// By [holder](crate::store::Player::holder_id): races that they are in, or wait for.
    pub seats: Tally<i64>,
    /// By race.
    pub spectators: Tally<String>,
    /// Browsers that are following a race.
    pub viewers: Tally<()>,
    pub viewers_by_address: Tally<Source>,
    pub replayer: Replayer,
    /// By holder.
    pub builds: Tally<i64>,
    pub building: Semaphore,
    /// Published ones, by hash.
    pub built_tracks: Mutex<HashMap<u64, Track>>,
    seating: Mutex<Seating>,
    /// `None` until the database has answered.
    key: Mutex<Option<ServerKey>>,
    is_database_up: AtomicBool,
}

fn per_day(count: NonZeroU32) -> Quota {
    let period = Duration::from_secs(24 * 3600) / count.get();
    Quota::with_period(period).expect("it is not zero").allow_burst(count)
}

impl Node {
    pub fn new(
        store: Store,
        database: Database,
        unstored: UnstoredResults,
        settings: Settings,
    ) -> Self {
        LazyLock::force(&tracks::ALL);
        Self {
            id: rand::random(),
            database,
            store,
            unstored,
            retrying: Semaphore::new(1),
            stopping: Stopping::default(),
            storage: StorageLimit::new(settings.max_stored_kb_per_day),
            sign_ups: DefaultKeyedRateLimiter::keyed(per_day(settings.max_sign_ups_per_day)),
            requests: DefaultKeyedRateLimiter::keyed(Quota::per_minute(
                settings.max_requests_per_minute,
            )),
            settings,
            seats: Tally::default(),
            spectators: Tally::default(),
            viewers: Tally::default(),
            viewers_by_address: Tally::default(),
            replayer: Replayer::default(),
            builds: Tally::default(),
            built_tracks: Mutex::default(),
            building: Semaphore::new(1),
            seating: Mutex::default(),
            key: Mutex::default(),
            is_database_up: AtomicBool::new(false),
        }
    }

    /// Once it has succeeded, it only reads the key again, which a restore may have replaced.
    pub async fn open_store(&self) -> Result<(), StoreError> {
        let database = &self.database;
        match self.store.open().await? {
            Opened::Already => {}
            Opened::New => warn!(%database, "made a new, empty league, as none was there"),
            Opened::Existing { players } => info!(%database, players, "opened the league"),
        }
        let key = self.store.league_key().await?;
        let id = key.fingerprint();
        match self.lock_key().replace(key) {
            Some(old) if old.fingerprint() == id => return Ok(()),
            _ => info!(%id, "players know the league by this ID"),
        }
        self.is_database_up.store(true, Ordering::Relaxed);
        Ok(())
    }

    pub fn key(&self) -> Option<ServerKey> {
        self.lock_key().clone()
    }

    fn lock_key(&self) -> MutexGuard<'_, Option<ServerKey>> {
        self.key.lock().expect("nothing panics under this lock")
    }

    /// As it was a few seconds ago at most.
    pub fn is_database_up(&self) -> bool {
        self.is_database_up.load(Ordering::Relaxed)
    }

    /// Whether a race that began now would be seen to its end and stored.
    pub fn check_can_referee(&self) -> Result<(), Refusal> {
        self.check_own_health()?;
        Ok(self.store.check_writable()?)
    }

    /// The part of that in which another node may do better.
    pub fn check_own_health(&self) -> Result<(), Refusal> {
        self.stopping.check()?;
        let needed = (self.stopping.unfinished() as u64 + SPARE_RESULTS) * BYTES_A_RESULT;
        let is_full = |place: &Path| fs4::available_space(place).is_ok_and(|free| free < needed);
        let beside_file = self.database.file().and_then(|file| file.parent());
        if is_full(self.unstored.place()) || beside_file.is_some_and(is_full) {
            return Err(StoreError::DiskFull.into());
        }
        Ok(self.database.file().map_or(Ok(()), |_| self.store.check_writable())?)
    }

    /// Whether it can referee, and `source` may add a result.
    pub fn admit(&self, source: Source) -> Result<(), Refusal> {
        self.check_can_referee()?;
        self.storage.check(Instant::now(), source)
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

    /// The operator's commands reach a node only through the database.
    async fn end_races_of_the_banned(&self) -> Result<(), StoreError> {
        for (race_id, seat) in self.store.banned_seats(self.id).await? {
            let race = self.seating().by_id.get(&race_id).cloned();
            race.iter().for_each(|race| race.stop(Ruling::Against(seat, Foul::Banned)));
        }
        Ok(())
    }

    pub async fn keep_tidy(self: Arc<Self>) {
        loop {
            sleep(TIDYING_PERIOD).await;
            // `keep_up` reports a database that fails.
            let _ = self.store.tidy().await;
        }
    }

    pub async fn keep_up(self: Arc<Self>) {
        loop {
            sleep(LIVE_RENEWAL).await;
            for limiter in [&self.sign_ups, &self.requests] {
                limiter.retain_recent();
                limiter.shrink_to_fit();
            }
            self.storage.forget_quiet_addresses(Instant::now());
            let renewed = async {
                self.open_store().await?;
                self.store.renew_live(self.id, |id| self.seating().is_running(id)).await?;
                self.end_races_of_the_banned().await
            };
            let renewed = renewed.await.inspect_err(|error| warn!(%error, "the database fails"));
            self.is_database_up.store(renewed.is_ok(), Ordering::Relaxed);
        }
    }
}
