//! Builds a network record as its match is played.

use super::{Event, FORMAT_VERSION, Header, MAGIC, MAX_BYTES, SAMPLE_MS, Sample};
use crate::encoding::to_bytes;
use crate::path::Path;
use std::time::{Duration, Instant};

/// More than the longest event.
const EVENT_BYTES: usize = 32;

pub(crate) struct NetworkRecorder {
    bytes: Vec<u8>,
    /// The record's own clock showed this much at that time.
    origin: (Duration, Instant),
    now_ms: u32,
    /// The time of the last event.
    written_ms: u32,
    ticked_ms: Option<u32>,
    sampled_ms: u32,
    longest_tick_gap_ms: u32,
    /// As a reader would count them.
    frame: u32,
    arrived: u32,
    is_apart: bool,
    path: Option<Path>,
}

impl NetworkRecorder {
    pub fn new(now: Instant, header: Header) -> Self {
        Self::after(now, to_bytes(&(MAGIC, FORMAT_VERSION, header)), 0, Duration::ZERO)
    }

    /// Goes on with a record whose last event, at `written_ms`, was so long `ago`.
    pub fn after(now: Instant, bytes: Vec<u8>, written_ms: u32, ago: Duration) -> Self {
        let shown = Duration::from_millis(written_ms.into()) + ago;
        let now_ms = shown.as_millis().try_into().unwrap_or(u32::MAX);
        Self {
            bytes,
            origin: (shown, now),
            now_ms,
            written_ms,
            ticked_ms: None,
            sampled_ms: now_ms,
            longest_tick_gap_ms: 0,
            frame: 0,
            arrived: 0,
            is_apart: false,
            path: None,
        }
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn written_ms(&self) -> u32 {
        self.written_ms
    }

    /// Dates the events that follow.
    pub fn set_time(&mut self, now: Instant) {
        let (shown, at) = self.origin;
        self.now_ms =
            (shown + (now - at)).as_millis().try_into().unwrap_or(u32::MAX).max(self.now_ms);
    }

    /// The computer was asleep for this long, which `Instant` does not show.
    pub fn note_sleep(&mut self, slept: Duration) {
        self.origin.0 += slept;
    }

    /// Counts a tick. If a sample is due, it takes the link's and gives that.
    pub fn tick(&mut self, now: Instant, of_link: impl FnOnce() -> Sample) -> Option<Sample> {
        self.set_time(now);
        let gap_ms = self.ticked_ms.replace(self.now_ms).map_or(0, |last| self.now_ms - last);
        self.longest_tick_gap_ms = self.longest_tick_gap_ms.max(gap_ms);
        if self.now_ms - self.sampled_ms < SAMPLE_MS {
            return None;
        }
        self.sampled_ms = self.now_ms;
        let longest_tick_gap_ms = std::mem::take(&mut self.longest_tick_gap_ms);
        let sample = Sample { longest_tick_gap_ms, ..of_link() };
        self.add(Event::Sample(sample));
        Some(sample)
    }

    pub fn add(&mut self, event: Event) {
        if self.bytes.len() + EVENT_BYTES <= MAX_BYTES {
            let waited_ms = self.now_ms - std::mem::replace(&mut self.written_ms, self.now_ms);
            postcard::to_io(&(waited_ms, event), &mut self.bytes).expect("a Vec takes any bytes");
        }
    }

    pub fn set_position(&mut self, frame: u32, arrived: u32) {
        (self.frame, self.arrived) = (frame, arrived);
        self.add(Event::Position { frame, arrived });
    }

    /// `frames` have now been played. A repair can skip some.
    pub fn add_frame(&mut self, frames: u32, is_apart: bool) {
        if frames != self.frame + 1 {
            self.set_position(frames.saturating_sub(1), self.arrived);
        }
        if std::mem::replace(&mut self.is_apart, is_apart) != is_apart {
            self.add(Event::Apart(is_apart));
        }
        self.frame = frames;
        self.add(Event::Frame);
    }

    pub fn add_arrival(&mut self, inputs: u32) {
        if inputs > 0 {
            self.arrived += inputs;
            self.add(Event::Arrival(inputs));
        }
    }

    pub fn set_path(&mut self, path: Path) {
        if self.path.replace(path) != Some(path) {
            self.add(Event::Path(path));
        }
    }
}
