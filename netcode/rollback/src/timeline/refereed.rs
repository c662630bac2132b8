//! The match when a referee stands in the other peer's place. It keeps the time, supplies the other
//! player's inputs, and says how the match ends.

use super::lateness::LATE_FRAMES;
use super::view::OUTAGE_SHOWN_AFTER;
use super::{ConfirmedFrame, Driver, Match, MatchView, OUTAGE_LIMIT};
use crate::error::ConnectError;
use crate::game::{FRAME, Game};
use crate::path::Path;
use crate::replay::{NetStats, Recorded};
use std::time::{Duration, Instant};

/// A longer round trip would not leave room for lateness inside the rollback window.
const MAX_ROUND_TRIP_FRAMES: u32 = 36;
/// After this many, the game is not deterministic, and simulating again will not help.
const MAX_REPAIRS: u8 = 3;

impl<G: Game> Match<G> {
    pub fn own_inputs(&self) -> &[G::Input] {
        self.inputs.local()
    }

    pub fn frames_from_referee(&self) -> u32 {
        self.inputs.remote_count()
    }

    pub fn receive_from_referee(
        &mut self,
        first: u32,
        theirs: &[G::Input],
        checksum: Option<u32>,
    ) -> Result<(), ConnectError> {
        let end = self.inputs.remote_count() + theirs.len() as u32;
        if first != self.inputs.remote_count() || end > self.inputs.local_count() {
            return Err(ConnectError::bad_peer("frames out of turn"));
        }
        self.inputs.add_remote(theirs);
        self.referee_check = self.referee_check.or(checksum.map(|checksum| (end, checksum)));
        Ok(())
    }

    /// How much longer than a round trip the oldest unanswered input has waited, in frames.
    pub(super) fn overdue_frames(&self, round_trip: Duration) -> u32 {
        let round_trip = (round_trip.div_duration_f32(FRAME) as u32).min(MAX_ROUND_TRIP_FRAMES);
        (self.inputs.local_count() - self.inputs.remote_count()).saturating_sub(round_trip)
    }

    /// The extra two allow for inputs that travel in pairs.
    pub(super) fn is_referee_late(&self, round_trip: Duration) -> bool {
        self.overdue_frames(round_trip) > LATE_FRAMES + 2
    }

    /// Plays up to `frames` since the start, and gives those that this has confirmed.
    pub fn play_until(
        &mut self,
        now: Instant,
        frames: f64,
        round_trip: Duration,
        driver: &mut impl Driver<G>,
        controls: impl FnMut(&G, usize, &G::State) -> G::Input,
    ) -> Vec<ConfirmedFrame<G>> {
        let running_for = now - *self.first_frame_at.get_or_insert(now);
        self.pacer.owe((frames + 1.0 - f64::from(self.prediction.frame)) as f32);
        self.play_due_frames(running_for, round_trip, driver, controls);
        self.compare_with_referee();
        self.catch_up(driver);
        std::mem::take(&mut self.ledger.newly_confirmed)
    }

    fn compare_with_referee(&mut self) {
        let (confirmed, has_ended) = (self.ledger.confirmed(), self.ledger.has_ended());
        let is_due = |(frame, _): &mut (u32, u32)| *frame <= confirmed || has_ended;
        let Some((frame, checksum)) = self.referee_check.take_if(is_due) else { return };
        if frame <= confirmed && self.ledger.checksum_at(frame) as u32 == checksum {
            self.ledger.agreed = frame;
            self.ledger.record_batches(&self.inputs, frame);
            self.stats.recoveries += u32::from(self.repaired_at.take().is_some());
        } else if self.ledger.desyncs < MAX_REPAIRS {
            tracing::warn!("out of step with the referee by frame {frame}");
            (self.ledger.desyncs, self.repaired_at) = (self.ledger.desyncs + 1, Some(frame));
            let in_hand = self.inputs.complete_count().min(self.prediction.frame);
            self.ledger.resimulate(&self.inputs, in_hand);
            self.predict_afresh();
        }
    }

    pub fn refereed_view(&self, round_trip: Duration) -> MatchView<G> {
        let overdue = FRAME * self.overdue_frames(round_trip);
        self.view_in((overdue > OUTAGE_SHOWN_AFTER).then(|| OUTAGE_LIMIT.saturating_sub(overdue)))
    }

    pub fn refereed_stats(&self, round_trip: Duration) -> NetStats {
        let rtt_ms = round_trip.as_millis() as u32;
        NetStats { rtt_ms, path: Path::Server, relayed: true, ..self.own_stats() }
    }

    /// `ending` is how many frames the referee counted, and who resigns on one more.
    pub fn end_as_refereed(mut self, ending: Option<(u32, Option<usize>)>) -> Recorded<G> {
        let (frames, resigned) = ending.unwrap_or((u32::MAX, None));
        self.ledger.resimulate(&self.inputs, frames.min(self.inputs.complete_count()));
        if let Some(seat) = resigned.filter(|_| !self.ledger.has_ended()) {
            self.inputs.end_with_resignation(self.ledger.confirmed(), seat);
            self.ledger.simulate_frame(&self.inputs);
        }
        self.ledger.finish(&self.inputs)
    }
}
