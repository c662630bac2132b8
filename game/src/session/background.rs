//! Keeps a connection going on a thread of its own, whatever the window is doing.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use bevy::prelude::*;
use slipframe_netcode::{Outcome, RaceResult, racing};
use slipframe_rules::RaceFrameRules;

const TICK: Duration = Duration::from_millis(2);
/// How long to keep trying to tell the other side that we have left.
const GOODBYE_LIMIT: Duration = Duration::from_secs(3);

pub trait Connection: Send + 'static {
    fn tick(&mut self, now: Instant);
    fn leave(&mut self);
    fn is_closed(&self) -> bool;
}

/// What outlives the window: connections that are still saying goodbye, and how they ended.
#[derive(Resource, Clone, Default)]
pub struct Process {
    pub prints_json: bool,
    pub exits_after_race: bool,
    /// Closes the window when the other player has gone.
    pub exits_when_alone: bool,
    failed: Arc<AtomicBool>,
    threads: Arc<Mutex<Vec<JoinHandle<()>>>>,
}

impl Process {
    pub fn report(&self, result: &RaceResult<RaceFrameRules>) {
        info!("race over after {} frames: {}", result.frames, result.outcome);
        result.notes.iter().for_each(|note| warn!("{note}"));
        if self.prints_json {
            println!("{}", racing::report(result));
        }
        self.set_failed(result.outcome == Outcome::Abandoned);
    }

    pub fn set_failed(&self, failed: bool) {
        self.failed.store(failed, Ordering::Relaxed);
    }

    /// Waits for every connection to close. Returns whether the last one ended well.
    pub fn finish(&self) -> bool {
        let threads = std::mem::take(&mut *self.threads.lock().expect("nothing panics holding it"));
        let panics = threads.into_iter().filter_map(|thread| thread.join().err()).count();
        panics == 0 && !self.failed.load(Ordering::Relaxed)
    }
}

/// Dropping it leaves the room politely.
pub struct Background<C>(Arc<Mutex<C>>);

impl<C: Connection> Background<C> {
    pub fn start(connection: C, process: &Process) -> Self {
        let shared = Arc::new(Mutex::new(connection));
        let theirs = Self(shared.clone());
        let mut threads = process.threads.lock().expect("nothing panics holding it");
        threads.retain(|thread| !thread.is_finished());
        threads.push(thread::spawn(move || theirs.tick_until_dropped()));
        Self(shared)
    }

    pub fn lock(&self) -> MutexGuard<'_, C> {
        self.0.lock().expect("the connection's thread panicked")
    }

    fn tick_until_dropped(self) {
        let tick = || {
            let mut connection = self.lock();
            connection.tick(Instant::now());
            drop(connection);
            thread::sleep(TICK);
        };
        while Arc::strong_count(&self.0) > 1 {
            tick();
        }
        self.lock().leave();
        let left = Instant::now();
        while !self.lock().is_closed() && left.elapsed() < GOODBYE_LIMIT {
            tick();
        }
    }
}
