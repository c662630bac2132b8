//! The changes that an editor makes. Each gives a new draft.
//!
//! A file places things by their distance from the start. They are placed again after each change
//! to the road, so that they stay where they were on the map.

use kurbo::Point;
use slipframe_rules::{Draft, Item, ItemKind, Knot};

use super::curve::{Curve, Location, place};
use crate::line::{metres, millimetres};

/// The fewest that make a track.
pub const MIN_KNOTS: usize = 4;
const PAD_HALF_LENGTH_M: f64 = 4.0;
/// A start line this near a point is put on it.
const SNAP_M: f64 = 6.0;

/// To a tenth of a metre, which keeps files and codes short.
pub(super) fn tidy(metres: f64) -> i64 {
    millimetres((metres * 10.0).round() / 10.0)
}

pub(super) fn knot(at: Point, width: Option<i64>) -> Knot {
    Knot { at: [at.x, at.y].map(tidy), width, line: 0 }
}

/// Where each of the draft's points is.
pub fn places(draft: &Draft) -> impl Iterator<Item = Point> {
    draft.knots.iter().map(|knot| place(knot.at))
}

/// Moves a point.
pub fn move_knot(draft: &Draft, index: usize, to: Point) -> Draft {
    with_road(draft, 1.0, |knots| knots[index] = knot(to, knots[index].width))
}

/// Adds a point on the centre line. Its index is one more than the location's.
pub fn add_knot(draft: &Draft, location: Location) -> Draft {
    let Some((at, _)) = Curve::of(draft).at(location.along, 0.0) else { return draft.clone() };
    let width = Some(tidy(location.half_width * 2.0)).filter(|width| *width != draft.width);
    with_road(draft, 1.0, |knots| knots.insert(location.knot + 1, knot(at, width)))
}

/// Removes a point.
pub fn remove_knot(draft: &Draft, index: usize) -> Draft {
    with_road(draft, 1.0, |knots| _ = knots.remove(index))
}

/// Moves the start line, with a new point if there is none near.
pub fn start_at(draft: &Draft, location: Location) -> Draft {
    let Some((spot, _)) = Curve::of(draft).at(location.along, 0.0) else { return draft.clone() };
    let around = [location.knot, (location.knot + 1) % draft.knots.len()];
    match around.into_iter().find(|at| place(draft.knots[*at].at).distance(spot) < SNAP_M) {
        Some(index) => with_road(draft, 1.0, |knots| knots.rotate_left(index)),
        None => with_road(&add_knot(draft, location), 1.0, |it| it.rotate_left(location.knot + 1)),
    }
}

/// The other way round, from the same start line.
pub fn reverse(draft: &Draft) -> Draft {
    with_road(draft, -1.0, |knots| {
        knots.split_first_mut().into_iter().for_each(|(_, rest)| rest.reverse())
    })
}

/// `way` is -1 if the road now runs the other way.
fn with_road(draft: &Draft, way: f64, change: impl FnOnce(&mut Vec<Knot>)) -> Draft {
    let mut changed = draft.clone();
    change(&mut changed.knots);
    if draft.items.is_empty() {
        return changed;
    }
    let (old, new) = (Curve::of(draft), Curve::of(&changed));
    let moved = |along: i64| {
        let (spot, heading) = old.at(metres(along), 0.0)?;
        let along_now = new.locate_heading(spot, heading * way)?.along;
        // What has not moved keeps its digits.
        Some(if (along_now - metres(along)).abs() < 0.01 { along } else { tidy(along_now) })
    };
    let carry = |item: &Item| {
        let mut numbers = item.numbers.clone();
        if matches!(item.kind, ItemKind::BoostPad | ItemKind::Obstacle) {
            let along = moved(numbers[0])?;
            (numbers[0], numbers[1]) =
                (clear_of_line(&new, item.kind, along), numbers[1] * way as i64);
            return Some(vec![Item { numbers, ..item.clone() }]);
        }
        let sides: Vec<_> = numbers[2..].iter().map(|offset| offset * way as i64).collect();
        let ends = match [moved(numbers[0])?, moved(numbers[1])?] {
            _ if metres(numbers[1] - numbers[0]) > old.length() * 0.98 => [0, tidy(new.length())],
            [from, to] if way < 0.0 => [to, from],
            ends => ends,
        };
        // Ends that have met, or passed each other, would cover the whole lap.
        let span = metres(ends[1] - ends[0]).rem_euclid(new.length());
        let has_folded =
            ends[0] > ends[1] && span > metres(numbers[1] - numbers[0]) + new.length() / 2.0;
        Some(if has_folded { Vec::new() } else { patches(&new, item.kind, ends, &sides) })
    };
    changed.items =
        draft.items.iter().flat_map(|it| carry(it).unwrap_or(vec![it.clone()])).collect();
    changed
}

/// A pad cannot lie across the start line.
fn clear_of_line(curve: &Curve, kind: ItemKind, along: i64) -> i64 {
    let margin = if kind == ItemKind::BoostPad { PAD_HALF_LENGTH_M } else { 0.0 };
    along.min(tidy(curve.length() - margin)).max(tidy(margin))
}

/// Two, if it crosses the start line.
fn patches(curve: &Curve, kind: ItemKind, [from, to]: [i64; 2], sides: &[i64]) -> Vec<Item> {
    let spans =
        if from <= to { vec![[from, to]] } else { vec![[from, tidy(curve.length())], [0, to]] };
    let spans = spans.into_iter().filter(|[from, to]| to - from >= 1000);
    spans.map(|span| Item { kind, numbers: [&span, sides].concat(), line: 0 }).collect()
}

fn with_items(draft: &Draft, added: Vec<Item>) -> Draft {
    let mut items = [draft.items.clone(), added].concat();
    items.sort_by_key(|item| item.kind);
    Draft { items, ..draft.clone() }
}

/// Covers `length` of the road from `from`, backwards if it is negative. Begun near an edge, it
/// covers only that half.
pub fn paint(draft: &Draft, kind: ItemKind, from: Location, length: f64) -> Draft {
    let curve = Curve::of(draft);
    let lap = curve.length();
    let ends = [length.min(0.0), length.max(0.0)].map(|it| tidy((from.along + it).rem_euclid(lap)));
    let ends = if length.abs() >= lap - 1.0 { [0, tidy(lap)] } else { ends };
    let half = [0, tidy((from.half_width + 2.0).copysign(from.offset))];
    let sides = if from.offset.abs() > from.half_width / 2.0 { &half[..] } else { &[] };
    with_items(draft, patches(&curve, kind, ends, sides))
}

/// Adds a boost pad, or with a radius an obstacle.
pub fn place_item(draft: &Draft, at: Location, radius_mm: Option<i64>) -> Draft {
    let kind = if radius_mm.is_some() { ItemKind::Obstacle } else { ItemKind::BoostPad };
    let along = clear_of_line(&Curve::of(draft), kind, tidy(at.along));
    let offset = tidy(at.offset.clamp(-at.half_width, at.half_width));
    let numbers = [along, offset].into_iter().chain(radius_mm).collect();
    with_items(draft, vec![Item { kind, numbers, line: 0 }])
}

/// The index of the topmost item within `reach` of `point`.
pub fn item_at(draft: &Draft, point: Point, reach: f64) -> Option<usize> {
    let curve = Curve::of(draft);
    let Location { along, offset, half_width, .. } = curve.locate(point)?;
    draft.items.iter().rposition(|item| {
        let is_at_middle = curve.middle_of(item).is_some_and(|it| it.distance(point) < reach + 2.0);
        let [from, to] = [0, 1].map(|index| metres(item.numbers[index]));
        let is_patch = matches!(item.kind, ItemKind::Dirt | ItemKind::Ice);
        is_at_middle
            || is_patch && (from..=to).contains(&along) && offset.abs() < half_width + reach
    })
}
