//! A datagram under a WebSocket's keys: its number, and then its payload, encrypted.

use std::sync::Arc;

use snow::StatelessTransportState;

use super::messages::TAG_BYTES;
use super::udp_path::Token;

/// The WebSocket's messages count up from 0, so no nonce is used twice.
const FIRST_NONCE: u64 = 1 << 63;

/// One end's keys for datagrams. Those may be lost or overtaken, but none is opened twice.
pub struct DatagramSeal {
    keys: Arc<StatelessTransportState>,
    pub(super) token: Token,
    sent: u32,
    newest: u32,
    /// Bit `n` is set if `newest - n` has been opened. Numbering starts at 1.
    seen: u64,
}

impl DatagramSeal {
    pub(super) fn new(keys: Arc<StatelessTransportState>, handshake_hash: &[u8; 32]) -> Self {
        Self { keys, token: Token::of(handshake_hash), sent: 0, newest: 0, seen: u64::MAX }
    }

    /// Puts `header` in front, unsealed. `None` once the numbers have run out, which takes a year.
    pub(super) fn seal(&mut self, header: &[u8], payload: &[u8]) -> Option<Vec<u8>> {
        self.sent = self.sent.checked_add(1)?;
        let mut datagram = [header, &self.sent.to_le_bytes()].concat();
        let start = datagram.len();
        datagram.resize(start + payload.len() + TAG_BYTES, 0);
        let nonce = FIRST_NONCE + u64::from(self.sent);
        self.keys.write_message(nonce, payload, &mut datagram[start..]).ok()?;
        Some(datagram)
    }

    /// `None` if it is forged, changed, a repeat, or too old to tell.
    pub(super) fn open(&mut self, datagram: &[u8]) -> Option<Vec<u8>> {
        let (number, sealed) = datagram.split_first_chunk()?;
        let number = u32::from_le_bytes(*number);
        let age = self.newest.checked_sub(number);
        if age.is_some_and(|age| 1u64.unbounded_shl(age) & !self.seen == 0) {
            return None;
        }
        let mut payload = vec![0; sealed.len()];
        let nonce = FIRST_NONCE + u64::from(number);
        let length = self.keys.read_message(nonce, sealed, &mut payload).ok()?;
        payload.truncate(length);
        self.seen = self.seen.unbounded_shl(number.saturating_sub(self.newest));
        self.seen |= 1 << age.unwrap_or(0);
        self.newest = self.newest.max(number);
        Some(payload)
    }
}
