//! A cross-section of the track.

use std::ops::{Index, IndexMut};

use crate::math::{Fixed, Vec2};

/// A parked car's centre stays this far from a barrier.
const PARKING_MARGIN: Fixed = Fixed::lit("1.2");

/// A side of the road, as a driver going the right way sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// The driver's left.
    Left,
    /// The driver's right.
    Right,
}

impl Side {
    /// Left, then right.
    pub const BOTH: [Self; 2] = [Self::Left, Self::Right];

    /// Offsets from the centre line count leftwards.
    pub(crate) fn sign(self) -> i32 {
        match self {
            Self::Left => 1,
            Self::Right => -1,
        }
    }

    pub(super) fn of(offset: Fixed) -> Self {
        if offset >= Fixed::ZERO { Self::Left } else { Self::Right }
    }
}

/// What a car drives on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Surface {
    /// The road.
    Asphalt,
    /// The strip beside the road in a corner: a little less grip.
    Kerb,
    /// From there to the barrier: slow and slippery.
    RunOff,
}

/// One side of a gate: distances from the centre line, and the barrier on to the next gate.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Verge {
    pub road: Fixed,
    pub kerb: Fixed,
    pub barrier: Fixed,
    pub(super) post: Vec2,
    /// Points into the road.
    pub(super) normal: Vec2,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Verges(pub(super) [Verge; 2]);

impl Index<Side> for Verges {
    type Output = Verge;

    fn index(&self, side: Side) -> &Verge {
        &self.0[side as usize]
    }
}

impl IndexMut<Side> for Verges {
    fn index_mut(&mut self, side: Side) -> &mut Verge {
        &mut self.0[side as usize]
    }
}

/// A straight line across the track, from barrier to barrier. It never crosses its neighbours.
#[derive(Clone, Copy, Debug)]
pub struct Gate {
    pub(super) centre: Vec2,
    pub(super) forward: Vec2,
    pub(crate) verges: Verges,
    pub(super) level: u8,
}

impl Gate {
    /// Where it meets the centre line.
    pub fn centre(&self) -> Vec2 {
        self.centre
    }

    /// The unit vector of the driving direction.
    pub fn forward(&self) -> Vec2 {
        self.forward
    }

    /// Where the asphalt ends.
    pub fn road_edge(&self, side: Side) -> Vec2 {
        self.point_at(self.verges[side].road * side.sign())
    }

    /// Where the kerb ends, if there is one from this gate to the next.
    pub fn kerb_edge(&self, side: Side) -> Option<Vec2> {
        let verge = &self.verges[side];
        (verge.kerb > verge.road).then(|| self.point_at(verge.kerb * side.sign()))
    }

    /// Where the run-off ends, at the barrier's inner face.
    pub fn barrier(&self, side: Side) -> Vec2 {
        self.verges[side].post
    }

    /// 0 on the ground, 1 on a bridge, and up to 3 on a bridge over bridges.
    pub fn level(&self) -> u8 {
        self.level
    }

    pub(crate) fn point_at(&self, offset: Fixed) -> Vec2 {
        self.centre + self.forward.left() * offset
    }

    /// How far `point` is to the left of the centre line.
    pub(crate) fn offset(&self, point: Vec2) -> Fixed {
        self.forward.cross(point - self.centre)
    }

    /// How far `point` is past the gate.
    #[inline]
    pub(crate) fn ahead(&self, point: Vec2) -> Fixed {
        self.forward.dot(point - self.centre)
    }

    /// How far `point` is inside the nearer barrier, and that barrier's normal.
    #[inline]
    pub(crate) fn nearest_barrier(&self, point: Vec2) -> (Fixed, Vec2) {
        let measure = |verge: &Verge| (verge.normal.dot(point - verge.post), verge.normal);
        let (left, right) = (measure(&self.verges.0[0]), measure(&self.verges.0[1]));
        if left.0 < right.0 { left } else { right }
    }

    pub(crate) fn surface_at(&self, point: Vec2) -> Surface {
        let offset = self.offset(point);
        let verge = &self.verges[Side::of(offset)];
        match offset.abs() {
            distance if distance <= verge.road => Surface::Asphalt,
            distance if distance <= verge.kerb => Surface::Kerb,
            _ => Surface::RunOff,
        }
    }

    pub(super) fn road_width(&self) -> Fixed {
        self.verges[Side::Left].road + self.verges[Side::Right].road
    }

    /// The furthest to either side that a car can be parked.
    pub(crate) fn widest_lane(&self) -> Fixed {
        let [left, right] = &self.verges.0;
        ((left.road + right.road) / 2 - PARKING_MARGIN).max(Fixed::ZERO)
    }

    /// `lane` to the left of the road's middle, which shifts if the lanes would not both fit.
    pub(super) fn parking_spot(&self, lane: Fixed) -> Vec2 {
        let [left, right] = &self.verges.0;
        let room = lane.abs() + PARKING_MARGIN;
        let middle = (left.road - right.road) / 2;
        self.point_at(middle.max(room - right.barrier).min(left.barrier - room) + lane)
    }
}
