//! Snapshot interpolation's clock. Frames arrive in uneven batches, so playback runs far enough
//! behind the newest that it seldom has to wait for one.

use crate::game::{FRAME, Game};
use serde::Serialize;
use std::collections::VecDeque;
use std::time::{Duration, Instant};

/// The buffer is sized for the latest arrival in this long.
const MEMORY: Duration = Duration::from_secs(10);
/// Frames in hand even then. A curve needs two.
const MARGIN_FRAMES: f64 = 5.0;
/// The buffer grows only until playback is this far behind the host, to stay under a second.
const MAX_BEHIND_FRAMES: f64 = 45.0;
/// On a link too slow for that, it still gets this much: one batch of frames, and some jitter.
const MIN_BUFFER_FRAMES: f64 = 18.0;
/// Further behind than this, playback jumps instead of hurrying.
const JUMP_FRAMES: f64 = 70.0;
/// The change of speed for each frame of error, and its limit.
const GAIN: f64 = 0.02;
const MAX_NUDGE: f64 = 0.1;

/// The moment that a spectator should show.
#[derive(Clone)]
#[non_exhaustive]
pub struct Playback<G: Game> {
    /// How many matches the players had before this one.
    pub number: u32,
    /// The game as set up for this match.
    pub game: G,
    /// The players' names, by seat.
    pub players: [String; 2],
    /// The frame at or before the moment.
    pub frame: u32,
    /// How far the moment is towards the next frame, from 0 to 1.
    pub fraction: f32,
    /// Confirmed states from `frame - 1` to `frame + 2`, to draw a curve through. The nearest
    /// stands in for one that does not exist.
    pub states: [G::State; 4],
    /// How long the buffer has been dry. A view may dead-reckon for the first part of it.
    pub overrun: Duration,
}

/// How well playback kept up, from the time that it caught up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct WatchStats {
    /// From the connection, or the match's start if that was later, until playback was live.
    pub catch_up_ms: u32,
    /// Frames of time spent playing.
    pub played_frames: f64,
    /// Frames of time spent with a dry buffer.
    pub held_frames: f64,
    /// The furthest behind the host, not counting the one-way latency.
    pub max_behind_ms: u32,
}

pub(super) struct PlaybackClock {
    epoch: Instant,
    /// In frames since `epoch`.
    time: f64,
    pub position: f64,
    pub overrun: Duration,
    /// Frames in hand less time passed, at each of its low points: the lower, the later an arrival.
    low_points: VecDeque<(Instant, f64)>,
}

impl PlaybackClock {
    /// Starts with the largest buffer, as nothing is known of the link yet.
    pub fn new(now: Instant, available: u32, live: f64) -> Self {
        let position = earliest_position(available.into(), live);
        let low_points = [(now, position + MARGIN_FRAMES)].into();
        Self { epoch: now, time: 0.0, position, overrun: Duration::ZERO, low_points }
    }

    /// Moves the position on, and gives the frames of time that passed. `live` is the host's frame.
    pub fn run_until(&mut self, now: Instant, available: u32, live: f64, is_complete: bool) -> f64 {
        if f64::from(available) - self.position > JUMP_FRAMES {
            *self = Self::new(now, available, live);
        }
        let (available, time) = (f64::from(available), (now - self.epoch).div_duration_f64(FRAME));
        let elapsed = time - std::mem::replace(&mut self.time, time);
        let never_dry = time + self.lowest_point(now, available - time) - MARGIN_FRAMES;
        let target = never_dry.max(earliest_position(available, live));
        let nudge = if is_complete {
            0.0
        } else {
            ((target - self.position - elapsed) * GAIN).clamp(-MAX_NUDGE, MAX_NUDGE)
        };
        self.position += elapsed * (1.0 + nudge);
        let is_dry = self.position > available && !is_complete;
        self.overrun = if is_dry { self.overrun + FRAME.mul_f64(elapsed) } else { Duration::ZERO };
        self.position = self.position.min(available);
        elapsed
    }

    /// The minimum over a sliding window.
    fn lowest_point(&mut self, now: Instant, point: f64) -> f64 {
        while self.low_points.pop_back_if(|(_, earlier)| *earlier >= point).is_some() {}
        self.low_points.push_back((now, point));
        while self.low_points.pop_front_if(|(at, _)| now - *at > MEMORY).is_some() {}
        self.low_points[0].1
    }
}

fn earliest_position(available: f64, live: f64) -> f64 {
    (live - MAX_BEHIND_FRAMES).clamp(available - MAX_BEHIND_FRAMES, available - MIN_BUFFER_FRAMES)
}
