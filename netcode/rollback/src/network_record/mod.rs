//! What the network did to one peer's match, as a list of timed events. It holds no address.
//!
//! `docs/replays.md` describes the file. Stored files depend on the order of every field and variant
//! here, so add to the end only.

mod reading;
mod recorder;

pub(crate) use reading::{NetworkRecord, Timed};
pub(crate) use recorder::NetworkRecorder;

use crate::path::Path;
use crate::replay::MatchId;
use serde::{Deserialize, Serialize};
use std::io::Write;

const MAGIC: [u8; 8] = *b"SLIPNETW";
const FORMAT_VERSION: u16 = 1;
/// Before compression. It is about five hours' worth.
const MAX_BYTES: usize = 8 << 20;
/// How often the link is sampled.
pub(crate) const SAMPLE_MS: u32 = 100;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Header {
    pub match_id: MatchId,
    pub seat: u8,
    /// The link then leads to a referee, and not to the other player.
    pub is_refereed: bool,
    pub input_delay: u8,
}

/// Each is stored behind the milliseconds since the one before.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Event {
    /// The next frame was played.
    Frame,
    /// So many more of the other player's inputs came.
    Arrival(u32),
    Rollback(Rollback),
    Sample(Sample),
    /// A frame was due, and had to wait.
    Stall,
    /// Where the counts of frames and arrivals go on from.
    Position {
        frame: u32,
        arrived: u32,
    },
    Apart(bool),
    Path(Path),
    /// The signaling server answered after so many milliseconds. `None` if the connection broke.
    ServerEcho(Option<u32>),
    RivalLeftServer,
    /// It was found at this frame.
    Desync(u32),
    /// The program in this seat has been started again.
    Rejoin(u8),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Rollback {
    pub depth: u32,
    /// In the game's own unit.
    pub correction: Option<u32>,
}

/// What happened since the last sample.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Sample {
    /// Whether a datagram is known to have gone there and back.
    pub is_echoed: bool,
    /// The shortest that was timed.
    pub round_trip_ms: Option<u16>,
    pub sent: u16,
    pub received: u16,
    /// Of those on their way here. One that turns up late counts as -1.
    pub lost: i16,
    pub longest_tick_gap_ms: u32,
}

/// Makes a file's contents of a record's bytes.
pub(crate) fn compressor<W: Write>(out: W) -> flate2::write::GzEncoder<W> {
    flate2::write::GzEncoder::new(out, flate2::Compression::default())
}
