//! Joins lines that meet end to end, by the best way round where they fork.

use std::collections::HashMap;

use kurbo::{Point, Vec2};

use crate::line::{self, Station, bounds, gap, length};

/// Ends meet if they are within this share of the largest line's size: first the pieces of one
/// drawing, and then sectors with gaps between them.
const REACH_SHARES: [f64; 2] = [0.001, 0.03];
/// A sharper turn at a fork would be a U-turn.
const MAX_TURN: f64 = 2.1;
/// Forks multiply the ways, so the search stops with the best that it has.
const MAX_SEARCH_STEPS: usize = 2_000_000;

/// One line, or several that have been joined.
#[derive(Clone, Default)]
pub(super) struct Chain {
    pub stations: Vec<Station>,
    /// The numbers of the file's lines that it is made of.
    pub sources: Vec<usize>,
    /// A route is worth its length, and these metres more for taking this forwards or backwards.
    pub bonus: [f64; 2],
}

impl Chain {
    /// Whether much of it is a pit lane or a side road.
    pub fn is_detour(&self) -> bool {
        self.bonus[0].max(self.bonus[1]) < -length(&self.stations)
    }
}

/// A chain, taken in one direction.
#[derive(Clone, Copy)]
struct Leg {
    chain: usize,
    is_backwards: bool,
    from: usize,
    to: usize,
    /// Its heading as it leaves, and as it arrives.
    headings: [Vec2; 2],
    halfway: Point,
    length: f64,
    worth: f64,
}

/// The best that has been found.
struct Route {
    legs: Vec<Leg>,
    worth: f64,
}

#[derive(Clone, Copy, PartialEq)]
enum Goal {
    Loop,
    LoopWithAnyTurns,
    OpenRoute,
}

struct Network {
    /// For each joint, the legs that leave it.
    joints: Vec<Vec<Leg>>,
    reach: f64,
    is_on_route: Vec<bool>,
    steps_left: usize,
}

/// Gives one chain for each set that is joined. A loop starts with its first line in the file, and
/// runs as that does unless the other way is worth more.
pub(super) fn join(chains: Vec<Chain>) -> Vec<Chain> {
    REACH_SHARES.into_iter().fold(chains, |chains, share| {
        let sizes = chains.iter().map(|it| bounds(&it.stations).size().to_vec2().hypot());
        let reach = sizes.fold(0.0, f64::max) * share;
        join_within(chains, reach)
    })
}

fn join_within(chains: Vec<Chain>, reach: f64) -> Vec<Chain> {
    let (open, mut joined): (Vec<_>, Vec<_>) =
        chains.into_iter().partition(|it| gap(&it.stations) > 2.0 * reach);
    let mut network = Network::of(&open, reach);
    for joints in network.parts() {
        let mut whole = Chain::default();
        for leg in network.best(&joints).legs {
            let Chain { mut stations, sources, mut bonus } = open[leg.chain].clone();
            if leg.is_backwards {
                stations.reverse();
                bonus.reverse();
            }
            whole.stations.extend(&stations[usize::from(!whole.stations.is_empty())..]);
            whole.sources.extend(sources);
            whole.bonus = [0, 1].map(|way| whole.bonus[way] + bonus[way]);
        }
        joined.push(whole);
    }
    joined
}

impl Route {
    const NONE: Self = Self { legs: Vec::new(), worth: f64::NEG_INFINITY };

    fn length(&self) -> f64 {
        self.legs.iter().map(|leg| leg.length).sum()
    }
}

impl Network {
    fn of(chains: &[Chain], reach: f64) -> Self {
        let mut cells = HashMap::<[i64; 2], Vec<(Point, usize)>>::new();
        let mut joints = Vec::<Vec<Leg>>::new();
        for (index, Chain { stations: line, bonus, .. }) in chains.iter().enumerate() {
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
            let length = length(line);
            let leg = Leg {
                chain: index,
                is_backwards: false,
                from,
                to,
                headings: [first, last],
                halfway: line::halfway(line).0,
                length,
                worth: length + bonus[0],
            };
            let (headings, worth) = ([-last, -first], length + bonus[1]);
            joints[from].push(leg);
            joints[to].push(Leg { is_backwards: true, from: to, to: from, headings, worth, ..leg });
        }
        Self { is_on_route: vec![false; joints.len()], joints, reach, steps_left: MAX_SEARCH_STEPS }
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

    /// The best loop, unless a way between two loose ends is worth twice as much.
    fn best(&mut self, part: &[usize]) -> Route {
        let mut legs: Vec<_> = part.iter().flat_map(|joint| self.joints[*joint].clone()).collect();
        legs.sort_by_key(|leg| (leg.is_backwards, leg.chain));
        let (forwards, backwards) = legs.split_at(legs.len() / 2);
        let has_one_way =
            forwards.iter().zip(backwards).any(|(one, other)| one.worth != other.worth);
        let firsts = if has_one_way { &legs } else { forwards };
        let mut closed = self.best_from(firsts, Goal::Loop);
        let is_loose = |leg: &&Leg| self.joints[leg.from].len() == 1;
        let loose: Vec<_> = legs.iter().filter(is_loose).copied().collect();
        let mut open = self.best_from(&loose, Goal::OpenRoute);
        if closed.legs.is_empty() {
            closed = self.best_from(firsts, Goal::LoopWithAnyTurns);
        }
        // A line that is drawn twice has no loose end.
        if closed.legs.is_empty() && open.legs.is_empty() {
            open = self.best_from(&legs, Goal::OpenRoute);
        }
        let is_better = open.worth > 2.0 * closed.worth.max(closed.length());
        if closed.legs.is_empty() || is_better { open } else { closed }
    }

    fn best_from(&mut self, firsts: &[Leg], goal: Goal) -> Route {
        let mut best = Route::NONE;
        firsts.iter().for_each(|first| self.search(*first, goal, &mut best));
        best
    }

    fn may_follow(&self, leg: &Leg, next: &Leg, goal: Goal) -> bool {
        let is_same_road = next.to == leg.from
            && next.halfway.distance(leg.halfway) < self.reach.max(leg.length / 200.0);
        let has_no_choice = self.joints[leg.to].len() == 2 || goal == Goal::LoopWithAnyTurns;
        next.chain != leg.chain
            && !is_same_road
            && (has_no_choice || line::turn(leg.headings[1], next.headings[0]).abs() < MAX_TURN)
    }

    /// Tries every way on from `first` that passes no joint twice. A loop is looked for only from
    /// its earliest line.
    fn search(&mut self, first: Leg, goal: Goal, best: &mut Route) {
        let (start, must_close) = (first.from, goal != Goal::OpenRoute);
        let (mut route, mut so_far) = (vec![(first, 0)], first.worth);
        (self.is_on_route[start], self.is_on_route[first.to]) = (true, true);
        while let Some((leg, tried)) = route.last_mut() {
            let (leg, next) = (*leg, self.joints[leg.to].get(*tried).copied());
            *tried += 1;
            self.steps_left = self.steps_left.saturating_sub(1);
            let is_onward = next.is_some_and(|next| {
                (!must_close || next.chain > first.chain) && self.may_follow(&leg, &next, goal)
            });
            let mut keep = |route: &[(Leg, usize)], last: Option<Leg>, worth: f64| {
                if worth > best.worth + 1e-6 {
                    *best =
                        Route { legs: route.iter().map(|it| it.0).chain(last).collect(), worth };
                    self.steps_left = self.steps_left.saturating_sub(route.len());
                }
            };
            let Some(next) = next else {
                if !must_close {
                    keep(&route, None, so_far);
                }
                (self.is_on_route[leg.to], so_far) = (false, so_far - leg.worth);
                route.pop();
                continue;
            };
            if is_onward && must_close && next.to == start {
                keep(&route, Some(next), so_far + next.worth);
            } else if is_onward && !self.is_on_route[next.to] && self.steps_left > 0 {
                (self.is_on_route[next.to], so_far) = (true, so_far + next.worth);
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
