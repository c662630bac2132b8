//! What takes the place of the player's controls: a resignation, or the same input marked apart.

use crate::game::Game;

/// Marks go on for this long after the link has recovered, so that they do not flicker.
pub(crate) const RECOVERY_FRAMES: u32 = 20;

#[derive(Clone, Copy, Default)]
pub(super) struct InputFilter {
    has_resigned: bool,
    recovery_frames_left: u32,
}

impl InputFilter {
    pub fn resign(&mut self) {
        self.has_resigned = true;
    }

    pub fn count_frame(&mut self, is_late: bool) {
        self.recovery_frames_left =
            if is_late { RECOVERY_FRAMES } else { self.recovery_frames_left.saturating_sub(1) };
    }

    pub fn is_late(self) -> bool {
        self.recovery_frames_left > 0
    }

    pub fn apply<G: Game>(self, game: &G, input: G::Input) -> G::Input {
        if self.has_resigned || input == G::RESIGN {
            G::RESIGN
        } else {
            game.mark_apart(input, self.is_late()).unwrap_or(input)
        }
    }
}
