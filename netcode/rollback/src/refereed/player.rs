//! A player's side: the same prediction and rollback as between two peers, on the referee's clock.

use super::clock::{Clock, frames_in};
use super::comparison::Comparison;
use super::input_link::InputLink;
use super::messages::{Ending, Rejoined, Start};
use super::timekeeper::WITHHOLDING_LIMIT;
use crate::encoding::to_bytes;
use crate::error::ConnectError;
use crate::game::{FRAME, FRAMES_PER_SECOND, Game, accept_setup, can_play_apart};
use crate::interrupted::{Interrupted, Preface};
use crate::link::{IDLE_STRIDE, RejoinRequest, Timekeeping};
use crate::path::Path;
use crate::player_name::plain_name;
use crate::replay::{DesyncReport, MatchId, MatchResult, NetStats, Origin, Recorder};
use crate::saving::Saver;
use crate::settings::PeerSettings;
use crate::storage::WallClock;
use crate::timeline::{
    ConfirmedFrame, Driver, DueFrames, LATE_FRAMES, MAX_ROLLBACK, MatchView, Moment, OUTAGE_LIMIT,
    OUTAGE_SHOWN_AFTER, Parameters, Timeline, auto_delay,
};
use slipframe_message::message;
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
    saver: Saver,
    wall_clock: WallClock,
    /// For the journal: the program's way back to the referee, and its own note.
    ticket: Vec<u8>,
    note: Vec<u8>,
    /// After a crash, until the referee has answered.
    rejoin_request: Option<RejoinRequest>,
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
    inputs.local_count().saturating_sub(inputs.remote_count()).saturating_sub(round_trip)
}

impl<G: Game> RefereedPlayer<G> {
    /// Of `settings`, only the input delay and where to save count. `ticket` comes back as
    /// [`Interrupted::ticket`].
    pub fn new(
        now: Instant,
        start: Start,
        round_trip: Duration,
        ticket: Vec<u8>,
        settings: &PeerSettings,
    ) -> Result<Self, ConnectError> {
        let game: G = accept_setup(start.rules, &start.setup).map_err(|cause| {
            ConnectError::bad_peer(format!("a setup that is not valid: {cause}"))
        })?;
        let for_the_link = auto_delay(round_trip, Duration::ZERO, MAX_ROLLBACK);
        let input_delay = settings.input_delay.chosen().unwrap_or(for_the_link);
        let names = &start.names.map(|name| plain_name(&name));
        let origin = Origin {
            names,
            started_unix_s: start.started_unix_s,
            seed: Some(start.seed),
            opening: None,
        };
        let recorder = Recorder::new(game.clone(), &start.setup, origin);
        let parameters = Parameters {
            number: 0,
            play_apart: can_play_apart(&game),
            game,
            is_refereed: true,
            seat: usize::from(start.seat != 0),
            input_delay,
            max_rollback: MAX_ROLLBACK,
            max_apart_frames: MAX_APART_FRAMES,
        };
        // Each player has an input delay of their own, so no frame is idle for both.
        let player =
            Self::of(now, Timeline::new(now, parameters, recorder, 0), round_trip, settings);
        let clock = Clock::new(now, frames_at(start.clock_ms, round_trip, input_delay));
        Ok(Self { clock, ticket, ..player })
    }

    fn of(
        now: Instant,
        timeline: Timeline<G>,
        round_trip: Duration,
        settings: &PeerSettings,
    ) -> Self {
        Self {
            timeline,
            clock: Clock::new(now, 0.0),
            due: DueFrames::default(),
            comparison: Comparison::default(),
            saver: Saver::new(settings),
            wall_clock: WallClock::read(),
            ticket: Vec::new(),
            note: settings.rejoin_note.clone(),
            rejoin_request: None,
            link: InputLink::new(now),
            first_round_trip: round_trip,
            timekeeping: None,
            unheard: None,
        }
    }

    /// It stands still until the referee has answered its [request](Self::rejoin_request).
    pub fn after_crash(now: Instant, interrupted: Interrupted<G>, settings: &PeerSettings) -> Self {
        let Interrupted { file, preface: Preface { memory, note }, journal, .. } = interrupted;
        let ticket = journal.ticket.clone();
        let round_trip =
            Duration::from_millis(postcard::from_bytes::<u16>(&memory).unwrap_or(0).into());
        let (run, desyncs) = (WallClock::read().unix_ms_at(now), journal.moment.desyncs);
        let mut player = Self::of(now, journal.into_timeline(now, run), round_trip, settings);
        player.saver.writer.take_over(file);
        player.comparison.desyncs = desyncs.into();
        let inputs = player.timeline.inputs();
        let request =
            RejoinRequest { run, own: inputs.local_count(), theirs: inputs.remote_count() };
        Self { ticket, note, rejoin_request: Some(request), ..player }
    }

    /// What to ask the referee first on each connection, until it has answered.
    pub fn rejoin_request(&self) -> Option<RejoinRequest> {
        self.rejoin_request
    }

    /// Takes that answer.
    pub fn rejoin(&mut self, now: Instant, rejoined: &Rejoined) -> Result<(), ConnectError> {
        if self.rejoin_request.is_none_or(|request| request.run != rejoined.answer.run) {
            return Ok(());
        }
        let held = self.timeline.inputs().held();
        let (own_count, their_count) = (held.own.len(), held.theirs as usize);
        let missed =
            self.link.rejoin(now, &rejoined.answer, held).map_err(ConnectError::bad_peer)?;
        if their_count + missed.theirs.len() > own_count + missed.own.len() {
            return Err(ConnectError::bad_peer("frames out of turn"));
        }
        let frames = frames_at(
            rejoined.clock_ms,
            self.first_round_trip,
            self.timeline.parameters().input_delay,
        );
        self.timeline.rejoin(now, &missed, (frames >= 0.0).then_some(frames as u32));
        (self.clock, self.rejoin_request) = (Clock::new(now, frames), None);
        tracing::info!("rejoined the match");
        Ok(())
    }

    fn round_trip(&self) -> Duration {
        let measured = self.link.link.round_trip();
        if measured.mean.is_zero() { self.first_round_trip } else { measured.mean }
    }

    /// Takes a datagram from the referee.
    pub fn receive(&mut self, now: Instant, datagram: &[u8]) -> Result<(), ConnectError> {
        if self.rejoin_request.is_some() {
            return Ok(());
        }
        self.timeline.record.set_time(now);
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
        self.timeline.record.note_sleep(self.wall_clock.take_sleep());
        let frames = self.clock.read(now);
        let mut report = None;
        if self.rejoin_request.is_none() && frames >= 0.0 {
            self.timeline.record.tick(now, || self.link.link.take_sample());
            self.timeline.record.set_path(Path::Server);
            report = self.play(now, frames, driver, controls);
            self.timeline.take_confirmed().into_iter().for_each(confirmed);
        }
        let (unix_ms, desyncs) = (self.wall_clock.unix_ms_at(now), self.comparison.desyncs as u8);
        let preface = || {
            let memory =
                to_bytes(&u16::try_from(self.first_round_trip.as_millis()).unwrap_or(u16::MAX));
            Preface { memory, note: self.note.clone() }
        };
        // The referee has the clock, and will say what frame it is.
        self.saver.save(
            now,
            &self.timeline,
            Moment { unix_ms, frame: None, desyncs },
            &self.ticket,
            preface,
        );
        report.into_iter().for_each(|report| self.saver.writer.save_report(report));
    }

    /// `frames` is what the clock shows. Gives the report of a desync.
    fn play(
        &mut self,
        now: Instant,
        frames: f64,
        driver: &mut impl Driver<G>,
        controls: impl FnMut(&G, usize, &G::State) -> G::Input,
    ) -> Option<DesyncReport> {
        self.due = DueFrames::behind_by((frames + 1.0 - f64::from(self.timeline.frame())) as f32);
        let round_trip = self.round_trip();
        let is_late =
            |timeline: &Timeline<G>, _| overdue_frames(timeline, round_trip) > OVERDUE_FRAMES;
        self.timeline.play_due_frames(now, &mut self.due, is_late, driver, controls);
        let report = self.comparison.update(&mut self.timeline);
        self.timeline.catch_up(driver);
        report
    }

    /// The datagrams that are due for the referee. Ask after each tick.
    pub fn transmit(&mut self, now: Instant) -> Vec<Vec<u8>> {
        if self.rejoin_request.is_some() {
            return Vec::new();
        }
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
        let is_stuck = overdue > OUTAGE_SHOWN_AFTER || self.rejoin_request.is_some();
        let outage = is_stuck.then(|| OUTAGE_LIMIT.saturating_sub(overdue));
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
        let record = self.timeline.record.bytes().to_vec();
        let recorded = self.timeline.finish();
        self.saver.writer.catch_up(recorded.replay.bytes(), &record, Vec::new());
        let mut result = recorded.into_result();
        self.saver.close_files().wait().add_to(&mut result);
        result.stats = Some(stats);
        let Some(verdict) = verdict else { return result };
        result.notes.extend(verdict.ruling.map(|ruling| ruling.explain(result.replay.players())));
        if G::checksum(&result.state) != verdict.checksum && verdict.outcome.winner() < Some(2) {
            (result.outcome, result.verified) = (verdict.outcome, false);
            result.notes.push(message!(
                "result-differs-from-referee",
                "This game computes another match than the referee did."
            ));
        }
        result
    }
}
