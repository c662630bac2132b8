//! Playing the frames that are due: through ggrs, or apart from it while the link is late.

use super::Match;
use super::driver::Driver;
use super::lateness::Standing;
use super::parameters::MAX_APART_FRAMES;
use super::prediction::Prediction;
use crate::game::{FRAME, Game, is_marked_apart};
use crate::game_checks::MAX_STORED_BYTES;
use std::time::Duration;

/// Room in the replay for the inputs in hand when it fills, and for a resignation.
const SPARE_FRAMES: u32 = 255;
/// The frames of an outage or a suspension are caught up this many a tick.
const MAX_CATCH_UP_FRAMES: u32 = 600;

impl<G: Game> Match<G> {
    /// `running_for` is the time since the first frame.
    pub(super) fn play_due_frames(
        &mut self,
        running_for: Duration,
        round_trip: Duration,
        driver: &mut impl Driver<G>,
        mut controls: impl FnMut(&G, usize, &G::State) -> G::Input,
    ) {
        self.confirm_apart();
        let mut hands_off = |_: &G, _, _: &G::State| G::Input::default();
        for _ in 0..self.pacer.missed.min(MAX_CATCH_UP_FRAMES) {
            self.play_frame(running_for, round_trip, driver, &mut hands_off);
            self.pacer.missed -= 1;
        }
        while self.pacer.take_due_frame() {
            self.mark_check.count_frame();
            if !self.play_frame(running_for, round_trip, driver, &mut controls) {
                self.count_stall();
            }
        }
    }

    /// Gives false in a stall.
    fn play_frame(
        &mut self,
        running_for: Duration,
        round_trip: Duration,
        driver: &mut impl Driver<G>,
        controls: &mut impl FnMut(&G, usize, &G::State) -> G::Input,
    ) -> bool {
        if self.ledger.has_ended() {
            return true;
        }
        self.judge_lateness(round_trip);
        // Read even in a stall: in lockstep the other peer is waiting for just this input.
        while self.inputs.local_count()
            <= self.prediction.frame + u32::from(self.parameters.input_delay)
        {
            let game = &self.parameters.game;
            let input = controls(game, self.parameters.seat, self.prediction.state());
            self.inputs.add_local(if self.resigned || input == G::RESIGN {
                G::RESIGN
            } else {
                game.mark_apart(input, self.lateness.is_late()).unwrap_or(input)
            });
        }
        if !self.may_advance() {
            return false;
        }
        let was_over = self.parameters.game.outcome(self.prediction.state()).is_some();
        let depth = self.advance(driver);
        self.count_frame(depth);
        if !self.is_apart() {
            self.held_up = self.held_up.saturating_sub(FRAME);
        }
        if !was_over {
            self.stats.seconds = (running_for + FRAME).as_secs_f64();
            self.frames_timed = self.prediction.frame;
        }
        true
    }

    fn judge_lateness(&mut self, round_trip: Duration) {
        if !self.parameters.play_apart {
            return;
        } else if self.parameters.is_refereed {
            return self.lateness.note(self.is_referee_late(round_trip));
        }
        let (frame, held) = (self.prediction.frame, self.inputs.remote_count());
        self.lateness.count_frame(&Standing {
            lacks_their_input: frame >= held,
            is_past_window: frame >= held + u32::from(self.parameters.max_rollback),
            unacknowledged: self.inputs.local_count() - self.inputs.acknowledged,
            has_gap: self.inputs.has_gap(),
            was_missed: self.pacer.missed > 0,
            round_trip,
        });
        self.pacer.is_blind = self.lateness.is_late();
    }

    fn is_apart(&self) -> bool {
        let is_marked = |input: &G::Input| is_marked_apart(&self.parameters.game, *input);
        self.lateness.is_late() || self.inputs.remote().last().is_some_and(is_marked)
    }

    /// The rollback window. At 0 this is lockstep: a frame waits for both of its inputs.
    fn may_advance(&self) -> bool {
        let window = match self.lateness.is_late() {
            true => MAX_APART_FRAMES,
            false => self.parameters.max_rollback.into(),
        };
        let (frame, adopted_bytes) =
            (self.prediction.frame, size_of::<G::State>().min(MAX_STORED_BYTES));
        frame < self.inputs.remote_count() + window
            && self.ledger.recorder.has_room_for(frame + SPARE_FRAMES, adopted_bytes)
    }

    /// Plays one frame, and gives the depth of its rollback.
    fn advance(&mut self, driver: &mut impl Driver<G>) -> u32 {
        let window_end = self.ledger.confirmed() + u32::from(self.parameters.max_rollback);
        let must_stay_apart = self.prediction.is_apart() && self.prediction.frame >= window_end;
        if self.lateness.is_late() || must_stay_apart {
            self.prediction.advance_apart(&self.parameters, &self.inputs);
            return 0;
        }
        if self.prediction.is_apart() {
            self.catch_up_to = self.prediction.frame;
            self.prediction.go_back_to(self.ledger.confirmed(), self.ledger.state().clone());
            self.catch_up(driver);
        }
        if self.ledger.has_ended() { 0 } else { self.advance_through_ggrs(driver) }
    }

    fn advance_through_ggrs(&mut self, driver: &mut impl Driver<G>) -> u32 {
        let depth = self.prediction.advance(&self.parameters, &self.inputs, driver);
        while self.ledger.confirmed() < self.prediction.confirmed_frame()
            && !self.ledger.has_ended()
        {
            let state = self.prediction.state_at(self.ledger.confirmed() + 1);
            let state = state.expect("states are kept for longer than the window");
            self.ledger.confirm(&self.inputs, state.clone());
        }
        depth
    }

    /// With no ggrs session, frames are confirmed straight from the inputs.
    fn confirm_apart(&mut self) {
        if !self.prediction.is_apart() {
            return;
        }
        let in_hand = self.inputs.complete_count().min(self.prediction.frame);
        let last = in_hand.min(self.ledger.confirmed() + MAX_CATCH_UP_FRAMES);
        while self.ledger.confirmed() < last && !self.ledger.has_ended() {
            self.ledger.simulate_frame(&self.inputs);
            self.prediction.correct(self.ledger.confirmed(), self.ledger.state());
        }
        if self.prediction.is_worth_revising(self.ledger.confirmed(), self.ledger.has_ended()) {
            self.predict_afresh();
        }
    }

    /// Predicts again from the confirmed state. A new ggrs session must then [catch up](Self::catch_up).
    pub(super) fn predict_afresh(&mut self) {
        let (frame, state) = (self.ledger.confirmed(), self.ledger.state().clone());
        if self.prediction.is_apart() {
            self.prediction.revise_apart(&self.parameters, &self.inputs, frame, state);
        } else {
            self.catch_up_to = self.catch_up_to.max(self.prediction.frame);
            self.prediction = Prediction::starting_at(frame, state);
        }
    }

    /// Runs a new ggrs session up to the frame that the player was seeing.
    pub(super) fn catch_up(&mut self, driver: &mut impl Driver<G>) {
        while self.prediction.frame < self.catch_up_to && !self.ledger.has_ended() {
            self.advance_through_ggrs(driver);
        }
    }

    fn count_frame(&mut self, depth: u32) {
        let stats = &mut self.stats;
        (self.stall_frames, stats.last_rollback_depth) = (0, depth);
        if depth > 0 {
            stats.rollbacks += 1;
            stats.mean_rollback_depth +=
                (f64::from(depth) - stats.mean_rollback_depth) / f64::from(stats.rollbacks);
            stats.max_rollback_depth = stats.max_rollback_depth.max(depth);
        }
    }

    fn count_stall(&mut self) {
        self.stall_frames += 1;
        self.stats.stalled_frames += 1;
        self.stats.longest_stall_frames = self.stats.longest_stall_frames.max(self.stall_frames);
    }
}
