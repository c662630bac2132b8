//! Finds the circuit among a file's lines: pit lanes, frames, lettering, sectors and second strokes.

use slipframe_rules::{TrackError, drafting};

use super::borders;
use crate::line::{self, Station, bounds, gap, length};

/// Only so many of the longest are looked at.
const MAX_LINES: usize = 1000;
/// Ends meet if they are within this share of the circuit's size.
const JOIN_SHARE: f64 = 0.004;
const MAX_JOIN_TURN: f64 = 2.1;
/// A line of this share of the best one's length could be the circuit too.
const RIVAL_SHARE: f64 = 0.6;
const MAX_RIVALS: usize = 8;
const SAMPLES: f64 = 40.0;

type Line = Vec<Station>;

pub(super) fn choose(
    mut lines: Vec<Line>,
    may_be_borders: bool,
    notes: &mut Vec<String>,
) -> Result<Line, TrackError> {
    lines.iter_mut().for_each(|line| line.dedup_by_key(|station| station.at));
    lines.retain(|line| line.len() > 1);
    let mut lengths: Vec<_> = lines.iter().map(|line| length(line)).collect();
    lengths.sort_by(|one, other| other.total_cmp(one));
    if let Some(too_short) = lengths.get(MAX_LINES) {
        lines.retain(|line| length(line) > *too_short);
    }
    let count = lines.len();
    let mut lines: Vec<_> = stitch(lines).into_iter().map(|line| (merit(&line), line)).collect();
    lines.sort_by(|one, other| other.0.total_cmp(&one.0));
    let Some(((best_merit, best), others)) = lines.split_first() else {
        return Err(drafting::error(0, "too few points: the file has no line or outline"));
    };
    let rivals: Vec<_> = others.iter().take_while(|it| it.0 > best_merit * RIVAL_SHARE).collect();
    let elsewhere = rivals.iter().filter(|it| !bounds(&it.1).overlaps(bounds(best))).count();
    if elsewhere > 0 {
        let cause = format!("the file holds {} or more circuits; keep one", elsewhere + 1);
        return Err(drafting::error(0, cause));
    }
    let border = rivals.iter().take(MAX_RIVALS).find(|it| may_be_borders && is_beside(best, &it.1));
    if let Some((_, border)) = border {
        notes.push("Two lines run side by side, and are taken for the road's borders.".to_owned());
        return Ok(borders::with_drivable_widths(borders::middle(best, border)?, notes));
    }
    if count > 1 {
        notes.push(format!("The track is the longest loop that the file's {count} lines make."));
    }
    Ok(best.clone())
}

/// Its length, which counts for less if it is open, or a frame round the picture.
fn merit(line: &[Station]) -> f64 {
    let is_upright = |step: kurbo::Vec2| step.x.abs().min(step.y.abs()) < 1e-6;
    let weight = match line::steps(line).all(is_upright) {
        true if line.len() <= 5 => 0.1,
        _ if gap(line) > length(line) / 5.0 => 0.4,
        _ => 1.0,
    };
    length(line) * weight
}

/// Whether it keeps a small and fairly even distance.
fn is_beside(line: &[Station], other: &[Station]) -> bool {
    let apart = |it: &Station| line::nearest(line, it.at).1.distance(it.at);
    let distances: Vec<_> = line::even(other, length(other) / SAMPLES).iter().map(apart).collect();
    let widest = distances.iter().copied().fold(0.0, f64::max);
    let is_even = distances.iter().filter(|it| **it < widest / 4.0).count() <= 1;
    is_even && (1e-4..0.04).contains(&(widest / length(line)))
}

/// Joins lines that meet end to end. Each chain starts with, and runs as, its first in the file.
fn stitch(mut lines: Vec<Line>) -> Vec<Line> {
    let size = lines.iter().map(|line| bounds(line).size().to_vec2().hypot()).fold(0.0, f64::max);
    let reach = size * JOIN_SHARE;
    let mut chains = Vec::new();
    while !lines.is_empty() {
        let mut chain = lines.remove(0);
        for _ in 0..2 {
            while gap(&chain) > reach
                && let Some(next) = take_next(&mut lines, &chain, reach)
            {
                chain.extend(&next[1..]);
            }
            chain.reverse();
        }
        chains.push(chain);
    }
    chains
}

/// The open line that goes on straightest from the chain's end.
fn take_next(lines: &mut Vec<Line>, chain: &[Station], reach: f64) -> Option<Line> {
    let [before, end] = chain.last_chunk()?.map(|station| station.at);
    let ways =
        lines.iter().enumerate().filter(|(_, line)| gap(line) > reach).flat_map(|(at, line)| {
            let last = line.len() - 1;
            [(at, false, line[0].at, line[1].at), (at, true, line[last].at, line[last - 1].at)]
        });
    let (_, index, is_backwards) = (ways.filter(|way| way.2.distance(end) <= reach))
        .map(|(at, is_backwards, from, to)| {
            (line::turn(end - before, to - from).abs(), at, is_backwards)
        })
        .filter(|way| way.0 < MAX_JOIN_TURN)
        .min_by(|one, other| one.0.total_cmp(&other.0))?;
    let mut next = lines.remove(index);
    if is_backwards {
        next.reverse();
    }
    Some(next)
}
