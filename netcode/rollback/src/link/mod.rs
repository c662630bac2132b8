//! The unreliable link between the two players: what a datagram holds, and when to send one.

mod conditioner;
mod datagram;
mod meters;
mod send_rate;

pub use conditioner::Conditions;
pub(crate) use datagram::{Body, Check, Datagram, Farewell, MAX_PACKED_BYTES, Progress};
pub(crate) use meters::RoundTrip;

use crate::encoding::to_bytes;
use crate::game::FRAME;
use conditioner::Conditioner;
use meters::Arrivals;
use std::collections::VecDeque;
use std::time::{Duration, Instant};

/// Outside a match, datagrams only measure the link.
const IDLE_INTERVAL: Duration = Duration::from_millis(50);
/// With no echo for this much over a round trip, send only probes. SCTP then has room to send the
/// one that finds the path open again, and has no stale inputs to deliver first.
const PROBE_AFTER: Duration = Duration::from_millis(400);
const PROBE_INTERVAL: Duration = Duration::from_millis(200);
/// Send times are kept for this many datagrams that await an echo.
const MAX_UNECHOED: usize = 512;

pub(crate) struct Link {
    round_trip: RoundTrip,
    arrivals: Arrivals,
    newest_arrived_at: Option<Instant>,
    /// As the other peer reports it.
    outgoing_loss: f32,
    last_sequence: u16,
    last_sent_at: Option<Instant>,
    /// Send times of the datagrams after the newest one echoed.
    unechoed: VecDeque<Instant>,
    echoed_at: Instant,
    /// When the newest datagram that is known to have arrived was sent.
    pub delivered_sent_at: Instant,
    conditioner: Conditioner,
}

impl Link {
    pub fn new(now: Instant, conditions: Conditions) -> Self {
        Self {
            round_trip: RoundTrip::default(),
            arrivals: Arrivals::new(),
            newest_arrived_at: None,
            outgoing_loss: 0.0,
            last_sequence: 0,
            last_sent_at: None,
            unechoed: VecDeque::new(),
            echoed_at: now,
            delivered_sent_at: now,
            conditioner: Conditioner::new(conditions),
        }
    }

    /// Measures a datagram, and gives its body unless that is a start time which came too late.
    pub fn receive(&mut self, now: Instant, bytes: &[u8]) -> Result<Option<Body>, postcard::Error> {
        let datagram: Datagram = postcard::from_bytes(bytes)?;
        if !self.arrivals.add(datagram.sequence) {
            // A late one may still hold the only inputs since a probe, or the only check.
            return Ok(Some(datagram.body).filter(|body| !matches!(body, Body::Starting { .. })));
        }
        self.newest_arrived_at = Some(now);
        self.outgoing_loss = f32::from(datagram.loss) / 256.0;
        let sent_since = usize::from(self.last_sequence.wrapping_sub(datagram.echo));
        let newly_echoed = self.unechoed.len().saturating_sub(sent_since);
        let newest_echoed = self.unechoed.drain(..newly_echoed).next_back();
        if let Some(sent_at) = newest_echoed {
            // The first echo after an outage has waited it out, and is no measure of the path.
            if datagram.held_ms < u8::MAX && (self.round_trip.samples == 0 || !self.is_probing(now))
            {
                let held = Duration::from_millis(datagram.held_ms.into());
                self.round_trip.add((now - sent_at).saturating_sub(held));
            }
            (self.echoed_at, self.delivered_sent_at) = (now, sent_at);
        }
        Ok(Some(datagram.body))
    }

    /// Whether to send now. In a match, `new_inputs` is how many have been read since the last send.
    pub fn is_due(&self, now: Instant, new_inputs: Option<u32>) -> bool {
        let Some(last_sent_at) = self.last_sent_at else { return true };
        let (waited, stride) = (now - last_sent_at, self.stride());
        match new_inputs {
            _ if self.is_probing(now) => waited >= PROBE_INTERVAL,
            // Straight after an input is read; by the clock only in a stall.
            Some(new_inputs) => new_inputs >= stride || waited >= FRAME * (stride + 1),
            None => waited >= IDLE_INTERVAL.max(FRAME * stride),
        }
    }

    /// Sends `body`, or just a probe if the link is silent and it is no farewell.
    pub fn send(&mut self, now: Instant, body: Body) {
        let only_probes = self.is_probing(now) && !matches!(body, Body::Farewell { .. });
        let datagram = self.wrap(now, if only_probes { Body::Probe } else { body });
        self.conditioner.push(now, datagram);
    }

    /// Numbers and encodes a datagram.
    pub fn wrap(&mut self, now: Instant, body: Body) -> Vec<u8> {
        self.last_sequence = self.last_sequence.wrapping_add(1);
        self.last_sent_at = Some(now);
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

    /// Whether the match needs whatever room the path has.
    pub fn is_struggling(&self, now: Instant) -> bool {
        self.is_probing(now) || self.stride() == send_rate::MAX_STRIDE
    }

    fn is_probing(&self, now: Instant) -> bool {
        self.silence(now) > PROBE_AFTER + self.round_trip.mean
    }

    pub fn stride(&self) -> u32 {
        send_rate::stride(self.outgoing_loss, self.round_trip.mean)
    }

    pub fn round_trip(&self) -> &RoundTrip {
        &self.round_trip
    }

    /// Forgets the round trips so far, which were of another path or of a full queue.
    pub fn measure_afresh(&mut self) {
        self.round_trip.samples = 0;
    }

    /// The server's path hides loss, and its record would keep the rate too high for the next.
    pub fn forget_loss(&mut self) {
        self.arrivals.forget_loss();
    }

    pub fn outgoing_loss(&self) -> f32 {
        self.outgoing_loss
    }

    pub fn set_conditions(&mut self, conditions: Conditions) {
        self.conditioner.set(conditions);
    }
}
