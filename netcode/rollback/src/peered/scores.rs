//! A host's wins against each guest, kept for one who comes back.

use crate::player_token::{GuestId, RoomNonce};
use std::collections::VecDeque;

const GUESTS_KEPT: usize = 16;

#[derive(Clone)]
pub(crate) struct Scores {
    /// What the guests make their ids from.
    pub nonce: RoomNonce,
    /// By seat, and the latest guest first.
    wins: VecDeque<(GuestId, [u32; 2])>,
}

impl Scores {
    pub fn of_new_room() -> Self {
        Self { nonce: rand::random(), wins: VecDeque::new() }
    }

    pub fn against(&self, guest: GuestId) -> [u32; 2] {
        self.wins.iter().find(|(known, _)| *known == guest).map_or([0; 2], |(_, wins)| *wins)
    }

    /// Guests who never played take no place from those who did.
    pub fn note(&mut self, guest: GuestId, wins: [u32; 2]) {
        if wins != [0; 2] {
            self.wins.retain(|(known, _)| *known != guest);
            self.wins.push_front((guest, wins));
            self.wins.truncate(GUESTS_KEPT);
        }
    }
}
