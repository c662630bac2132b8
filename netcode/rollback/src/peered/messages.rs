//! What crosses the reliable channel.
//!
//! Each message but the game's own and the records states a present value, and replaces the last of its kind. A new
//! connection can therefore be brought up to date by sending the newest of each kind again.

use super::seed::{Commitment, Proof, Share};
use super::timing::Timing;
use crate::encoding::to_bytes;
use crate::link::{RejoinAnswer, RejoinRequest};
use crate::player_token::{GuestId, RoomNonce};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, VecDeque};

/// Must change with anything that peers send each other.
pub(crate) const PROTOCOL_VERSION: u16 = 3;

/// In the order in which a new connection needs them.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Message<'a> {
    /// Keeps its place and these fields in every version, so that any two can say that they differ.
    Hello {
        protocol: u16,
        game: &'a str,
        rules: u16,
        name: &'a str,
    },
    /// From the host, for the guest to make its id from.
    Room(RoomNonce),
    /// The guest's answer.
    Guest(GuestId),
    Setup {
        revision: u32,
        hash: u64,
        rules: u16,
        game: &'a [u8],
        /// The frames that each match begins with, and the host's seat in them.
        #[serde(borrow)]
        opening: Option<(&'a [u8], u8)>,
    },
    Wishes(Wishes),
    Start(Start),
    /// The guest's answer to a start: the share of the seed that it had committed to.
    Reveal {
        match_number: u32,
        share: Share,
    },
    Spectators(u8),
    /// By seat: the wins from when these two last met in this room.
    EarlierWins([u32; 2]),
    /// From a program that was started again in mid-match. The proof shows that it is the same player's.
    Rejoin {
        match_number: u32,
        proof: Proof,
        request: RejoinRequest,
    },
    /// The answer, with where the game's own messages go on.
    Rejoined(RejoinAnswer, MessageCounts),
    /// The host's state, for a guest that still differs after a repair.
    State {
        match_number: u32,
        frame: u32,
        state: &'a [u8],
    },
    /// How many of the game's own messages have arrived, and how many the game has read.
    Receipt {
        arrived: u64,
        read: u64,
    },
    Game {
        number: u64,
        bytes: &'a [u8],
    },
    /// A piece of the sender's network record and desync reports of a match that is over.
    Records {
        match_number: u32,
        total: u32,
        offset: u32,
        bytes: &'a [u8],
    },
    /// How many bytes of them have arrived. `None` if they are not wanted.
    RecordsReceipt {
        match_number: u32,
        count: Option<u32>,
    },
}

/// Of the game's own messages, as the end that did not crash has counted them.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct MessageCounts {
    /// Of the other end's.
    pub arrived: u64,
    pub read: u64,
    /// Of its own.
    pub delivered: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Wishes {
    pub ready_for: Option<Proposal>,
    pub timing: Timing,
    pub choice: Vec<u8>,
    pub commitment: Commitment,
}

/// All that a player accepts by being ready.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Proposal {
    pub match_number: u32,
    pub revision: u32,
    /// What follows from both players' wishes.
    pub timing: Timing,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Start {
    pub match_number: u32,
    pub revision: u32,
    pub timing: Timing,
    pub input_delay: u8,
    /// The guest may have changed its choice while this was on its way.
    pub guest_choice: Vec<u8>,
    pub host_share: Share,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Outbox {
    newest_sent: BTreeMap<u8, Vec<u8>>,
    unsent: VecDeque<Vec<u8>>,
}

impl Outbox {
    pub fn has_sent_any(&self) -> bool {
        !self.newest_sent.is_empty()
    }

    pub fn send(&mut self, message: &Message<'_>) {
        let bytes = to_bytes(message);
        // postcard begins an enum with the number of its variant.
        self.newest_sent.insert(bytes[0], bytes.clone());
        if let Message::Setup { .. } | Message::Rejoined(..) = message {
            self.unsent.retain(|older| older[0] != bytes[0]);
        }
        self.unsent.push_back(bytes);
    }

    /// The newest of each kind that has been sent.
    pub fn sent(&self) -> impl Iterator<Item = Message<'_>> {
        self.newest_sent.values().filter_map(|bytes| postcard::from_bytes(bytes).ok())
    }

    /// The other end may crash too, and would take this for a new request.
    pub fn forget_rejoin_request(&mut self) {
        self.newest_sent
            .retain(|_, bytes| !matches!(postcard::from_bytes(bytes), Ok(Message::Rejoin { .. })));
    }

    pub fn send_all_again(&mut self) {
        self.unsent = self.newest_sent.values().cloned().collect();
    }

    pub fn poll_transmit(&mut self) -> Option<Vec<u8>> {
        self.unsent.pop_front()
    }
}
