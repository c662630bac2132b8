//! What outlives the window: connections that are still saying goodbye, and how they ended.

use std::io::{ErrorKind, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};

use bevy::prelude::*;
use slipframe_netcode::racing;
use slipframe_rollback::{MatchResult, Outcome};
use slipframe_rules::RaceFrameRules;

#[derive(Resource, Clone, Default)]
pub struct Process {
    pub prints_json: bool,
    pub exits_after_race: bool,
    /// Closes the window when the other player has gone.
    pub exits_when_alone: bool,
    failed: Arc<AtomicBool>,
    finishing: Arc<AtomicBool>,
    threads: Arc<Mutex<Vec<JoinHandle<()>>>>,
}

impl Process {
    /// `has_left` says that the player has asked to go.
    pub fn report(&self, result: &MatchResult<RaceFrameRules>, has_left: bool) {
        let report = if has_left && racing::stops_before_the_end(result) {
            info!("stopped watching after {} frames", result.frames);
            racing::report_so_far(result)
        } else {
            info!("race over after {} frames: {}", result.frames, result.outcome);
            result.notes.iter().for_each(|note| warn!("{note}"));
            self.set_failed(result.outcome == Outcome::Abandoned);
            racing::report(result)
        };
        if self.prints_json
            && let Err(error) = writeln!(std::io::stdout(), "{report}")
            // A reader such as `head` may stop early.
            && error.kind() != ErrorKind::BrokenPipe
        {
            error!("cannot write the result: {error}");
            self.set_failed(true);
        }
    }

    pub fn set_failed(&self, failed: bool) {
        self.failed.store(failed, Ordering::Relaxed);
    }

    /// Starts a thread that [`Process::finish`] waits for.
    pub fn spawn(&self, work: impl FnOnce() + Send + 'static) {
        let mut threads = self.threads.lock().expect("nothing panics holding it");
        threads.retain(|thread| !thread.is_finished());
        threads.push(thread::spawn(work));
    }

    pub fn is_finishing(&self) -> bool {
        self.finishing.load(Ordering::Relaxed)
    }

    /// Has every connection say goodbye, and waits for that. Returns whether the last ended well.
    pub fn finish(&self) -> bool {
        self.finishing.store(true, Ordering::Relaxed);
        let threads = std::mem::take(&mut *self.threads.lock().expect("nothing panics holding it"));
        let panics = threads.into_iter().filter_map(|thread| thread.join().err()).count();
        panics == 0 && !self.failed.load(Ordering::Relaxed)
    }
}

/// Cmd+Q ends the process from within `App::run`, as soon as Bevy has dropped its resources.
#[derive(Resource)]
pub struct FinishOnDrop(pub Process);

impl Drop for FinishOnDrop {
    fn drop(&mut self) {
        self.0.finish();
    }
}
