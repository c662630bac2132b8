//! When to play apart: from the moment that the link is late, until it has recovered.
//!
//! A slow computer at the other end is not lateness. Its datagrams still come and still
//! acknowledge ours, so the match waits for it at the rollback window.

use crate::game::FRAME;
use std::time::Duration;

/// 300 ms. The frames before the first mark stay a guess, and a wrong guess moves the player
/// further with each frame of the outage. So this is as short as ordinary links allow.
pub(super) const LATE_FRAMES: u32 = 18;
/// Marks go on for this long after the link has recovered, so that they do not flicker.
pub(super) const RECOVERY_FRAMES: u32 = 20;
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
    recovery_frames_left: u32,
}

/// How a frame that is due stands with the link.
pub(super) struct Standing {
    pub lacks_their_input: bool,
    pub is_past_window: bool,
    pub unacknowledged: u32,
    /// They have shown inputs that we cannot use until earlier ones arrive.
    pub has_gap: bool,
    /// The frame passed while we were suspended, so they have gone on without us.
    pub was_missed: bool,
    pub round_trip: Duration,
}

impl Lateness {
    pub fn new() -> Self {
        Self {
            silent_frames: 0,
            usual_interval_frames: 1.0,
            usual_round_trip_frames: None,
            recovery_frames_left: 0,
        }
    }

    pub fn hear(&mut self) {
        let interval = std::mem::take(&mut self.silent_frames);
        if (1..LONGEST_USUAL_INTERVAL).contains(&interval) {
            let usual = &mut self.usual_interval_frames;
            *usual += (interval as f32 - *usual) * INTERVAL_WEIGHT;
        }
    }

    pub fn count_frame(&mut self, standing: &Standing) {
        self.silent_frames += 1;
        let round_trip = standing.round_trip.div_duration_f32(FRAME);
        let usual = self.usual_round_trip_frames.get_or_insert(round_trip);
        *usual = round_trip.min(*usual + USUAL_RISE);

        // Rounded down, or a clean link's jitter would cost a frame.
        let patience = ((self.usual_interval_frames - 1.0) * PATIENCE_A_FRAME) as u32;
        let is_queued = standing.unacknowledged > *usual as u32 + LATE_FRAMES + patience;
        let is_silent = self.silent_frames > LATE_FRAMES + 1 + patience;
        let is_late = (is_silent && standing.lacks_their_input)
            || (standing.is_past_window && (is_queued || standing.has_gap || standing.was_missed));
        self.note(is_late);
    }

    pub fn note(&mut self, is_late: bool) {
        self.recovery_frames_left =
            if is_late { RECOVERY_FRAMES } else { self.recovery_frames_left.saturating_sub(1) };
    }

    pub fn usual_round_trip_frames(&self) -> u32 {
        self.usual_round_trip_frames.unwrap_or_default() as u32
    }

    pub fn is_late(&self) -> bool {
        self.recovery_frames_left > 0
    }
}
