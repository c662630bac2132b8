//! Holds the send rate below what fills a queue: it falls by a share when one is found, and creeps
//! back while there is none.
//!
//! The lower of the two peers' rates holds for both, because the datagrams that come in are
//! acknowledged over the same narrow uplink.

use crate::game::{FRAME, FRAMES_PER_SECOND};
use std::time::{Duration, Instant};

/// Rates are in datagrams a second.
const FULL_RATE: f32 = FRAMES_PER_SECOND as f32;
/// About 20 kbit/s over WebRTC. Any lower, and a loss or two would look like an outage.
const LOWEST_RATE: f32 = 12.0;
/// Outside a match no more is sent, so an empty queue is no reason to go higher.
const IDLE_RATE: f32 = 20.0;
const KEPT_ON_A_QUEUE: f32 = 0.6;
/// The longer the queue, the longer it takes to learn that a cut was too small.
const KEPT_ON_A_LONG_QUEUE: f32 = 1.0 / 3.0;
/// Each second. It is slow, so that the next queue is still short when it is found.
const RISE: f32 = 4.0;
const HURRIED_RISE: f32 = 30.0;
/// Play with no queue for this long, and the link has room again.
const HURRY_AFTER: Duration = Duration::from_secs(8);
/// At first, and after this long at the full rate, one queue in a match is taken for somebody else's.
const PROVEN_AFTER: Duration = Duration::from_secs(2);
/// A longer wait for an echo earns no more than this.
const LONGEST_STEP: Duration = Duration::from_millis(200);
/// After a burst of datagrams. Any longer would look like an outage.
const LONGEST_PAUSE: Duration = Duration::from_millis(200);

pub(super) struct Throttle {
    own_rate: f32,
    their_rate: f32,
    /// Whether our own rate seems to fill the queue.
    pub is_narrow: bool,
    /// Time in a match since the last cut, and the part of it at the full rate.
    calm_for: Duration,
    full_for: Duration,
    next_send_at: Instant,
}

impl Throttle {
    pub fn new(now: Instant) -> Self {
        Self {
            own_rate: FULL_RATE,
            their_rate: FULL_RATE,
            is_narrow: false,
            calm_for: Duration::ZERO,
            full_for: PROVEN_AFTER,
            next_send_at: now,
        }
    }

    pub fn cut(&mut self, is_long_queue: bool, is_playing: bool) {
        let kept = if is_long_queue { KEPT_ON_A_LONG_QUEUE } else { KEPT_ON_A_QUEUE };
        self.own_rate = (self.own_rate * kept).clamp(LOWEST_RATE, ceiling(is_playing));
        self.is_narrow = self.full_for < PROVEN_AFTER || !is_playing;
        (self.calm_for, self.full_for) = Default::default();
    }

    /// For a prompt echo, `after` the one before.
    pub fn raise(&mut self, after: Duration, is_playing: bool) {
        let step = after.min(LONGEST_STEP);
        if is_playing {
            self.calm_for += step;
            self.full_for += if self.rate() == FULL_RATE { step } else { Duration::ZERO };
            self.is_narrow &= self.full_for < PROVEN_AFTER;
        }
        let rise = if self.is_narrow && self.calm_for < HURRY_AFTER { RISE } else { HURRIED_RISE };
        let raised = self.own_rate + rise * step.as_secs_f32();
        self.own_rate = raised.min(ceiling(is_playing)).max(self.own_rate);
    }

    pub fn own_rate(&self) -> u8 {
        self.own_rate as u8
    }

    pub fn set_their_rate(&mut self, rate: u8) {
        self.their_rate = f32::from(rate).max(LOWEST_RATE);
    }

    pub fn rate(&self) -> f32 {
        self.own_rate.min(self.their_rate)
    }

    pub fn allows(&self, now: Instant) -> bool {
        self.rate() == FULL_RATE || now >= self.next_send_at
    }

    pub fn note_send(&mut self, now: Instant) {
        // A datagram waits for the next frame's input, and that wait counts towards the next one's.
        let waited = now.saturating_duration_since(self.next_send_at).min(FRAME);
        let is_held_back = self.rate() < FULL_RATE;
        let owed = self.next_send_at.saturating_duration_since(now) * u32::from(is_held_back);
        let pause = owed + Duration::from_secs_f32(1.0 / self.rate());
        self.next_send_at = now + pause.min(LONGEST_PAUSE) - waited;
    }
}

fn ceiling(is_playing: bool) -> f32 {
    if is_playing { FULL_RATE } else { IDLE_RATE }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_datagram_of_a_burst_counts_below_the_full_rate() {
        let now = Instant::now();
        let mut throttle = Throttle::new(now);
        (0..9).for_each(|_| throttle.note_send(now));
        throttle.set_their_rate(20);
        (0..3).for_each(|_| throttle.note_send(now));
        let allows = [160, 170].map(|ms| throttle.allows(now + Duration::from_millis(ms)));
        assert_eq!(allows, [false, true]);
    }
}
