//! One online match, from its start to the result.
//!
//! Two timelines run side by side. [`prediction`] is what the player sees: ggrs guesses the other
//! player's input and rolls back when it was wrong. [`ledger`] trails it with the frames whose
//! inputs are all known, and is the only source of checksums, replays and results.

mod driver;
mod ending;
mod ggrs_socket;
mod inputs;
mod ledger;
mod pacing;
mod parameters;
mod prediction;
mod repair;
mod view;

pub use driver::{Driver, GgrsConfig, PlainDriver};
pub use ledger::ConfirmedFrame;
pub use parameters::{MAX_INPUT_DELAY, MAX_ROLLBACK};
pub use view::MatchView;

pub(crate) use driver::serve;
pub(crate) use ending::{Fault, Finished, OUTAGE_LIMIT, Parting};
pub(crate) use parameters::Parameters;

use crate::error::ConnectError;
use crate::game::{FRAME, Game};
use crate::game_checks::MAX_STORED_BYTES;
use crate::link::{Body, Link, Progress};
use crate::replay::{DesyncReport, NetStats, Recorder, Replay};
use inputs::Inputs;
use ledger::Ledger;
use pacing::Pacer;
use prediction::Prediction;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// On top of the way there, time for several datagrams to tell the guest when the match starts.
const START_NOTICE: Duration = Duration::from_millis(400);
const CHECK_INTERVAL: Duration = Duration::from_millis(60);
/// Room in the replay for the inputs in hand when it fills, and for a resignation.
const SPARE_FRAMES: u32 = 255;
/// More datagrams than an honest peer can leave unacknowledged, with the widest inputs.
const MAX_LAST_WORDS: usize = 8;
/// A longer gap between updates is this computer's own doing.
const LONGEST_UPDATE: Duration = Duration::from_millis(250);

/// What a match has for the program and the disk. It touches neither itself.
pub(crate) struct Outputs<G: Game> {
    pub confirmed: Vec<ConfirmedFrame<G>>,
    pub desync_reports: Vec<DesyncReport>,
    pub finished: Option<Finished<G>>,
}

impl<G: Game> Default for Outputs<G> {
    fn default() -> Self {
        Self { confirmed: Vec::new(), desync_reports: Vec::new(), finished: None }
    }
}

pub(crate) struct Match<G: Game> {
    parameters: Parameters<G>,
    inputs: Inputs<G>,
    prediction: Prediction<G>,
    ledger: Ledger<G>,
    pacer: Pacer,
    pub stats: NetStats,
    resigned: bool,
    updated_at: Instant,
    first_frame_at: Option<Instant>,
    /// When the agreed frame last moved. A peer that talks but does not play runs out of time too.
    progressed_at: Instant,
    /// The time that the other peer has cost this match.
    held_up: Duration,
    /// How many inputs they will ever have, once they have said farewell.
    their_input_count: u32,
    stall_frames: u32,
    inputs_sent: u32,
    check_sent_at: Option<Instant>,
    their_desyncs: u8,
    /// After a repair, the frame that the peers must agree on to be back in step.
    repaired_at: Option<u32>,
    /// After a repair, the frame that the player was seeing.
    catch_up_to: u32,
    host_state: Option<(u32, Arc<G::State>)>,
    /// As host, the frame and the stored state that the guest must be sent.
    pub state_for_guest: Option<(u32, Vec<u8>)>,
}

impl<G: Game> Match<G> {
    pub fn new(now: Instant, unix_s: i64, parameters: Parameters<G>) -> Self {
        let Parameters { ref game, ref setup, ref names, seat, input_delay, max_rollback, .. } =
            parameters;
        let seed = Some(parameters.seed);
        let ledger = Ledger::new(Recorder::with_seed(game.clone(), setup, names, unix_s, seed));
        Self {
            inputs: Inputs::new(seat, input_delay, max_rollback),
            prediction: Prediction::starting_at(0, ledger.state().clone()),
            ledger,
            pacer: Pacer::default(),
            stats: NetStats { input_delay, max_rollback, ..NetStats::default() },
            resigned: false,
            updated_at: now,
            first_frame_at: None,
            progressed_at: now,
            held_up: Duration::ZERO,
            their_input_count: 0,
            stall_frames: 0,
            inputs_sent: input_delay.into(),
            check_sent_at: None,
            their_desyncs: 0,
            repaired_at: None,
            catch_up_to: 0,
            host_state: None,
            state_for_guest: None,
            parameters,
        }
    }

    fn tag(&self) -> u8 {
        self.parameters.number as u8
    }

    pub fn receive(&mut self, now: Instant, body: &Body, link: &Link) -> Result<(), ConnectError> {
        let round_trip = link.round_trip().mean;
        match body {
            Body::Starting { match_tag, starts_in_ms } if *match_tag == self.tag() => {
                match (self.parameters.seat, starts_in_ms) {
                    (0, _) => self.pacer.start_at(now + round_trip / 2 + START_NOTICE),
                    (_, Some(ms)) => self.pacer.start_at(
                        now + Duration::from_millis((*ms).into()).saturating_sub(round_trip / 2),
                    ),
                    (_, None) => {}
                }
            }
            Body::Playing(progress) | Body::Farewell { progress: Some(progress), .. }
                if progress.match_tag == self.tag() =>
            {
                if let Body::Farewell { more_inputs, .. } = body {
                    let rest = u32::from(progress.count) + u32::from(*more_inputs);
                    self.their_input_count = progress.first.saturating_add(rest);
                }
                // Only a guest that missed every notice of the start has none yet.
                self.pacer.start_at(now);
                self.pacer.run_until(now);
                let new_inputs = self.inputs.receive(progress)?;
                if new_inputs > 0 {
                    let ahead =
                        self.inputs.local_count() as f32 - self.inputs.remote_count() as f32;
                    self.pacer.observe(new_inputs, ahead, progress);
                }
                if let Some(check) = progress.check {
                    self.their_desyncs = self.their_desyncs.max(check.desyncs);
                    self.ledger.note_their_check(check);
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// Plays the frames that are due, and compares those that are confirmed. `they_are_to_blame`
    /// for any that cannot be played, unless we have lost the server as well as them.
    pub fn update(
        &mut self,
        now: Instant,
        they_are_to_blame: bool,
        outputs: &mut Outputs<G>,
        driver: &mut impl Driver<G>,
        mut controls: impl FnMut(&G, usize, &G::State) -> G::Input,
    ) -> Result<(), ConnectError> {
        let elapsed = now - std::mem::replace(&mut self.updated_at, now);
        if !self.pacer.run_until(now) {
            return Ok(());
        }
        let first_frame_at = *self.first_frame_at.get_or_insert_with(|| {
            tracing::info!("first frame");
            now
        });
        if they_are_to_blame && elapsed <= LONGEST_UPDATE && !self.ledger.has_ended() {
            self.held_up += elapsed;
        }
        while self.pacer.take_due_frame() {
            if self.ledger.has_ended() {
                continue;
            }
            // Read even in a stall: in lockstep the other peer is waiting for just this input.
            while self.inputs.local_count()
                <= self.prediction.frame + u32::from(self.parameters.input_delay)
            {
                let input =
                    controls(&self.parameters.game, self.parameters.seat, self.prediction.state());
                self.inputs.add_local(if self.resigned { G::RESIGN } else { input });
            }
            if self.may_advance() {
                let was_over = self.parameters.game.outcome(self.prediction.state()).is_some();
                let depth = self.advance(driver);
                self.count_frame(depth);
                self.held_up = self.held_up.saturating_sub(FRAME);
                if !was_over {
                    self.stats.seconds = (now - first_frame_at + FRAME).as_secs_f64();
                }
            } else {
                self.count_stall();
            }
        }
        self.compare_and_repair(now, outputs)?;
        while self.prediction.frame < self.catch_up_to && !self.ledger.has_ended() {
            self.advance(driver);
        }
        outputs.confirmed.append(&mut self.ledger.newly_confirmed);
        Ok(())
    }

    /// The rollback window. At 0 this is lockstep: a frame waits for both of its inputs.
    fn may_advance(&self) -> bool {
        let limit = self.inputs.remote_count() + u32::from(self.parameters.max_rollback);
        let (frame, adopted_bytes) =
            (self.prediction.frame, size_of::<G::State>().min(MAX_STORED_BYTES));
        frame < limit && self.ledger.recorder.has_room_for(frame + SPARE_FRAMES, adopted_bytes)
    }

    fn advance(&mut self, driver: &mut impl Driver<G>) -> u32 {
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

    /// How many inputs have been read since the last datagram, once the match has started.
    pub fn unsent_inputs(&self) -> Option<u32> {
        self.first_frame_at.map(|_| self.inputs.local_count() - self.inputs_sent)
    }

    /// What to send now: one datagram, or two if the inputs do not fit in one.
    pub fn next_bodies(&mut self, now: Instant) -> Vec<Body> {
        if self.first_frame_at.is_none() {
            let start = self.pacer.clock.filter(|_| self.parameters.seat == 0);
            let starts_in_ms =
                start.map(|start| (start - now).as_millis().try_into().unwrap_or(u16::MAX));
            return vec![Body::Starting { match_tag: self.tag(), starts_in_ms }];
        }
        let mut oldest = self.progress();
        if self.ledger.has_ended() || self.check_sent_at.is_none_or(|at| now - at >= CHECK_INTERVAL)
        {
            self.check_sent_at = Some(now);
        } else {
            oldest.check = None;
        }
        let newest = self.inputs.newest_after(&oldest).map(|newest| self.with_pacing(newest));
        self.inputs_sent = self.inputs.local_count();
        self.stats.datagrams_sent += 1 + u32::from(newest.is_some());
        [oldest].into_iter().chain(newest).map(Body::Playing).collect()
    }

    fn progress(&self) -> Progress {
        let inputs = self.inputs.oldest_unacknowledged(self.tag());
        Progress { check: Some(self.ledger.own_check()), ..self.with_pacing(inputs) }
    }

    /// Our newest check, and every input that has not been acknowledged. There is at least one.
    pub fn last_words(&self) -> Vec<Progress> {
        let next = |earlier: &Progress| self.inputs.next_after(earlier);
        std::iter::successors(Some(self.progress()), next).take(MAX_LAST_WORDS).collect()
    }

    pub fn has_their_last_input(&self) -> bool {
        self.inputs.remote_count() >= self.their_input_count
    }

    pub fn is_all_acknowledged(&self) -> bool {
        self.inputs.acknowledged == self.inputs.local_count()
    }

    fn with_pacing(&self, progress: Progress) -> Progress {
        let (lead, dragging) = (self.pacer.lead_in_quarter_frames(), self.pacer.is_dragging());
        Progress { lead, dragging, ..progress }
    }

    /// From now on the local input is [`Game::RESIGN`], so both peers end on the same frame.
    pub fn resign(&mut self) {
        self.resigned = true;
    }

    pub fn frame(&self) -> u32 {
        self.prediction.frame
    }

    pub fn number(&self) -> u32 {
        self.parameters.number
    }

    pub fn replay(&self) -> &Replay<G> {
        self.ledger.recorder.replay()
    }
}
