//! Finds and reads the files that go with a replay.

use crate::game::Game;
use crate::network_record::NetworkRecord;
use crate::replay::Replay;
use crate::replay::file_names::{RECORD, REPORT, RIVALS_RECORD, RIVALS_REPORT, beside};
use crate::storage::reports_beside;
use slipframe_message::{Message, message, shown_as_message};
use std::fs::File;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

/// Longer than any outage.
const MAX_UNSETTLED_FRAMES: u32 = 2000;

/// Why a player's own network record cannot be used.
#[derive(Debug)]
pub struct InspectionError {
    path: PathBuf,
    cause: Message,
}

impl InspectionError {
    /// What to tell the player.
    pub fn message(&self) -> Message {
        message!("inspection-bad-record", "{path}: {cause}", path = self.path, cause = self.cause)
    }
}

shown_as_message!(InspectionError);

impl std::error::Error for InspectionError {}

pub(super) fn record_paths(replay: &Path) -> [PathBuf; 2] {
    [RECORD, RIVALS_RECORD].map(|extension| beside(replay, extension))
}

/// One of another match was left by a replay that had this name before.
fn read_record<G: Game>(
    replay: &Replay<G>,
    path: PathBuf,
) -> Result<Option<NetworkRecord>, InspectionError> {
    let read = match File::open(&path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        Err(error) => Err(error.into()),
        Ok(file) => NetworkRecord::read(file),
    };
    let record = read.map_err(|cause| InspectionError { path, cause })?;
    Ok(Some(record).filter(|record| record.header.match_id == replay.match_id()))
}

/// This player's own comes first.
pub(super) fn read_records<G: Game>(
    replay: &Replay<G>,
    path: &Path,
    notes: &mut Vec<Message>,
) -> Result<Vec<NetworkRecord>, InspectionError> {
    let [own, theirs] = record_paths(path);
    let Some(own) = read_record(replay, own)? else {
        notes.push(message!(
            "inspection-no-record",
            "There is no network record beside this replay. Only the players of an online match \
            get one."
        ));
        return Ok(Vec::new());
    };
    let theirs = match read_record(replay, theirs) {
        Ok(Some(theirs)) if theirs.seat() != own.seat() => Some(theirs),
        Ok(_) if own.header.is_refereed => None,
        Ok(_) => {
            notes.push(message!(
                "inspection-record-did-not-arrive",
                "The other player's record did not arrive, so a pause of their computer shows as \
                an outage."
            ));
            None
        }
        Err(error) => {
            notes.push(message!(
                "inspection-record-left-out",
                "The other player's record is left out. {error}.",
                error
            ));
            None
        }
    };
    Ok([Some(own), theirs].into_iter().flatten().collect())
}

/// This player's own and the other's, each in the order in which they were saved.
pub(super) fn report_paths(replay: &Path) -> [Vec<PathBuf>; 2] {
    [REPORT, RIVALS_REPORT].map(|extension| reports_beside(replay, extension))
}

pub(super) fn read_reports<G: Game>(replay: &Replay<G>, path: &Path) -> [Vec<Replay<G>>; 2] {
    report_paths(path).map(|paths| {
        let reports = paths.iter().filter_map(|path| Replay::load(path).ok());
        reports.filter(|report| is_report_of(report, replay)).collect()
    })
}

/// A match that is cut short can end before its last report does, and with other last inputs.
fn is_report_of<G: Game>(report: &Replay<G>, replay: &Replay<G>) -> bool {
    let settled =
        replay.frames().saturating_sub(MAX_UNSETTLED_FRAMES).min(report.frames()) as usize;
    let adopted = |it: &Replay<G>| it.adopted().map(|(frame, state)| (frame, G::checksum(&state)));
    report.match_id() == replay.match_id()
        && report.frames() <= replay.frames() + MAX_UNSETTLED_FRAMES
        && report.inputs()[..settled] == replay.inputs()[..settled]
        && adopted(report).is_none_or(|it| Some(it) == adopted(replay))
}
