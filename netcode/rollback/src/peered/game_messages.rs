//! Messages for the game's own use. Each arrives once and in order, across new connections too.

use super::messages::{Message, MessageCounts};
use crate::encoding::to_bytes;
use crate::error::{ConnectError, SendError};
use std::collections::VecDeque;

/// The longest message for [`Peer::send_message`](crate::Peer::send_message).
pub const MAX_GAME_MESSAGE_BYTES: usize = 4096;
/// The most that may be sent and not yet read by the other player's game.
const MAX_UNREAD: u64 = 64;

#[derive(Default)]
pub(crate) struct GameMessages {
    /// Ours, from number `they_have` on.
    undelivered: VecDeque<Vec<u8>>,
    they_have: u64,
    they_read: u64,
    next_to_transmit: u64,
    /// Theirs, from number `read` on.
    pub unread: VecDeque<Vec<u8>>,
    read: u64,
    receipt_is_due: bool,
}

impl GameMessages {
    fn sent(&self) -> u64 {
        self.they_have + self.undelivered.len() as u64
    }

    fn arrived(&self) -> u64 {
        self.read + self.unread.len() as u64
    }

    pub fn send(&mut self, bytes: &[u8]) -> Result<(), SendError> {
        SendError::check_length(bytes, MAX_GAME_MESSAGE_BYTES)?;
        if self.sent() - self.they_read >= MAX_UNREAD {
            return Err(SendError::Full);
        }
        self.undelivered.push_back(bytes.to_vec());
        Ok(())
    }

    pub fn take(&mut self) -> Option<Vec<u8>> {
        let message = self.unread.pop_front()?;
        (self.read, self.receipt_is_due) = (self.read + 1, true);
        Some(message)
    }

    pub fn are_delivered(&self) -> bool {
        self.undelivered.is_empty()
    }

    pub fn receive(&mut self, number: u64, bytes: &[u8]) -> Result<(), ConnectError> {
        if bytes.len() > MAX_GAME_MESSAGE_BYTES || number >= self.read + MAX_UNREAD {
            return Err(ConnectError::bad_peer(
                "a game's message past the limit on size or number",
            ));
        }
        // Any other is a copy, or follows one that was lost with a connection and will come again.
        if number == self.arrived() {
            self.unread.push_back(bytes.to_vec());
            self.receipt_is_due = true;
        }
        Ok(())
    }

    pub fn receive_receipt(&mut self, arrived: u64, read: u64) -> Result<(), ConnectError> {
        if read > arrived || arrived > self.sent() {
            return Err(ConnectError::bad_peer("a receipt for messages that were never sent"));
        }
        self.undelivered.drain(..arrived.saturating_sub(self.they_have) as usize);
        (self.they_have, self.they_read) = (self.they_have.max(arrived), self.they_read.max(read));
        Ok(())
    }

    pub fn counts(&self) -> MessageCounts {
        MessageCounts { arrived: self.arrived(), read: self.read, delivered: self.they_have }
    }

    /// After a crash, goes on from the other end's counts.
    pub fn rejoin(&mut self, theirs: MessageCounts) -> Result<(), ConnectError> {
        let MessageCounts { arrived, read, delivered } = theirs;
        if read > arrived || arrived.max(delivered) > u64::MAX / 2 {
            return Err(ConnectError::bad_peer("a receipt for messages that were never sent"));
        }
        (self.they_have, self.they_read, self.read) = (arrived, read, delivered);
        self.send_all_again();
        Ok(())
    }

    pub fn send_all_again(&mut self) {
        (self.next_to_transmit, self.receipt_is_due) = (0, true);
    }

    pub fn poll_transmit(&mut self) -> Option<Vec<u8>> {
        if std::mem::take(&mut self.receipt_is_due) {
            return Some(to_bytes(&Message::Receipt { arrived: self.arrived(), read: self.read }));
        }
        let number = self.next_to_transmit.max(self.they_have);
        let bytes = self.undelivered.get((number - self.they_have) as usize)?;
        self.next_to_transmit = number + 1;
        Some(to_bytes(&Message::Game { number, bytes }))
    }
}
