//! Playing the frames that are due: through ggrs, or apart from it while the link is late.

use super::Timeline;
use super::driver::Driver;
use super::due_frames::DueFrames;
use super::parameters::Parameters;
use super::prediction::Prediction;
use crate::game::{FRAME, Game, is_marked_apart};
use crate::game_checks::MAX_STORED_BYTES;
use crate::network_record::{Event, Rollback};
use crate::state_bytes::StateBytes;
use std::time::{Duration, Instant};

/// Room in the replay for the inputs in hand when it fills, and for a resignation.
const SPARE_FRAMES: u32 = 255;
/// The frames of an outage or a suspension are caught up this many a tick.
const MAX_CATCH_UP_FRAMES: u32 = 600;

/// What came of the frames that were due.
#[derive(Default)]
pub(crate) struct Played {
    /// How many owed frames were taken, whether played or stalled.
    pub owed_frames: u32,
    /// How many frames were played with neither player apart.
    pub frames_together: u32,
}

impl<G: Game> Timeline<G> {
    /// Where the match plays apart, `is_late` is asked before each frame whether the other player's
    /// inputs are late. It is told whether that frame was missed.
    pub fn play_due_frames(
        &mut self,
        now: Instant,
        due: &mut DueFrames,
        mut is_late: impl FnMut(&Self, bool) -> bool,
        driver: &mut impl Driver<G>,
        mut controls: impl FnMut(&G, usize, &G::State) -> G::Input,
    ) -> Played {
        if !self.has_started() {
            tracing::info!("first frame");
        }
        let running_for = now - *self.first_frame_at.get_or_insert(now);
        self.confirm_apart();
        let (missed, mut played) = (due.missed.min(MAX_CATCH_UP_FRAMES), Played::default());
        for index in 0.. {
            let was_missed = index < missed;
            if was_missed {
                due.missed -= 1;
            } else if due.take_owed() {
                played.owed_frames += 1;
            } else {
                break;
            }
            if self.ledger.has_ended() {
                continue;
            }
            if self.parameters.play_apart {
                let is_late = is_late(self, was_missed);
                self.filter.count_frame(is_late);
            }
            // Read even in a stall: in lockstep the other player is waiting for just this input.
            self.read_inputs(|game, seat, state| {
                if was_missed { G::Input::default() } else { controls(game, seat, state) }
            });
            if self.may_advance() {
                self.play_frame(running_for, driver);
                played.frames_together += u32::from(!self.is_apart());
            } else if !was_missed {
                self.count_stall();
            }
        }
        played
    }

    fn read_inputs(&mut self, mut controls: impl FnMut(&G, usize, &G::State) -> G::Input) {
        let Parameters { ref game, seat, input_delay, .. } = self.parameters;
        while self.inputs.local_count() <= self.prediction.frame + u32::from(input_delay) {
            let input = controls(game, seat, self.prediction.state());
            self.inputs.add_local(&[self.filter.apply(game, input)]);
        }
    }

    /// `running_for` is the time since the first frame.
    fn play_frame(&mut self, running_for: Duration, driver: &mut impl Driver<G>) {
        let was_over = self.parameters.game.outcome(self.prediction.state()).is_some();
        let (frame, shown) = (self.prediction.frame, self.prediction.state().clone());
        let depth = self.advance(driver);
        self.count_frame(depth);
        self.record_rollback(depth, frame, &shown);
        self.record.add_frame(self.prediction.frame, self.is_apart());
        if !was_over {
            self.stats.seconds = (running_for + FRAME).as_secs_f64();
            self.frames_timed = self.prediction.frame;
        }
    }

    fn is_apart(&self) -> bool {
        let is_marked = |input: &G::Input| is_marked_apart(&self.parameters.game, *input);
        self.is_late() || self.inputs.remote().last().is_some_and(is_marked)
    }

    /// The rollback window. At 0 this is lockstep: a frame waits for both of its inputs.
    fn may_advance(&self) -> bool {
        let window = match self.is_late() {
            true => self.parameters.max_apart_frames,
            false => self.parameters.max_rollback.into(),
        };
        self.prediction.frame < self.inputs.remote_count() + window && !self.is_replay_full()
    }

    /// Play stops while there is still room to end the match.
    pub fn is_replay_full(&self) -> bool {
        let adopted_bytes = self.ledger.state().state_bytes().len().min(MAX_STORED_BYTES);
        !self.ledger.recorder.has_room_for(self.prediction.frame + SPARE_FRAMES, adopted_bytes)
    }

    /// A state from the host can be far larger than the one that room was kept for.
    pub fn has_room_to_adopt(&self, frame: u32, stored_bytes: usize) -> bool {
        let frames = self.prediction.frame.max(frame) + SPARE_FRAMES / 2;
        stored_bytes <= MAX_STORED_BYTES && self.ledger.recorder.has_room_for(frames, stored_bytes)
    }

    /// Plays one frame, and gives the depth of its rollback.
    fn advance(&mut self, driver: &mut impl Driver<G>) -> u32 {
        let window_end = self.ledger.confirmed() + u32::from(self.parameters.max_rollback);
        let must_stay_apart = self.prediction.is_apart() && self.prediction.frame >= window_end;
        if self.is_late() || must_stay_apart {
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
        let confirmed_before = self.ledger.confirmed();
        let (frame, shown) = (self.prediction.frame, self.prediction.state().clone());
        let in_hand = self.inputs.complete_count().min(self.prediction.frame);
        let last = in_hand.min(self.ledger.confirmed() + MAX_CATCH_UP_FRAMES);
        while self.ledger.confirmed() < last && !self.ledger.has_ended() {
            self.ledger.simulate_frame(&self.inputs);
            self.prediction.correct(self.ledger.confirmed(), self.ledger.state());
        }
        if self.prediction.is_worth_revising(self.ledger.confirmed(), self.ledger.has_ended()) {
            self.predict_afresh();
            self.record_rollback(frame.saturating_sub(confirmed_before), frame, &shown);
        }
    }

    /// `shown` was the state at `frame` before the rollback.
    fn record_rollback(&mut self, depth: u32, frame: u32, shown: &G::State) {
        if depth > 0 {
            let corrected = self.prediction.state_at(frame);
            let correction = corrected.and_then(|it| self.parameters.game.correction(shown, it));
            self.record.add(Event::Rollback(Rollback { depth, correction }));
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
    pub fn catch_up(&mut self, driver: &mut impl Driver<G>) {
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
        self.record.add(Event::Stall);
        self.stats.stalled_frames += 1;
        self.stats.longest_stall_frames = self.stats.longest_stall_frames.max(self.stall_frames);
    }
}
