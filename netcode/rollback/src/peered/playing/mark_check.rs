//! Keeps the other player from using the mark as a shield.
//!
//! An honest peer marks its inputs only when the link is late, and lateness in either direction
//! shows at our end too: our datagrams are echoed late.

use crate::error::ConnectError;
use crate::game::{FRAME, FRAMES_PER_SECOND};
use crate::timeline::{LATE_FRAMES, RECOVERY_FRAMES};
use std::time::Duration;

/// In a whole match. An honest peer needs none, so this is only a margin.
const MAX_MARKS_WITHOUT_REASON: u32 = 3 * FRAMES_PER_SECOND;
/// The two ends measure differently, so we accept less lateness than we would mark for.
const REASON_FRAMES: u32 = LATE_FRAMES * 2 / 3;
/// Enough for a whole outage of the widest inputs, on a long link.
const LONGEST_CROSSING_FRAMES: u32 = 10 * FRAMES_PER_SECOND;
/// In a whole match. A peer that sends its inputs early looks the same, so this must run out.
const MAX_MARKS_WHILE_STILL: u32 = 60 * FRAMES_PER_SECOND;

#[derive(Default)]
pub(super) struct MarkCheck {
    /// For how many more of our frames the marks that arrive have a reason.
    reason_frames_left: u32,
    was_marked: bool,
    marks_without_reason: u32,
    /// As `reason_frames_left`, for when we seem to have stood still, and the marks excused so.
    still_frames_left: u32,
    marks_while_still: u32,
}

/// Marks outlast an outage by the recovery, and by the time that its inputs take to cross.
fn marks_last_for(outage_frames: u32) -> u32 {
    RECOVERY_FRAMES + outage_frames.min(LONGEST_CROSSING_FRAMES)
}

impl MarkCheck {
    /// `echo_age` is the time since we sent the newest datagram that is known to have arrived.
    pub fn watch_link(&mut self, echo_age: Duration, usual_round_trip_frames: u32) {
        let age_frames = echo_age.div_duration_f32(FRAME) as u32;
        if age_frames >= usual_round_trip_frames + REASON_FRAMES {
            self.allow_for_outage(age_frames);
        }
    }

    pub fn allow_for_outage(&mut self, frames: u32) {
        self.reason_frames_left = self.reason_frames_left.max(marks_last_for(frames));
    }

    /// They are so far ahead that we must have stood still unawares, as in a paused virtual machine.
    pub fn allow_for_standing_still(&mut self, frames: u32) {
        self.still_frames_left = self.still_frames_left.max(marks_last_for(frames));
    }

    pub fn count_frames(&mut self, frames: u32) {
        self.reason_frames_left = self.reason_frames_left.saturating_sub(frames);
        self.still_frames_left = self.still_frames_left.saturating_sub(frames);
    }

    pub fn check(&mut self, is_marked: bool) -> Result<(), ConnectError> {
        let begins = !std::mem::replace(&mut self.was_marked, is_marked);
        if !is_marked || self.reason_frames_left > 0 {
            return Ok(());
        }
        if self.still_frames_left > 0 && self.marks_while_still < MAX_MARKS_WHILE_STILL {
            self.marks_while_still += 1;
        } else {
            // One mark is enough to pass through the other player, and no honest run is so short.
            self.marks_without_reason += if begins { RECOVERY_FRAMES } else { 1 };
        }
        if self.marks_without_reason > MAX_MARKS_WITHOUT_REASON {
            return Err(ConnectError::bad_peer("inputs that keep it apart while the link works"));
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn marks_sent_ahead_in_batches_are_not_excused_for_ever() {
        let mut check = MarkCheck::default();
        let refused_batch = (0..1000).find(|_| {
            check.allow_for_standing_still(20);
            check.count_frames(20);
            (0..100).any(|_| check.check(true).is_err())
        });
        assert_eq!(refused_batch, Some(37));
    }
}
