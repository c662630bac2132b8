//! One player's copy of an online match. Whoever owns it keeps the time, brings the other player's
//! inputs, checks the confirmed frames, and says how the match ends.
//!
//! [`prediction`] is what the player sees: ggrs guesses the other player's input and rolls back
//! when it was wrong. [`ledger`] trails it with the frames whose inputs are all known, and is the
//! only source of checksums, replays and results.

mod coming;
mod driver;
mod due_frames;
mod frames;
mod ggrs_socket;
mod input_delay;
mod input_filter;
mod inputs;
mod ledger;
mod parameters;
mod prediction;
mod view;

pub use driver::{Driver, GgrsConfig, PlainDriver};
pub use input_delay::{InputDelay, MAX_INPUT_DELAY};
pub use ledger::ConfirmedFrame;
pub use parameters::MAX_ROLLBACK;
pub use view::MatchView;

pub(crate) use driver::serve;
pub(crate) use due_frames::{DueFrames, MAX_FRAMES_OWED};
pub(crate) use input_delay::{MAX_AUTO_DELAY, auto_delay};
pub(crate) use input_filter::RECOVERY_FRAMES;
pub(crate) use inputs::Inputs;
pub(crate) use parameters::{LATE_FRAMES, MAX_APART_FRAMES, OUTAGE_LIMIT, Parameters};
pub(crate) use view::OUTAGE_SHOWN_AFTER;

use crate::game::{FRAME, Game};
use crate::replay::{DesyncReport, NetStats, Recorded, Recorder, Replay};
use coming::ComingInputs;
use input_filter::InputFilter;
use ledger::Ledger;
use prediction::Prediction;
use std::sync::Arc;
use std::time::{Duration, Instant};

pub(crate) struct Timeline<G: Game> {
    parameters: Parameters<G>,
    filter: InputFilter,
    inputs: Inputs<G>,
    prediction: Prediction<G>,
    ledger: Ledger<G>,
    /// When ggrs gets a new session, the frame that the player was seeing.
    catch_up_to: u32,
    first_frame_at: Option<Instant>,
    /// The owner adds what only it can know.
    pub stats: NetStats,
    /// The frame up to which `stats.seconds` counts.
    frames_timed: u32,
    stall_frames: u32,
}

impl<G: Game> Timeline<G> {
    /// Both players are known to do nothing on the first `idle_frames`.
    pub fn new(unix_s: i64, parameters: Parameters<G>, idle_frames: u8) -> Self {
        let Parameters { ref game, ref setup, ref names, seat, input_delay, max_rollback, .. } =
            parameters;
        let seed = Some(parameters.seed);
        let ledger = Ledger::new(Recorder::with_seed(game.clone(), setup, names, unix_s, seed));
        Self {
            filter: InputFilter::default(),
            inputs: Inputs::idle_for(idle_frames.into(), seat),
            prediction: Prediction::starting_at(0, ledger.state().clone()),
            ledger,
            catch_up_to: 0,
            first_frame_at: None,
            stats: NetStats { input_delay, max_rollback, ..NetStats::default() },
            frames_timed: 0,
            stall_frames: 0,
            parameters,
        }
    }

    pub fn parameters(&self) -> &Parameters<G> {
        &self.parameters
    }

    pub fn inputs(&self) -> &Inputs<G> {
        &self.inputs
    }

    pub fn ledger(&self) -> &Ledger<G> {
        &self.ledger
    }

    pub fn replay(&self) -> &Replay<G> {
        self.ledger.recorder.replay()
    }

    pub fn has_started(&self) -> bool {
        self.first_frame_at.is_some()
    }

    /// How many frames have been predicted.
    pub fn frame(&self) -> u32 {
        self.prediction.frame
    }

    pub fn recent_state(&self, frame: u32) -> Option<&G::State> {
        self.prediction.state_at(frame).map(|state| &**state)
    }

    /// Whether this player's inputs are being marked apart.
    pub fn is_late(&self) -> bool {
        self.filter.is_late()
    }

    /// How long the present stall has lasted.
    pub fn stall_frames(&self) -> u32 {
        self.stall_frames
    }

    /// `stats.seconds`, less what the prediction has played on past the confirmed frames.
    pub fn seconds_to_confirmed(&self) -> f64 {
        let unconfirmed = FRAME * self.frames_timed.saturating_sub(self.ledger.confirmed());
        (self.stats.seconds - unconfirmed.as_secs_f64()).max(0.0)
    }

    pub fn current_stats(&self) -> NetStats {
        NetStats {
            agreed_frame: self.ledger.agreed,
            agreed_checksum: self.ledger.checksum_at(self.ledger.agreed),
            ..self.stats
        }
    }

    /// `fraction` and `outage` are as in [`MatchView`].
    pub fn view(&self, fraction: f32, outage: Option<Duration>) -> MatchView<G> {
        let (frame, is_apart) = (self.prediction.frame, self.prediction.is_apart());
        MatchView {
            number: self.parameters.number,
            game: self.parameters.game.clone(),
            seat: self.parameters.seat,
            input_delay: self.parameters.input_delay,
            play_apart: self.parameters.play_apart,
            frame,
            fraction,
            state: **self.prediction.state(),
            confirmed_frame: self.ledger.confirmed(),
            confirmed: **self.ledger.state(),
            verified: !self.ledger.has_adopted(),
            outage,
            deserted: false,
            coming: ComingInputs::new(frame, &self.inputs, self.filter, is_apart),
        }
    }

    /// Takes the other player's next inputs.
    pub fn add_remote(&mut self, inputs: &[G::Input]) {
        self.inputs.add_remote(inputs);
    }

    /// From now on the local input is [`Game::RESIGN`], so both players end on the same frame.
    pub fn resign(&mut self) {
        self.filter.resign();
    }

    /// The frames that have been confirmed for the first time since the last call.
    pub fn take_confirmed(&mut self) -> Vec<ConfirmedFrame<G>> {
        std::mem::take(&mut self.ledger.newly_confirmed)
    }

    /// Notes that the confirmed states up to `frame` have been checked, and are right.
    pub fn agree_to(&mut self, frame: u32) {
        self.ledger.agreed = frame;
    }

    pub fn record_agreed(&mut self) {
        self.ledger.record_batches(&self.inputs, self.ledger.agreed);
    }

    /// The states since the last agreed one, which a [repair](Self::repair) throws away.
    pub fn desync_report(&self) -> DesyncReport {
        self.ledger.desync_report(&self.inputs)
    }

    /// Makes the confirmed states again from their inputs, and predicts from there.
    pub fn repair(&mut self) {
        self.resimulate(self.inputs.complete_count().min(self.prediction.frame));
        self.predict_afresh();
    }

    /// Goes on from a state for `frame` that was made elsewhere.
    pub fn adopt(&mut self, frame: u32, state: Arc<G::State>) {
        self.ledger.adopt(&self.inputs, frame, state);
        self.predict_afresh();
    }

    /// Records the confirmed state as the one to go on from, and gives it as it is stored.
    pub fn adopt_own_state(&mut self) -> Vec<u8> {
        self.ledger.adopt(&self.inputs, self.ledger.confirmed(), self.ledger.state().clone())
    }

    /// Makes the confirmed states again from their inputs, up to `frames` or the end of the game.
    /// The prediction is left as it was, so this is for a match that is ending.
    pub fn resimulate(&mut self, frames: u32) {
        self.ledger.resimulate(&self.inputs, frames);
    }

    /// Unless the game has ended, confirms one more frame, on which the player in `seat` resigns.
    pub fn end_with_resignation(&mut self, seat: usize) {
        if !self.ledger.has_ended() {
            self.inputs.end_with_resignation(self.ledger.confirmed(), seat);
            self.ledger.simulate_frame(&self.inputs);
        }
    }

    /// Records all that is confirmed, and closes the replay.
    pub fn finish(self) -> Recorded<G> {
        self.ledger.finish(&self.inputs)
    }
}
