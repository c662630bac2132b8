//! Adds delay and loss to outgoing datagrams, for trying a bad link without having one.
//!
//! It sits above SCTP, so it shows what rollback does with a bad link, but not what SCTP does.

use std::time::{Duration, Instant};
use str0m_netem::{
    GilbertElliot, Input, LossModel, Netem, NetemConfig, Output, Probability, RandomLoss,
};

/// Faults to add to the datagrams that a peer sends. The default adds none.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Conditions {
    /// Delay for each datagram, which the round trip grows by.
    pub latency_ms: u32,
    /// The delay varies by up to this much either way, which can reorder datagrams.
    pub jitter_ms: u32,
    /// The share of datagrams to drop.
    pub loss_percent: f32,
    /// Above 1, losses come in bursts of this mean length.
    pub burst_length: f32,
    /// The share of datagrams to send twice.
    pub duplicate_percent: f32,
    /// The same seed gives the same faults.
    pub seed: u64,
}

pub(super) struct Conditioner {
    conditions: Conditions,
    netem: Netem<Vec<u8>>,
}

impl Conditioner {
    pub fn new(conditions: Conditions) -> Self {
        Self { conditions, netem: Netem::new(netem_config(conditions)) }
    }

    pub fn set(&mut self, conditions: Conditions) {
        // Setting them restarts the random sequence.
        if conditions != self.conditions {
            self.conditions = conditions;
            self.netem.set_config(netem_config(conditions));
        }
    }

    pub fn push(&mut self, now: Instant, datagram: Vec<u8>) {
        self.netem.handle_input(Input::Packet(now, datagram));
    }

    /// A datagram whose delay is over.
    pub fn pop(&mut self, now: Instant) -> Option<Vec<u8>> {
        self.netem.handle_input(Input::Timeout(now));
        match self.netem.poll_output()? {
            Output::Packet(datagram) => Some(datagram),
            Output::Timeout(_) => None,
        }
    }
}

fn netem_config(conditions: Conditions) -> NetemConfig {
    let share = |percent: f32| Probability((percent / 100.0).clamp(0.0, 1.0));
    let (lost, burst) = (share(conditions.loss_percent), conditions.burst_length);
    let loss = if burst > 1.0 && lost.0 > 0.0 && lost.0 < 1.0 {
        let between_bursts = burst * (1.0 - lost.0) / lost.0;
        LossModel::GilbertElliot(
            GilbertElliot::new().bad_duration(burst).good_duration(between_bursts),
        )
    } else {
        LossModel::Random(RandomLoss::new(lost))
    };
    NetemConfig::new()
        .latency(Duration::from_millis(conditions.latency_ms.into()))
        .jitter(Duration::from_millis(conditions.jitter_ms.into()))
        .loss(loss)
        .duplicate(share(conditions.duplicate_percent))
        .seed(conditions.seed)
}
