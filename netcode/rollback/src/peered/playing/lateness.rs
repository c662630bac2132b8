//! Whether the link is late, so that the players go on apart.
//!
//! A slow computer at the other end is not lateness. Its datagrams still come and still
//! acknowledge ours, so the match waits for it at the rollback window.

use crate::game::{FRAME, Game};
use crate::link::Exchange;
use crate::timeline::{LATE_FRAMES, Timeline};
use std::time::Duration;

/// Where datagrams are lost or sent seldom, each frame between them adds this much patience.
const PATIENCE_A_FRAME: f32 = 3.0;
/// Shorter gaps that keep coming are a computer that stutters, and are soon waited for.
const LONGEST_USUAL_INTERVAL: u32 = 60;
const INTERVAL_WEIGHT: f32 = 1.0 / 32.0;
/// A longer round trip becomes the usual one by this many frames a frame. So a link that stays
/// slow is soon waited for, and does not keep the players apart.
const USUAL_RISE: f32 = 0.1;

pub(super) struct Lateness {
    /// Frames that have been due since the last datagram of the match.
    silent_frames: u32,
    usual_interval_frames: f32,
    usual_round_trip_frames: Option<f32>,
}

impl Lateness {
    pub fn new() -> Self {
        Self { silent_frames: 0, usual_interval_frames: 1.0, usual_round_trip_frames: None }
    }

    /// The other peer may have skipped so many frames just because its input was the same.
    pub fn hear(&mut self, skipped_frames: u32) {
        let interval = std::mem::take(&mut self.silent_frames);
        if (1..LONGEST_USUAL_INTERVAL).contains(&interval) {
            let usual = &mut self.usual_interval_frames;
            *usual +=
                (interval.saturating_sub(skipped_frames).max(1) as f32 - *usual) * INTERVAL_WEIGHT;
        }
    }

    /// Counts a frame that is due, and gives whether the link is late on it. One that `was_missed`
    /// passed while we were suspended, so they have gone on without us.
    pub fn judge_frame<G: Game>(
        &mut self,
        timeline: &Timeline<G>,
        exchange: &Exchange,
        was_missed: bool,
        round_trip: Duration,
    ) -> bool {
        self.silent_frames += 1;
        let round_trip = round_trip.div_duration_f32(FRAME);
        let usual = self.usual_round_trip_frames.get_or_insert(round_trip);
        *usual = round_trip.min(*usual + USUAL_RISE);

        // Rounded down, or a clean link's jitter would cost a frame.
        let patience = ((self.usual_interval_frames - 1.0) * PATIENCE_A_FRAME) as u32;
        let (inputs, frame) = (timeline.inputs(), timeline.frame());
        let unacknowledged = inputs.local_count() - exchange.acknowledged;
        let is_queued = unacknowledged > *usual as u32 + LATE_FRAMES + patience;
        let is_silent = self.silent_frames > LATE_FRAMES + 1 + patience;
        let window_end = inputs.remote_count() + u32::from(timeline.parameters().max_rollback);
        (is_silent && frame >= inputs.remote_count())
            || (frame >= window_end
                && (is_queued || exchange.has_gap(inputs.remote_count()) || was_missed))
    }

    pub fn usual_round_trip_frames(&self) -> u32 {
        self.usual_round_trip_frames.unwrap_or_default() as u32
    }
}
