//! What went wrong in an online match, from the network records and desync reports beside its replay.

mod blame;
mod blamed_link;
mod chart;
mod desyncs;
mod files;
mod incident;
mod link_trouble;
mod page;
mod rivals_record;
mod span;
mod trace;

pub use files::InspectionError;
pub use incident::{Incident, IncidentKind};

use crate::game::Game;
use crate::network_record::NetworkRecord;
use crate::replay::Replay;
use slipframe_message::Message;
use std::fmt;
use std::path::{Path, PathBuf};

/// The incidents of a match, and all that its records show, on one clock. It displays as a report.
///
/// ```
/// use slipframe_rollback::{Game, Inspection, Replay};
///
/// fn explain<G: Game>(file: &std::path::Path) -> Result<(), Box<dyn std::error::Error>> {
///     let inspection = Inspection::of(&Replay::<G>::load(file)?, file)?;
///     println!("{inspection}");
///     Ok(std::fs::write("match.html", inspection.html())?)
/// }
/// ```
#[non_exhaustive]
pub struct Inspection {
    /// In the order in which they began.
    pub incidents: Vec<Incident>,
    /// What is missing or could not be used, such as the other player's record.
    pub notes: Vec<Message>,
    players: [String; 2],
    /// This player's own first. Their clock starts with the first frame.
    records: Vec<NetworkRecord>,
    /// By seat, for each frame: whether the input differs from the one before.
    changes: [Vec<bool>; 2],
    correction_unit: &'static str,
}

impl Inspection {
    /// Reads the files beside `path`, which `replay` came from. A replay with none has no incidents.
    pub fn of<G: Game>(replay: &Replay<G>, path: &Path) -> Result<Self, InspectionError> {
        let mut notes = Vec::new();
        let records = files::read_records(replay, path, &mut notes)?;
        Ok(Self::of_records(replay, records, &files::read_reports(replay, path), notes))
    }

    /// This player's own record and reports come first.
    pub(crate) fn of_records<G: Game>(
        replay: &Replay<G>,
        mut records: Vec<NetworkRecord>,
        reports: &[Vec<Replay<G>>; 2],
        mut notes: Vec<Message>,
    ) -> Self {
        notes.extend(rivals_record::fit_to_our_own(&mut records));
        let players = replay.players().clone();
        let mut incidents = link_trouble::find(&records, &players);
        // The records go on while a match that was cut short waits for its end.
        incidents.iter_mut().for_each(|it| it.frame = it.frame.min(replay.frames()));
        incidents.extend(desyncs::find(&records, reports, &players));
        incidents.sort_by_key(|incident| (incident.frame, incident.kind));
        incident::name_parts(&mut incidents, replay);
        let changes = [0, 1].map(|seat| {
            let inputs = replay.inputs().iter().map(|pair| pair[seat]);
            let before = std::iter::once(G::Input::default()).chain(inputs.clone());
            inputs.zip(before).map(|(input, before)| input != before).collect()
        });
        let correction_unit = G::CORRECTION_UNIT;
        Self { incidents, notes, players, records, changes, correction_unit }
    }

    /// The seats whose records were found.
    pub fn seats(&self) -> Vec<usize> {
        self.records.iter().map(NetworkRecord::seat).collect()
    }

    /// The names that a replay's network records have: this player's, and the other's.
    pub fn record_paths(replay: &Path) -> [PathBuf; 2] {
        files::record_paths(replay)
    }

    /// The desync reports that are beside a replay, of both players.
    pub fn report_paths(replay: &Path) -> Vec<PathBuf> {
        files::report_paths(replay).concat()
    }

    /// A line on each record, for the match as a whole.
    fn summaries(&self) -> impl Iterator<Item = String> {
        self.records.iter().map(|record| {
            let samples = || record.samples.iter().map(|(_, sample)| sample);
            let round_trips = samples().filter_map(|it| it.round_trip_ms).map(f64::from).collect();
            let lost: f64 = samples().map(|it| f64::from(it.lost)).sum::<f64>().max(0.0);
            let received: f64 = samples().map(|it| f64::from(it.received)).sum();
            format!(
                "{}: a round trip of {:.0} ms, {:.1}% lost on the way in, {} rollbacks of up to {} frames.",
                self.players[record.seat()],
                span::quantile(round_trips, 0.5).unwrap_or(0.0),
                100.0 * lost / (lost + received).max(1.0),
                record.rollbacks.len(),
                record.rollbacks.iter().map(|(_, it)| it.depth).max().unwrap_or(0),
            )
        })
    }
}

impl fmt::Display for Inspection {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_clean = self.incidents.is_empty() && !self.records.is_empty();
        let lines = (self.incidents.iter().map(ToString::to_string))
            .chain(is_clean.then(|| "There were no incidents.".to_owned()))
            .chain(self.summaries())
            .chain(self.notes.iter().map(Message::to_string));
        out.write_str(&lines.collect::<Vec<_>>().join("\n"))
    }
}
