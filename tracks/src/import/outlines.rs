//! Finds the circuit among a file's lines: pit lanes, frames, lettering, sectors and second strokes.

use slipframe_rules::TrackError;

use super::{borders, joining};
use crate::line::{self, Station, bounds, gap, length};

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
    let count = lines.len();
    let mut lines: Vec<_> =
        joining::join(lines).into_iter().map(|line| (merit(&line), line)).collect();
    lines.sort_by(|one, other| other.0.total_cmp(&one.0));
    let backgrounds =
        (0..MAX_RIVALS.min(lines.len())).take_while(|at| is_background(&lines[*at..])).count();
    let Some(((best_merit, best), others)) = lines[backgrounds..].split_first() else {
        return Err(TrackError::new("too few points: the file has no line or outline"));
    };
    let rivals: Vec<_> = others.iter().take_while(|it| it.0 > best_merit * RIVAL_SHARE).collect();
    let site = bounds(best);
    let elsewhere = rivals.iter().filter(|it| !bounds(&it.1).overlaps(site)).count();
    if elsewhere > 0 {
        let cause = format!("the file holds {} or more circuits; keep one", elsewhere + 1);
        return Err(TrackError::new(cause));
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

/// Whether the first is a plain shape, round one of the next that is long and winds.
fn is_background(by_merit: &[(f64, Line)]) -> bool {
    let full_turns = |line: &[Station]| {
        let turns =
            line::steps(line).zip(line::steps(line).skip(1)).map(|(from, to)| line::turn(from, to));
        turns.map(f64::abs).sum::<f64>() / std::f64::consts::TAU
    };
    let (merit, outer) = &by_merit[0];
    let inside = bounds(outer).inset(-bounds(outer).width() / 100.0);
    let is_circuit = |(own, line): &(f64, Line)| {
        *own > merit * 0.35 && inside.contains_rect(bounds(line)) && full_turns(line) > 1.3
    };
    full_turns(outer) < 1.02 && by_merit.iter().skip(1).take(MAX_RIVALS).any(is_circuit)
}

/// Whether it keeps a small and fairly even distance.
fn is_beside(line: &[Station], other: &[Station]) -> bool {
    let apart = |it: &Station| line::nearest(line, it.at).1.distance(it.at);
    let distances: Vec<_> = line::even(other, length(other) / SAMPLES).iter().map(apart).collect();
    let widest = distances.iter().copied().fold(0.0, f64::max);
    let is_even = distances.iter().filter(|it| **it < widest / 4.0).count() <= 1;
    is_even && (1e-4..0.04).contains(&(widest / length(line)))
}
