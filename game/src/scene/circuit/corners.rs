//! Finds the corners that a driver must slow down for.

use slipframe_rules::{PatchKind, Side, Track};

use crate::motion::vector;

pub const GATE_M: f32 = 2.0;
/// A wider bend can be taken flat out, or nearly.
const WIDEST_RADIUS_M: f32 = 80.0;
/// On ice, a wider bend is a corner too.
const ICE_GRIP: f32 = 0.5;
const LEAST_TURN_RADIANS: f32 = 0.6;
/// The bend at a gate is measured over so many on each side.
const SMOOTHING_GATES: usize = 3;

#[derive(Clone, Copy, Debug)]
pub struct Corner {
    pub first: usize,
    pub gates: usize,
    /// The gate at which it is sharpest.
    pub apex: usize,
    /// The way that it turns.
    pub towards: Side,
    pub radians: f32,
    pub radius_m: f32,
}

/// In the order of the lap.
pub fn corners(track: &Track) -> Vec<Corner> {
    let (gates, count) = (track.gates(), track.gates().len());
    let forward = |index: usize| vector(gates[index % count].forward());
    let bend_per_m = |index: usize| {
        let turn =
            forward(index + count - SMOOTHING_GATES).angle_to(forward(index + SMOOTHING_GATES));
        turn / (2 * SMOOTHING_GATES) as f32 / GATE_M
    };
    let mut grip = vec![1.0; count];
    for patch in track.patches().iter().filter(|patch| patch.kind == PatchKind::Ice) {
        grip[patch.gates.clone()].fill(ICE_GRIP);
    }
    let way = |&(index, bend): &(usize, f32)| {
        (bend.abs() * WIDEST_RADIUS_M > grip[index]).then_some(bend > 0.0)
    };
    let bends: Vec<_> = (0..count).map(|index| (index, bend_per_m(index))).collect();
    let corner = |run: &[(usize, f32)]| {
        let radians = run.iter().map(|(_, bend)| bend.abs() * GATE_M).sum();
        let (apex, sharpest) =
            run.iter().max_by(|one, other| one.1.abs().total_cmp(&other.1.abs()))?;
        let towards = if way(&run[0])? { Side::Left } else { Side::Right };
        let corner = Corner {
            first: run[0].0,
            gates: run.len(),
            apex: *apex,
            towards,
            radians,
            radius_m: 1.0 / sharpest.abs(),
        };
        (radians > LEAST_TURN_RADIANS).then_some(corner)
    };
    bends.chunk_by(|one, next| way(one) == way(next)).filter_map(corner).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reversed_track_has_the_same_corners_turning_the_other_way() {
        let ways = |name| -> Vec<_> {
            let corners = corners(&Track::built_in(name).unwrap());
            corners.iter().map(|corner| corner.towards == Side::Left).collect()
        };
        let (there, back) = (ways("depot"), ways("depot-reversed"));
        assert_eq!(there, [true, true, true, false, false, true, true, true]);
        assert!(back.iter().rev().map(|left| !left).eq(there));
    }
}
