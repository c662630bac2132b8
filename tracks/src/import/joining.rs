//! Joins lines that meet end to end, by the longest way round where they fork.

use std::collections::HashMap;

use kurbo::{Point, Vec2};

use crate::line::{self, Station, bounds, gap, length};

/// Ends meet if they are within this share of the largest line's size: first the pieces of one
/// drawing, and then sectors with gaps between them.
const REACH_SHARES: [f64; 2] = [0.001, 0.03];
/// A sharper turn at a joint would be a U-turn.
const MAX_TURN: f64 = 2.1;
/// Forks multiply the ways, so the search stops with the best that it has.
const MAX_SEARCH_STEPS: usize = 2_000_000;

type Line = Vec<Station>;

/// A line, taken in one direction.
#[derive(Clone, Copy)]
struct Leg {
    line: usize,
    is_backwards: bool,
    to: usize,
    /// Its heading as it leaves, and as it arrives.
    headings: [Vec2; 2],
    length: f64,
}

/// The longest that has been found.
#[derive(Default)]
struct Route {
    legs: Vec<Leg>,
    length: f64,
}

struct Network {
    /// For each joint, the legs that leave it.
    joints: Vec<Vec<Leg>>,
    is_on_route: Vec<bool>,
    steps_left: usize,
}

/// Gives one line for each set that is joined. A loop starts with, and runs as, its first in the file.
pub(super) fn join(lines: Vec<Line>) -> Vec<Line> {
    REACH_SHARES.into_iter().fold(lines, |lines, share| {
        let size = lines.iter().map(|it| bounds(it).size().to_vec2().hypot()).fold(0.0, f64::max);
        join_within(lines, size * share)
    })
}

fn join_within(lines: Vec<Line>, reach: f64) -> Vec<Line> {
    let (open, mut joined): (Vec<_>, Vec<_>) =
        lines.into_iter().partition(|it| gap(it) > 2.0 * reach);
    let mut network = Network::of(&open, reach);
    for joints in network.parts() {
        let route = network.longest(&joints);
        let mut chain = Line::new();
        for leg in route.legs {
            let mut line = open[leg.line].clone();
            if leg.is_backwards {
                line.reverse();
            }
            chain.extend(&line[usize::from(!chain.is_empty())..]);
        }
        joined.extend((!chain.is_empty()).then_some(chain));
    }
    joined
}

impl Network {
    fn of(lines: &[Line], reach: f64) -> Self {
        let mut cells = HashMap::<[i64; 2], Vec<(Point, usize)>>::new();
        let mut joints = Vec::<Vec<Leg>>::new();
        for (index, line) in lines.iter().enumerate() {
            let last = line.len() - 1;
            let [from, to] = [line[0].at, line[last].at].map(|end| {
                let [x, y] =
                    [end.x, end.y].map(|part| (part / reach).clamp(-1e15, 1e15).floor() as i64);
                let around = (0..9).filter_map(|at| cells.get(&[x + at % 3 - 1, y + at / 3 - 1]));
                let known =
                    around.flatten().find(|(at, _)| at.distance(end) <= reach).map(|it| it.1);
                known.unwrap_or_else(|| {
                    cells.entry([x, y]).or_default().push((end, joints.len()));
                    joints.push(Vec::new());
                    joints.len() - 1
                })
            });
            let [first, last] = [line[1].at - line[0].at, line[last].at - line[last - 1].at];
            let leg = Leg {
                line: index,
                is_backwards: false,
                to,
                headings: [first, last],
                length: length(line),
            };
            joints[from].push(leg);
            joints[to].push(Leg { is_backwards: true, to: from, headings: [-last, -first], ..leg });
        }
        Self { is_on_route: vec![false; joints.len()], joints, steps_left: MAX_SEARCH_STEPS }
    }

    /// The joints of each set of lines that can be reached from each other.
    fn parts(&self) -> Vec<Vec<usize>> {
        let (mut is_seen, mut parts) = (vec![false; self.joints.len()], Vec::new());
        for first in 0..self.joints.len() {
            let (mut part, mut unvisited) = (Vec::new(), vec![first]);
            while let Some(joint) = unvisited.pop() {
                if !std::mem::replace(&mut is_seen[joint], true) {
                    part.push(joint);
                    unvisited.extend(self.joints[joint].iter().map(|leg| leg.to));
                }
            }
            parts.extend((!part.is_empty()).then_some(part));
        }
        parts
    }

    /// The longest loop, unless a way between two loose ends is twice as long.
    fn longest(&mut self, part: &[usize]) -> Route {
        let leaving =
            |joint: &usize| self.joints[*joint].clone().into_iter().zip(std::iter::repeat(*joint));
        let mut starts: Vec<_> = part.iter().flat_map(leaving).collect();
        starts.sort_by_key(|(leg, _)| (leg.is_backwards, leg.line));
        let (mut closed, mut open) = (Route::default(), Route::default());
        for &(leg, from) in starts.iter().filter(|(leg, _)| !leg.is_backwards) {
            self.search(from, leg, true, &mut closed);
        }
        for (leg, from) in starts {
            if self.joints[from].len() == 1 {
                self.search(from, leg, false, &mut open);
            }
        }
        if open.length > 2.0 * closed.length { open } else { closed }
    }

    /// Tries every way on from `first` that passes no joint twice. A loop is looked for only from
    /// its earliest line.
    fn search(&mut self, start: usize, first: Leg, must_close: bool, best: &mut Route) {
        let (mut route, mut so_far) = (vec![(first, 0)], first.length);
        (self.is_on_route[start], self.is_on_route[first.to]) = (true, true);
        while let Some((leg, tried)) = route.last_mut() {
            let (leg, next) = (*leg, self.joints[leg.to].get(*tried).copied());
            *tried += 1;
            self.steps_left = self.steps_left.saturating_sub(1);
            let mut keep = |route: &[(Leg, usize)], last: Option<Leg>, length: f64| {
                if length > best.length + 1e-6 {
                    *best =
                        Route { legs: route.iter().map(|it| it.0).chain(last).collect(), length };
                    self.steps_left = self.steps_left.saturating_sub(route.len());
                }
            };
            let Some(next) = next else {
                if !must_close {
                    keep(&route, None, so_far);
                }
                (self.is_on_route[leg.to], so_far) = (false, so_far - leg.length);
                route.pop();
                continue;
            };
            let is_onward = next.line != leg.line
                && (!must_close || next.line > first.line)
                && line::turn(leg.headings[1], next.headings[0]).abs() < MAX_TURN;
            if is_onward && must_close && next.to == start {
                keep(&route, Some(next), so_far + next.length);
            } else if is_onward && !self.is_on_route[next.to] && self.steps_left > 0 {
                (self.is_on_route[next.to], so_far) = (true, so_far + next.length);
                route.push((next, 0));
            }
            if self.steps_left == 0
                && let Some((_, tried)) = route.last_mut()
            {
                *tried = usize::MAX - 1;
            }
        }
        self.is_on_route[start] = false;
    }
}
