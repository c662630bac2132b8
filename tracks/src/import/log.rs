//! One clean lap from a recording, which may have noise, stops, a way in and out, and many laps.

use std::ops::Range;

use kurbo::{Point, Vec2};
use slipframe_message::{Message, message};
use slipframe_rules::{MAX_POINTS, curve_between};

use crate::line::{self, Station};

/// A log is compared with itself in steps of this length.
const STEP_M: f64 = 4.0;
/// Two passes of one spot come this near, and still are so many steps before and after it.
const SAME_SPOT_M: f64 = 16.0;
const FOLLOWED_STEPS: usize = 20;
const SHORTEST_LAP_STEPS: usize = 25;
/// How many spots are tried as the line between laps.
const ANCHORS: usize = 24;
/// A lap that differs more from the usual length had a spin or a pit stop.
const LAP_LENGTH_SHARE: f64 = 0.04;
const MAX_AVERAGED_LAPS: usize = 20;
/// Fixes are averaged over each of these distances in turn, until the line stops zigzagging.
const AVERAGING_M: [f64; 4] = [3.0, 6.0, 9.0, 12.0];
/// In radians a point.
const NOISY_ZIGZAG: f64 = 0.03;
/// No road turns so sharply at one point.
const SPIKE_TURN: f64 = 2.6;
/// Laps are looked for in no more of a log than this, which bounds the work.
const MAX_LOG_M: f64 = 800_000.0;
/// For one lap that has more points than a track may.
const THINNED_STEP_M: f64 = 2.0;

/// Also gives how many laps it is the mean of. A line that is one clean lap already is given back
/// as it is, with no note.
pub(super) fn one_lap(log: Vec<Station>, notes: &mut Vec<Message>) -> (Vec<Station>, usize) {
    let is_noisy = is_noisy(&log);
    let mut log = without_spikes(log, is_noisy);
    if is_noisy || has_stop(&log) {
        notes.push(message!("import-smoothed", "The points are noisy, and have been smoothed."));
        log = steadied(log);
    }
    let distances = line::steps(&log).scan(0.0, |driven, step| {
        *driven += step.hypot();
        Some(*driven)
    });
    let searched = distances.take_while(|driven| *driven <= MAX_LOG_M).count() + 1;
    if searched < 4 {
        return (log, 0);
    }
    let even = line::even(&curved(&log[..searched]), STEP_M);
    let laps = laps(&even);
    if laps.iter().all(|only| only.len() + 2 >= even.len()) {
        if log.len() > MAX_POINTS + 1 {
            notes.push(message!("import-thinned", "The points are thinned out, to one every 2 m."));
            log = line::even(&log, THINNED_STEP_M.max(line::length(&log) / MAX_POINTS as f64));
        }
        return (log, 0);
    }
    notes.push(match laps.len() {
        1 => message!("import-one-lap", "The track is the one whole lap in the file."),
        count => message!("import-mean-of-laps", "The track is the mean of {count} laps.", count),
    });
    (mean_lap(&even, &laps), laps.len())
}

fn turns(log: &[Station]) -> Vec<f64> {
    line::steps(log).zip(line::steps(log).skip(1)).map(|(from, to)| line::turn(from, to)).collect()
}

/// Noise turns a line left and right by turns, where a road keeps on for a few points.
fn is_noisy(log: &[Station]) -> bool {
    let turns = turns(log);
    let flips = turns.windows(2).filter(|pair| pair[0] * pair[1] < 0.0);
    let zigzag: f64 = flips.clone().map(|pair| pair[0].abs().min(pair[1].abs())).sum();
    let count = turns.len() as f64;
    count >= 50.0 && flips.count() as f64 > count * 0.45 && zigzag > count * NOISY_ZIGZAG
}

/// A receiver that stands still scribbles on the spot.
fn has_stop(log: &[Station]) -> bool {
    let is_scribble =
        |(turn, step): &(f64, Vec2)| turn.abs() > 1.2 && step.hypot() < AVERAGING_M[1];
    turns(log).into_iter().zip(line::steps(log)).filter(is_scribble).count() >= 8
}

/// Drops repeats, small steps backwards, and fixes that are far out. A coarse hairpin stays.
pub(super) fn without_spikes(mut log: Vec<Station>, is_noisy: bool) -> Vec<Station> {
    log.dedup_by(|next, kept| next.at.distance(kept.at) < 0.005);
    let mut steps: Vec<_> = line::steps(&log).map(Vec2::hypot).collect();
    steps.sort_by(f64::total_cmp);
    let usual = steps.get(steps.len() / 2).copied().unwrap_or(0.0);
    let mut kept: Vec<Station> = Vec::new();
    for station in log {
        while let Some([before, last]) = kept.last_chunk()
            && let [into, out] = [last.at - before.at, station.at - last.at]
            && line::turn(into, out).abs() > SPIKE_TURN
            && (is_noisy || !(usual..usual * 8.0).contains(&into.hypot().min(out.hypot())))
        {
            kept.pop();
        }
        kept.push(station);
    }
    kept
}

fn steadied(mut log: Vec<Station>) -> Vec<Station> {
    for reach in AVERAGING_M {
        let (mut means, mut rest) = (Vec::new(), &log[..]);
        while let Some(first) = rest.first() {
            let count = rest.iter().take_while(|it| it.at.distance(first.at) < reach).count();
            let (near, later) = rest.split_at(count);
            means.push(Station { at: mean(near.iter().map(|it| it.at)), ..*first });
            rest = later;
        }
        log = without_spikes(means, true);
        if !is_noisy(&log) && !has_stop(&log) {
            break;
        }
    }
    // With longer steps this would cut the corners.
    if is_noisy(&log) && line::length(&log) < 22.0 * log.len() as f64 {
        let inner = 2..log.len() - 2;
        let smoothed = without_ripples(&log);
        log[inner.clone()].copy_from_slice(&smoothed[inner]);
    }
    log
}

/// Smoothing shrinks each corner, and would again by as much. So that much is given back.
fn without_ripples(ring: &[Station]) -> Vec<Station> {
    let once = line::smoothed(ring);
    let twice = line::smoothed(&once);
    let restored = |(once, twice): (&Station, &Station)| Station {
        at: once.at + (once.at - twice.at),
        ..*once
    };
    once.iter().zip(&twice).map(restored).collect()
}

fn mean(points: impl Iterator<Item = Point>) -> Point {
    let (sum, count) = points.fold((Vec2::ZERO, 0.0), |(sum, n), it| (sum + it.to_vec2(), n + 1.0));
    (sum / count).to_point()
}

/// At one fix a second, straight steps would cut every corner.
fn curved(log: &[Station]) -> Vec<Station> {
    let last = log.len() - 1;
    let piece = |index: usize| {
        let around = [index.saturating_sub(1), index, index + 1, last.min(index + 2)];
        let points = curve_between(around.map(|at| log[at].rounded())).map(Station::from);
        points.map(move |it| Station { widths: log[index].widths.and(it.widths), ..it })
    };
    (0..last).flat_map(piece).chain([log[last]]).collect()
}

/// The indices at which an even line passes the point at `anchor` the same way, itself included.
fn passes(even: &[Station], anchor: usize) -> Vec<usize> {
    let heading = |at: usize| even[(at + 2).min(even.len() - 1)].at - even[at.saturating_sub(2)].at;
    let apart = |at: usize| even[at].at.distance(even[anchor].at);
    let keeps_beside = |at: usize, steps: isize| {
        let [own, other] = [at, anchor].map(|it| even.get(it.checked_add_signed(steps)?));
        own.zip(other).is_none_or(|(own, other)| own.at.distance(other.at) < 2.0 * SAME_SPOT_M)
    };
    let is_pass = |at: &usize| {
        apart(*at) < SAME_SPOT_M
            && line::turn(heading(*at), heading(anchor)).abs() < 0.8
            && [1, -1].into_iter().all(|way| keeps_beside(*at, way * FOLLOWED_STEPS as isize))
    };
    let near: Vec<_> = (0..even.len()).filter(is_pass).collect();
    let nearest =
        |run: &[usize]| run.iter().copied().min_by(|a, b| apart(*a).total_cmp(&apart(*b)));
    near.chunk_by(|one, next| next - one < SHORTEST_LAP_STEPS).filter_map(nearest).collect()
}

/// Those of about the usual length, the most usual first.
fn laps(even: &[Station]) -> Vec<Range<usize>> {
    let from = |anchor: usize| {
        let mut laps: Vec<_> = passes(even, anchor).windows(2).map(|it| it[0]..it[1]).collect();
        laps.sort_by_key(Range::len);
        let usual = laps.get(laps.len().saturating_sub(1) / 2).map_or(0, Range::len);
        laps.retain(|lap| lap.len().abs_diff(usual) as f64 <= usual as f64 * LAP_LENGTH_SHARE);
        laps.sort_by_key(|lap| lap.len().abs_diff(usual));
        laps
    };
    // Of equals, the earliest.
    let anchors = (0..ANCHORS).rev().map(|share| share * even.len() / ANCHORS);
    anchors.map(from).max_by_key(Vec::len).unwrap_or_default()
}

/// Bends a lap's last steps so that it ends where it began.
fn ring(even: &[Station], lap: &Range<usize>) -> Vec<Station> {
    let (miss, mut ring) = (even[lap.start].at - even[lap.end].at, even[lap.clone()].to_vec());
    for (before_end, station) in (1..FOLLOWED_STEPS).zip(ring.iter_mut().rev()) {
        station.at += miss * (1.0 - before_end as f64 / FOLLOWED_STEPS as f64);
    }
    ring
}

/// It starts as near as it can to where the log does.
fn mean_lap(even: &[Station], laps: &[Range<usize>]) -> Vec<Station> {
    let mut usual = ring(even, &laps[0]);
    let others = laps.iter().take(MAX_AVERAGED_LAPS).map(|lap| line::closed(&ring(even, lap)));
    let others: Vec<_> = others.map(|other| line::alongside(&usual, &other)).collect();
    for (index, station) in usual.iter_mut().enumerate() {
        let spots = others.iter().map(|other| other[index]);
        let own = station.at;
        let near = spots.filter(|spot| spot.distance(own) < SAME_SPOT_M);
        station.at = mean(near.chain([own]));
    }
    let (start, _) = line::nearest(&usual, even[0].at);
    usual.rotate_left(start);
    without_ripples(&usual)
}
