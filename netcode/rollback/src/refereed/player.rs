//! A player's side: the same prediction and rollback as between two peers, on the referee's clock.

use super::clock::{Clock, frames_in};
use super::comparison::Comparison;
use super::input_link::InputLink;
use super::messages::{Ending, Start};
use super::timekeeper::WITHHOLDING_LIMIT;
use crate::encoding::{MAX_NAME_CHARS, plain_text};
use crate::error::ConnectError;
use crate::game::{FRAME, FRAMES_PER_SECOND, Game, accept_setup, can_play_apart};
use crate::link::{IDLE_STRIDE, Timekeeping};
use crate::path::Path;
use crate::replay::{MatchId, MatchResult, NetStats};
use crate::settings::PeerSettings;
use crate::storage::ReplayWriter;
use crate::timeline::{
    ConfirmedFrame, Driver, DueFrames, LATE_FRAMES, MAX_ROLLBACK, MatchView, OUTAGE_LIMIT,
    OUTAGE_SHOWN_AFTER, Parameters, Timeline, auto_delay,
};
use std::time::{Duration, Instant};

/// Unchanged inputs wait for a datagram at both ends, which is no lateness.
const OVERDUE_FRAMES: u32 = LATE_FRAMES + IDLE_STRIDE;
/// A longer round trip would not leave room for lateness inside the rollback window.
const MAX_ROUND_TRIP_FRAMES: u32 = 36;
/// Further than the referee lets a rival fall behind, or one could stop this car by holding back.
const MAX_APART_FRAMES: u32 = (WITHHOLDING_LIMIT.as_secs() as u32 + 2) * FRAMES_PER_SECOND;

/// One player's end of one refereed match.
pub struct RefereedPlayer<G: Game> {
    timeline: Timeline<G>,
    clock: Clock,
    due: DueFrames,
    comparison: Comparison,
    writer: ReplayWriter,
    link: InputLink,
    /// As it was measured before the first frame. An outage stretches those that are measured across it.
    first_round_trip: Duration,
    /// The newest that has come.
    timekeeping: Option<Timekeeping>,
    /// When the first and the last came, of the datagrams in a row that showed no more of our inputs.
    unheard: Option<[Instant; 2]>,
}

/// What our clock should show as word of the referee's arrives, if nothing held that up. An input
/// is read `input_delay` frames early, and then has its way to go.
fn frames_at(clock_ms: i32, round_trip: Duration, input_delay: u8) -> f64 {
    frames_in(clock_ms) + round_trip.div_duration_f64(FRAME) - f64::from(input_delay)
}

/// How much longer than a round trip the oldest unanswered input has waited, in frames.
fn overdue_frames<G: Game>(timeline: &Timeline<G>, round_trip: Duration) -> u32 {
    let round_trip = (round_trip.div_duration_f32(FRAME) as u32).min(MAX_ROUND_TRIP_FRAMES);
    let inputs = timeline.inputs();
    (inputs.local_count() - inputs.remote_count()).saturating_sub(round_trip)
}

impl<G: Game> RefereedPlayer<G> {
    /// Of `settings`, only the input delay and the recording count.
    pub fn new(
        now: Instant,
        start: Start,
        round_trip: Duration,
        settings: &PeerSettings,
    ) -> Result<Self, ConnectError> {
        let game: G = accept_setup(start.rules, &start.setup).map_err(|cause| {
            ConnectError::bad_peer(format!("a setup that is not valid: {cause}"))
        })?;
        let for_the_link = auto_delay(round_trip, Duration::ZERO, MAX_ROLLBACK);
        let input_delay = settings.input_delay.chosen().unwrap_or(for_the_link);
        let parameters = Parameters {
            number: 0,
            play_apart: can_play_apart(&game),
            game,
            setup: start.setup,
            names: start.names.map(|name| plain_text(&name, MAX_NAME_CHARS)),
            seed: start.seed,
            seat: usize::from(start.seat != 0),
            input_delay,
            max_rollback: MAX_ROLLBACK,
            max_apart_frames: MAX_APART_FRAMES,
        };
        Ok(Self {
            // Each player has an input delay of their own, so no frame is idle for both.
            timeline: Timeline::new(start.started_unix_s, parameters, 0),
            clock: Clock::new(now, frames_at(start.clock_ms, round_trip, input_delay)),
            due: DueFrames::default(),
            comparison: Comparison::default(),
            writer: ReplayWriter::start(settings.recording.clone()),
            link: InputLink::new(now),
            first_round_trip: round_trip,
            timekeeping: None,
            unheard: None,
        })
    }

    fn round_trip(&self) -> Duration {
        let measured = self.link.link.round_trip();
        if measured.mean.is_zero() { self.first_round_trip } else { measured.mean }
    }

    /// Takes a datagram from the referee.
    pub fn receive(&mut self, now: Instant, datagram: &[u8]) -> Result<(), ConnectError> {
        let (held, before) = (self.timeline.inputs(), self.link.acknowledged());
        let arrived = self.link.receive(now, datagram, held.local(), held.remote());
        let is_unheard = self.link.acknowledged() == before && before < held.local_count();
        self.unheard = is_unheard.then(|| [self.unheard.map_or(now, |[first, _]| first), now]);
        let arrived =
            arrived.map_err(|_| ConnectError::bad_peer("a datagram that is not valid"))?;
        if !self.add_answered(&arrived.inputs) {
            return Err(ConnectError::bad_peer("frames out of turn"));
        }
        if let Some(check) = arrived.check {
            self.comparison.note_checksum(check.frame, check.hash);
        }
        let is_news =
            |new: &Timekeeping| self.timekeeping.is_none_or(|old| new.clock_ms > old.clock_ms);
        if let Some(timekeeping) = arrived.timekeeping.filter(is_news) {
            self.follow_clock(now, timekeeping);
        }
        Ok(())
    }

    /// Gives false for inputs of frames that we have not answered, which no referee sends.
    fn add_answered(&mut self, theirs: &[G::Input]) -> bool {
        let held = self.timeline.inputs();
        let are_answered = held.remote().len() + theirs.len() <= held.local().len();
        if are_answered {
            self.timeline.add_remote(theirs);
        }
        are_answered
    }

    /// A delay on its way only makes the referee's time older, so it never puts ours too far ahead.
    fn follow_clock(&mut self, now: Instant, timekeeping: Timekeeping) {
        self.timekeeping = Some(timekeeping);
        let round_trip = self.round_trip().min(self.first_round_trip);
        if self.timeline.has_started() {
            self.clock.hear(now, timekeeping.early_ms);
        } else {
            self.first_round_trip = round_trip;
        }
        let input_delay = self.timeline.parameters().input_delay;
        self.clock.catch_up_with(now, frames_at(timekeeping.clock_ms, round_trip, input_delay));
    }

    /// As [`Peer::tick_with_confirmed`](crate::Peer::tick_with_confirmed).
    pub fn tick(
        &mut self,
        now: Instant,
        driver: &mut impl Driver<G>,
        controls: impl FnMut(&G, usize, &G::State) -> G::Input,
        confirmed: impl FnMut(ConfirmedFrame<G>),
    ) {
        let frames = self.clock.read(now);
        if frames < 0.0 {
            return;
        }
        self.due = DueFrames::behind_by((frames + 1.0 - f64::from(self.timeline.frame())) as f32);
        let round_trip = self.round_trip();
        let is_late =
            |timeline: &Timeline<G>, _| overdue_frames(timeline, round_trip) > OVERDUE_FRAMES;
        self.timeline.play_due_frames(now, &mut self.due, is_late, driver, controls);
        self.comparison.update(&mut self.timeline);
        self.timeline.catch_up(driver);
        self.timeline.take_confirmed().into_iter().for_each(confirmed);
        self.writer.catch_up(self.timeline.replay().bytes());
    }

    /// The datagrams that are due for the referee. Ask after each tick.
    pub fn transmit(&mut self, now: Instant) -> Vec<Vec<u8>> {
        let inputs = self.timeline.inputs();
        let datagrams = self.link.transmit(now, inputs.local(), inputs.remote());
        if self.timeline.has_started() {
            self.timeline.stats.datagrams_sent += datagrams.len() as u32;
        }
        datagrams
    }

    /// How much of the [budget](super::BUDGET) this player has spent, as the referee last said.
    pub fn budget_spent(&self) -> Duration {
        FRAME * self.timekeeping.map_or(0, |timekeeping| timekeeping.spent_frames)
    }

    /// For how long the referee has been heard, but has not heard us.
    pub fn unheard_for(&self) -> Duration {
        self.unheard.map_or(Duration::ZERO, |[first, last]| last - first)
    }

    /// Counts a connection that has replaced another.
    pub fn count_reconnect(&mut self) {
        self.unheard = None;
        self.timeline.stats.reconnects += 1;
    }

    /// Gives up the match.
    pub fn resign(&mut self) {
        self.timeline.resign();
    }

    /// The same as the referee's.
    pub fn match_id(&self) -> MatchId {
        self.timeline.replay().match_id()
    }

    /// By seat.
    pub fn names(&self) -> &[String; 2] {
        self.timeline.replay().players()
    }

    /// The match as a screen shows it.
    pub fn view(&self) -> MatchView<G> {
        let overdue = FRAME * overdue_frames(&self.timeline, self.round_trip());
        let outage = (overdue > OUTAGE_SHOWN_AFTER).then(|| OUTAGE_LIMIT.saturating_sub(overdue));
        self.timeline.view(self.due.fraction(), outage)
    }

    /// As [`Peer::recent_state`](crate::Peer::recent_state).
    pub fn recent_state(&self, frame: u32) -> Option<&G::State> {
        self.timeline.recent_state(frame)
    }

    /// The round trip is the referee's.
    pub fn stats(&self) -> NetStats {
        NetStats {
            rtt_ms: self.round_trip().as_millis() as u32,
            send_rate_hz: self.link.link.send_rate(),
            loss_percent: self.link.link.outgoing_loss() * 100.0,
            desyncs: self.comparison.desyncs,
            path: Path::Server,
            ..self.timeline.current_stats()
        }
    }

    /// Ends the match as the referee did, or with no ending abandons it. It waits for the disk.
    pub fn finish(mut self, ending: Option<&Ending>) -> MatchResult<G> {
        let (mut stats, verdict) = (self.stats(), ending.map(|ending| ending.verdict));
        let held = self.timeline.inputs().remote_count();
        self.add_answered(&ending.and_then(|it| it.inputs_after(held)).unwrap_or_default());
        let counted = verdict.map_or(u32::MAX, |verdict| verdict.frames);
        self.timeline.resimulate(counted.min(self.timeline.inputs().complete_count()));
        if let Some(seat) = verdict.and_then(|verdict| verdict.resigned) {
            self.timeline.end_with_resignation(usize::from(seat != 0));
        }
        stats.seconds = self.timeline.seconds_to_confirmed();
        let recorded = self.timeline.finish();
        self.writer.catch_up(recorded.replay.bytes());
        let mut result = recorded.into_result();
        self.writer.close_file().wait().add_to(&mut result);
        result.stats = Some(stats);
        let Some(verdict) = verdict else { return result };
        result.notes.extend(verdict.ruling.map(|ruling| ruling.explain(result.replay.players())));
        if G::checksum(&result.state) != verdict.checksum && verdict.outcome.winner() < Some(2) {
            (result.outcome, result.verified) = (verdict.outcome, false);
            result.notes.push("This game computes another match than the referee did.".to_owned());
        }
        result
    }
}
