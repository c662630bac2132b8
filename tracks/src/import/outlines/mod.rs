//! Finds the circuit among a file's lines: pit lanes, frames, lakes, lettering, sectors and ribbons.

mod ranking;
mod ribbons;

use slipframe_message::{Message, message};
use slipframe_rules::TrackError;

use super::borders;
use super::contents::{FileLine, Kind};
use super::joining::Chain;
use crate::line::{Station, gap, length};

/// What each metre adds to a route's worth, beyond itself.
const DETOUR_BONUS: f64 = -1.5;
const WRONG_WAY_BONUS: f64 = -4.0;
const PICKED_BONUS: f64 = 1e4;

/// What to look for among a file's lines.
#[derive(Clone, Copy)]
pub(super) struct Search<'a> {
    pub lines: &'a [FileLine],
    /// The number of one that the lap must follow.
    pub picked: Option<usize>,
    /// A recording has only the line that was driven.
    pub may_be_edges: bool,
}

impl Search<'_> {
    pub fn circuit(&self, notes: &mut Vec<Message>) -> Result<Chain, TrackError> {
        let chains = self.chains();
        let count = self.lines.iter().filter(|line| line.stations.len() > 1).count();
        let ribbons = if self.may_be_edges { self.ribbons() } else { Vec::new() };
        let mut as_drawn_notes = Vec::new();
        let as_drawn = self.best(chains.clone(), &mut as_drawn_notes);
        let mut told = Vec::new();
        // The edge of a ribbon goes out and back, so its middle is all that there is, even if open.
        let is_ribbon = |number: &usize| {
            self.is_area(*number)
                && ribbons
                    .iter()
                    .any(|(it, numbers)| it.is_unmistakable && numbers.contains(number))
        };
        let has_no_other_way = as_drawn.as_ref().is_ok_and(|it| it.sources.iter().any(is_ribbon));
        let chosen = match self.along_ribbons(chains, &ribbons, &mut told) {
            Some(middle) if is_closed(&middle.stations) || has_no_other_way => middle,
            _ => {
                told = as_drawn_notes;
                as_drawn?
            }
        };
        if told.is_empty() && chosen.sources.iter().all(|number| self.is_area(*number)) {
            notes
                .push(message!("import-edge-of-shape", "The track is the edge of a filled shape."));
        }
        if told.is_empty() && count > 1 && self.picked.is_none() {
            told.push(message!(
                "import-longest-line",
                "The file has {count} lines. The track is the longest loop of road among them, and the editor shows the others.",
                count
            ));
        }
        notes.extend(told);
        Ok(Chain { stations: borders::with_drivable_widths(chosen.stations, notes), ..chosen })
    }

    fn chains(&self) -> Vec<Chain> {
        let has_more = self
            .lines
            .iter()
            .filter(|it| it.kind != Kind::Scenery)
            .map(|it| it.stations.len())
            .sum::<usize>()
            > 3;
        let chain = |(number, line): (usize, &FileLine)| {
            let mut stations = line.stations.clone();
            stations.dedup_by_key(|station| station.at);
            let own = match line.kind {
                _ if self.picked == Some(number) => PICKED_BONUS,
                Kind::Scenery if has_more => return None,
                Kind::PitLane | Kind::SideRoad => DETOUR_BONUS,
                _ => 0.0,
            };
            let backwards = own + if line.is_one_way { WRONG_WAY_BONUS } else { 0.0 };
            let bonus = [own, backwards].map(|each| each * length(&stations));
            (stations.len() > 1).then(|| Chain { stations, sources: vec![number], bonus })
        };
        let mut chains: Vec<_> = self.lines.iter().enumerate().filter_map(chain).collect();
        // Or a town's streets would use up the search before it came to the circuit.
        chains.sort_by_key(Chain::is_detour);
        chains
    }

    fn is_area(&self, number: usize) -> bool {
        matches!(self.lines[number].kind, Kind::Area { .. })
    }

    fn has_road(&self, chain: &Chain) -> bool {
        chain.sources.iter().any(|number| self.lines[*number].kind == Kind::Road)
    }
}

fn is_closed(line: &[Station]) -> bool {
    gap(line) < length(line) / 20.0
}
