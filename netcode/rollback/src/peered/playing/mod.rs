//! One match between two peers, from its start to the result. It keeps a [`Timeline`] in step with
//! the other peer's, through the link's datagrams.

mod ending;
mod lateness;
mod mark_check;
mod pacing;
mod rejoining;
mod repair;
mod time_limits;

pub(super) use ending::{Fault, Parting};

use super::lobby::Agreed;
use crate::error::ConnectError;
use crate::game::{FRAME, FRAMES_PER_SECOND, Game, is_marked_apart};
use crate::link::{Body, Exchange, IDLE_STRIDE, Link, Progress, Unsent};
use crate::replay::{DesyncReport, NetStats, Recorded, replay_is_full};
use crate::timeline::{
    ConfirmedFrame, Driver, LATE_FRAMES, MAX_APART_FRAMES, MatchView, OUTAGE_SHOWN_AFTER,
    Parameters, Timeline,
};
use lateness::Lateness;
use mark_check::MarkCheck;
use pacing::Pacer;
use rejoining::Rejoining;
use repair::Repair;
use slipframe_message::Message;
use std::time::{Duration, Instant};
use time_limits::TimeLimits;

/// On top of the way there, time for several datagrams to tell the guest when the match starts.
const START_NOTICE: Duration = Duration::from_millis(400);
/// A match that begins with an opening has no countdown of its own.
const OPENING_NOTICE: Duration = Duration::from_secs(3);
const CHECK_INTERVAL: Duration = Duration::from_millis(60);
/// Unchanged inputs wait only if the rollback window holds a round trip and this much more.
const ROOM_TO_WAIT_FRAMES: u32 = 4 * IDLE_STRIDE;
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

/// A match that is over.
pub(crate) struct Finished<G: Game> {
    pub number: u32,
    pub seat: usize,
    pub recorded: Recorded<G>,
    pub network_record: Vec<u8>,
    pub stats: NetStats,
    /// Why it was cut short.
    pub note: Option<Message>,
}

/// A peer's newest check, and its inputs that have not been acknowledged.
#[derive(Clone, Default)]
pub(crate) struct LastWords {
    pub batches: Vec<Progress>,
    pub input_count: u32,
}

pub(crate) struct PeeredMatch<G: Game> {
    pub timeline: Timeline<G>,
    exchange: Exchange,
    /// How many inputs the other peer will ever have, once it has said farewell.
    their_last_count: u32,
    pacer: Pacer,
    lateness: Lateness,
    mark_check: MarkCheck,
    repair: Repair<G>,
    limits: TimeLimits,
    updated_at: Instant,
    check_sent_at: Option<Instant>,
    /// After a crash, until the other peer has answered.
    rejoining: Option<Rejoining>,
    /// Those that our clock said we had missed in that crash, and the answer did not bear out.
    frames_in_doubt: u32,
}

/// How many frames the changes among `new` waited for their datagram. It is their lateness that sets
/// a rollback's depth, so without this the peer that gets the lower send rate would pay for it.
fn mean_wait_of_changes<I: PartialEq>(last_held: I, new: &[I]) -> f32 {
    let before = std::iter::once(&last_held).chain(new);
    let changes = (before.zip(new).zip((0..new.len()).rev())).filter(|((was, is), _)| was != is);
    let (count, waits) = changes.fold((0, 0), |(count, sum), (_, wait)| (count + 1, sum + wait));
    waits as f32 / count.max(1) as f32
}

impl<G: Game> PeeredMatch<G> {
    pub fn new(now: Instant, Agreed { parameters, recorder }: Agreed<G>) -> Self {
        // The peers share one input delay, so it is just a head start of idle inputs for both.
        let idle_frames = parameters.input_delay;
        let timeline = Timeline::new(now, parameters, recorder, idle_frames);
        let known = timeline.inputs().local_count();
        Self::of(now, timeline, known)
    }

    /// The other peer is known to hold `known` of our inputs.
    fn of(now: Instant, timeline: Timeline<G>, known: u32) -> Self {
        let parameters = timeline.parameters();
        Self {
            exchange: Exchange::new(now, parameters.number as u8, known),
            their_last_count: 0,
            pacer: Pacer::new(parameters.play_apart),
            lateness: Lateness::new(),
            mark_check: MarkCheck::default(),
            repair: Repair::new(),
            limits: TimeLimits::new(now),
            updated_at: now,
            check_sent_at: None,
            rejoining: None,
            frames_in_doubt: 0,
            timeline,
        }
    }

    pub fn number(&self) -> u32 {
        self.timeline.parameters().number
    }

    pub fn receive(&mut self, now: Instant, body: &Body, link: &Link) -> Result<(), ConnectError> {
        let round_trip = link.round_trip().mean;
        self.timeline.record.set_time(now);
        self.watch_link(now, link);
        let has_opening = self.timeline.replay().taken_over_at().is_some();
        let notice = if has_opening { OPENING_NOTICE } else { START_NOTICE };
        match body {
            Body::Starting { match_tag, starts_in_ms } if *match_tag == self.exchange.match_tag => {
                self.lateness.hear(link.frames_they_skip());
                match (self.timeline.parameters().seat, starts_in_ms) {
                    (0, _) => self.pacer.start_at(now + round_trip / 2 + notice),
                    (_, Some(ms)) => self.pacer.start_at(
                        now + Duration::from_millis((*ms).into()).saturating_sub(round_trip / 2),
                    ),
                    (_, None) => {}
                }
            }
            Body::Playing(progress) | Body::Farewell { progress: Some(progress), .. }
                if progress.match_tag == self.exchange.match_tag =>
            {
                if let Body::Farewell { more_inputs, .. } = body {
                    self.their_last_count = progress.end().saturating_add((*more_inputs).into());
                }
                self.lateness.hear(link.frames_they_skip());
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
        let new = self.new_inputs(progress)?;
        let last_held = self.timeline.inputs().remote().last().copied().unwrap_or_default();
        self.timeline.add_remote(&new);
        self.miss_frames_in_doubt();
        let (inputs, new_inputs) = (self.timeline.inputs(), new.len() as u32);
        let (own, theirs) = (inputs.local_count(), inputs.remote_count());
        if new_inputs > LATE_FRAMES && theirs > own + LATE_FRAMES {
            self.mark_check.allow_for_standing_still(new_inputs);
        }
        self.check_marks(&new)?;
        let is_after_outage = self.timeline.parameters().play_apart
            && (self.timeline.is_late() || self.pacer.due.missed > 0 || new_inputs > LATE_FRAMES);
        if new_inputs > 0 && !is_after_outage {
            let ahead = own as f32 - theirs as f32 + mean_wait_of_changes(last_held, &new);
            self.pacer.observe(new_inputs, ahead, progress);
        }
        if let Some(check) = progress.check {
            self.repair.note_their_check(check, &self.timeline);
        }
        Ok(())
    }

    /// The first copy of an input stands.
    fn new_inputs(&mut self, progress: &Progress) -> Result<Vec<G::Input>, ConnectError> {
        self.check_window(progress.end())?;
        let held = self.timeline.inputs().held();
        Ok(self.exchange.receive(progress, held).map_err(ConnectError::bad_peer)?.new)
    }

    /// An honest peer stalls before it has read more.
    fn check_window(&self, their_count: u32) -> Result<(), ConnectError> {
        let Parameters { input_delay, max_rollback, play_apart, .. } = *self.timeline.parameters();
        let window = if play_apart { MAX_APART_FRAMES } else { max_rollback.into() };
        if their_count > self.timeline.inputs().local_count() + u32::from(input_delay) + window + 1
        {
            return Err(ConnectError::bad_peer(
                "inputs from further ahead than the rollback window",
            ));
        }
        Ok(())
    }

    fn watch_link(&mut self, now: Instant, link: &Link) {
        let usual = self.lateness.usual_round_trip_frames();
        self.mark_check.watch_link(now - link.delivered_sent_at, usual);
    }

    fn check_marks(&mut self, theirs: &[G::Input]) -> Result<(), ConnectError> {
        let Parameters { ref game, play_apart, .. } = *self.timeline.parameters();
        for input in theirs {
            let is_marked = is_marked_apart(game, *input);
            if is_marked && !play_apart {
                return Err(ConnectError::bad_peer("an input marked apart in a match that waits"));
            }
            self.mark_check.check(is_marked)?;
        }
        Ok(())
    }

    pub fn receive_host_state(&mut self, frame: u32, bytes: &[u8]) -> Result<(), ConnectError> {
        self.repair.receive_host_state(frame, bytes, &self.timeline)
    }

    /// As host, the frame and the stored state that the guest must be sent.
    pub fn take_state_for_guest(&mut self) -> Option<(u32, Vec<u8>)> {
        self.repair.state_for_guest.take()
    }

    /// The computer was asleep for this long, which `Instant` may not show.
    pub fn note_sleep(&mut self, slept: Duration) {
        self.timeline.record.note_sleep(slept);
        if self.timeline.has_started() && !slept.is_zero() {
            self.pacer.note_sleep(slept);
            self.mark_check.allow_for_outage(self.pacer.due.missed);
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
        let is_charged =
            they_are_to_blame && elapsed <= LONGEST_UPDATE && !self.timeline.ledger().has_ended();
        self.watch_link(now, link);

        let is_late = |timeline: &Timeline<G>, was_missed| {
            self.lateness.judge_frame(timeline, &self.exchange, was_missed, link.round_trip().mean)
        };
        let played =
            self.timeline.play_due_frames(now, &mut self.pacer.due, is_late, driver, controls);
        self.pacer.is_blind = self.timeline.is_late();
        self.mark_check.count_frames(played.owed_frames);
        let charged = if is_charged { elapsed } else { Duration::ZERO };
        self.limits.charge(charged, played.frames_together);

        if self.repair.update(&mut self.timeline, &mut outputs.desync_reports)? {
            self.limits.progressed_at = now;
        }
        self.timeline.catch_up(driver);
        outputs.confirmed.extend(self.timeline.take_confirmed());
        Ok(())
    }

    /// `None` until the match has started.
    pub fn unsent(&self, link: &Link) -> Option<Unsent> {
        let (inputs, has_change) = self.exchange.unsent(self.timeline.inputs().local());
        let round_trip = link.round_trip().mean.div_duration_f32(FRAME) as u32;
        let window = u32::from(self.timeline.parameters().max_rollback);
        let may_wait = window >= round_trip + ROOM_TO_WAIT_FRAMES;
        self.timeline.has_started().then_some(Unsent { inputs, has_change, may_wait })
    }

    /// What to send now: one datagram, or more if the inputs do not fit in one.
    pub fn next_bodies(&mut self, now: Instant) -> Vec<Body> {
        if !self.timeline.has_started() {
            let starts_in_ms = (self.pacer.clock.filter(|_| self.timeline.parameters().seat == 0))
                .map(|start| (start - now).as_millis().try_into().unwrap_or(u16::MAX));
            return vec![Body::Starting { match_tag: self.exchange.match_tag, starts_in_ms }];
        }
        let mut batches = self.exchange.next_batches(now, self.timeline.inputs().held());
        let is_check_due = self.check_sent_at.is_none_or(|at| now - at >= CHECK_INTERVAL);
        if is_check_due || self.timeline.ledger().has_ended() {
            self.check_sent_at = Some(now);
            batches[0].check = Some(self.repair.own_check(&self.timeline));
        }
        self.timeline.stats.datagrams_sent += batches.len() as u32;
        batches.into_iter().map(|batch| Body::Playing(self.with_pacing(batch))).collect()
    }

    /// There is at least one batch.
    pub fn last_words(&self) -> LastWords {
        let inputs = self.timeline.inputs();
        let mut batches = self.exchange.backlog(inputs.held());
        let check = Some(self.repair.own_check(&self.timeline));
        batches[0] = Progress { check, ..self.with_pacing(batches[0].clone()) };
        LastWords { batches, input_count: inputs.local_count() }
    }

    fn with_pacing(&self, progress: Progress) -> Progress {
        let (lead, dragging) = (self.pacer.lead_in_quarter_frames(), self.pacer.is_dragging());
        Progress { lead, dragging, ..progress }
    }

    pub fn stats(&self, link: &Link) -> NetStats {
        NetStats {
            rtt_ms: link.round_trip().mean.as_millis() as u32,
            desyncs: self.repair.desyncs.into(),
            frame_advantage: self.pacer.advantage(),
            send_rate_hz: link.send_rate(),
            loss_percent: link.outgoing_loss() * 100.0,
            ..self.timeline.current_stats()
        }
    }

    pub fn view(&self, link: &Link, deserted: bool) -> MatchView<G> {
        let now = self.updated_at;
        let is_stuck = self.timeline.stall_frames() > FRAMES_PER_SECOND
            || self.is_rejoining()
            || link.silence(now) > OUTAGE_SHOWN_AFTER;
        let outage = is_stuck.then(|| self.time_left(now));
        let mut view = self.timeline.view(self.pacer.due.fraction(), outage);
        view.deserted = deserted;
        view
    }

    pub fn has_their_last_input(&self) -> bool {
        self.timeline.inputs().remote_count() >= self.their_last_count
    }

    pub fn is_all_acknowledged(&self) -> bool {
        self.exchange.acknowledged == self.timeline.inputs().local_count()
    }

    /// Whether the game has ended, and both peers have the same last state.
    pub fn is_settled(&self) -> bool {
        let ledger = self.timeline.ledger();
        ledger.has_ended() && ledger.agreed == ledger.confirmed() && self.repair.is_in_step()
    }

    pub fn time_left(&self, now: Instant) -> Duration {
        self.limits.time_left(now, &self.timeline)
    }

    pub fn may_be_left(&self) -> bool {
        self.limits.may_be_left()
    }

    /// Ends a match that is not settled. Gives false if it is abandoned.
    pub fn cut_short(&mut self, parting: &Parting) -> bool {
        ending::cut_short(&mut self.timeline, self.exchange.acknowledged, parting)
    }

    /// A match that went on from the host's state or from an opening proves no win.
    pub fn verified_winner(&self) -> Option<usize> {
        let ledger = self.timeline.ledger();
        let outcome = self.timeline.parameters().game.outcome(ledger.state());
        let is_whole = self.timeline.replay().taken_over_at().is_none();
        outcome.filter(|_| is_whole && !ledger.has_adopted())?.winner()
    }

    /// Ends the match and its replay.
    pub fn finish(mut self, note: Option<Message>, link: &Link, outputs: &mut Outputs<G>) {
        let is_full = self.timeline.is_replay_full();
        let note = note.map(|note| if is_full { replay_is_full() } else { note });
        let (number, mut stats) = (self.number(), self.stats(link));
        stats.seconds = self.timeline.seconds_to_confirmed();
        outputs.confirmed.extend(self.timeline.take_confirmed());
        let (seat, network_record) =
            (self.timeline.parameters().seat, self.timeline.record.bytes().to_vec());
        let recorded = self.timeline.finish();
        outputs.finished = Some(Finished { number, seat, recorded, network_record, stats, note });
    }
}
