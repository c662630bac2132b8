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
mod journal;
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
pub(crate) use journal::{Journal, JournalWriter, Moment};
pub(crate) use parameters::{LATE_FRAMES, MAX_APART_FRAMES, OUTAGE_LIMIT, Parameters};
pub(crate) use view::OUTAGE_SHOWN_AFTER;

use crate::game::{FRAME, Game};
use crate::link::Missed;
use crate::network_record::{Event, Header, NetworkRecorder};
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
    /// And to this too.
    pub record: NetworkRecorder,
    /// The frame up to which `stats.seconds` counts.
    frames_timed: u32,
    stall_frames: u32,
}

impl<G: Game> Timeline<G> {
    /// It begins after the frames that `recorder` holds, if any. Both players are known to do
    /// nothing on the `idle_frames` that follow.
    pub fn new(
        now: Instant,
        parameters: Parameters<G>,
        recorder: Recorder<G>,
        idle_frames: u8,
    ) -> Self {
        let Parameters { seat, is_refereed, input_delay, .. } = parameters;
        let match_id = recorder.replay().match_id();
        let header = Header { match_id, seat: seat as u8, is_refereed, input_delay };
        let idle = vec![G::Input::default(); idle_frames.into()];
        Self::after(parameters, recorder, [&idle; 2], NetworkRecorder::new(now, header))
    }

    /// Each player's inputs follow the frames that `recorder` holds.
    fn after(
        parameters: Parameters<G>,
        recorder: Recorder<G>,
        [own, theirs]: [&[G::Input]; 2],
        mut record: NetworkRecorder,
    ) -> Self {
        let Parameters { seat, input_delay, max_rollback, .. } = parameters;
        let mut inputs = Inputs::of(recorder.replay().inputs(), seat);
        inputs.add_local(own);
        inputs.add_remote(theirs);
        let ledger = Ledger::new(recorder);
        record.set_position(ledger.confirmed(), inputs.remote_count());
        Self {
            filter: InputFilter::default(),
            inputs,
            prediction: Prediction::starting_at(ledger.confirmed(), ledger.state().clone()),
            ledger,
            catch_up_to: 0,
            first_frame_at: None,
            stats: NetStats { input_delay, max_rollback, ..NetStats::default() },
            record,
            frames_timed: 0,
            stall_frames: 0,
            parameters,
        }
    }

    /// After a crash, takes the inputs that the other end has kept. It is now `present_frame`.
    pub fn rejoin(&mut self, now: Instant, missed: &Missed<G::Input>, present_frame: Option<u32>) {
        self.record.set_time(now);
        self.count_rejoin(self.parameters.seat);
        self.inputs.add_local(&missed.own);
        self.add_remote(&missed.theirs);
        if self.inputs.local().last() == Some(&G::RESIGN) {
            self.resign();
        }
        let own_frames =
            |frame: u32| frame.saturating_sub(self.replay().taken_over_at().unwrap_or(0));
        self.first_frame_at =
            present_frame.and_then(|frame| now.checked_sub(FRAME * own_frames(frame)));
    }

    pub fn count_rejoin(&mut self, seat: usize) {
        self.stats.rejoins = self.stats.rejoins.saturating_add(1);
        self.record.add(Event::Rejoin(seat as u8));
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
            taken_over_at: self.replay().taken_over_at(),
            frame,
            fraction,
            state: G::State::clone(self.prediction.state()),
            confirmed_frame: self.ledger.confirmed(),
            confirmed: G::State::clone(self.ledger.state()),
            verified: !self.ledger.has_adopted(),
            outage,
            deserted: false,
            coming: ComingInputs::new(frame, &self.inputs, self.filter, is_apart),
        }
    }

    /// Takes the other player's next inputs.
    pub fn add_remote(&mut self, inputs: &[G::Input]) {
        self.inputs.add_remote(inputs);
        self.record.add_arrival(inputs.len() as u32);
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

    /// Notes a desync that showed at `frame`. Gives the states that explain it, which a
    /// [repair](Self::repair) throws away.
    pub fn report_desync(&mut self, frame: u32) -> DesyncReport {
        self.record.add(Event::Desync(frame));
        self.ledger.desync_report(&self.inputs, frame)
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
