//! What crosses the unreliable channel. Each datagram says all that the other peer may be missing,
//! so none is ever sent again and any one that arrives is enough.

use crate::transport::MAX_DATAGRAM_BYTES;
use postcard::fixint::le;
use serde::{Deserialize, Serialize};

/// The room for inputs, beside the longest form of everything else in a datagram.
pub(crate) const MAX_PACKED_BYTES: usize = MAX_DATAGRAM_BYTES - 45;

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
    /// Datagrams a second that the sender finds the queues to allow, each way.
    pub rate: u8,
    pub body: Body,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Body {
    /// Only keeps the link measured.
    Probe,
    /// The sender has this match set up. The host adds the time to its first frame, once both have.
    Starting {
        match_tag: u8,
        starts_in_ms: Option<u16>,
    },
    Playing(Progress),
    /// The sender is closing. Its last word on the match comes along, so that nothing is lost.
    Farewell {
        farewell: Farewell,
        /// How many inputs follow these, in further farewells.
        more_inputs: u16,
        progress: Option<Progress>,
    },
    /// From a referee.
    Refereeing(Progress, Timekeeping),
}

/// Where a player stands by a referee's clock.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Timekeeping {
    /// The time since the first inputs were due, which is negative before.
    pub clock_ms: i32,
    /// How long before it was due the player's newest input arrived.
    pub early_ms: i16,
    /// How much of their budget they have spent.
    pub spent_frames: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Progress {
    /// The low byte of the match's number, so that a straggler cannot reach the rematch.
    pub match_tag: u8,
    /// How many of the receiver's inputs the sender holds.
    pub received: u32,
    /// The sender's inputs from this frame on: all that it has not seen acknowledged, if they fit.
    pub first: u32,
    pub count: u16,
    pub packed: Vec<u8>,
    /// How far ahead the sender finds itself, in quarter frames, with the latency still in it.
    pub lead: i16,
    /// Whether the sender is holding back for a computer that it thinks cannot keep up.
    pub dragging: bool,
    pub check: Option<Check>,
}

impl Progress {
    /// The `first` of the batch that follows.
    pub fn end(&self) -> u32 {
        self.first.saturating_add(self.count.into())
    }
}

/// A hash of every confirmed state up to a frame or, from a referee, of that frame's alone.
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
    /// By choice: an unfinished match is forfeit.
    Quit,
    /// For any other reason, or in answer to the other's farewell. It concedes nothing.
    GaveUp,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_longest_datagram_fits() {
        let check = Check { desyncs: 255, adopted: true, frame: u32::MAX, hash: u32::MAX };
        let progress = Progress {
            match_tag: 255,
            received: u32::MAX,
            first: u32::MAX,
            count: u16::MAX,
            packed: vec![0; MAX_PACKED_BYTES],
            lead: i16::MIN,
            dragging: true,
            check: Some(check),
        };
        let body = Body::Farewell {
            farewell: Farewell::GaveUp,
            more_inputs: u16::MAX,
            progress: Some(progress),
        };
        let datagram = Datagram { sequence: 0, echo: 0, held_ms: 255, loss: 255, rate: 255, body };
        assert!(crate::encoding::to_bytes(&datagram).len() <= MAX_DATAGRAM_BYTES);
    }
}
