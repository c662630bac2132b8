//! One thing that went wrong in a match.

use super::span::Span;
use crate::game::{FRAMES_PER_SECOND, Game};
use crate::network_record::NetworkRecord;
use crate::replay::{FieldDifference, Replay};
use serde::{Serialize, Serializer};
use slipframe_message::{Message, Value, message};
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
    pub fn title(self) -> Message {
        match self {
            Self::Outage => message!("incident-title-outage", "Outage"),
            Self::Lag => message!("incident-title-lag", "Lag"),
            Self::Loss => message!("incident-title-loss", "Packet loss"),
            Self::SlowComputer => message!("incident-title-slow-computer", "Slow computer"),
            Self::Desync => message!("incident-title-desync", "Desync"),
            Self::Path => message!("incident-title-path", "Other path"),
            Self::Rejoin => message!("incident-title-rejoin", "Crash"),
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
    #[serde(serialize_with = "in_english")]
    pub description: Message,
    /// Of a desync, the first that were wrong: each with the peer's value as `a`, and the right one as `b`.
    pub fields: Vec<FieldDifference>,
    #[serde(skip)]
    pub(super) span: Span,
    #[serde(skip)]
    part_name: &'static str,
}

fn in_english<S: Serializer>(message: &Message, out: S) -> Result<S::Ok, S::Error> {
    out.serialize_str(message.english())
}

impl Incident {
    pub(super) fn new(
        kind: IncidentKind,
        span: Span,
        seat: Option<usize>,
        description: Message,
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
    pub fn when(&self) -> Message {
        let tenths = u64::from(self.frame) * 10 / u64::from(FRAMES_PER_SECOND);
        let minutes = tenths / 600;
        let seconds = Value::Decimal(format!("{:02}.{}", tenths / 10 % 60, tenths % 10));
        match (self.part, self.part_name) {
            (None, _) => message!("incident-when", "{minutes}:{seconds}", minutes, seconds),
            (Some(lap), "lap") => message!(
                "incident-when-in-lap",
                "{minutes}:{seconds}, lap {lap}",
                minutes,
                seconds,
                lap
            ),
            (Some(number), part) => message!(
                "incident-when-in-part",
                "{minutes}:{seconds}, {part} {number}",
                minutes,
                seconds,
                part = Message::quoting(part),
                number
            ),
        }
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
