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
    /// What may be sleep, or a new date. It counts once the referee finds us that late.
    doubted_sleep: Duration,
}

impl Clock {
    pub fn new(now: Instant, starts_in: Duration) -> Self {
        let frames = -starts_in.div_duration_f64(FRAME);
        Self {
            read_at: now,
            frames,
            error_frames: 0.0,
            window: None,
            doubted_sleep: Duration::ZERO,
        }
    }

    /// Frames since the start. `slept` is time that the wall clock shows, and `now` does not.
    pub fn read(&mut self, now: Instant, slept: Duration) -> f64 {
        let elapsed = (now - std::mem::replace(&mut self.read_at, now)).div_duration_f64(FRAME);
        let rate = if self.error_frames.abs() > LARGE_ERROR_FRAMES { FIRM } else { GENTLE };
        let correction = self.error_frames.clamp(-elapsed * rate, elapsed * rate);
        self.error_frames -= correction;
        self.frames += elapsed - correction;
        if !slept.is_zero() {
            (self.doubted_sleep, self.window) = (self.doubted_sleep + slept, None);
        }
        self.frames
    }

    pub fn hear(&mut self, now: Instant, early_ms: i16) {
        let late = Duration::from_millis(early_ms.min(0).unsigned_abs().into());
        if !self.doubted_sleep.is_zero() && late >= self.doubted_sleep / 2 {
            self.frames += std::mem::take(&mut self.doubted_sleep).div_duration_f64(FRAME);
            self.window = None;
            return;
        }
        let (since, earliest) = self.window.get_or_insert((now, early_ms));
        *earliest = early_ms.max(*earliest);
        if now - *since >= WINDOW {
            self.error_frames = f64::from(*earliest) / 1000.0 / FRAME.as_secs_f64();
            (self.window, self.doubted_sleep) = (None, Duration::ZERO);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_step_of_the_wall_clock_counts_only_if_the_referee_saw_it_too() {
        let seconds_after = |arrivals_ms: [i16; 3]| {
            let start = Instant::now();
            let mut clock = Clock::new(start, Duration::ZERO);
            clock.read(start, Duration::from_secs(5));
            for (seconds, early_ms) in (0..).zip(arrivals_ms) {
                clock.hear(start + Duration::from_secs(seconds), early_ms);
            }
            (clock.read(start + Duration::from_secs(2), Duration::ZERO) / 60.0).round()
        };
        assert_eq!(seconds_after([0, -5000, 0]), 7.0, "sleep");
        assert_eq!(seconds_after([0, 0, 0]), 2.0, "a new date");
        assert_eq!(seconds_after([0, 0, -5000]), 2.0, "a new date, and then an outage");
    }
}
