//! What the page and the trace draw. Times are milliseconds from the first frame.

use super::Inspection;
use super::span::Span;
use crate::game::FRAME;
use crate::network_record::{Event, NetworkRecord, Sample, Timed};
use serde::Serialize;

/// A rate is taken over this many samples.
const RATE_SAMPLES: usize = 10;

/// From when, until when, and what.
pub(super) type Stretch = (i64, i64, String);

#[derive(Serialize)]
pub(super) struct Graph {
    pub name: &'static str,
    pub unit: &'static str,
    pub points: Vec<Timed<f64>>,
}

/// One input's way to the peer whose record has it.
#[derive(Serialize)]
pub(super) struct Crossing {
    pub frame: u32,
    /// `None` without the sender's record.
    pub sent: Option<i64>,
    pub arrived: i64,
    pub is_change: bool,
}

#[derive(Serialize)]
pub(super) struct Side<'a> {
    pub seat: usize,
    pub frames: &'a [Timed<u32>],
    /// With their depths.
    pub rollbacks: Vec<Timed<u32>>,
    pub incoming: Vec<Crossing>,
    /// Stalls, and time apart.
    pub states: Vec<Stretch>,
    pub paths: Vec<Stretch>,
    pub graphs: Vec<Graph>,
}

impl Inspection {
    pub(super) fn sides(&self) -> Vec<Side<'_>> {
        self.records.iter().map(|record| self.side(record)).collect()
    }

    fn side<'a>(&self, record: &'a NetworkRecord) -> Side<'a> {
        let sender = self.records.iter().find(|other| other.seat() != record.seat());
        let crossing = |(frame, is_change): (u32, &bool)| {
            let (sent, arrived) =
                (sender.and_then(|it| it.read_at(frame)), record.arrived_at(frame)?);
            // After a crash, frames are played again long after their inputs were sent.
            Some(Crossing {
                frame,
                sent: sent.map(|ms| ms.min(arrived)),
                arrived,
                is_change: *is_change,
            })
        };
        let end = record.samples.last().map_or(0, |(ms, _)| *ms);
        let path_ends = record.paths.iter().skip(1).map(|(ms, _)| *ms).chain([end]);
        Side {
            seat: record.seat(),
            frames: &record.frames,
            rollbacks: record.rollbacks.iter().map(|(ms, it)| (*ms, it.depth)).collect(),
            incoming: (0..).zip(&self.changes[1 - record.seat()]).filter_map(crossing).collect(),
            states: states(record, end),
            paths: record
                .paths
                .iter()
                .zip(path_ends)
                .map(|((ms, path), end)| (*ms, end, path.to_string()))
                .collect(),
            graphs: self.graphs(record),
        }
    }

    fn graphs(&self, record: &NetworkRecord) -> Vec<Graph> {
        let each = |value: fn(&Sample) -> Option<f64>| {
            record.samples.iter().filter_map(|(ms, sample)| Some((*ms, value(sample)?))).collect()
        };
        let over_time = |rate: fn(&[Timed<Sample>]) -> f64| {
            let windows = record.samples.windows(RATE_SAMPLES + 1);
            windows.map(|it| (it[RATE_SAMPLES / 2].0, (rate(it) * 10.0).round() / 10.0)).collect()
        };
        let corrections =
            record.rollbacks.iter().filter_map(|(ms, it)| Some((*ms, it.correction?.into())));
        vec![
            Graph {
                name: "Round trip",
                unit: "ms",
                points: each(|it| it.round_trip_ms.map(f64::from)),
            },
            Graph { name: "Lost on the way in", unit: "%", points: over_time(loss_percent) },
            Graph { name: "Send rate", unit: "a second", points: over_time(send_rate) },
            Graph {
                name: "Gap between ticks",
                unit: "ms",
                points: each(|it| Some(it.longest_tick_gap_ms.into())),
            },
            Graph { name: "Correction", unit: self.correction_unit, points: corrections.collect() },
        ]
    }
}

/// Of all but the first, which only says when the rest begin.
fn total(samples: &[Timed<Sample>], count: fn(&Sample) -> f64) -> f64 {
    samples[1..].iter().map(|(_, sample)| count(sample)).sum::<f64>().max(0.0)
}

fn loss_percent(samples: &[Timed<Sample>]) -> f64 {
    let lost = total(samples, |it| it.lost.into());
    100.0 * lost / (lost + total(samples, |it| it.received.into())).max(1.0)
}

fn send_rate(samples: &[Timed<Sample>]) -> f64 {
    let ms = samples[samples.len() - 1].0 - samples[0].0;
    1000.0 * total(samples, |it| it.sent.into()) / ms.max(1) as f64
}

fn states(record: &NetworkRecord, end: i64) -> Vec<Stretch> {
    let (frame_ms, mut apart, mut stalls) =
        (FRAME.as_millis() as i64 + 1, Vec::<Span>::new(), Vec::new());
    for (ms, event) in &record.events {
        match (event, apart.last_mut()) {
            (Event::Stall, _) => stalls.push(Span::new(*ms, ms + frame_ms)),
            (Event::Apart(true), _) => apart.push(Span::new(*ms, end)),
            (Event::Apart(false), Some(last)) => *last = Span::new(last.start, *ms),
            _ => {}
        }
    }
    let named = |spans: Vec<Span>, name: &'static str| {
        spans.into_iter().map(move |it| (it.start, it.end, name.to_owned()))
    };
    named(apart, "apart")
        .chain(named(super::span::Spans::joined(stalls, frame_ms).0, "stalled"))
        .collect()
}
