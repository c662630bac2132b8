//! The last seconds of a running race, which its viewers copy at their own pace.

use std::collections::VecDeque;

use slipframe_rules::RaceState;

use super::{FRAMES_A_MOMENT, Moment};

const KEPT: usize = 20;

#[derive(Default)]
pub struct RecentMoments {
    /// Each with its frame.
    moments: VecDeque<(u32, Moment)>,
}

impl RecentMoments {
    pub fn watch(&mut self, state: &RaceState) {
        if state.frame().is_multiple_of(FRAMES_A_MOMENT) || state.is_over() {
            if self.moments.len() == KEPT {
                self.moments.pop_front();
            }
            self.moments.push_back((state.frame(), Moment::of(state)));
        }
    }

    /// Those after the frame `sent`, which moves on to the last.
    pub fn after(&self, sent: &mut u32) -> Vec<Moment> {
        let new = self.moments.iter().filter(|(frame, _)| frame > sent);
        let new = new.map(|(_, moment)| *moment).collect();
        *sent = self.moments.back().map_or(0, |(frame, _)| *frame);
        new
    }
}
