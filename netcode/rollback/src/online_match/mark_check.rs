//! Keeps the other player from using the mark as a shield.
//!
//! Each datagram says how many of our inputs its sender holds. That shows when an honest peer could
//! have found the link late, and so which of its marks have a reason.

use super::lateness::{LATE_FRAMES, RECOVERY_FRAMES};
use crate::error::ConnectError;
use crate::game::FRAMES_PER_SECOND;

/// In a whole match. An honest peer needs none, so this is only a margin.
const MAX_MARKS_WITHOUT_REASON: u32 = 3 * FRAMES_PER_SECOND;
const REASON_LASTS_FRAMES: u32 = 2 * RECOVERY_FRAMES;

/// The counts below are of the other peer's inputs, which are its clock.
pub(super) struct MarkCheck {
    window: u32,
    held_of_ours: u32,
    count: u32,
    /// They have had an input from us since this count.
    heard_us_after: u32,
    has_reason_until: u32,
    marks_without_reason: u32,
}

impl MarkCheck {
    pub fn new(window: u8) -> Self {
        Self {
            window: window.into(),
            held_of_ours: 0,
            count: 0,
            heard_us_after: 0,
            has_reason_until: 0,
            marks_without_reason: 0,
        }
    }

    /// After a datagram, we hold `count` of their inputs and they hold `held_of_ours`.
    /// `new_marks` of the inputs that it brought were marked.
    pub fn check(
        &mut self,
        count: u32,
        held_of_ours: u32,
        new_marks: u32,
    ) -> Result<(), ConnectError> {
        let may_have_been_silent = count - self.heard_us_after >= LATE_FRAMES;
        if may_have_been_silent || count > self.held_of_ours + self.window {
            self.has_reason_until = count + REASON_LASTS_FRAMES;
        }
        if held_of_ours > self.held_of_ours {
            (self.held_of_ours, self.heard_us_after) = (held_of_ours, self.count);
        }
        self.count = count;
        self.marks_without_reason += new_marks.min(count.saturating_sub(self.has_reason_until));
        if self.marks_without_reason > MAX_MARKS_WITHOUT_REASON {
            return Err(ConnectError::bad_peer("inputs that keep it apart while the link works"));
        }
        Ok(())
    }
}
