//! Finds the gates near a point without looking at all of them.

use std::collections::BTreeMap;

use super::Gate;
use crate::math::{Fixed, Vec2};

/// This keeps the work linear even for a file that scribbles over one spot.
const MAX_GATES_IN_CELL: usize = 400;

pub(super) struct Neighbours {
    range: Fixed,
    cells: BTreeMap<(i32, i32), Vec<(usize, Vec2)>>,
}

impl Neighbours {
    /// Fails with the index of a gate in a spot that is too crowded.
    pub fn new(gates: &[Gate], range: Fixed) -> Result<Self, usize> {
        let mut neighbours = Self { range, cells: BTreeMap::new() };
        for (index, gate) in gates.iter().enumerate() {
            let cell = neighbours.cells.entry(neighbours.cell_of(gate.centre)).or_default();
            cell.push((index, gate.centre));
            if cell.len() > MAX_GATES_IN_CELL {
                return Err(index);
            }
        }
        Ok(neighbours)
    }

    /// The indices of the gates whose centres are in range of `point`.
    pub fn around(&self, point: Vec2) -> impl Iterator<Item = usize> {
        let (x, y) = self.cell_of(point);
        (x - 1..=x + 1)
            .flat_map(move |x| self.cells.range((x, y - 1)..=(x, y + 1)))
            .flat_map(|(_, cell)| cell)
            .filter(move |(_, centre)| centre.is_within(self.range, point))
            .map(|&(index, _)| index)
    }

    fn cell_of(&self, point: Vec2) -> (i32, i32) {
        let size = self.range.to_num::<i32>() + 1;
        let [x, y] = point.to_num::<i32>();
        (x.div_euclid(size), y.div_euclid(size))
    }
}
