//! A player's side: the same prediction and rollback as between two peers, on the referee's clock.

use super::clock::{Clock, frames_in};
use super::comparison::Comparison;
use super::messages::{Frames, InputBatch, Start, Verdict};
use crate::encoding::{MAX_NAME_CHARS, plain_text};
use crate::error::ConnectError;
use crate::game::{FRAME, Game, accept_setup, can_play_apart};
use crate::path::Path;
use crate::replay::{MatchId, MatchResult, NetStats};
use crate::settings::PeerSettings;
use crate::storage::ReplayWriter;
use crate::timeline::{
    ConfirmedFrame, Driver, DueFrames, LATE_FRAMES, MAX_ROLLBACK, MatchView, OUTAGE_LIMIT,
    OUTAGE_SHOWN_AFTER, Parameters, Timeline, auto_delay,
};
use std::time::{Duration, Instant};

/// Two inputs a message halve the referee's work, and make a rollback half a frame deeper.
const INPUTS_A_BATCH: usize = 2;
/// A longer round trip would not leave room for lateness inside the rollback window.
const MAX_ROUND_TRIP_FRAMES: u32 = 36;

/// One player's end of one refereed match.
pub struct RefereedPlayer<G: Game> {
    timeline: Timeline<G>,
    clock: Clock,
    due: DueFrames,
    comparison: Comparison,
    writer: ReplayWriter,
    round_trip: Duration,
    first_round_trip: Duration,
    inputs_sent: u32,
}

/// What our clock should show as word of the referee's arrives, if nothing held that up. An input
/// is read `input_delay` frames early, waits for the next in its batch, and then has its way to go.
fn frames_at(clock_ms: i32, round_trip: Duration, input_delay: u8) -> f64 {
    let wait_for_batch = (INPUTS_A_BATCH - 1) as f64;
    frames_in(clock_ms) + round_trip.div_duration_f64(FRAME) + wait_for_batch
        - f64::from(input_delay)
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
        };
        Ok(Self {
            // Each player has an input delay of their own, so no frame is idle for both.
            timeline: Timeline::new(start.started_unix_s, parameters, 0),
            clock: Clock::new(now, frames_at(start.clock_ms, round_trip, input_delay)),
            due: DueFrames::default(),
            comparison: Comparison::default(),
            writer: ReplayWriter::start(settings.recording.clone()),
            round_trip,
            first_round_trip: round_trip,
            inputs_sent: 0,
        })
    }

    /// The round trip to the referee, as last measured.
    pub fn set_round_trip(&mut self, round_trip: Duration) {
        self.round_trip = round_trip;
    }

    /// Takes [`Referee::clock_ms`](super::Referee::clock_ms). A delay on its way only makes it
    /// older, so it never puts our clock too far ahead.
    pub fn hear_clock(&mut self, now: Instant, clock_ms: i32) {
        // An outage stretches the round trips that are measured across it.
        let round_trip = self.round_trip.min(self.first_round_trip);
        let frames = frames_at(clock_ms, round_trip, self.timeline.parameters().input_delay);
        self.clock.catch_up_with(now, frames);
    }

    /// Takes the referee's next frames.
    pub fn receive(&mut self, now: Instant, frames: &Frames) -> Result<(), ConnectError> {
        let inputs = frames.inputs.unpack();
        let inputs =
            inputs.ok_or_else(|| ConnectError::bad_peer("inputs that cannot be unpacked"))?;
        self.clock.hear(now, frames.early_ms);
        let (held, end) = (self.timeline.inputs(), frames.inputs.end());
        if frames.inputs.first != held.remote_count() || end > held.local_count() {
            return Err(ConnectError::bad_peer("frames out of turn"));
        }
        self.timeline.add_remote(&inputs);
        if let Some(checksum) = frames.checksum {
            self.comparison.note_checksum(end, checksum);
        }
        Ok(())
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
        let is_late = |timeline: &Timeline<G>, _| {
            overdue_frames(timeline, self.round_trip) > LATE_FRAMES + INPUTS_A_BATCH as u32
        };
        self.timeline.play_due_frames(now, &mut self.due, is_late, driver, controls);
        self.comparison.update(&mut self.timeline);
        self.timeline.catch_up(driver);
        self.timeline.take_confirmed().into_iter().for_each(confirmed);
        self.writer.catch_up(self.timeline.replay().bytes());
    }

    /// The next inputs to send.
    pub fn poll_transmit(&mut self) -> Option<InputBatch> {
        let unsent = &self.timeline.inputs().local()[self.inputs_sent as usize..];
        let is_due = unsent.len() >= INPUTS_A_BATCH || unsent.last() == Some(&G::RESIGN);
        let batch = is_due.then(|| InputBatch::new(self.inputs_sent, unsent))?;
        self.inputs_sent = batch.end();
        Some(batch)
    }

    /// For a new connection: sends again what may have been lost, and gives how many of the
    /// referee's frames have arrived.
    pub fn resume(&mut self) -> u32 {
        self.inputs_sent = self.timeline.inputs().remote_count();
        self.inputs_sent
    }

    /// Counts a connection that has replaced another.
    pub fn count_reconnect(&mut self) {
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
        let overdue = FRAME * overdue_frames(&self.timeline, self.round_trip);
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
            rtt_ms: self.round_trip.as_millis() as u32,
            desyncs: self.comparison.desyncs,
            path: Path::Server,
            ..self.timeline.current_stats()
        }
    }

    /// Ends the match as the referee did, or with no verdict abandons it. It waits for the disk.
    pub fn finish(mut self, verdict: Option<Verdict>) -> MatchResult<G> {
        let stats = self.stats();
        let counted = verdict.map_or(u32::MAX, |verdict| verdict.frames);
        self.timeline.resimulate(counted.min(self.timeline.inputs().complete_count()));
        if let Some(seat) = verdict.and_then(|verdict| verdict.resigned) {
            self.timeline.end_with_resignation(usize::from(seat != 0));
        }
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
