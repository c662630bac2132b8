//! The frames that a clock has made due, and that have yet to be played.

/// After a longer pause than this many frames, they are not played with the player's controls.
pub(crate) const MAX_FRAMES_OWED: f32 = 15.0;

#[derive(Default)]
pub(crate) struct DueFrames {
    /// Frames that passed while we were suspended. They come first, and get the default input.
    pub missed: u32,
    /// Frames that are due, with the fraction of the next.
    pub owed: f32,
}

impl DueFrames {
    /// For a clock that is `frames` ahead of the timeline.
    pub fn behind_by(frames: f32) -> Self {
        let missed = if frames > MAX_FRAMES_OWED { frames as u32 } else { 0 };
        Self { missed, owed: frames.max(0.0) - missed as f32 }
    }

    pub(super) fn take_owed(&mut self) -> bool {
        let is_due = self.owed >= 1.0 && self.missed == 0;
        if is_due {
            self.owed -= 1.0;
        }
        is_due
    }

    /// How near the next frame is.
    pub fn fraction(&self) -> f32 {
        self.owed.min(1.0)
    }
}
