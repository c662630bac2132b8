//! Where the road crosses itself, the later part of the lap goes over the earlier.

use super::neighbours::Neighbours;
use super::spine::SPACING_MM;
use super::{Gate, STRETCH_GATES};
use crate::math::{Fixed, Vec2};

const MAX_LEVEL: u8 = 3;
/// Roads that meet at under 6 degrees run into each other rather than cross.
const MIN_CROSSING_SINE: Fixed = Fixed::lit("0.1");
/// How far a bridge may reach to either side of its crossing.
const MAX_SPAN_GATES: usize = 75;

/// Raises the gates of each bridge. What gets no bridge stays level with the road that it meets,
/// and the corridor refuses it.
pub(super) fn raise(gates: &mut [Gate], neighbours: &Neighbours) {
    let count = gates.len();
    for over in 0..count {
        let mut earlier: Vec<_> =
            neighbours.around(gates[over].centre).filter(|&under| under < over).collect();
        earlier.retain(|&under| crosses(gates, over, under));
        earlier.sort_unstable();
        for under in earlier {
            let apart = (over - under).min(count - (over - under));
            let (upper, lower) = (gates[over], gates[under]);
            let sine = upper.forward.cross(lower.forward).abs();
            if apart <= 2 * STRETCH_GATES as usize || sine < MIN_CROSSING_SINE {
                continue;
            }
            // Long enough for both roads to keep their full width: the cotangent of half the
            // angle between them is how many widths they take to part.
            let widest =
                upper.verges.0.iter().chain(&lower.verges.0).map(|verge| verge.barrier).max();
            let cotangent = (Fixed::ONE + upper.forward.dot(lower.forward).abs()) / sine;
            let span_mm = (widest.unwrap_or_default() * (cotangent + Fixed::ONE)).times(1000);
            let span = ((span_mm / SPACING_MM) as usize + 1).min(MAX_SPAN_GATES).min(apart / 3);
            for step in 0..=2 * span {
                let gate = &mut gates[(over + count - span + step) % count];
                gate.level = gate.level.max(lower.level + 1).min(MAX_LEVEL);
            }
        }
    }
}

/// Whether the centre line from one gate to its next meets that from the other to its next.
fn crosses(gates: &[Gate], one: usize, other: usize) -> bool {
    let ends = |index: usize| (gates[index].centre, gates[(index + 1) % gates.len()].centre);
    let straddles = |(from, to): (_, Vec2), (start, end): (Vec2, _)| {
        let side = |point: Vec2| (to - from).cross(point - from).signum();
        side(start) * side(end) <= 0
    };
    straddles(ends(one), ends(other)) && straddles(ends(other), ends(one))
}
