//! Tries a file's filled shapes as ribbons.

use slipframe_message::{Message, message};

use super::ranking::is_border_of;
use super::{Search, is_closed};
use crate::import::contents::Kind;
use crate::import::joining::Chain;
use crate::import::ribbon::{self, Ribbon};
use crate::line::length;

/// Only the longest shapes are tried.
const MAX_RIBBONS: usize = 16;

impl Search<'_> {
    /// The longest, each with the numbers of its outlines.
    pub(super) fn ribbons(&self) -> Vec<(Ribbon, Vec<usize>)> {
        let numbers: Vec<_> = (0..self.lines.len())
            .filter(|at| {
                self.lines[*at].kind != Kind::Scenery && self.lines[*at].stations.len() > 3
            })
            .filter(|at| is_closed(&self.lines[*at].stations))
            .collect();
        let is_one_shape = |one: &usize, next: &usize| {
            self.is_area(*one) && self.lines[*one].kind == self.lines[*next].kind
        };
        let outlines =
            |shape: &[usize]| Vec::from_iter(shape.iter().map(|at| &self.lines[*at].stations[..]));
        let perimeter = |shape: &[usize]| outlines(shape).into_iter().map(length).sum::<f64>();
        let mut shapes: Vec<_> =
            numbers.chunk_by(is_one_shape).map(|it| (perimeter(it), it)).collect();
        shapes.sort_by(|one, other| other.0.total_cmp(&one.0));
        let ribbon = |(_, shape): (f64, &[usize])| {
            let mut outlines = outlines(shape);
            let is_even_odd =
                matches!(self.lines[shape[0]].kind, Kind::Area { is_even_odd: true, .. });
            let ribbon = Ribbon::of(&outlines, is_even_odd)?;
            // A whole ring is read as two borders, which gives its width at every point.
            outlines.sort_by(|one, other| length(other).total_cmp(&length(one)));
            let is_ring = matches!(outlines[..], [outer, inner, ..] if is_border_of(outer, inner));
            (!is_ring).then(|| (ribbon, shape.to_vec()))
        };
        shapes.into_iter().take(MAX_RIBBONS).filter_map(ribbon).collect()
    }

    /// The best line once each ribbon has been replaced by its middle, if it runs along one.
    pub(super) fn along_ribbons(
        &self,
        mut chains: Vec<Chain>,
        ribbons: &[(Ribbon, Vec<usize>)],
        notes: &mut Vec<Message>,
    ) -> Option<Chain> {
        ribbons.first()?;
        let mut is_outline = vec![false; self.lines.len()];
        ribbons.iter().flat_map(|it| &it.1).for_each(|number| is_outline[*number] = true);
        chains.retain(|chain| !is_outline[chain.sources[0]]);
        let mut kept = Vec::<&Ribbon>::new();
        for (ribbon, numbers) in ribbons {
            let is_picked = self.picked.is_some_and(|picked| numbers.contains(&picked));
            if is_picked || !kept.iter().any(|earlier| earlier.covers(ribbon)) {
                let source = self.picked.filter(|_| is_picked).unwrap_or(numbers[0]);
                let chain = |piece: &Vec<_>| Chain {
                    stations: piece.clone(),
                    sources: vec![source],
                    bonus: [0.0; 2],
                };
                chains.extend(ribbon.pieces.iter().map(chain));
                kept.push(ribbon);
            }
        }
        let bridges = ribbon::bridges(&kept).into_iter();
        chains.extend(bridges.map(|stations| Chain { stations, ..Chain::default() }));
        let best = self.best(chains, &mut Vec::new()).ok()?;
        notes.push(message!(
            "import-ribbon",
            "The road is drawn as a filled ribbon, and the track runs along its middle."
        ));
        best.sources.iter().any(|number| is_outline[*number]).then_some(best)
    }
}
