//! The unreliable link between two players, or a player and a referee: what a datagram holds, and when to send one.

mod conditioner;
mod datagram;
mod exchange;
mod meters;
mod queue;
mod rejoining;
mod send_rate;
mod throttle;

pub use conditioner::Conditions;
pub(crate) use datagram::{Body, Check, Datagram, Farewell, Progress, Timekeeping};
pub(crate) use exchange::{Exchange, Held};
pub(crate) use meters::RoundTrip;
pub use rejoining::RejoinRequest;
pub(crate) use rejoining::{Missed, RejoinAnswer};
pub(crate) use send_rate::{IDLE_STRIDE, Unsent};

use crate::encoding::to_bytes;
use crate::game::{FRAME, FRAMES_PER_SECOND};
use crate::network_record::Sample;
use crate::path::Path;
use conditioner::Conditioner;
use meters::Arrivals;
use queue::{Echo, GAP, QueueWatch};
use rejoining::Restart;
use send_rate::{Cadence, Strides};
use std::collections::VecDeque;
use std::time::{Duration, Instant};
use throttle::Throttle;

/// Outside a match, datagrams only measure the link.
const IDLE_INTERVAL: Duration = Duration::from_millis(50);
/// With no echo for this much over a round trip, send only probes. SCTP then has room to send the
/// one that finds the path open again, and has no stale inputs to deliver first.
const PROBE_AFTER: Duration = Duration::from_millis(400);
const PROBE_INTERVAL: Duration = Duration::from_millis(100);
/// On a narrow link the rate creeps up to another queue well within this time.
const CROWDED_FOR: Duration = Duration::from_secs(10);
/// A handshake comes in bursts, and the queue may drain between them.
const SETTLED_AFTER: Duration = Duration::from_secs(1);
/// Send times are kept for this many datagrams that await an echo.
const MAX_UNECHOED: usize = 512;

/// What the players' link shows of the room for other traffic.
#[derive(Clone, Copy, Default)]
pub(crate) struct Load {
    /// Echoes are late or missing, so a queue may be filling.
    pub is_late: bool,
    /// When a queue last made the players slow down.
    pub slowed_at: Option<Instant>,
    /// The share of the full rate that queues are costing the players.
    pub rate_lost: f32,
    /// The queue is long, and has grown although the players have slowed down.
    pub is_overrun: bool,
    /// Loss or silence is holding the match at its lowest rate.
    pub is_struggling: bool,
}

pub(crate) struct Link {
    round_trip: RoundTrip,
    queue: QueueWatch,
    /// When there was last a queue, and when one last cut the rate.
    queued_at: Option<Instant>,
    slowed_at: Option<Instant>,
    throttle: Throttle,
    cadence: Cadence,
    pub path: Path,
    /// Whether a match is sending inputs.
    pub is_playing: bool,
    arrivals: Arrivals,
    newest_arrived_at: Option<Instant>,
    /// As the other peer reports it.
    outgoing_loss: f32,
    last_sequence: u16,
    last_sent_at: Option<Instant>,
    /// Send times of the datagrams after the newest one echoed.
    unechoed: VecDeque<Instant>,
    echoed_at: Instant,
    gap_ended_at: Instant,
    /// When the newest datagram that is known to have arrived was sent.
    pub delivered_sent_at: Instant,
    conditioner: Conditioner,
    /// For the network record, since it last took one.
    sample: Sample,
    /// The other end's last, if its program has been started again.
    restart: Option<Restart>,
}

impl Link {
    pub fn new(now: Instant, conditions: Conditions) -> Self {
        Self {
            round_trip: RoundTrip::default(),
            queue: QueueWatch::new(),
            queued_at: None,
            slowed_at: None,
            throttle: Throttle::new(now),
            cadence: Cadence::default(),
            path: Path::Direct,
            is_playing: false,
            arrivals: Arrivals::new(),
            newest_arrived_at: None,
            outgoing_loss: 0.0,
            last_sequence: 0,
            last_sent_at: None,
            unechoed: VecDeque::new(),
            echoed_at: now,
            gap_ended_at: now,
            delivered_sent_at: now,
            conditioner: Conditioner::new(conditions),
            sample: Sample::default(),
            restart: None,
        }
    }

    /// Measures a datagram, and gives its body unless that is a start time which came too late, or its
    /// sender has crashed since.
    pub fn receive(&mut self, now: Instant, bytes: &[u8]) -> Result<Option<Body>, postcard::Error> {
        let datagram: Datagram = postcard::from_bytes(bytes)?;
        if self.restart.as_mut().is_some_and(|restart| restart.is_after(datagram.sequence)) {
            return Ok(None);
        }
        if !self.arrivals.add(datagram.sequence) {
            // A late one may still hold the only inputs since a probe, or the only check.
            return Ok(Some(datagram.body).filter(|body| !matches!(body, Body::Starting { .. })));
        }
        self.newest_arrived_at = Some(now);
        self.outgoing_loss = f32::from(datagram.loss) / 256.0;
        let rate_before = self.throttle.rate();
        self.throttle.set_their_rate(datagram.rate);
        let sent_since = usize::from(self.last_sequence.wrapping_sub(datagram.echo));
        let newly_echoed = self.unechoed.len().saturating_sub(sent_since);
        let newest_echoed = self.unechoed.drain(..newly_echoed).next_back();
        if let Some(sent_at) = newest_echoed {
            if self.silence(now) > GAP {
                self.gap_ended_at = now;
            }
            if datagram.held_ms < u8::MAX {
                self.measure(now, sent_at, Duration::from_millis(datagram.held_ms.into()));
            }
            (self.echoed_at, self.delivered_sent_at) = (now, sent_at);
            self.sample.is_echoed = true;
        }
        if self.throttle.rate() < rate_before {
            (self.slowed_at, self.queued_at) = (Some(now), Some(now));
        }
        Ok(Some(datagram.body))
    }

    fn measure(&mut self, now: Instant, sent_at: Instant, held: Duration) {
        let round_trip = (now - sent_at).saturating_sub(held);
        let ms = round_trip.as_millis().try_into().unwrap_or(u16::MAX);
        self.sample.round_trip_ms = Some(self.sample.round_trip_ms.unwrap_or(ms).min(ms));
        let waited_out_a_gap = match self.round_trip.samples {
            0 => false,
            // A match cannot start without a second, and under loss TCP has gaps all the time.
            1 => self.is_probing(now),
            _ => sent_at < self.gap_ended_at && now - self.gap_ended_at < GAP,
        };
        if !waited_out_a_gap {
            self.round_trip.add(round_trip);
        }
        let echo = Echo { round_trip, mean: self.round_trip.mean, after: self.silence(now) };
        let had_queue = self.queue.has_queue();
        if self.queue.add(now, echo, self.throttle.is_narrow) {
            self.throttle.cut(self.queue.is_long(), self.is_playing);
        } else if !self.queue.is_late() {
            self.throttle.raise(echo.after, self.is_playing);
        }
        self.throttle.is_narrow &= !self.queue.has_outlasted_cuts;
        // In a match, mobile links give such runs all the time.
        if self.queue.has_queue() || (self.queue.has_drained && !self.is_playing) {
            self.queued_at = Some(now);
        }
        if had_queue && !self.queue.has_queue() && !self.is_playing {
            self.measure_afresh();
        }
    }

    /// Whether to send now. Only a match has `unsent` inputs.
    pub fn is_due(&self, now: Instant, unsent: Option<Unsent>) -> bool {
        let Some(last_sent_at) = self.last_sent_at else { return true };
        let waited = now - last_sent_at;
        match unsent {
            _ if self.is_probing(now) => waited >= PROBE_INTERVAL,
            _ if !self.throttle.allows(now) => false,
            // Straight after an input is read; by the clock only in a stall.
            Some(unsent) => {
                let stride = self.cadence.stride(self.strides(), unsent);
                unsent.inputs >= stride || waited >= FRAME * (stride + 1)
            }
            None => waited >= IDLE_INTERVAL.max(FRAME * self.strides().shortest),
        }
    }

    /// As [`is_due`](Self::is_due), for a caller who then sends.
    pub fn take_turn(&mut self, now: Instant, unsent: Option<Unsent>) -> bool {
        let is_due = self.is_due(now, unsent);
        if let (true, Some(unsent)) = (is_due, unsent) {
            self.cadence = Cadence::after_sending(self.strides(), unsent);
        }
        is_due
    }

    /// Sends `body`, or just a probe if the link is silent and it is no farewell.
    pub fn send(&mut self, now: Instant, body: Body) {
        let only_probes = self.is_probing(now) && !matches!(body, Body::Farewell { .. });
        if only_probes && self.last_sent_at == Some(now) {
            return;
        }
        let datagram = self.wrap(now, if only_probes { Body::Probe } else { body });
        self.conditioner.push(now, datagram);
    }

    /// Numbers and encodes a datagram.
    pub fn wrap(&mut self, now: Instant, body: Body) -> Vec<u8> {
        self.last_sequence = self.last_sequence.wrapping_add(1);
        self.last_sent_at = Some(now);
        self.sample.sent = self.sample.sent.saturating_add(1);
        self.throttle.note_send(now);
        if self.unechoed.len() == MAX_UNECHOED {
            self.unechoed.pop_front();
        }
        self.unechoed.push_back(now);
        let held_ms =
            self.newest_arrived_at.and_then(|at| u8::try_from((now - at).as_millis()).ok());
        to_bytes(&Datagram {
            sequence: self.last_sequence,
            echo: self.arrivals.newest,
            held_ms: held_ms.unwrap_or(u8::MAX),
            loss: (self.arrivals.loss() * 256.0) as u8,
            rate: self.throttle.own_rate(),
            body,
        })
    }

    /// The next datagram to hand to the transport.
    pub fn poll_transmit(&mut self, now: Instant) -> Option<Vec<u8>> {
        self.conditioner.pop(now)
    }

    /// How long since a datagram was last known to have gone there and back.
    pub fn silence(&self, now: Instant) -> Duration {
        now - self.echoed_at
    }

    /// Whether the other peer has received something sent at or after `since`.
    pub fn has_delivered_since(&self, since: Instant) -> bool {
        self.last_sent_at >= Some(since)
            && self.unechoed.front().is_none_or(|&oldest| oldest > since)
    }

    pub fn load(&self, now: Instant, in_match: bool) -> Load {
        let is_at_lowest_rate =
            self.is_probing(now) || self.strides().shortest == send_rate::MAX_STRIDE;
        Load {
            // In a longer silence there is no telling, and no match to get in the way of.
            is_late: (self.queue.is_late() || self.silence(now) > GAP) && !self.is_probing(now),
            slowed_at: self.slowed_at,
            rate_lost: 1.0 - self.throttle.rate() / FRAMES_PER_SECOND as f32,
            is_overrun: self.queue.is_overrun() && !self.is_probing(now),
            is_struggling: in_match && is_at_lowest_rate,
        }
    }

    pub fn is_crowded(&self, now: Instant) -> bool {
        self.queued_at.is_some_and(|at| now - at < CROWDED_FOR)
    }

    /// Whether a match that started now would start with no queue.
    pub fn is_settled(&self, now: Instant) -> bool {
        !self.queue.is_late() && self.queued_at.is_none_or(|at| now - at >= SETTLED_AFTER)
    }

    fn is_probing(&self, now: Instant) -> bool {
        self.silence(now) > PROBE_AFTER + self.round_trip.mean
    }

    /// The most datagrams a second that loss and queues allow.
    pub fn send_rate(&self) -> f32 {
        self.throttle.rate().min(FRAMES_PER_SECOND as f32 / self.strides().shortest as f32)
    }

    fn strides(&self) -> Strides {
        self.strides_at(self.outgoing_loss)
    }

    fn strides_at(&self, loss: f32) -> Strides {
        match self.path {
            Path::Server => Strides::over_udp(loss),
            Path::Direct | Path::Turn => Strides::over_sctp(loss, self.round_trip.mean),
        }
    }

    /// How many frames between the other end's datagrams are its own choice, and no sign of trouble.
    pub fn frames_they_skip(&self) -> u32 {
        let Strides { shortest, idle } = self.strides_at(self.arrivals.loss());
        if self.throttle.rate() < FRAMES_PER_SECOND as f32 { 0 } else { idle - shortest }
    }

    pub fn round_trip(&self) -> &RoundTrip {
        &self.round_trip
    }

    /// Forgets the round trips so far, which were of another path or of a full queue.
    pub fn measure_afresh(&mut self) {
        self.round_trip.samples = 0;
    }

    pub fn change_path(&mut self, now: Instant, path: Path) {
        self.path = path;
        // The last path's loss says nothing of this one's.
        self.arrivals.forget_loss();
        // Every path leaves by the same uplink, so a queue there stays.
        if self.round_trip.samples > 0 && !self.is_crowded(now) {
            self.queue.change_path(now);
        }
    }

    pub fn take_sample(&mut self) -> Sample {
        use std::mem::take;
        let (received, lost) = (take(&mut self.arrivals.received), take(&mut self.arrivals.lost));
        Sample { received, lost, ..take(&mut self.sample) }
    }

    pub fn outgoing_loss(&self) -> f32 {
        self.outgoing_loss
    }

    pub fn set_conditions(&mut self, conditions: Conditions) {
        self.conditioner.set(conditions);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// An echo every 50 ms, with these round trips. Gives the time of the last.
    fn hear(link: &mut Link, mut now: Instant, trips_ms: impl IntoIterator<Item = u64>) -> Instant {
        for trip in trips_ms.into_iter().map(Duration::from_millis) {
            now += Duration::from_millis(50);
            link.measure(now, now - trip, Duration::ZERO);
            link.echoed_at = now;
        }
        now
    }

    /// A WebRTC call fills the uplink for a second, and the match then fills it on the new path.
    #[test]
    fn a_queue_that_fills_just_after_a_call_is_not_taken_for_the_new_path() {
        let start = Instant::now() + Duration::from_secs(1);
        let mut link = Link::new(start, Conditions::default());
        let now = hear(&mut link, start, [90].into_iter().chain([380; 18]).chain([40; 10]));
        assert!(link.is_crowded(now));
        link.is_playing = true;
        link.change_path(now, Path::Direct);
        hear(&mut link, now, (0..16).map(|n| 60 + 16 * n));
        assert!(link.send_rate() < 40.0);
    }

    #[test]
    fn a_path_that_grows_longer_little_by_little_soon_has_the_full_rate_again() {
        let start = Instant::now() + Duration::from_secs(1);
        let mut link = Link::new(start, Conditions::default());
        link.is_playing = true;
        let now = hear(&mut link, start, [60; 20].into_iter().chain((0..10).map(|n| 80 + 20 * n)));
        assert!(link.send_rate() < 60.0);
        hear(&mut link, now, [260; 100]);
        assert_eq!(link.send_rate(), 60.0);
    }
}
