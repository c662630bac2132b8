//! A player's copy of the referee's clock.
//!
//! It runs ahead by the way there, so that each input arrives as it is due. A player's rollbacks
//! are then as deep as their own round trip, whatever the other's is.

use crate::game::FRAME;
use std::time::{Duration, Instant};

/// The earliest arrival in this long shows the clock's error without the link's jitter.
const WINDOW: Duration = Duration::from_secs(1);
/// The change of speed, too small to feel...
const GENTLE: f64 = 0.02;
/// ...and that for an error of more than these frames, which would soon count as lateness.
const FIRM: f64 = 0.1;
const LARGE_ERROR_FRAMES: f64 = 6.0;

pub(super) struct Clock {
    read_at: Instant,
    /// Negative before the start.
    frames: f64,
    /// How far it has yet to be put back.
    error_frames: f64,
    /// When the window began, and its earliest arrival.
    window: Option<(Instant, i16)>,
}

impl Clock {
    pub fn new(now: Instant, frames: f64) -> Self {
        Self { read_at: now, frames, error_frames: 0.0, window: None }
    }

    /// Frames since the start.
    pub fn read(&mut self, now: Instant) -> f64 {
        let elapsed = (now - std::mem::replace(&mut self.read_at, now)).div_duration_f64(FRAME);
        let rate = if self.error_frames.abs() > LARGE_ERROR_FRAMES { FIRM } else { GENTLE };
        let correction = self.error_frames.clamp(-elapsed * rate, elapsed * rate);
        self.error_frames -= correction;
        self.frames += elapsed - correction;
        self.frames
    }

    /// Before the start, it is set to `frames`. Later it leaps only forward, and only if it is far
    /// behind, as after a sleep. Steering would take ten times as long, and count as lateness.
    pub fn catch_up_with(&mut self, now: Instant, frames: f64) {
        let shown = self.read(now);
        if shown < 0.0 || frames - shown > LARGE_ERROR_FRAMES {
            *self = Self::new(now, frames);
        }
    }

    /// Steers by how early our inputs reach the referee.
    pub fn hear(&mut self, now: Instant, early_ms: i16) {
        let (since, earliest) = self.window.get_or_insert((now, early_ms));
        *earliest = early_ms.max(*earliest);
        if now - *since >= WINDOW {
            self.error_frames = frames_in(i32::from(*earliest));
            self.window = None;
        }
    }
}

pub(super) fn frames_in(ms: i32) -> f64 {
    f64::from(ms) / 1000.0 / FRAME.as_secs_f64()
}
