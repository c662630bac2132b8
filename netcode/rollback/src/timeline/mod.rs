//! One online match, from its start to the result.
//!
//! Two timelines run side by side. [`prediction`] is what the player sees: ggrs guesses the other
//! player's input and rolls back when it was wrong. [`ledger`] trails it with the frames whose
//! inputs are all known, and is the only source of checksums, replays and results.

mod driver;
mod ending;
mod frames;
mod ggrs_socket;
mod inputs;
mod lateness;
mod ledger;
mod mark_check;
mod pacing;
mod parameters;
mod prediction;
mod refereed;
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
use crate::game::{Game, is_marked_apart};
use crate::link::{Body, Link, Progress};
use crate::replay::{DesyncReport, NetStats, Recorder, Replay};
use inputs::Inputs;
use lateness::{LATE_FRAMES, Lateness};
use ledger::Ledger;
use mark_check::MarkCheck;
use pacing::Pacer;
use parameters::MAX_APART_FRAMES;
use prediction::Prediction;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// On top of the way there, time for several datagrams to tell the guest when the match starts.
const START_NOTICE: Duration = Duration::from_millis(400);
const CHECK_INTERVAL: Duration = Duration::from_millis(60);
/// More unacknowledged inputs than this are an outage's. They are repeated only this often, and
/// the datagrams between carry just the newest few.
const BACKLOG_INPUTS: u32 = 2 * MAX_ROLLBACK as u32;
const BACKLOG_INTERVAL: Duration = Duration::from_millis(100);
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

/// A peer's newest check, and its inputs that have not been acknowledged.
#[derive(Clone, Default)]
pub(crate) struct LastWords {
    pub batches: Vec<Progress>,
    pub input_count: u32,
}

pub(crate) struct Match<G: Game> {
    parameters: Parameters<G>,
    inputs: Inputs<G>,
    prediction: Prediction<G>,
    ledger: Ledger<G>,
    pacer: Pacer,
    lateness: Lateness,
    mark_check: MarkCheck,
    pub stats: NetStats,
    /// The frame up to which `stats.seconds` counts.
    frames_timed: u32,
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
    backlog_sent_at: Instant,
    their_desyncs: u8,
    /// After a repair, the frame that the peers must agree on to be back in step.
    repaired_at: Option<u32>,
    /// When ggrs gets a new session, the frame that the player was seeing.
    catch_up_to: u32,
    host_state: Option<(u32, Arc<G::State>)>,
    /// A frame that has yet to be compared, and the referee's checksum for it.
    referee_check: Option<(u32, u32)>,
    /// As host, the frame and the stored state that the guest must be sent.
    pub state_for_guest: Option<(u32, Vec<u8>)>,
}

impl<G: Game> Match<G> {
    pub fn new(now: Instant, unix_s: i64, parameters: Parameters<G>) -> Self {
        let Parameters { ref game, ref setup, ref names, seat, input_delay, max_rollback, .. } =
            parameters;
        let seed = Some(parameters.seed);
        let ledger = Ledger::new(Recorder::with_seed(game.clone(), setup, names, unix_s, seed));
        let window = if parameters.play_apart { MAX_APART_FRAMES } else { max_rollback.into() };
        // With a referee, each player has an input delay of their own.
        let head_start = if parameters.is_refereed { 0 } else { input_delay };
        Self {
            inputs: Inputs::new(seat, head_start, window),
            prediction: Prediction::starting_at(0, ledger.state().clone()),
            ledger,
            pacer: Pacer::new(parameters.play_apart),
            lateness: Lateness::new(),
            mark_check: MarkCheck::default(),
            frames_timed: 0,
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
            backlog_sent_at: now,
            their_desyncs: 0,
            repaired_at: None,
            catch_up_to: 0,
            host_state: None,
            referee_check: None,
            state_for_guest: None,
            parameters,
        }
    }

    fn tag(&self) -> u8 {
        self.parameters.number as u8
    }

    pub fn receive(&mut self, now: Instant, body: &Body, link: &Link) -> Result<(), ConnectError> {
        let round_trip = link.round_trip().mean;
        self.watch_link(now, link);
        match body {
            Body::Starting { match_tag, starts_in_ms } if *match_tag == self.tag() => {
                self.lateness.hear();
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
                self.receive_progress(now, progress)?;
            }
            _ => {}
        }
        Ok(())
    }

    fn receive_progress(&mut self, now: Instant, progress: &Progress) -> Result<(), ConnectError> {
        // Only a guest that missed every notice of the start has none yet.
        self.pacer.start_at(now);
        self.pacer.run_until(now);
        self.lateness.hear();
        let new_inputs = self.inputs.receive(progress)?;
        let (own, theirs) = (self.inputs.local_count(), self.inputs.remote_count());
        if new_inputs > LATE_FRAMES && theirs > own + LATE_FRAMES {
            self.mark_check.allow_for_standing_still(new_inputs);
        }
        self.check_marks(new_inputs)?;
        let is_after_outage = self.parameters.play_apart
            && (self.lateness.is_late() || self.pacer.missed > 0 || new_inputs > LATE_FRAMES);
        if new_inputs > 0 && !is_after_outage {
            self.pacer.observe(new_inputs, own as f32 - theirs as f32, progress);
        }
        if let Some(check) = progress.check {
            self.their_desyncs = self.their_desyncs.max(check.desyncs);
            self.ledger.note_their_check(check);
        }
        Ok(())
    }

    fn watch_link(&mut self, now: Instant, link: &Link) {
        let usual = self.lateness.usual_round_trip_frames();
        self.mark_check.watch_link(now - link.delivered_sent_at, usual);
    }

    fn check_marks(&mut self, new_inputs: u32) -> Result<(), ConnectError> {
        let theirs = self.inputs.remote();
        for input in &theirs[theirs.len() - new_inputs as usize..] {
            let is_marked = is_marked_apart(&self.parameters.game, *input);
            if is_marked && !self.parameters.play_apart {
                return Err(ConnectError::bad_peer("an input marked apart in a match that waits"));
            }
            self.mark_check.check(is_marked)?;
        }
        Ok(())
    }

    /// The computer was asleep for this long, which `Instant` may not show.
    pub fn note_sleep(&mut self, slept: Duration) {
        if self.first_frame_at.is_some() && !slept.is_zero() {
            self.pacer.note_sleep(slept);
            self.mark_check.allow_for_outage(self.pacer.missed);
        }
    }

    /// Plays the frames that are due, and compares those that are confirmed. `they_are_to_blame`
    /// for any that are stalled or played apart, unless we have lost the server as well as them.
    pub fn update(
        &mut self,
        now: Instant,
        they_are_to_blame: bool,
        link: &Link,
        outputs: &mut Outputs<G>,
        driver: &mut impl Driver<G>,
        controls: impl FnMut(&G, usize, &G::State) -> G::Input,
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
        self.watch_link(now, link);
        self.play_due_frames(now - first_frame_at, link.round_trip().mean, driver, controls);
        self.compare_and_repair(now, outputs)?;
        self.catch_up(driver);
        outputs.confirmed.append(&mut self.ledger.newly_confirmed);
        Ok(())
    }

    /// How many inputs have been read since the last datagram, once the match has started.
    pub fn unsent_inputs(&self) -> Option<u32> {
        self.first_frame_at.map(|_| self.inputs.local_count() - self.inputs_sent)
    }

    /// What to send now: one datagram, or more if the inputs do not fit in one.
    pub fn next_bodies(&mut self, now: Instant) -> Vec<Body> {
        if self.first_frame_at.is_none() {
            let starts_in_ms = (self.pacer.clock.filter(|_| self.parameters.seat == 0))
                .map(|start| (start - now).as_millis().try_into().unwrap_or(u16::MAX));
            return vec![Body::Starting { match_tag: self.tag(), starts_in_ms }];
        }
        let mut batches = self.batches_to_send(now);
        if self.ledger.has_ended() || self.check_sent_at.is_none_or(|at| now - at >= CHECK_INTERVAL)
        {
            self.check_sent_at = Some(now);
            batches[0].check = Some(self.ledger.own_check());
        }
        self.inputs_sent = self.inputs.local_count();
        self.stats.datagrams_sent += batches.len() as u32;
        batches.into_iter().map(|batch| Body::Playing(self.with_pacing(batch))).collect()
    }

    fn batches_to_send(&mut self, now: Instant) -> Vec<Progress> {
        let (oldest, count) = (self.inputs.acknowledged, self.inputs.local_count());
        let mut batches = if now - self.backlog_sent_at >= BACKLOG_INTERVAL {
            self.backlog_sent_at = now;
            self.inputs.unacknowledged(self.tag())
        } else {
            let first = if count - oldest > BACKLOG_INPUTS { count - LATE_FRAMES } else { oldest };
            vec![self.inputs.progress_from(first, self.tag())]
        };
        batches.extend(self.inputs.newest_after(&batches[batches.len() - 1]));
        batches
    }

    /// There is at least one batch.
    pub fn last_words(&self) -> LastWords {
        let mut batches = self.inputs.unacknowledged(self.tag());
        let check = Some(self.ledger.own_check());
        batches[0] = Progress { check, ..self.with_pacing(batches[0].clone()) };
        LastWords { batches, input_count: self.inputs.local_count() }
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
