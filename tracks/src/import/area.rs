//! The ground that some outlines enclose.

use kurbo::{Point, Rect};

use crate::line::{self, Station};

/// The area is summed over so many strips, and a point is tested against the edges in its own.
const STRIPS: usize = 256;

pub(super) struct Area {
    bounds: Rect,
    strips: Vec<Vec<[Point; 2]>>,
    is_even_odd: bool,
}

/// The outlines, closed, with about `count` points in all at even steps.
pub(super) fn sampled(outlines: &[&[Station]], count: usize) -> Vec<Vec<Station>> {
    let closed: Vec<_> = outlines.iter().map(|outline| line::closed(outline)).collect();
    let step = closed.iter().map(|it| line::length(it)).sum::<f64>() / count as f64;
    closed.iter().map(|it| line::even(it, step)).filter(|it| it.len() > 3).collect()
}

impl Area {
    /// Of outlines that have been [`sampled`].
    pub fn within(outlines: &[Vec<Station>], is_even_odd: bool) -> Self {
        let bounds = outlines.iter().map(|it| line::bounds(it)).reduce(|all, one| all.union(one));
        let strips = vec![Vec::new(); STRIPS];
        let mut area = Self { bounds: bounds.unwrap_or_default(), strips, is_even_odd };
        for edge in outlines.iter().flat_map(|it| it.windows(2)).map(|it| [it[0].at, it[1].at]) {
            let [one, other] = edge.map(|end| area.strip_at(end.y));
            area.strips[one.min(other)..=one.max(other)].iter_mut().for_each(|it| it.push(edge));
        }
        area
    }

    fn strip_at(&self, y: f64) -> usize {
        (((y - self.bounds.y0) / self.bounds.height() * STRIPS as f64) as usize).min(STRIPS - 1)
    }

    /// Where the edges cross a level line, and whether each does so upwards (1) or downwards (-1).
    fn crossings(&self, y: f64) -> impl Iterator<Item = (f64, i32)> {
        let edges = self.strips[self.strip_at(y)].iter();
        edges.filter(move |[from, to]| (from.y <= y) != (to.y <= y)).map(move |[from, to]| {
            (from.lerp(*to, (y - from.y) / (to.y - from.y)).x, if to.y > from.y { 1 } else { -1 })
        })
    }

    fn is_filled(&self, winding: i32) -> bool {
        if self.is_even_odd { winding % 2 != 0 } else { winding != 0 }
    }

    pub fn contains(&self, point: Point) -> bool {
        self.is_filled(self.crossings(point.y).filter(|it| it.0 < point.x).map(|it| it.1).sum())
    }

    /// Unlike the shoelace formula, it adds up the two loops of a figure of eight.
    pub fn square_metres(&self) -> f64 {
        let (height, mut filled) = (self.bounds.height() / STRIPS as f64, 0.0);
        for strip in 0..STRIPS {
            let middle = self.bounds.y0 + (strip as f64 + 0.5) * height;
            let (mut crossings, mut winding) = (Vec::from_iter(self.crossings(middle)), 0);
            crossings.sort_by(|one, other| one.0.total_cmp(&other.0));
            for pair in crossings.windows(2) {
                winding += pair[0].1;
                filled += if self.is_filled(winding) { pair[1].0 - pair[0].0 } else { 0.0 };
            }
        }
        filled * height
    }
}

/// How far apart a loop's two sides would be if it were long and thin.
pub(super) fn mean_breadth(ring: &[Station]) -> f64 {
    let area = Area::within(&sampled(&[ring], 4000), false);
    2.0 * area.square_metres() / line::length(&line::closed(ring))
}
