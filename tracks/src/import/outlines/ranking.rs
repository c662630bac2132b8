//! Which of a file's joined lines is most likely the circuit.

use slipframe_message::{Message, message};
use slipframe_rules::TrackError;

use super::{Search, is_closed};
use crate::import::joining::{self, Chain};
use crate::import::{area, borders};
use crate::line::{self, Station, bounds, full_turns, gap, length};

/// A line of this share of the best one's length could be the circuit too.
const RIVAL_SHARE: f64 = 0.6;
/// A road is preferred to a filled shape if it has this share of its length, or the second if it is
/// drawn boldly and winds...
const ROAD_SHARE: f64 = 0.4;
const BOLD_ROAD_SHARE: f64 = 0.08;
/// ...and is no badge: a circle is 6.28 times as long as it is broad on average.
const CIRCLE_BREADTHS: f64 = 6.5;
/// Only the longest are looked at closely.
const MAX_RIVALS: usize = 8;
const SAMPLES: f64 = 40.0;
/// In full turns. An oval or a frame has one.
const WINDING_TURNS: f64 = 1.3;

/// A chain, and how likely it is to be the circuit.
type Ranked = (f64, Chain);

impl Search<'_> {
    pub(super) fn best(
        &self,
        chains: Vec<Chain>,
        notes: &mut Vec<Message>,
    ) -> Result<Chain, TrackError> {
        let mut ranked: Vec<Ranked> =
            joining::join(chains).into_iter().map(|it| (merit(&it.stations), it)).collect();
        ranked.sort_by(|one, other| other.0.total_cmp(&one.0));
        if let Some(picked) = self.picked {
            let found = ranked.iter().position(|(_, chain)| chain.sources.contains(&picked));
            let found = found.ok_or_else(|| {
                TrackError::new(message!("import-no-lap-along-line", "no lap runs along that line"))
            })?;
            ranked[..=found].rotate_right(1);
        } else {
            let looked_at = 0..MAX_RIVALS.min(ranked.len());
            ranked.drain(..looked_at.take_while(|at| is_background(&ranked[*at..])).count());
            ranked = self.without_scenery(ranked);
        }
        let Some(((best_merit, best), others)) = ranked.split_first() else {
            return Err(TrackError::new(message!(
                "import-no-line",
                "too few points: the file has no line or outline"
            )));
        };
        let rivals: Vec<_> =
            others.iter().take_while(|it| it.0 > best_merit * RIVAL_SHARE).collect();
        let site = bounds(&best.stations);
        let elsewhere = rivals.iter().filter(|it| !bounds(&it.1.stations).overlaps(site)).count();
        if elsewhere > 0 && self.picked.is_none() {
            let count = elsewhere + 1;
            let cause = message!(
                "import-several-circuits",
                "the file holds {count} or more circuits; pick one in the editor",
                count
            );
            return Err(TrackError::new(cause));
        }
        let mut rivals = rivals.into_iter().take(MAX_RIVALS).map(|(_, chain)| chain);
        let Some(border) = rivals.find(|it| {
            self.may_be_edges
                && it.is_detour() == best.is_detour()
                && is_beside(&best.stations, &it.stations)
        }) else {
            return Ok(best.clone());
        };
        notes.push(message!(
            "import-two-borders",
            "Two lines run side by side, and are taken for the road's borders."
        ));
        let stations = borders::middle(&best.stations, &border.stations)?;
        Ok(Chain { stations, sources: [&best.sources[..], &border.sources].concat(), ..*best })
    }

    /// A filled shape is the circuit only if no road could be. It may as well be a lake or a lawn.
    fn without_scenery(&self, ranked: Vec<Ranked>) -> Vec<Ranked> {
        let longest = &ranked[..ranked.len().min(2 * MAX_RIVALS)];
        let is_road = |(own, chain): &Ranked| {
            let is_partner = |(other, partner): &Ranked| {
                own.min(*other) > own.max(*other) * RIVAL_SHARE
                    && is_beside(&chain.stations, &partner.stations)
            };
            let is_middle_of_ribbon = chain.stations[0].widths.is_some();
            self.has_road(chain)
                || is_middle_of_ribbon
                || !chain.is_detour() && longest.iter().any(is_partner)
        };
        let could_be_circuit = |(merit, chain): &Ranked| {
            let line = &chain.stations;
            let is_bold =
                line[0].widths.is_some() || chain.sources.iter().any(|it| self.lines[*it].is_bold);
            let is_unmistakable = is_bold && full_turns(line) > 1.5 * WINDING_TURNS;
            *merit > longest[0].0 * if is_unmistakable { BOLD_ROAD_SHARE } else { ROAD_SHARE }
                && is_closed(line)
                && length(line) > area::mean_breadth(line) * CIRCLE_BREADTHS
        };
        let are_roads: Vec<_> = longest.iter().map(is_road).collect();
        if !longest.iter().zip(&are_roads).any(|(it, is_road)| *is_road && could_be_circuit(it)) {
            return ranked;
        }
        let is_kept = |(at, (_, chain)): &(usize, Ranked)| {
            are_roads.get(*at).copied().unwrap_or(self.has_road(chain))
        };
        ranked.into_iter().enumerate().filter(is_kept).map(|(_, it)| it).collect()
    }
}

pub(super) fn is_border_of(outer: &[Station], inner: &[Station]) -> bool {
    length(inner) > length(outer) * RIVAL_SHARE && is_beside(outer, inner)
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
fn is_background(ranked: &[Ranked]) -> bool {
    let (merit, Chain { stations: outer, .. }) = &ranked[0];
    let inside = bounds(outer).inset(-bounds(outer).width() / 100.0);
    let is_circuit = |(own, Chain { stations: line, .. }): &Ranked| {
        *own > merit * 0.35
            && inside.contains_rect(bounds(line))
            && full_turns(line) > WINDING_TURNS
    };
    full_turns(outer) < 1.02 && ranked.iter().skip(1).take(MAX_RIVALS).any(is_circuit)
}

/// Whether it keeps a small and fairly even distance.
fn is_beside(line: &[Station], other: &[Station]) -> bool {
    let apart = |it: &Station| line::nearest(line, it.at).1.distance(it.at);
    let distances: Vec<_> = line::even(other, length(other) / SAMPLES).iter().map(apart).collect();
    let widest = distances.iter().copied().fold(0.0, f64::max);
    let is_even = distances.iter().filter(|it| **it < widest / 4.0).count() <= 1;
    is_even && (1e-4..0.04).contains(&(widest / length(line)))
}
