//! Whose end of a link was the bad one, going by each player's way to the signaling server.

use super::span::{Span, quantile};
use crate::network_record::{Event, NetworkRecord, Timed};

/// An answer that takes this much longer than usual is slow.
const SLOWER_MS: f64 = 50.0;
/// A way is bad if this share of its answers are slow. One in two is, at a loss of 30%.
const BAD_SHARE: f64 = 0.2;
/// The server takes several seconds to give up on a player, and the player on the server.
const NOTICED_WITHIN_MS: i64 = 1000;

/// One player's dealings with the server.
struct Way {
    seat: usize,
    /// When each probe was sent, and whether its answer was slow or never came.
    probes: Vec<Timed<bool>>,
    rival_left: Vec<Timed<()>>,
}

pub(super) struct Ways(Vec<Way>);

impl Ways {
    pub fn of(records: &[NetworkRecord]) -> Self {
        Self(records.iter().map(Way::of).collect())
    }

    /// `None` if both ways were bad, or neither.
    pub fn to_blame(&self, span: Span) -> Option<usize> {
        let bad: Vec<_> =
            self.0.iter().filter(|way| way.is_bad(span)).map(|way| way.seat).collect();
        let saw_rival_go =
            |way: &&Way| !span.widened(NOTICED_WITHIN_MS).of(&way.rival_left).is_empty();
        match bad[..] {
            [seat] => Some(seat),
            [] => self.0.iter().find(saw_rival_go).map(|way| 1 - way.seat),
            _ => None,
        }
    }
}

impl Way {
    fn of(record: &NetworkRecord) -> Self {
        let echoes = || {
            record.events.iter().filter_map(|(ms, event)| match event {
                Event::ServerEcho(took_ms) => Some((*ms, *took_ms)),
                _ => None,
            })
        };
        // Most probes are sent in times of trouble, so the usual is the best.
        let usual_ms = quantile(echoes().filter_map(|(_, ms)| ms).map(f64::from).collect(), 0.0);
        let mut probes: Vec<_> = echoes()
            .map(|(ms, took_ms)| {
                let is_slow = took_ms
                    .zip(usual_ms)
                    .is_none_or(|(took, usual)| f64::from(took) > usual + SLOWER_MS);
                (ms - i64::from(took_ms.unwrap_or(0)), is_slow)
            })
            .collect();
        probes.sort_unstable();
        let left = record.events.iter().filter(|(_, event)| *event == Event::RivalLeftServer);
        Self { seat: record.seat(), probes, rival_left: left.map(|(ms, _)| (*ms, ())).collect() }
    }

    fn is_bad(&self, span: Span) -> bool {
        let probes = span.of(&self.probes);
        let slow = probes.iter().filter(|(_, is_slow)| *is_slow).count();
        slow > 0 && slow as f64 >= BAD_SHARE * probes.len() as f64
    }
}
