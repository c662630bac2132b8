//! Whose end of a link was the bad one, going by each player's way to the signaling server.

use super::span::{Span, Spans, quantile};
use crate::network_record::{Event, NetworkRecord, Timed};

/// An answer that takes this much longer than usual is slow.
const SLOWER_MS: f64 = 50.0;
/// A way is bad if this share of its answers are slow, on top of twice its usual share. One in two is, at a loss of 30%.
const BAD_SHARE: f64 = 0.2;
/// The server takes several seconds to give up on a player, and the player on the server.
const NOTICED_WITHIN_MS: i64 = 1000;

/// One player's dealings with the server.
struct Way {
    seat: usize,
    /// When each probe was sent, and whether its answer was slow or never came.
    probes: Vec<Timed<bool>>,
    /// The share of them that are slow when all is well.
    usual_share: f64,
    rival_left: Vec<Timed<()>>,
}

#[derive(Default)]
pub(super) struct Ways(Vec<Way>);

impl Ways {
    pub fn of(records: &[NetworkRecord], trouble: &Spans) -> Self {
        Self(records.iter().map(|record| Way::of(record, trouble)).collect())
    }

    /// `None` if both ways were bad, or neither.
    pub fn to_blame(&self, span: Span) -> Option<usize> {
        let the_only = |is_it: &dyn Fn(&Way) -> bool| {
            let mut seats = self.0.iter().filter(|way| is_it(way)).map(|way| way.seat);
            seats.next().filter(|_| seats.next().is_none())
        };
        let saw_rival_go =
            |way: &Way| !span.widened(NOTICED_WITHIN_MS).of(&way.rival_left).is_empty();
        the_only(&saw_rival_go).map(|seat| 1 - seat).or_else(|| the_only(&|way| way.is_bad(span)))
    }
}

impl Way {
    fn of(record: &NetworkRecord, trouble: &Spans) -> Self {
        let echoes = || {
            record.events.iter().filter_map(|(ms, event)| match event {
                Event::ServerEcho(took_ms) => Some((*ms, *took_ms)),
                _ => None,
            })
        };
        let is_calm = |ms: i64| !trouble.touch(Span::new(ms, ms));
        let times = |only_calm: bool| {
            let answered = echoes().filter_map(|(ms, took_ms)| Some((ms, took_ms?)));
            let kept =
                answered.filter(|(ms, took_ms)| !only_calm || is_calm(ms - i64::from(*took_ms)));
            kept.map(|(_, took_ms)| f64::from(took_ms)).collect()
        };
        let usual_ms = quantile(times(true), 0.5).or_else(|| quantile(times(false), 0.0));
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
        let calm = Vec::from_iter(probes.iter().copied().filter(|(ms, _)| is_calm(*ms)));
        Self {
            seat: record.seat(),
            usual_share: slow_share(&calm),
            probes,
            rival_left: left.map(|(ms, _)| (*ms, ())).collect(),
        }
    }

    fn is_bad(&self, span: Span) -> bool {
        slow_share(span.of(&self.probes)) >= (BAD_SHARE + 2.0 * self.usual_share).min(1.0)
    }
}

fn slow_share(probes: &[Timed<bool>]) -> f64 {
    probes.iter().filter(|(_, is_slow)| *is_slow).count() as f64 / probes.len().max(1) as f64
}
