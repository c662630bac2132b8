//! The middle of a road that is drawn as a filled ribbon, which may be cut, fork or cross itself.
//!
//! The middle is where the nearest edge is on two sides at once. Among points sampled along the edges,
//! those spots are the centres of the Delaunay triangles' circles.

use std::ops::Range;

use delaunator::{EMPTY, next_halfedge};
use kurbo::{Point, Triangle, Vec2};

use super::area::{self, Area};
use crate::line::{self, Station};

const SAMPLES: usize = 6000;
/// A ribbon's outline is at least so many times its width. That allows a short sector.
const MIN_OUTLINE_WIDTHS: f64 = 16.0;
/// Of its middle, this share has about the usual width.
const MIN_EVEN_SHARE: f64 = 0.7;
const USUAL_WIDTH_SHARES: Range<f64> = 0.6..1.5;
/// No circuit is so thin, keeps so exactly to one width for half its length, and bends as well.
const THIN_OUTLINE_WIDTHS: f64 = 40.0;
const EXACT_WIDTH_SHARES: Range<f64> = 0.93..1.07;
const STRAIGHT_STRIP_TURNS: f64 = 1.2;
/// Two points that are nearer along the outline, in widths, are on one side or round one end.
const ONE_SIDE_WIDTHS: f64 = 3.0;
/// Where ribbons meet, the middle is pulled aside for about so many widths.
const JUNCTION_WIDTHS: f64 = 1.5;
/// A cut or a junction is bridged if it is no longer than this many widths, or this share of the
/// whole, and if the road turns no more than this at either end.
const MAX_CUT_WIDTHS: f64 = 12.0;
const MAX_CUT_SHARE: f64 = 0.12;
const MAX_CUT_TURN: f64 = 1.05;
const MAX_PIECES: usize = 100;

pub(super) struct Ribbon {
    /// Its middle, between its ends and junctions, in the order and the direction of its outline.
    pub pieces: Vec<Vec<Station>>,
    width: f64,
    /// It cannot be the filled inside of a narrow circuit.
    pub is_unmistakable: bool,
    area: Area,
}

/// A spot in the middle.
struct Spot {
    at: Point,
    half_width: f64,
    /// The first of the sampled points that are nearest.
    sample: usize,
    neighbours: Vec<usize>,
}

impl Ribbon {
    /// `None` unless the shape is long, thin and of a fairly even width.
    pub fn of(outlines: &[&[Station]], is_even_odd: bool) -> Option<Self> {
        let outlines = area::sampled(outlines, SAMPLES);
        let perimeter: f64 = outlines.iter().map(|it| line::length(it)).sum();
        let area = Area::within(&outlines, is_even_odd);
        let mean_width = 2.0 * area.square_metres() / perimeter;
        let step = perimeter / SAMPLES as f64;
        if !(step..perimeter / MIN_OUTLINE_WIDTHS).contains(&mean_width) {
            return None;
        }
        let spots = middle(&outlines, &area, (ONE_SIDE_WIDTHS * mean_width / step) as usize);
        let linked = spots.iter().filter(|spot| !spot.neighbours.is_empty());
        let mut widths: Vec<_> = linked.map(|spot| 2.0 * spot.half_width).collect();
        widths.sort_by(f64::total_cmp);
        let width = *widths.get(widths.len() / 2)?;
        let share_within = |shares: Range<f64>| {
            widths.iter().filter(|it| shares.contains(&(*it / width))).count() as f64
                / widths.len() as f64
        };
        let is_unmistakable = perimeter > THIN_OUTLINE_WIDTHS * width
            && share_within(EXACT_WIDTH_SHARES) > 0.5
            && outlines.iter().any(|outline| line::full_turns(outline) > STRAIGHT_STRIP_TURNS);
        let pieces = pieces(&spots, width, outlines[0][0].line);
        (share_within(USUAL_WIDTH_SHARES) >= MIN_EVEN_SHARE && !pieces.is_empty()).then_some(Self {
            pieces,
            width,
            is_unmistakable,
            area,
        })
    }

    /// Whether the other is only a second coat of paint on this one.
    pub fn covers(&self, other: &Self) -> bool {
        let points = other.pieces.iter().flatten();
        points.clone().filter(|it| self.area.contains(it.at)).count() * 5 >= points.count() * 4
    }
}

/// A spot for each triangle. Those inside are linked across each side that spans the ribbon.
fn middle(outlines: &[Vec<Station>], area: &Area, one_side_steps: usize) -> Vec<Spot> {
    let (mut points, mut owners) = (Vec::new(), Vec::new());
    for (number, outline) in outlines.iter().enumerate() {
        points.extend(outline[1..].iter().map(|it| delaunator::Point { x: it.at.x, y: it.at.y }));
        owners.resize(points.len(), number);
    }
    let mesh = delaunator::triangulate(&points);
    let spot = |corners: &[usize]| {
        let [a, b, c] = [0, 1, 2].map(|at| (points[corners[at]].x, points[corners[at]].y));
        let at = Triangle::new(a, b, c).circumscribed_circle().center;
        let sample = *corners.iter().min().expect("there are three");
        Spot { at, half_width: at.distance(a.into()), sample, neighbours: Vec::new() }
    };
    let mut spots: Vec<_> = mesh.triangles.chunks(3).map(spot).collect();
    let is_inside: Vec<_> =
        spots.iter().map(|it| it.at.is_finite() && area.contains(it.at)).collect();
    for (side, &opposite) in mesh.halfedges.iter().enumerate().filter(|it| *it.1 != EMPTY) {
        let [from, to] = [side, next_halfedge(side)].map(|it| mesh.triangles[it]);
        let (steps, round) = (from.abs_diff(to), outlines[owners[from]].len() - 1);
        let spans = owners[from] != owners[to] || steps.min(round - steps) > one_side_steps;
        if spans && is_inside[side / 3] && is_inside[opposite / 3] {
            spots[side / 3].neighbours.push(opposite / 3);
        }
    }
    spots
}

fn pieces(spots: &[Spot], width: f64, line: u32) -> Vec<Vec<Station>> {
    let is_plain = |at: usize| spots[at].neighbours.len() == 2;
    let mut starts: Vec<_> = (0..spots.len()).collect();
    // Ends and junctions first. What is left after them is rings.
    starts.sort_by_key(|at| (is_plain(*at), spots[*at].sample));
    let (mut is_walked, mut pieces) = (vec![false; spots.len()], Vec::new());
    for start in starts {
        for &second in &spots[start].neighbours {
            let mut path = vec![start, second];
            while let [.., before, last] = path[..]
                && is_plain(last)
                && last != start
                && !std::mem::replace(&mut is_walked[last], true)
            {
                path.extend(spots[last].neighbours.iter().find(|next| **next != before));
            }
            if path.len() > 2 {
                pieces.extend(piece(spots, path, width, line));
            }
        }
    }
    pieces.sort_by_key(|(sample, _)| *sample);
    pieces.into_iter().map(|(_, piece)| piece).collect()
}

/// With its first sample. `None` if it is all within a junction.
fn piece(
    spots: &[Spot],
    mut path: Vec<usize>,
    width: f64,
    line: u32,
) -> Option<(usize, Vec<Station>)> {
    let onward = |pair: &[usize]| spots[pair[1]].sample.cmp(&spots[pair[0]].sample) as i32;
    if path.windows(2).map(onward).sum::<i32>() < 0 {
        path.reverse();
    }
    let widths = Some([width / 2.0; 2]);
    let stations: Vec<_> =
        path.iter().map(|at| Station { at: spots[*at].at, widths, line }).collect();
    let even = line::even(&stations, width / 2.0);
    let [start, end] = [path[0], path[path.len() - 1]].map(|at| {
        if spots[at].neighbours.len() > 2 { (2.0 * JUNCTION_WIDTHS) as usize } else { 0 }
    });
    let kept = even.get(start..even.len().checked_sub(end)?).filter(|kept| kept.len() > 2)?;
    Some((spots[path[path.len() / 2]].sample, kept.to_vec()))
}

/// A straight line across each cut and junction, wherever two ends face each other.
pub(super) fn bridges(ribbons: &[&Ribbon]) -> Vec<Vec<Station>> {
    let pieces = ribbons.iter().flat_map(|it| it.pieces.iter().map(|piece| (piece, it.width)));
    let whole: f64 = pieces.clone().map(|(piece, _)| line::length(piece)).sum();
    let mut ends = Vec::<(Station, Vec2, f64)>::new();
    for (piece, width) in pieces.filter(|it| line::gap(it.0) > 0.0).take(MAX_PIECES) {
        let (last, reach) = (piece.len() - 1, (MAX_CUT_WIDTHS * width).min(MAX_CUT_SHARE * whole));
        let outwards =
            |(end, inner): (usize, usize)| (piece[end], piece[end].at - piece[inner].at, reach);
        ends.extend([(last, last - 2), (0, 2)].map(outwards));
    }
    let mut bridges = Vec::new();
    for (index, (from, outwards, reach)) in ends.iter().enumerate() {
        for (to, its_outwards, _) in &ends[index + 1..] {
            let across = to.at - from.at;
            let turns = [line::turn(*outwards, across), line::turn(across, -*its_outwards)];
            if across.hypot() < *reach && turns.iter().all(|turn| turn.abs() < MAX_CUT_TURN) {
                bridges.push(vec![*from, *to]);
            }
        }
    }
    bridges
}
