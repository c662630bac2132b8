//! One thing that went wrong in a match.

use super::span::Span;
use crate::game::{FRAMES_PER_SECOND, Game};
use crate::network_record::NetworkRecord;
use crate::replay::{FieldDifference, Replay};
use serde::Serialize;
use std::fmt;

/// What sort of thing went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum IncidentKind {
    /// Nothing got through.
    Outage,
    /// The round trip was well above its usual.
    Lag,
    /// Many datagrams were lost.
    Loss,
    /// A program got no time, or too little.
    SlowComputer,
    /// The two computed different states.
    Desync,
    /// The direct path failed, and the server carried the match.
    Path,
    /// A program crashed, and came back.
    Rejoin,
}

impl IncidentKind {
    /// For a heading.
    pub fn title(self) -> &'static str {
        match self {
            Self::Outage => "Outage",
            Self::Lag => "Lag",
            Self::Loss => "Packet loss",
            Self::SlowComputer => "Slow computer",
            Self::Desync => "Desync",
            Self::Path => "Other path",
            Self::Rejoin => "Crash",
        }
    }
}

/// One thing that went wrong in a match. It displays as a line of a report.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Incident {
    /// What sort of thing.
    pub kind: IncidentKind,
    /// How many frames had been played when it began.
    pub frame: u32,
    /// How long it lasted, whether or not frames were played meanwhile.
    pub frames: u32,
    /// The [round or lap](Game::part) that it began in.
    pub part: Option<u32>,
    /// Whose link or computer it was, if that can be told.
    pub seat: Option<usize>,
    /// In plain words.
    pub description: String,
    /// Of a desync, the first that were wrong: each with the peer's value as `a`, and the right one as `b`.
    pub fields: Vec<FieldDifference>,
    #[serde(skip)]
    pub(super) span: Span,
    #[serde(skip)]
    part_name: &'static str,
}

impl Incident {
    pub(super) fn new(
        kind: IncidentKind,
        span: Span,
        seat: Option<usize>,
        description: String,
        records: &[NetworkRecord],
    ) -> Self {
        // One of the two may have stood still.
        let frame = records.iter().map(|record| record.frame_at(span.start)).max().unwrap_or(0);
        let frames = (span.length() * i64::from(FRAMES_PER_SECOND) / 1000).max(1) as u32;
        Self {
            kind,
            frame,
            frames,
            part: None,
            seat,
            description,
            fields: Vec::new(),
            span,
            part_name: "",
        }
    }

    /// When it began, by the replay's clock, as in "0:42.5, lap 2".
    pub fn when(&self) -> String {
        let tenths = u64::from(self.frame) * 10 / u64::from(FRAMES_PER_SECOND);
        let part = self.part.map(|part| format!(", {} {part}", self.part_name)).unwrap_or_default();
        format!("{}:{:02}.{}{part}", tenths / 600, tenths / 10 % 60, tenths % 10)
    }
}

/// `incidents` are in the order of their frames.
pub(super) fn name_parts<G: Game>(incidents: &mut [Incident], replay: &Replay<G>) {
    let mut states = (0..).zip(replay.shared_states()).peekable();
    for incident in incidents {
        while states.next_if(|(frame, _)| *frame < incident.frame.min(replay.frames())).is_some() {}
        incident.part = states.peek().and_then(|(_, state)| replay.game().part(state));
        incident.part_name = G::PART;
    }
}

impl fmt::Display for Incident {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}: {}", self.when(), self.description)
    }
}
