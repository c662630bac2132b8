//! What crosses the unreliable channel. Each datagram says all that the other peer may be missing,
//! so none is ever sent again and any one that arrives is enough.

use postcard::fixint::le;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Datagram {
    #[serde(with = "le")]
    pub sequence: u16,
    /// The newest sequence number received. Numbering starts at 1.
    #[serde(with = "le")]
    pub echo: u16,
    /// How long ago that one arrived. The greatest value means too long ago to time.
    pub held_ms: u8,
    /// How many of 256 datagrams coming the other way are lost.
    pub loss: u8,
    pub body: Body,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Body {
    /// Only keeps the link measured.
    Probe,
    /// The sender has this race set up. The host adds the time to its first frame, once both have.
    OnTheGrid {
        race: u8,
        starts_in_ms: Option<u16>,
    },
    Racing(Progress),
    /// The sender is closing. Its last word on the race comes along, so that nothing is lost.
    Farewell(Farewell, Option<Progress>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Progress {
    /// The race's number, so that a straggler cannot reach the rematch.
    pub race: u8,
    /// How many of the receiver's inputs the sender holds.
    pub received: u32,
    /// The sender's inputs from this frame on: all that it has not seen acknowledged.
    pub first: u32,
    pub count: u8,
    pub packed: Vec<u8>,
    /// How far ahead the sender finds itself, in quarter frames, with the latency still in it.
    pub lead: i16,
    /// Whether the sender is holding back for a computer that it thinks cannot keep up.
    pub dragging: bool,
    pub check: Option<Check>,
}

/// A hash of every confirmed state up to a frame.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Check {
    /// Checks compare only between peers that have been through the same repairs.
    pub desyncs: u8,
    pub adopted: bool,
    pub frame: u32,
    #[serde(with = "le")]
    pub hash: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Farewell {
    /// By choice: an unfinished race is forfeit.
    Quit,
    /// After a fault: an unfinished race has no winner.
    GaveUp,
}
