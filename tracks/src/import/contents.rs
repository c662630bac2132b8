//! What a reader has found in a map, a drawing or a log.

use std::sync::Arc;

use slipframe_message::message;
use slipframe_rules::TrackError;

use crate::line::Station;

/// Of one file: over two hours at 100 fixes a second.
pub(super) const MAX_FILE_POINTS: usize = 1_000_000;

#[derive(Default)]
pub(super) struct Contents {
    pub lines: Vec<FileLine>,
    /// A part that could not be read. The rest may hold a whole lap.
    pub damage: Option<TrackError>,
}

#[derive(Clone, Default)]
pub(super) struct FileLine {
    pub stations: Vec<Station>,
    pub kind: Kind,
    /// It is driven in the order of its points.
    pub is_one_way: bool,
    /// Whether the race on it runs clockwise, if the file says so in words.
    pub is_clockwise: Option<bool>,
    /// It is drawn with a stroke as thick as a road's.
    pub is_bold: bool,
    pub name: Option<Arc<str>>,
}

/// What the file says that a line is.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Kind {
    /// A road, or a line that may be one.
    #[default]
    Road,
    PitLane,
    /// A public or a service road, in a file that marks others as the circuit.
    SideRoad,
    /// An edge of a filled shape. The edges of one shape follow each other, and share its number.
    Area {
        shape: usize,
        is_even_odd: bool,
    },
    /// Water, buildings and the like.
    Scenery,
}

impl From<Vec<Station>> for FileLine {
    fn from(stations: Vec<Station>) -> Self {
        Self { stations, ..Self::default() }
    }
}

/// A log may be a point a fix, with no more of a line beside them than the start line.
pub(super) fn lines_or_points(mut lines: Vec<FileLine>, points: Vec<Station>) -> Vec<FileLine> {
    if lines.iter().map(|line| line.stations.len()).sum::<usize>() < 4 {
        lines.push(points.into());
    }
    lines
}

pub(super) fn check_point_count(count: usize) -> Result<(), TrackError> {
    if count > MAX_FILE_POINTS {
        return Err(TrackError::new(message!(
            "import-too-many-points",
            "the file has more than a million points; export fewer laps, or fewer fixes a second"
        )));
    }
    Ok(())
}
