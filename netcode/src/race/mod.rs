//! One online race, from the grid to the result.
//!
//! Two timelines run side by side. [`prediction`] is what the player sees: ggrs guesses the other
//! player's input and rolls back when it was wrong. [`ledger`] trails it with the frames whose
//! inputs are all known, and is the only source of checksums, replays and results.

mod ggrs_socket;
mod inputs;
mod ledger;
mod pacing;
mod prediction;
mod repair;

use crate::link::{Body, Link, Progress};
use crate::lobby::Lobby;
use crate::replay::{MAX_FRAMES, Recorder};
use crate::{
    ConnectError, Driver, FRAMES_PER_SECOND, Game, NetStats, RaceResult, Recording, Replay,
};
use inputs::Inputs;
use ledger::Ledger;
use pacing::Pacer;
use prediction::Prediction;
use std::path::PathBuf;
use std::time::{Duration, Instant};

pub(crate) const FRAME: Duration = Duration::from_nanos(1_000_000_000 / FRAMES_PER_SECOND as u64);
/// How long a race, lobby or spectator waits for a silent link.
pub(crate) const OUTAGE_LIMIT: Duration = Duration::from_secs(30);
/// A shorter silence is not shown as an outage.
const OUTAGE_SHOWN_AFTER: Duration = Duration::from_secs(1);
/// On top of a round trip, time for several datagrams to tell the guest when the race starts.
const START_NOTICE: Duration = Duration::from_millis(400);
const CHECK_INTERVAL: Duration = Duration::from_millis(60);

/// What the lobby agreed on.
pub(crate) struct Terms<G> {
    pub number: u32,
    pub game: G,
    pub names: [String; 2],
    pub seat: usize,
    pub input_delay: u8,
    pub max_rollback: u8,
}

/// A race as a screen shows it.
#[derive(Clone)]
#[non_exhaustive]
pub struct RaceView<G: Game> {
    /// How many races these two players have had before this one.
    pub number: u32,
    /// The game as set up for this race.
    pub game: G,
    /// This player's seat.
    pub seat: usize,
    /// Frames between reading an input and its taking effect.
    pub input_delay: u8,
    /// How many frames have been simulated.
    pub frame: u32,
    /// How near the next frame is, from 0 to 1. It starts again from 0 in a stall, too.
    pub fraction: f32,
    /// The newest state, which may rest on a prediction.
    pub state: G::State,
    /// The newest frame that no rollback can change.
    pub confirmed_frame: u32,
    /// The state at `confirmed_frame`.
    pub confirmed: G::State,
    /// While the link is silent, the time left before the race ends.
    pub outage: Option<Duration>,
}

/// Why a race ends before both peers have agreed on its last frame.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Parting {
    TheyLeft,
    WeLeft,
    /// Nobody is to blame, or nobody can tell who is.
    Lost,
    /// What came after the last agreed frame cannot be trusted.
    Broken,
}

pub(crate) struct Race<G: Game> {
    terms: Terms<G>,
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
    stall_frames: u32,
    inputs_sent: u32,
    check_sent_at: Option<Instant>,
    their_desyncs: u8,
    /// After a repair, the frame that the peers must agree on to be back in step.
    repaired_at: Option<u32>,
    /// After a repair, the frame that the player was seeing.
    catch_up_to: u32,
    host_state: Option<(u32, G::State)>,
    desync_reports: Vec<PathBuf>,
}

impl<G: Game> Race<G> {
    pub fn new(now: Instant, terms: Terms<G>, recording: &Recording) -> Self {
        let Terms { seat, input_delay, max_rollback, .. } = terms;
        Self {
            inputs: Inputs::new(seat, input_delay, max_rollback),
            prediction: Prediction::starting_at(0, terms.game.start()),
            ledger: Ledger::new(Recorder::new(terms.game.clone(), terms.names.clone(), recording)),
            pacer: Pacer::default(),
            stats: NetStats { input_delay, max_rollback, ..NetStats::default() },
            resigned: false,
            updated_at: now,
            first_frame_at: None,
            progressed_at: now,
            stall_frames: 0,
            inputs_sent: input_delay.into(),
            check_sent_at: None,
            their_desyncs: 0,
            repaired_at: None,
            catch_up_to: 0,
            host_state: None,
            desync_reports: Vec::new(),
            terms,
        }
    }

    fn tag(&self) -> u8 {
        self.terms.number as u8
    }

    pub fn receive(&mut self, now: Instant, body: &Body, link: &Link) -> Result<(), ConnectError> {
        let round_trip = link.round_trip().mean;
        match body {
            Body::OnTheGrid { race, starts_in_ms } if *race == self.tag() => {
                match (self.terms.seat, starts_in_ms) {
                    (0, _) => self.pacer.start_at(now + round_trip + START_NOTICE),
                    (_, Some(ms)) => self.pacer.start_at(
                        now + Duration::from_millis((*ms).into()).saturating_sub(round_trip / 2),
                    ),
                    (_, None) => {}
                }
            }
            Body::Racing(progress) | Body::Farewell(_, Some(progress))
                if progress.race == self.tag() =>
            {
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

    /// Plays the frames that are due, and settles those that are confirmed.
    pub fn update(
        &mut self,
        now: Instant,
        lobby: &mut Lobby<G>,
        driver: &mut impl Driver<G>,
        mut controls: impl FnMut(&G, usize, &G::State) -> G::Input,
    ) -> Result<(), ConnectError> {
        self.updated_at = now;
        if !self.pacer.run_until(now) {
            return Ok(());
        }
        let first_frame_at = *self.first_frame_at.get_or_insert(now);
        while self.pacer.take_due_frame() {
            if self.ledger.has_ended() {
                continue;
            }
            // Read even in a stall: in lockstep the other peer is waiting for just this input.
            while self.inputs.local_count()
                <= self.prediction.frame + u32::from(self.terms.input_delay)
            {
                let input = controls(&self.terms.game, self.terms.seat, self.prediction.state());
                self.inputs.add_local(if self.resigned { G::RESIGN } else { input });
            }
            if self.may_advance() {
                let was_over = self.terms.game.outcome(self.prediction.state()).is_some();
                let depth = self.advance(driver);
                self.count_frame(depth);
                if !was_over {
                    self.stats.seconds = (now - first_frame_at + FRAME).as_secs_f64();
                }
            } else {
                self.count_stall();
            }
        }
        self.settle(now, lobby)?;
        while self.prediction.frame < self.catch_up_to && !self.ledger.has_ended() {
            self.advance(driver);
        }
        Ok(())
    }

    /// The rollback window. At 0 this is lockstep: a frame waits for both of its inputs.
    fn may_advance(&self) -> bool {
        let limit = self.inputs.remote_count() + u32::from(self.terms.max_rollback);
        // One frame is kept free for a resignation.
        self.prediction.frame < limit.min(MAX_FRAMES - u32::from(u8::MAX))
    }

    fn advance(&mut self, driver: &mut impl Driver<G>) -> u32 {
        let depth = self.prediction.advance(&self.terms, &self.inputs, driver);
        while self.ledger.confirmed() < self.prediction.confirmed_frame()
            && !self.ledger.has_ended()
        {
            let state = self.prediction.state_at(self.ledger.confirmed() + 1);
            self.ledger.confirm(*state.expect("states are kept for longer than the window"));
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

    /// How many inputs have been read since the last datagram, once the race has started.
    pub fn unsent_inputs(&self) -> Option<u32> {
        self.first_frame_at.map(|_| self.inputs.local_count() - self.inputs_sent)
    }

    pub fn next_body(&mut self, now: Instant) -> Body {
        if self.first_frame_at.is_none() {
            let start = self.pacer.clock.filter(|_| self.terms.seat == 0);
            let starts_in_ms =
                start.map(|start| (start - now).as_millis().try_into().unwrap_or(u16::MAX));
            return Body::OnTheGrid { race: self.tag(), starts_in_ms };
        }
        self.inputs_sent = self.inputs.local_count();
        self.stats.datagrams_sent += 1;
        let mut progress = self.progress();
        if self.ledger.has_ended() || self.check_sent_at.is_none_or(|at| now - at >= CHECK_INTERVAL)
        {
            self.check_sent_at = Some(now);
        } else {
            progress.check = None;
        }
        Body::Racing(progress)
    }

    pub fn progress(&self) -> Progress {
        Progress {
            lead: self.pacer.lead_in_quarter_frames(),
            dragging: self.pacer.is_dragging(),
            check: Some(self.ledger.own_check()),
            ..self.inputs.progress(self.tag())
        }
    }

    /// From now on the local input is [`Game::RESIGN`], so both peers end on the same frame.
    pub fn resign(&mut self) {
        self.resigned = true;
    }

    /// Whether the game has ended, and both peers have the same last state.
    pub fn is_settled(&self) -> bool {
        self.ledger.has_ended()
            && self.ledger.agreed == self.ledger.confirmed()
            && self.repaired_at.is_none()
    }

    pub fn time_left(&self, now: Instant) -> Duration {
        OUTAGE_LIMIT.saturating_sub(now - self.progressed_at)
    }

    /// Ends the race and its replay. `parting` says why, if it is not settled.
    pub fn finish(&mut self, parting: Option<Parting>, link: &Link) -> RaceResult<G> {
        let stats = self.stats(link);
        if let Some(parting) = parting {
            self.cut_short(parting);
        }
        let mut result = self.ledger.finish(&self.inputs);
        result.stats = Some(stats);
        result.desync_reports = std::mem::take(&mut self.desync_reports);
        result
    }

    fn cut_short(&mut self, parting: Parting) {
        let held_by_both = self.inputs.complete_count().min(self.inputs.acknowledged);
        let (frames, leaver) = match parting {
            Parting::TheyLeft => (self.inputs.complete_count(), Some(1 - self.terms.seat)),
            // A win on inputs that the other peer may never have had could be claimed by both.
            Parting::WeLeft => (held_by_both, Some(self.terms.seat)),
            Parting::Lost => (held_by_both, None),
            Parting::Broken => (0, None),
        };
        // These frames were never compared, so they are made again from the inputs.
        self.ledger.resimulate(&self.inputs, frames);
        if let Some(seat) = leaver.filter(|_| !self.ledger.has_ended()) {
            let frame = self.ledger.confirmed();
            self.inputs.end_with_resignation(frame, seat);
            self.ledger
                .confirm(self.terms.game.advance(self.ledger.state(), self.inputs.pair(frame)));
        }
    }

    pub fn stats(&self, link: &Link) -> NetStats {
        NetStats {
            rtt_ms: link.round_trip().mean.as_millis() as u32,
            desyncs: self.ledger.desyncs.into(),
            frame_advantage: self.pacer.advantage(),
            send_rate_hz: FRAMES_PER_SECOND as f32 / link.stride() as f32,
            loss_percent: link.outgoing_loss() * 100.0,
            agreed_frame: self.ledger.agreed,
            agreed_checksum: G::checksum(self.ledger.state_at(self.ledger.agreed)),
            ..self.stats
        }
    }

    pub fn view(&self, link: &Link) -> RaceView<G> {
        let now = self.updated_at;
        let stuck = self.stall_frames > FRAMES_PER_SECOND || link.silence(now) > OUTAGE_SHOWN_AFTER;
        RaceView {
            number: self.terms.number,
            game: self.terms.game.clone(),
            seat: self.terms.seat,
            input_delay: self.terms.input_delay,
            frame: self.prediction.frame,
            fraction: self.pacer.fraction(),
            state: *self.prediction.state(),
            confirmed_frame: self.ledger.confirmed(),
            confirmed: *self.ledger.state(),
            outage: stuck.then(|| self.time_left(now)),
        }
    }

    pub fn recent_state(&self, frame: u32) -> Option<&G::State> {
        self.prediction.state_at(frame)
    }

    pub fn frame(&self) -> u32 {
        self.prediction.frame
    }

    pub fn number(&self) -> u32 {
        self.terms.number
    }

    pub fn replay(&self) -> &Replay<G> {
        self.ledger.recorder.replay()
    }
}
